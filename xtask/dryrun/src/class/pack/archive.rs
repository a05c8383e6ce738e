//! The zip that is handed out. Each file gets a last look as it goes in. That goes by what the file
//! really holds, so it also stops a secret that has come in under another name.

use super::contents::Contents;
use super::request::{Packed, Recipient, Request};
use crate::class::zipper::{self, Zipper};
use crate::digest::sha256;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::guard::{self, Holds, Output};
use crate::project::secrets;
use crate::suite::{Assignment, Root, Suite};
use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use walkdir::WalkDir;

/// A shorter secret could equal any other file by chance.
const SHORTEST_SECRET: usize = 48;

/// Only one kind of zip holds the hidden tests, so neither may take the other's place.
fn earlier_zip(recipient: Recipient) -> Holds<'static> {
    match recipient {
        Recipient::Students => Holds::Earlier("a suite that dryrun packed for students", &|path| {
            is_pack(path, "README.txt")
        }),
        Recipient::Gradescope => {
            Holds::Earlier("a suite that dryrun packed for Gradescope", &|path| {
                is_pack(path, "setup.sh")
            })
        }
    }
}

fn is_pack(path: &Path, first: &str) -> bool {
    let names = zipper::names_in(path).unwrap_or_default();
    names.first().is_some_and(|name| name == first) && names.iter().any(|name| name == "fixtures/")
}

pub fn check_output(request: &Request, assignment: &Assignment) -> Result<()> {
    let output =
        Output { flag: "--out", path: &request.out, holds: earlier_zip(request.recipient) };
    let inputs = Vec::from_iter(request.runner.as_deref().map(|path| ("the runner", path)));
    guard::check_outputs(&[output], &inputs, |path| assignment.is_made_from(path))
}

/// `first` go in before the `contents`. Each is a name, a text, and whether it is executable.
pub fn write(
    root: &Root,
    request: &Request,
    assignment: &Assignment,
    first: &[(&str, &[u8], bool)],
    contents: &Contents,
) -> Result<Packed> {
    let references = assignment.suites.iter().filter_map(|suite| reference_text(root, suite));
    let references = Vec::from_iter(references.filter(|text| !text.is_empty()));
    let mut secrets_by_hash = HashMap::new();
    for path in &contents.secrets.0 {
        let text = files::read(path, u64::MAX).unwrap_or_default();
        if text.len() >= SHORTEST_SECRET {
            secrets_by_hash.insert(sha256(&text), files::shown(path));
        }
    }
    let secret_in = |name: &str, text: &[u8]| {
        if references.iter().any(|reference| reference == text) {
            return Some("the reference");
        }
        // Tests may well have equal files, and a `provided` header is often the reference's too.
        let is_listed = root.path.join(name).ancestors().any(|path| contents.listed.contains(path));
        if is_listed { None } else { secrets_by_hash.get(&sha256(text)).map(String::as_str) }
    };

    let (mut zip, mut files) = (Zipper::new(&request.out), Vec::new());
    let mut add = |name: &str, text: &[u8], is_executable: bool| {
        if let Some(secret) = secret_in(name, text) {
            return Err(Error::suite(format!(
                "{name} would be handed out, but it is a copy of {secret}, which is secret; remove the copy, or keep the two apart"
            )));
        }
        if !name.ends_with('/') {
            files.push((name.into(), text.len() as u64));
        }
        zip.add(name, text, is_executable)
    };
    for &(name, text, is_executable) in first {
        add(name, text, is_executable)?;
    }
    for entry in WalkDir::new(contents.folder.path()).min_depth(1).sort_by_file_name() {
        let entry = entry.at(contents.folder.path())?;
        let (path, name) = (entry.path(), entry.relative_path().to_string_lossy());
        if entry.file_type().is_dir() {
            add(&format!("{name}/"), b"", false)?;
        } else {
            let is_executable = path.metadata().at(path)?.permissions().mode() & 0o100 != 0;
            add(&name, &std::fs::read(path).at(path)?, is_executable)?;
        }
    }
    guard::write(&request.out, earlier_zip(request.recipient), zip.finish()?)?;
    Ok(Packed { tests: contents.tests, withheld: contents.withheld, files, notes: Vec::new() })
}

/// The reference's own file, or that in which it starts.
fn reference_text(root: &Root, suite: &Suite) -> Option<Vec<u8>> {
    std::fs::read(suite.recipe.reference.as_ref()?).ok().or_else(|| {
        let reference = secrets::exact_reference(root, suite)?;
        let sources = reference.sources().filter(|all| !all.staff.contains(&all.start))?;
        std::fs::read(sources.origins.get(&sources.start)?).ok()
    })
}
