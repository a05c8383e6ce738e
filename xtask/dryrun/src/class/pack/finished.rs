//! The last look at a zip before it is written. It goes by what the zip really holds, so it also stops
//! a secret that has come in under another name.

use super::contents::Contents;
use super::request::Request;
use crate::class::zipper;
use crate::digest::sha256;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::guard::{self, Holds, Output};
use crate::project::secrets;
use crate::suite::{Assignment, Root, Suite};
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::Path;

/// A shorter secret could equal any other file by chance.
const SHORTEST_SECRET: usize = 48;

/// Only one holds the hidden tests, so neither may take the other's place.
pub const FOR_STUDENTS: Holds<'_> =
    Holds::Earlier("a suite that dryrun packed for students", &|path| is_pack(path, "README.txt"));
pub const FOR_GRADESCOPE: Holds<'_> =
    Holds::Earlier("a suite that dryrun packed for Gradescope", &|path| is_pack(path, "setup.sh"));

fn is_pack(path: &Path, first: &str) -> bool {
    let names = zipper::names_in(path).unwrap_or_default();
    names.first().is_some_and(|name| name == first) && names.iter().any(|name| name == "fixtures/")
}

pub fn check_output(request: &Request, assignment: &Assignment, holds: Holds<'_>) -> Result<()> {
    let output = Output { flag: "--out", path: &request.out, holds };
    let inputs = Vec::from_iter(request.runner.as_deref().map(|path| ("the runner", path)));
    guard::check_outputs(&[output], &inputs, |path| assignment.is_made_from(path))
}

/// Gives the name and the size of each file in it.
pub fn write(
    (out, holds): (&Path, Holds<'_>),
    zip: &[u8],
    contents: &Contents,
    (root, assignment): (&Root, &Assignment),
) -> Result<Vec<(String, u64)>> {
    let texts = contents
        .secrets
        .0
        .iter()
        .filter_map(|path| Some((files::read(path, u64::MAX).ok()?, path)));
    let long = texts.filter(|(text, _)| text.len() >= SHORTEST_SECRET);
    let by_hash = HashMap::<String, _>::from_iter(long.map(|(text, path)| (sha256(&text), path)));
    let models =
        Vec::from_iter(assignment.suites.iter().filter_map(|suite| model_text(root, suite)));

    let (mut members, mut listing) = (zip::ZipArchive::new(Cursor::new(zip)).at(out)?, Vec::new());
    for index in 0..members.len() {
        let (mut member, mut text) = (members.by_index(index).at(out)?, Vec::new());
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        if name.ends_with('/') {
            continue;
        }
        member.read_to_end(&mut text).at(out)?;
        // Tests may well have equal files, and a `provided` header is often the reference's too.
        let is_listed =
            root.path.join(&name).ancestors().any(|path| contents.listed.contains(path));
        let secret = match by_hash.get(&sha256(&text)) {
            _ if !text.is_empty() && models.contains(&text) => "the reference".into(),
            Some(secret) if !is_listed => files::shown(secret),
            _ => {
                listing.push((name, text.len() as u64));
                continue;
            }
        };
        return Err(Error::suite(format!(
            "{name} would be handed out, but it is a copy of {secret}, which is secret; remove the copy, or keep the two apart"
        )));
    }
    guard::write(out, holds, zip)?;
    Ok(listing)
}

/// The reference's own file, or that in which it starts.
fn model_text(root: &Root, suite: &Suite) -> Option<Vec<u8>> {
    std::fs::read(suite.recipe.reference.as_ref()?).ok().or_else(|| {
        let reference = secrets::exact_reference(root, suite)?;
        let sources = reference.sources().filter(|all| !all.staff.contains(&all.start))?;
        std::fs::read(sources.origins.get(&sources.start)?).ok()
    })
}
