//! The files of a C or C++ program. Its other sources are *spares*, which are all linked in if the
//! program does not link alone.

use super::includes::{self, SUITE_FOLDER};
use super::preprocessor::has_main;
use crate::files;
use crate::model::{BuildFault, Language};
use crate::submission::choose::with_endings;
use crate::submission::names::{file_name, folder, is_header, is_of_another_part, stem};
use crate::submission::overlay::Overlay;
use crate::submission::sources::{self, OrObstacle, Origin, Sources};
use bstr::ByteSlice;
use std::collections::{BTreeMap, BTreeSet};

/// With more than this in other folders, those hold other projects.
const MOST_FAR: usize = 100;

pub fn gather(overlay: &Overlay, language: Language, entry: &str) -> OrObstacle<Sources> {
    let (mut sources, mut units) = (Sources::default(), vec![entry.to_owned()]);
    let is_unit = |name: &&String| Language::of(name) == Some(language) && *name != entry;
    units.extend(overlay.provided.iter().filter(is_unit).cloned());
    for name in units.iter().chain(&overlay.provided) {
        overlay.bring(name, &mut sources)?;
    }
    for path in &overlay.recipe.sources {
        let name = format!("{SUITE_FOLDER}{}", files::name(path));
        let origin = Origin { path: path.clone(), is_staff: true };
        sources.add(&name, sources::read(&name, path)?, origin)?;
        units.extend((!is_header(&name)).then_some(name));
    }
    // What the suite's own files include comes first, as only that may lie among the reference's.
    let (staffs, own) = units.iter().cloned().partition(|unit| sources.staff.contains(unit));
    let mut included = includes::bring_all(overlay, staffs, &mut sources)?;
    included.extend(includes::bring_all(overlay, own, &mut sources)?);
    (sources.start, sources.units) = (entry.into(), units);

    let mut spares = bring_spares(overlay, language, &included, &mut sources)?;
    let all = [&sources.units[..], &spares].concat();
    included.extend(includes::bring_all(overlay, all, &mut sources)?);
    // A main of the suite's may include the student's file, to reach its static functions.
    let is_staffs_main =
        |unit: &String| sources.staff.contains(unit) && has_main(&sources.files[unit]);
    let is_driven = sources.units.iter().any(is_staffs_main);
    sources.units.retain(|unit| (*unit == sources.start && !is_driven) || !included.contains(unit));
    spares.retain(|spare| !included.contains(spare));
    let is_expected = |spare: &str| has_main(&sources.files[spare]) || has_header(spare, &included);
    sources.guessed = spares.iter().filter(|spare| !is_expected(spare)).cloned().collect();
    sources.spares = spares;
    Ok(sources)
}

/// The program's units are in `sources` already, and so are the headers that they have `included`.
fn bring_spares(
    overlay: &Overlay,
    language: Language,
    included: &[String],
    sources: &mut Sources,
) -> OrObstacle<Vec<String>> {
    let Overlay { ref tree, recipe, home, .. } = *overlay;
    let beside =
        |header: &String| with_endings(&[folder(header), stem(header)].concat(), &[language]);
    let mut beside_headers = BTreeSet::from_iter(included.iter().flat_map(beside));
    beside_headers.retain(|name| tree.path(name).is_some());
    let is_unit =
        |name: &&str| Language::of(name) == Some(language) && !is_of_another_part(name, recipe);
    let units = tree.names().filter(is_unit);
    let mut all = BTreeSet::from_iter(units.chain(beside_headers.iter().map(String::as_str)));
    all.retain(|name| !sources.files.contains_key(*name));
    let is_near = |name: &str| {
        !recipe.files.is_empty() || folder(name) == home || beside_headers.contains(name)
    };
    if all.iter().filter(|name| !is_near(name)).count() > MOST_FAR {
        all.retain(|name| is_near(name));
    }
    let mut others: Vec<(&str, Vec<u8>)> = Vec::new();
    for name in all {
        others.extend(overlay.read_if_fit(name)?.map(|text| (name, text)));
    }

    // A program has one main, so other files that have one are other programs. But a module may keep
    // a main for its own tests behind an #if.
    let is_module =
        |name: &str, text: &[u8]| has_header(name, included) && text.contains_str(b"#if");
    let (mut mains, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|(name, text)| has_main(text) && !is_module(name, text));
    let (mut near, far): (Vec<_>, Vec<_>) = others.into_iter().partition(|(name, _)| is_near(name));
    if !sources.units.iter().any(|unit| has_main(&sources.files[unit])) {
        mains.retain(|(name, _)| is_near(name));
        let is_only = mains.len() == 1;
        near.extend(mains.into_iter().filter(|(name, _)| is_only || stem(name) == "main"));
    }
    let mut spares = Vec::new();
    for (name, _) in near {
        if !recipe.files.is_empty() && folder(name) == home {
            overlay.bring(name, sources)?;
            sources.units.push(name.into());
        } else if overlay.bring_if_fit(name, sources)? {
            spares.push(name.to_owned());
        }
    }
    for name in without_rivals(&far, sources) {
        spares.extend(overlay.bring_if_fit(name, sources)?.then(|| name.to_owned()));
    }
    Ok(spares)
}

/// A file in another folder that is named like one of the program's is a backup. Between two that
/// differ and are both far away, nothing is guessed.
fn without_rivals<'a>(far: &[(&'a str, Vec<u8>)], sources: &mut Sources) -> Vec<&'a str> {
    let mut by_name: BTreeMap<&str, Vec<&(&str, Vec<u8>)>> = BTreeMap::new();
    far.iter().for_each(|file| by_name.entry(file_name(file.0)).or_default().push(file));
    by_name.retain(|name, _| !sources.files.keys().any(|own| file_name(own) == *name));
    let mut chosen = Vec::new();
    for copies in by_name.into_values() {
        if copies.iter().all(|(_, text)| *text == copies[0].1) {
            chosen.push(copies[0].0);
        } else {
            let names = copies.iter().map(|(name, _)| (*name).to_owned());
            sources.left_out.push(BuildFault::SeveralCandidates(names.collect()));
        }
    }
    chosen
}

fn has_header(unit: &str, included: &[String]) -> bool {
    included.iter().any(|header| stem(header) == stem(unit))
}
