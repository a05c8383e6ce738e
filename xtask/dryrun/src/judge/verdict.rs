//! The verdict: a pure function of an expectation and a transcript.

use super::values::{json, literal};
use super::view::Wrong;
use super::{bytes, patterns, script, tokens, unordered, wildcards};
use crate::model::{
    Case, CaseKind, Comparison, Demand, Difference, Ending, Expectation, Fault, GoldenProblem,
    Mismatch, Pattern, Rules, Stream, Transcript, Verdict, wildcard,
};
use crate::text::BYTE_ORDER_MARK;
use std::collections::{HashMap, HashSet};

/// A pass is still for the case's checker to confirm, if it has one. `expected` is left masked if it
/// had to be, since a fault's spans point into it.
pub fn verdict(
    case: &Case,
    expected: Result<&mut Expectation, &GoldenProblem>,
    actual: &Transcript,
) -> Verdict {
    if let CaseKind::Script(script) = &case.invocation.kind {
        if script::is_skipped(script, actual) {
            return Verdict::Skipped { file: script.label.clone() };
        }
        if let Some(verdict) = script::objection(script, actual, case.rules.ignore) {
            return verdict;
        }
    }
    match expected {
        Ok(expected) => {
            mask_expectation(expected, actual, &case.rules);
            fault(expected, actual, &case.rules).map_or(Verdict::Passed, Verdict::Failed)
        }
        Err(problem) => match Fault::of_abnormal(&actual.ending) {
            Some(fault) => Verdict::Failed(fault),
            None => Verdict::Unjudged(problem.clone()),
        },
    }
}

/// The first thing that is wrong, or `None` for a pass. Where the rules name a checker, stdout is
/// left for that to judge.
pub fn fault(expected: &Expectation, actual: &Transcript, rules: &Rules) -> Option<Fault> {
    let ends_rightly = expected.ending.map(|wanted| wanted.allows(&actual.ending));
    if ends_rightly != Some(true) && actual.ending.is_abnormal() {
        return Fault::of_abnormal(&actual.ending);
    }
    let in_stream = |stream: Stream, wanted: Option<&[u8]>, printed: &[u8]| {
        between(stream, [wanted?, printed], &actual.ending, rules).map(Fault::Differs)
    };
    let stdout = expected.stdout.as_deref().filter(|_| rules.compares_stdout());
    in_stream(Stream::Stdout, stdout, &actual.stdout)
        .or_else(|| in_stream(Stream::Stderr, expected.stderr.as_deref(), &actual.stderr))
        .or_else(|| in_patterns(expected, actual, rules))
        .or_else(|| in_files(expected, actual, rules))
        .or_else(|| (!ends_rightly?).then(|| Fault::WrongEnding(actual.ending.clone())))
}

fn in_patterns(expected: &Expectation, actual: &Transcript, rules: &Rules) -> Option<Fault> {
    expected.patterns.iter().find_map(|Pattern { stream, demand }| {
        if let Stream::File(name) = stream
            && file(&actual.files, name).is_none()
        {
            return Some(Fault::FileMissing(name.clone()));
        }
        let [_, printed] = streams(stream, expected, actual);
        let actual = patterns::unmet(demand, printed, rules.ignore)?;
        let (stream, mismatch) = (stream.clone(), Mismatch::Unmet(demand.clone()));
        Some(Fault::Differs(Difference { stream, expected: 0..0, actual, mismatch }))
    })
}

fn in_files(expected: &Expectation, actual: &Transcript, rules: &Rules) -> Option<Fault> {
    let wanted = expected.files.as_ref()?;
    let written: HashMap<_, _> = actual.files.iter().map(|(name, bytes)| (name, bytes)).collect();
    for (name, contents) in wanted {
        let Some(found) = written.get(name) else { return Some(Fault::FileMissing(name.clone())) };
        let stream = Stream::File(name.clone());
        if let Some(difference) = between(stream, [contents, found], &actual.ending, rules) {
            return Some(Fault::Differs(difference));
        }
    }
    let wanted: HashSet<_> = wanted.iter().map(|(name, _)| name).collect();
    let is_wanted = |name: &String| {
        wanted.contains(name)
            || expected.patterns.iter().any(|one| one.stream == Stream::File(name.clone()))
    };
    let (name, _) = actual.files.iter().find(|(name, _)| !is_wanted(name))?;
    Some(Fault::FileUnwanted(name.clone()))
}

/// Where one stream goes wrong, however the program ended.
pub fn difference(
    stream: Stream,
    expected: &Expectation,
    actual: &Transcript,
    rules: &Rules,
) -> Option<Difference> {
    let outputs = streams(&stream, expected, actual);
    between(stream, outputs, &actual.ending, rules)
}

