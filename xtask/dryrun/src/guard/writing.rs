//! Writing a file whole or not at all, and only over what may be replaced. A command checks its outputs
//! before it starts.

use crate::digest::sha256;
use crate::error::{AtPath, Error, Result};
use crate::files;
use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// What a file may hold if it is to be replaced. It may always be absent or empty.
#[derive(Clone, Copy)]
pub enum Holds<'a> {
    Nothing,
    /// Its place and its name are dryrun's own, as are a golden's, a cache's or a scratch file's.
    Own,
    /// What it held when the command read it.
    Same(&'a Stamp),
    /// An earlier output of the same kind, which has this name and passes this test.
    Earlier(&'a str, &'a (dyn Fn(&Path) -> bool + Sync)),
}

/// Stands for a file's contents at one moment.
#[derive(PartialEq)]
pub struct Stamp(pub(super) String);

impl Stamp {
    pub fn of(contents: &[u8]) -> Self {
        Self(sha256(contents))
    }

    /// A file that is not there counts as empty.
    pub fn of_file(path: &Path) -> Self {
        Self::of(&files::read(path, u64::MAX).unwrap_or_default())
    }
}

pub fn check(path: &Path, holds: Holds<'_>) -> Result<()> {
    if matches!(holds, Holds::Own) || has_nothing_to_lose(path) {
        return Ok(());
    }
    let problem = match holds {
        Holds::Nothing => "already exists, so it is left alone; move it away".into(),
        Holds::Same(stamp) if Stamp::of_file(path) != *stamp => {
            "was changed meanwhile, so it is left alone; run the command again".into()
        }
        Holds::Earlier(kind, is_one) if !is_one(path) => {
            format!(
                "holds something other than {kind}, so it is left alone; name another file, or delete this one"
            )
        }
        _ => return Ok(()),
    };
    Err(Error::Guarded(format!("{} {problem}", files::shown(path))))
}

pub fn write(path: &Path, holds: Holds<'_>, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, holds, |output| output.write_all(contents.as_ref()).at(path))
}

/// Writes beside `path` and then renames, so that a kill leaves the old file or the new one.
pub fn write_with(
    path: &Path,
    holds: Holds<'_>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    // A rename would replace a device such as /dev/stdout instead of writing to it.
    if is_stream(path) {
        return fill(&mut File::options().append(true).open(path).at(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).at(path)?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).at(path)?;
    let mode =
        fs::metadata(path).map_or(Permissions::from_mode(0o666), |found| found.permissions());
    let draft = tempfile::Builder::new().prefix(".dryrun-").permissions(mode).tempfile_in(folder);
    let mut draft = draft.at(path)?;
    let mut output = BufWriter::new(draft.as_file_mut());
    fill(&mut output)?;
    output.flush().at(path)?;
    drop(output);
    check(path, holds)?;
    draft.persist(&target).map(drop).at(path)
}

/// `holds` is of the file that is replaced.
pub fn rename(from: &Path, to: &Path, holds: Holds<'_>) -> Result<()> {
    check(to, holds)?;
    fs::rename(from, to).at(to)
}

/// If it is there.
pub fn remove(path: &Path, holds: Holds<'_>) -> Result<()> {
    check(path, holds)?;
    match fs::remove_file(path) {
        Err(error) if path.symlink_metadata().is_ok() => Err(error).at(path),
        _ => Ok(()),
    }
}

pub(super) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

pub(super) fn has_nothing_to_lose(path: &Path) -> bool {
    is_stream(path) || !fs::metadata(path).is_ok_and(|found| found.len() > 0)
}

/// A file that the user named for a command to write.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub flag: &'a str,
    pub path: &'a Path,
    pub holds: Holds<'a>,
}

/// `inputs` each have what messages call them. `is_of_a_suite` is asked about files that exist.
pub fn check_outputs(
    outputs: &[Output<'_>],
    inputs: &[(&str, &Path)],
    is_of_a_suite: impl Fn(&Path) -> bool,
) -> Result<()> {
    for Output { flag, path, .. } in outputs {
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            let path = files::shown(path);
            return Err(Error::Guarded(format!(
                "{flag} takes a file's name, but {path} is a folder"
            )));
        }
    }
    let mut taken = Vec::from_iter(inputs.iter().map(|&(name, path)| (name, Place::of(path))));
    for &Output { flag, path, holds } in outputs.iter().filter(|one| !is_stream(one.path)) {
        let place = Place::of(path);
        let other = taken.iter().find(|(_, other)| *other == place).map(|(name, _)| *name);
        let of_suite = || (path.is_file() && is_of_a_suite(path)).then_some("a file of the suite");
        if let Some(other) = other.or_else(of_suite) {
            let path = files::shown(path);
            return Err(Error::Guarded(format!(
                "{flag} would overwrite {other}, {path}; give it another name"
            )));
        }
        check(path, holds).map_err(|refusal| Error::Guarded(format!("{flag}: {refusal}")))?;
        taken.push((flag, place));
    }
    Ok(())
}

/// Equal for two names of one file.
#[derive(PartialEq)]
enum Place {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

impl Place {
    fn of(path: &Path) -> Self {
        match path.metadata() {
            Ok(found) => Self::Existing { device: found.dev(), inode: found.ino() },
            Err(_) => Self::New(files::tidy(&std::path::absolute(path).unwrap_or_default())),
        }
    }
}
