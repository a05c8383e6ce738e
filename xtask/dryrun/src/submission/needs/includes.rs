//! The headers that a C or C++ program brings along.

use super::preprocessor;
use crate::files::tidy;
use crate::model::BuildFault;
use crate::submission::names::{self, file_name, folder, is_c, is_header};
use crate::submission::overlay::{Overlay, is_kept_back};
use crate::submission::sources::{self, OrObstacle, Origin, Sources};
use std::path::PathBuf;

/// Keeps the suite's sources from clashing with the user's.
pub const SUITE_FOLDER: &str = ".dryrun-suite/";

/// Follows the `#include` lines of the `pending` files, so that a lone file brings its headers and
/// nothing else of its folder. Returns all that was included.
pub fn bring_all(
    overlay: &Overlay,
    mut pending: Vec<String>,
    sources: &mut Sources,
) -> OrObstacle<Vec<String>> {
    let flags = &overlay.recipe.flags;
    let searched = flags.iter().enumerate().filter_map(|(at, flag)| {
        let folder = flag.strip_prefix("-I")?;
        names::join("", if folder.is_empty() { flags.get(at + 1)? } else { folder })
    });
    let (searched, mut included) = (Vec::from_iter(searched), Vec::new());
    while let Some(file) = pending.pop() {
        let all = preprocessor::includes(&sources.files[&file]);
        for wanted in all.iter().filter(|wanted| is_header(wanted) || is_c(wanted)) {
            let folders = [folder(&file)].into_iter().chain(searched.iter().map(String::as_str));
            for name in folders.filter_map(|folder| names::join(folder, wanted)) {
                if !sources.files.contains_key(&name) {
                    let Some(origin) = find(overlay, &name, &file, sources)? else { continue };
                    sources.add(&name, sources::read(&name, &origin.path)?, origin)?;
                    pending.push(name.clone());
                }
                included.push(name);
                break;
            }
        }
    }
    Ok(included)
}

/// A header beside the suite's sources wins over the student's copy of it, and those sources may
/// in turn include the student's. `includer` is the file that asks for it.
fn find(
    overlay: &Overlay,
    name: &str,
    includer: &str,
    sources: &Sources,
) -> OrObstacle<Option<Origin>> {
    let Overlay { recipe, home, .. } = *overlay;
    let from_home = name.strip_prefix(SUITE_FOLDER).or(name.strip_prefix(home));
    let own = from_home.map_or(name.into(), |rest| format!("{home}{rest}"));
    let is_provided = overlay.provided.contains(&own);
    let mut is_any_kept_back = false;
    for source in recipe.sources.iter().filter(|_| is_header(name) && !is_provided) {
        let beside = from_home.map(|rest| source.with_file_name(rest));
        let Some(path) = beside.filter(|path| path.is_file()) else { continue };
        let is_staffs_own = sources.staff.contains(includer)
            || sources.staff.iter().any(|one| tidy(&sources.origins[one]) == tidy(&path));
        let is_in_reference = recipe.reference.iter().any(|one| tidy(&path).starts_with(tidy(one)));
        if !is_in_reference && (is_staffs_own || !is_kept_back(recipe, source, &path)) {
            return Ok(Some(Origin { path, is_staff: true }));
        }
        is_any_kept_back = true;
    }
    match students(overlay, &own, from_home.unwrap_or(name)) {
        None if is_any_kept_back => {
            Err(BuildFault::KeptBack { file: file_name(name).into() }.into())
        }
        found => Ok(found.map(|path| Origin { path, is_staff: is_provided })),
    }
}

/// `own` is where the compiler will look for it, and `wanted` its name from the program's folder.
fn students(overlay: &Overlay, own: &str, wanted: &str) -> Option<PathBuf> {
    let Overlay { ref tree, recipe, home, .. } = *overlay;
    let misnamed = || {
        let mut beside = tree.names().filter(|other| folder(other) == folder(own));
        tree.path(beside.find(|other| names::is_named(file_name(other), file_name(own)))?)
    };
    // Projects keep their headers in include/, beside src/ or in place of it.
    let included = || {
        let places = ["include", "../include"].map(|place| format!("{place}/{wanted}"));
        places.iter().find_map(|place| tree.path(&names::join(home, place)?))
    };
    // Or they give the compiler -I for some other folder.
    let only_one = || {
        let ending = format!("/{}", file_name(wanted));
        let mut found = tree.names().filter(|name| name.ends_with(&ending));
        tree.path(found.next().filter(|_| found.next().is_none() && !recipe.is_handed_out)?)
    };
    tree.path(own).or_else(misnamed).or_else(included).or_else(only_one)
}
