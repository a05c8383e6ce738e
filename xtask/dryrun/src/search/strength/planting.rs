//! All the mistakes that can be planted in a reference.

use super::mutants::{Mutant, mutants};
use super::tokens::tokens;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::model::Language;
use crate::results::Survivor;
use crate::search::setup::Search;
use crate::suite::Suite;
use crate::{parallel, submission, text};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// A mistake, and the file that it is planted in.
pub struct Planted {
    pub file: String,
    pub source: Arc<str>,
    pub mutant: Mutant,
}

/// In an order that the seed decides, so that whatever there is time for is a fair sample.
pub fn plant(suite: &Suite, search: &Search, seed: u64, jobs: usize) -> Result<Vec<Planted>> {
    let (mut planted, reference) = (Vec::new(), search.reference.program());
    let mut defines = BTreeSet::from_iter(suite.tests.iter().map(|test| suite.define_of(test)));
    defines.insert(suite.recipe.usual_define.clone());
    let is_data = |file: &String| {
        reference.sources().is_some_and(|all| all.data.values().any(|one| one == file))
    };
    for (file, text) in reference.own_files().into_iter().filter(|(file, _)| !is_data(file)) {
        let is_code =
            submission::is_header(&file) || !file.contains('.') && !submission::is_work(&file);
        let language = if is_code { reference.language() } else { Language::of(&file) };
        let Some(language) = language else { continue };
        let source: Arc<str> = text::decode(&text).into();
        let builds = |text: String| {
            let session = search.engine.session(reference.mutated(&file, text.into()));
            session.builds_with_all(&defines)
        };
        let all = mutants(&source, language, &suite.recipe.usual_define);
        for mutant in without_dead_code(all, &source, language, jobs, builds)? {
            planted.push(Planted { file: file.clone(), source: source.clone(), mutant });
        }
    }
    if planted.is_empty() {
        return Err(Error::Usage(format!(
            "no mistake can be planted in {}; the reference must be source in C, C++, Python, Java, Rust or JavaScript, and --reference can name one",
            reference.label
        )));
    }
    planted.sort_by_cached_key(|Planted { file, mutant, .. }| {
        Digest::default().add_fields(&(seed, file, mutant.span.start, &mutant.new)).finish()
    });
    Ok(planted)
}

impl Planted {
    pub fn survivor(&self, input: Option<Vec<String>>) -> Survivor {
        let line = text::line_number(self.source.as_bytes(), self.mutant.span.start);
        let of = |source: &str| {
            let own = source.lines().nth(line - 1).unwrap_or_default();
            text::shorten(&text::visible(own.trim()), 300)
        };
        let (source, mutated) = (of(&self.source), of(&self.mutant.apply(&self.source)));
        let (file, change) = (text::visible(&self.file), text::visible(&self.mutant.change));
        Survivor { file, line, change, source, mutated, input }
    }
}

/// A mistake in code that is never built, such as another system's, is none.
///
/// Only the compiler knows which conditions hold. So each conditional part in turn gets an error, and
/// is dead if the program builds all the same.
fn without_dead_code(
    mut mutants: Vec<Mutant>,
    source: &str,
    language: Language,
    jobs: usize,
    builds: impl Fn(String) -> Result<bool> + Sync,
) -> Result<Vec<Mutant>> {
    let (mut parts, error) = match language {
        Language::C | Language::Cpp => (between_directives(source), "\n#error\n"),
        Language::Rust => (under_attributes(source), " compile_error!(\"\"); "),
        _ => return Ok(mutants),
    };
    parts.retain(|part| mutants.iter().any(|mutant| part.contains(&mutant.span.start)));
    let dead = parallel::map(&parts, jobs, |part| {
        let before = &source[..part.start];
        Ok(before.ends_with("#[test]") || builds([before, error, &source[part.end..]].concat())?)
    })?;
    for (part, _) in parts.iter().zip(dead).filter(|(_, is_dead)| *is_dead) {
        mutants.retain(|mutant| !part.contains(&mutant.span.start));
    }
    Ok(mutants)
}

/// Each stretch within an `#if` that has no conditional directive in it.
fn between_directives(source: &str) -> Vec<Range<usize>> {
    let (mut parts, mut depth, mut start, mut offset) = (Vec::new(), 0_usize, 0, 0);
    let mut is_continued = false;
    for line in source.split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let is_conditional = ["if", "el", "endif"].iter().any(|word| directive.starts_with(word));
        if is_conditional {
            parts.extend((depth > 0).then_some(start..offset));
            depth = (depth + usize::from(directive.starts_with("if")))
                .saturating_sub(directive.starts_with("endif").into());
        }
        offset += line.len();
        if is_conditional || is_continued {
            (start, is_continued) = (offset, line.trim_end().ends_with('\\'));
        }
    }
    parts
}

/// Each item or statement that follows a `#[cfg(…)]` or a `#[test]`.
fn under_attributes(source: &str) -> Vec<Range<usize>> {
    let starts = source.match_indices("#[cfg(").chain(source.match_indices("#[test]"));
    let part = |(at, _): (usize, &str)| {
        let start = at + source[at..].find(']')? + 1;
        let mut depth = 0_usize;
        let last = tokens(&source[start..], Language::Rust).into_iter().find(|token| {
            depth = token.depth_after(depth);
            depth == 0 && ["}", ";"].contains(&token.text)
        })?;
        Some(start..start + last.span.end)
    };
    starts.filter_map(part).collect()
}
