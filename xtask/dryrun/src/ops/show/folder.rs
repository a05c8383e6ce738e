//! The folder in which a test can be repeated by hand.

use super::script;
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds, Ledger};
use crate::model::{Case, Command, Expectation, Feed, IN_HOME, Variant};
use crate::project::Project;
use crate::results::Failure;
use crate::submission::{Audience, kinds};
use crate::suite::Suite;
use crate::{compile, explain, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// All that is replaced each time that a folder is used again.
const OURS: [&str; 7] = ["build", "src", "files", "run.sh", "input", "expected", "CACHEDIR.TAG"];
const LEDGER: &str = ".dryrun-written";

/// Gives the script, or why there was no program for it to start.
pub fn lay_out(
    project: &Project<'_>,
    suite: &Suite,
    given: Option<&Path>,
    case: &Case,
    expected: &Expectation,
    folder: &Path,
) -> Result<std::result::Result<PathBuf, Box<Failure>>> {
    let (ledger, invocation) = (Ledger::open(folder.join(LEDGER), folder, ""), &case.invocation);
    replaceable(folder, &ledger)?;
    let engine = project.engine(suite, &[folder.into()])?;
    let session =
        engine.session(project.program(suite, engine.opener(), given, Audience::Author)?);
    let command = match session.builder().get(Variant::Debugging, &invocation.define)? {
        Ok(command) => command,
        Err(fault) => return Ok(Err(explain::build_failure(&fault, true).into())),
    };
    let (mut command, mut invocation) = (Command::clone(&command), invocation.clone());
    session.builder().make_a_call(&mut command, &mut invocation)?;
    for old in replaceable(folder, &ledger)? {
        if old.is_dir() {
            std::fs::remove_dir(&old).at(&old)
        } else {
            guard::remove(&old, Holds::Own)
        }?;
    }
    let put = |name: &Path, contents: &[u8]| {
        let path = folder.join(name);
        ledger.replace(&path, || guard::write(&path, Holds::Nothing, contents)).map(|()| path)
    };
    let script = put("run.sh".as_ref(), script::text(&command, &invocation).as_bytes())?;
    files::make_executable(&script)?;
    // Keeps the copies from being taken for the submission itself.
    put("CACHEDIR.TAG".as_ref(), b"Signature: 8a477f597d28d172789f06886806bc55\n")?;
    let is_pasted = matches!(invocation.feed(), Feed::Paste { .. });
    put("input".as_ref(), if is_pasted { &[] } else { &invocation.input })?;
    put("expected".as_ref(), expected.stdout())?;
    std::fs::create_dir_all(folder.join("files")).at(folder)?;
    let mut working = session.program().data();
    working.retain(|name, _| !invocation.outputs.contains(name));
    working.extend(
        BTreeMap::clone(&invocation.program_files).into_iter().chain(invocation.files.clone()),
    );
    for (inner, all) in
        [("src", compile::own_files(session.program(), &invocation.define)), ("files", working)]
    {
        for (name, contents) in all {
            // The script makes the working folder its HOME too.
            let name_inside = Path::new(inner).join(name.trim_start_matches(IN_HOME));
            if name.ends_with('/') {
                std::fs::create_dir_all(folder.join(name_inside)).at(folder)?;
            } else {
                let path = put(&name_inside, &contents)?;
                if invocation.executables.contains(&name) {
                    files::make_executable(&path)?;
                }
            }
        }
    }
    // Links are left behind: the build made them, and they could lead to a golden.
    for entry in command.built.iter().flat_map(WalkDir::new) {
        let entry = entry.at(folder)?;
        if entry.file_type().is_file() {
            let contents = std::fs::read(entry.path()).at(entry.path())?;
            let copy = put(&Path::new("build").join(entry.relative_path()), &contents)?;
            if kinds::is_executable(entry.path()) {
                files::make_executable(&copy)?;
            }
        }
    }
    Ok(Ok(script))
}

/// What an earlier `show` left, with each folder after what it holds. It is refused if any of that
/// has been changed or added to.
fn replaceable(folder: &Path, ledger: &Ledger) -> Result<Vec<PathBuf>> {
    let is_foreign = !folder.join(LEDGER).exists();
    if is_foreign && folder.exists() && std::fs::read_dir(folder).at(folder)?.next().is_some() {
        return Err(Error::Guarded(format!(
            "{} already holds other files; give --into a new folder",
            files::shown(folder)
        )));
    }
    let mut all = Vec::new();
    for top in
        OURS.map(|name| folder.join(name)).iter().filter(|top| top.symlink_metadata().is_ok())
    {
        for entry in WalkDir::new(top).follow_root_links(false).contents_first(true) {
            let entry = entry.at(top)?;
            let is_cache = entry.relative_path().iter().any(|part| part == "__pycache__");
            if !entry.file_type().is_dir() && !is_cache && !ledger.lists(entry.path()) {
                return Err(Error::Guarded(format!(
                    "{} is not one that dryrun wrote, so it is left alone; move it away, or give --into a new folder",
                    files::shown(entry.path())
                )));
            }
            if !is_cache {
                ledger.check(entry.path())?;
            }
            all.push(entry.into_path());
        }
    }
    Ok(all)
}
