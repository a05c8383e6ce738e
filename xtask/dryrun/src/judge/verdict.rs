//! The verdict: a pure function of an expectation and a transcript.

use super::values::{json, literal};
use super::{bytes, patterns, script, tokens, unordered, wildcards};
use crate::model::{
    Case, CaseKind, Comparison, Demand, Difference, Ending, Expectation, Fault, GoldenProblem,
    Mismatch, Pattern, Rules, Stream, Transcript, Verdict, wildcard,
};
use std::collections::HashMap;
use std::ops::Range;

/// A span on each side, and what is wrong there.
type Placed = ([Range<usize>; 2], Mismatch);
type Files<'a> = HashMap<&'a str, &'a [u8]>;

/// A pass is still for the case's checker to confirm, if it has one. `expected` is left masked if it
/// had to be, since a fault's spans point into it.
pub fn verdict(
    case: &Case,
    expected: Result<&mut Expectation, &GoldenProblem>,
    actual: &Transcript,
) -> Verdict {
    if let CaseKind::Shell(script) = &case.invocation.kind {
        if script::is_skipped(script, actual) {
            return Verdict::Skipped { file: script.label.clone() };
        }
        if let Some(fault) = script::fault(script, actual, case.rules.ignore) {
            if let Some(damage) = script::obstacle_behind(&fault, script, actual, case.rules.ignore)
            {
                let file = script.label.clone();
                return Verdict::Unjudged(GoldenProblem::Damaged { file, damage });
            }
            return Verdict::Failed(fault);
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
    let in_stream = |stream: Stream, expected: Option<&[u8]>, printed: &[u8]| {
        between(stream, [expected?, printed], &actual.ending, rules).map(Fault::Differs)
    };
    let in_pattern = |Pattern { stream, demand }: &Pattern| {
        if let Stream::File(name) = stream
            && actual.files.iter().all(|(written, _)| written != name)
        {
            return Some(Fault::FileMissing(name.clone()));
        }
        let actual = patterns::unmet(demand, streams(stream, expected, actual)[1], rules.ignore)?;
        let (stream, mismatch) = (stream.clone(), Mismatch::Unmet(demand.clone()));
        Some(Fault::Differs(Difference { stream, expected: 0..0, actual, mismatch }))
    };
    let in_files = || {
        let wanted = expected.files.as_ref()?;
        let written = by_name(&actual.files);
        let wrong = wanted.iter().find_map(|(name, contents)| match written.get(name.as_str()) {
            Some(found) => in_stream(Stream::File(name.clone()), Some(contents), found),
            None => Some(Fault::FileMissing(name.clone())),
        });
        wrong.or_else(|| {
            let wanted = by_name(wanted);
            let is_wanted = |name: &String| {
                wanted.contains_key(name.as_str())
                    || expected.patterns.iter().any(|one| one.stream == Stream::File(name.clone()))
            };
            let (name, _) = actual.files.iter().find(|(name, _)| !is_wanted(name))?;
            Some(Fault::FileUnwanted(name.clone()))
        })
    };
    let ends_as_it_should = expected.ending.is_some_and(|wanted| wanted.allows(&actual.ending));
    let abnormal = if ends_as_it_should { None } else { Fault::of_abnormal(&actual.ending) };
    abnormal
        .or_else(|| {
            in_stream(
                Stream::Stdout,
                expected.stdout.as_deref().filter(|_| rules.compares_stdout()),
                &actual.stdout,
            )
        })
        .or_else(|| in_stream(Stream::Stderr, expected.stderr.as_deref(), &actual.stderr))
        .or_else(|| expected.patterns.iter().find_map(in_pattern))
        .or_else(in_files)
        .or_else(|| {
            (!expected.ending?.allows(&actual.ending))
                .then(|| Fault::WrongEnding(actual.ending.clone()))
        })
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
        _ => as_bytes(outputs, rules)?,
    };
    Some(Difference { stream, expected, actual, mismatch })
}

/// A wrong value is named before any text that was printed on the way to it.
fn as_text_and_a_value(outputs: [&[u8]; 2], rules: &Rules) -> Option<Placed> {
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
fn as_text(outputs: [&[u8]; 2], rules: &Rules) -> Option<Placed> {
    match rules.tolerance {
        Some(_) => tokens::compare(outputs[0], outputs[1], rules),
        None => as_bytes(outputs, rules),
    }
}

fn as_bytes([expected, actual]: [&[u8]; 2], rules: &Rules) -> Option<Placed> {
    Some((bytes::first_difference(expected, actual, rules.ignore)?.into(), Mismatch::Bytes))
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

fn by_name(files: &[(String, Vec<u8>)]) -> Files<'_> {
    files.iter().map(|(name, contents)| (name.as_str(), contents.as_slice())).collect()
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
            .map(|files| by_name(files).get(name.as_str()).copied().unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests;
