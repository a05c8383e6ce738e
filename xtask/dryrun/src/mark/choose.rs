//! Which file of a submission is the program. Where that is unclear, nothing is guessed.

use super::Submission;
use crate::build::Program;
use crate::suite::Suite;
use crate::text;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const DEEPEST: usize = 8;
const MOST_ENTRIES: usize = 10_000;

pub struct Chosen {
    pub path: PathBuf,
    /// As the suite spells it.
    pub name: String,
    /// By the names that the program would include them with.
    pub headers: BTreeMap<String, PathBuf>,
}

struct File {
    name: String,
    /// With links resolved; `None` if that leads outside the submission.
    path: Option<PathBuf>,
}

pub fn choose(submission: &Submission, suite: &Suite) -> Result<Chosen, String> {
    let files = list(submission)?;
    let names = Program::file_names(suite);
    // Where a suite builds its programs, something already built is no answer to it.
    let (sources, executables): (Vec<&String>, Vec<&String>) =
        names.iter().partition(|name| **name != suite.program || names.len() == 1);
    let matching = |wanted: &[&String]| -> Vec<(&File, String)> {
        files
            .iter()
            .filter_map(|file| {
                Some((file, wanted.iter().find(|name| is_named(&file.name, name))?.to_string()))
            })
            .collect()
    };
    let mut candidates = matching(&sources);
    if candidates.is_empty() && suite.recipe.is_none() {
        candidates = matching(&executables);
    }
    candidates.sort_by_key(|(file, _)| &file.path);
    candidates.dedup_by_key(|(file, _)| &file.path);
    let listed = |files: &mut dyn Iterator<Item = &File>| {
        text::shorten(
            &files.map(|file| text::visible(&file.name)).collect::<Vec<_>>().join(", "),
            200,
        )
    };
    match &candidates[..] {
        [] if files.is_empty() => Err(format!("{} is missing: the submission is empty", names[0])),
        [] => Err(format!("{} is missing: found only {}", names[0], listed(&mut files.iter()))),
        [(File { path: None, name }, _)] => Err(format!(
            "{} is a link that leads outside the submission, or nowhere",
            text::visible(name)
        )),
        [(File { path: Some(path), name: found }, name)] => {
            Ok(Chosen { path: path.clone(), name: name.clone(), headers: headers(&files, found) })
        }
        several => Err(format!(
            "more than one file could be the program ({}): keep one and mark again",
            listed(&mut several.iter().map(|(file, _)| *file))
        )),
    }
}

fn list(submission: &Submission) -> Result<Vec<File>, String> {
    let flat = submission.files.iter().map(|(name, path)| File {
        name: name.clone(),
        path: Some(path.clone()).filter(|path| !path.is_symlink()),
    });
    let mut files: Vec<File> = flat.collect();
    for folder in &submission.folders {
        if folder.is_symlink() {
            return Err(
                "the submission is a link, which is not followed: put a copy in its place".into()
            );
        }
        let walk =
            WalkDir::new(folder).min_depth(1).max_depth(DEEPEST).sort_by_file_name().into_iter();
        for (count, entry) in walk
            .filter_entry(|entry| !entry.is_hidden() && entry.file_name() != "__MACOSX")
            .enumerate()
        {
            let entry = entry.map_err(|error| {
                format!("the submission cannot be read: {}", std::io::Error::from(error).kind())
            })?;
            if count == MOST_ENTRIES {
                return Err(format!("the submission holds more than {MOST_ENTRIES} files"));
            }
            if !entry.file_type().is_dir() {
                let path =
                    entry.path().canonicalize().ok().filter(|target| target.starts_with(folder));
                files.push(File { name: entry.relative_path().to_string_lossy().into(), path });
            }
        }
    }
    Ok(files)
}

fn is_named(path: &str, wanted: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.eq_ignore_ascii_case(wanted) || without_copy_number(name).eq_ignore_ascii_case(wanted)
}

/// Canvas calls a resubmission `2048-1.c`, and browsers call a second download `2048 (1).c`.
fn without_copy_number(name: &str) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let split =
        stem.strip_suffix(')').map_or_else(|| stem.rsplit_once('-'), |stem| stem.rsplit_once('('));
    let original = split
        .filter(|(_, number)| number.parse::<u16>().is_ok())
        .map_or(stem, |(original, _)| original.trim_end());
    format!("{original}{extension}")
}

fn headers(files: &[File], program: &str) -> BTreeMap<String, PathBuf> {
    let folder = Path::new(program).with_file_name("");
    let mut headers = BTreeMap::new();
    for file in files.iter().filter(|file| file.name.ends_with(".h") || file.name.ends_with(".hpp"))
    {
        if let (Ok(name), Some(path)) = (Path::new(&file.name).strip_prefix(&folder), &file.path) {
            let name = name.to_string_lossy();
            headers.entry(without_copy_number(&name)).or_insert_with(|| path.clone());
            headers.insert(name.into(), path.clone());
        }
    }
    headers
}