fn between(
    stream: Stream,
    outputs: [&[u8]; 2],
    ending: &Ending,
    rules: &Rules,
) -> Option<Difference> {
    let [expected, actual] = outputs;
    if expected == actual {
        return None;
    }
    // A stated expectation has lost its byte-order mark, which may not have been its editor's.
    if let Some(rest) = actual.strip_prefix(BYTE_ORDER_MARK)
        && rules.comparison != Comparison::Bytes
        && !expected.starts_with(BYTE_ORDER_MARK)
        && !rest.starts_with(BYTE_ORDER_MARK)
    {
        let found = between(stream, [expected, rest], ending, rules)?;
        let actual =
            found.actual.start + BYTE_ORDER_MARK.len()..found.actual.end + BYTE_ORDER_MARK.len();
        return Some(Difference { actual, ..found });
    }
    let ends_in_a_value = rules.has_value && stream == Stream::Stdout && *ending == Ending::Exit(0);
    let ([expected, actual], mismatch) = match rules.comparison {
        Comparison::Tokens => tokens::compare(expected, actual, rules)?,
        Comparison::Unordered => unordered::compare(expected, actual, rules.ignore)?,
        Comparison::Wildcards if wildcard::is_in(expected) => {
            (wildcards::compare(expected, actual, rules.ignore)?, Mismatch::Pattern)
        }
        // A reference that prints JSON still prints its errors as plain text.
        Comparison::Json if !expected.is_empty() && json::is_valid(expected) => {
            json::compare(expected, actual, rules)?
        }
        Comparison::Value | Comparison::Json | Comparison::Wildcards if ends_in_a_value => {
            as_text_and_a_value(outputs, rules)?
        }
        Comparison::Value => as_text(outputs, rules)?,
        Comparison::Bytes | Comparison::Json | Comparison::Wildcards => as_bytes(outputs, rules)?,
    };
    Some(Difference { stream, expected, actual, mismatch })
}

/// A wrong value is named before any text that was printed on the way to it.
fn as_text_and_a_value(outputs: [&[u8]; 2], rules: &Rules) -> Option<Wrong> {
    // What `ignore` forgives is forgiven within a value too.
    as_bytes(outputs, rules)?;
    let [(wanted_text, wanted), (printed, got)] =
        outputs.map(|output| output.split_at(literal::start(output)));
    match [wanted, got].map(|value| str::from_utf8(value.trim_ascii())) {
        [Ok(wanted), Ok(got)] if literal::is_one(wanted) && !got.is_empty() => {
            literal::compare([wanted, got], outputs, rules)
                .or_else(|| as_text([wanted_text, printed], rules))
        }
        _ => as_text(outputs, rules),
    }
}

/// A tolerance reaches the numbers in a text only if that is read as words.
fn as_text(outputs: [&[u8]; 2], rules: &Rules) -> Option<Wrong> {
    match rules.tolerance {
        Some(_) => tokens::compare(outputs[0], outputs[1], rules),
        None => as_bytes(outputs, rules),
    }
}

fn as_bytes([expected, actual]: [&[u8]; 2], rules: &Rules) -> Option<Wrong> {
    Some((bytes::first_difference(expected, actual, rules.ignore)?, Mismatch::Bytes))
}

/// Applies the rules' masks, unless the expectation passes as it is: a golden was masked when it
/// was recorded, and a mask may match its own replacement.
fn mask_expectation(expected: &mut Expectation, actual: &Transcript, rules: &Rules) {
    // The output is masked, and so would lack any text that a mask matches.
    for pattern in &mut expected.patterns {
        if let Demand::Lacks(text) = &mut pattern.demand {
            rules.masks.apply(text);
        }
    }
    if !rules.masks.0.is_empty()
        && (rules.checker.is_some() || fault(expected, actual, rules).is_some())
    {
        expected.mask(&rules.masks);
    }
}

pub fn file<'a>(files: &'a [(String, Vec<u8>)], name: &str) -> Option<&'a Vec<u8>> {
    files.iter().rfind(|(other, _)| other == name).map(|(_, contents)| contents)
}

/// The two sides that a [`Difference`] in this stream points into.
pub fn streams<'a>(
    stream: &Stream,
    expected: &'a Expectation,
    actual: &'a Transcript,
) -> [&'a [u8]; 2] {
    match stream {
        Stream::Stdout => [expected.stdout(), &actual.stdout],
        Stream::Stderr => [expected.stderr.as_deref().unwrap_or_default(), &actual.stderr],
        Stream::File(name) => [expected.files.as_deref().unwrap_or_default(), &actual.files]
            .map(|files| file(files, name).map_or(&[][..], Vec::as_slice)),
    }
}

#[cfg(test)]
mod tests;
