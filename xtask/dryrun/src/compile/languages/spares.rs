//! The other C files of a submission, which are all linked in if the program does not link alone.

use super::includes::Includer;
use super::preprocessor;
use crate::model::{BuildFault, Language};
use crate::submission::names::{file_name, folder, is_of_another_part, stem};
use crate::submission::sources::{Gathered, Sources};
use bstr::ByteSlice;
use regex::bytes::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// With more than this in other folders, those hold other projects.
const MOST_FAR: usize = 100;

/// Adds them to `sources`, whose units and headers are there already. `included` are those headers.
pub fn gather(
    includer: &Includer<'_>,
    language: Language,
    mut included: Vec<String>,
    sources: &mut Sources,
) -> Gathered<()> {
    let Includer { overlay, recipe, home } = *includer;
    let beside_headers = included.iter().flat_map(|header| {
        language
            .endings()
            .iter()
            .map(move |ending| format!("{}{}.{ending}", folder(header), stem(header)))
    });
    let beside_headers =
        BTreeSet::from_iter(beside_headers.filter(|name| overlay.tree.path(name).is_some()));
    let units = overlay
        .tree
        .names()
        .filter(|name| Language::of(name) == Some(language) && !is_of_another_part(name, recipe));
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
        |name: &str, text: &[u8]| has_header(name, &included) && text.contains_str(b"#if");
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

    included.extend(includer.bring_all([&sources.units[..], &spares].concat(), sources)?);
    // A main of the suite's may include the student's file, to reach its static functions.
    let is_driven = sources
        .units
        .iter()
        .any(|unit| sources.staff.contains(unit) && has_main(&sources.files[unit]));
    sources.units.retain(|unit| (*unit == sources.start && !is_driven) || !included.contains(unit));
    spares.retain(|spare| !included.contains(spare));
    let is_expected = |spare: &str| has_main(&sources.files[spare]) || has_header(spare, &included);
    sources.guessed = spares.iter().filter(|spare| !is_expected(spare)).cloned().collect();
    sources.spares = spares;
    Ok(())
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

pub fn has_main(text: &[u8]) -> bool {
    static MAIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m-u)(^|\b(int|void|auto)\s+)main\s*\(").ok());
    text.contains_str(b"main")
        && MAIN.as_ref().is_some_and(|main| main.is_match(&preprocessor::without_comments(text)))
}
