//! Whether mending the white space alone would make a pass.

use super::verdict::{fault, file, streams};
use super::view::in_one_case;
use super::{script, wildcards};
use crate::model::{
    Case, CaseKind, Comparison, Demand, Expectation, Ignore, Rules, Transcript, wildcard,
};
use crate::text::squeezed;
use bstr::ByteSlice;

/// It is never so where a checker or an interactor judges, since those have not been asked.
pub fn differs_only_in_white_space(
    case: &Case,
    expected: &Expectation,
    actual: &Transcript,
) -> bool {
    let rules = &case.rules;
    if let CaseKind::Script(script) = &case.invocation.kind {
        let ignore = Ignore { trailing_space: true, blank_lines: true, ..rules.ignore };
        return script::objection(script, actual, ignore).is_none();
    }
    // An output that passes as it is may not do so once it is squeezed, so each is mended by itself.
    let mend = |wanted: Option<&Vec<u8>>, printed: &Vec<u8>| match wanted {
        Some(wanted) if is_alike(wanted, printed, rules) => wanted.clone(),
        _ => printed.clone(),
    };
    let wanted_files = expected.files.as_deref().unwrap_or_default();
    let mend_file = |(name, written): &(String, Vec<u8>)| {
        (name.clone(), mend(file(wanted_files, name), written))
    };
    let mended = Transcript {
        stdout: mend(expected.stdout.as_ref(), &actual.stdout),
        stderr: mend(expected.stderr.as_ref(), &actual.stderr),
        files: actual.files.iter().map(mend_file).collect(),
        ..Transcript::empty(actual.ending.clone())
    };
    let mut rest = expected.clone();
    rest.patterns.retain(|pattern| {
        let Demand::Contains(wanted) = &pattern.demand else { return true };
        let [_, printed] = streams(&pattern.stream, expected, actual);
        !has_but_for_white_space(printed, wanted, rules.ignore)
    });
    rules.compares_stdout() && fault(&rest, &mended, rules).is_none()
}

/// White space at an end of the `wanted` text is what tells `4` from `42`, so some must be there.
fn has_but_for_white_space(printed: &[u8], wanted: &[u8], ignore: Ignore) -> bool {
    let (printed, wanted) = (in_one_case(printed, ignore), in_one_case(wanted, ignore));
    let places =
        Vec::from_iter((0..printed.len()).filter(|&at| !printed[at].is_ascii_whitespace()));
    let (all, part) = (squeezed(&printed), squeezed(&wanted));
    let is_a_gap = |before: usize| {
        before == 0 || before == places.len() || places[before] > places[before - 1] + 1
    };
    let needs_gap =
        [wanted.first(), wanted.last()].map(|byte| byte.is_some_and(u8::is_ascii_whitespace));
    let fits =
        |at: usize| (!needs_gap[0] || is_a_gap(at)) && (!needs_gap[1] || is_a_gap(at + part.len()));
    !part.is_empty() && all.find_iter(&part).any(fits)
}

fn is_alike(wanted: &[u8], printed: &[u8], rules: &Rules) -> bool {
    let plain = |output: &[u8]| in_one_case(&squeezed(output), rules.ignore).into_owned();
    match rules.comparison {
        Comparison::Unordered => {
            let [wanted, printed] = [wanted, printed].map(|output| {
                let mut lines = Vec::from_iter(output.lines_with_terminator().map(plain));
                lines.retain(|line| !line.is_empty());
                lines.sort();
                lines
            });
            wanted == printed
        }
        // A wildcard stands for text within a line, so the lines have to stay.
        Comparison::Wildcards if wildcard::is_in(wanted) => {
            let [wanted, printed] = [wanted, printed].map(|output| {
                Vec::from_iter(output.lines_with_terminator().map(squeezed)).join(&b'\n')
            });
            let ignore = Ignore { trailing_space: true, blank_lines: true, ..rules.ignore };
            wildcards::compare(&wanted, &printed, ignore).is_none()
        }
        Comparison::Bytes
        | Comparison::Tokens
        | Comparison::Json
        | Comparison::Value
        | Comparison::Wildcards => plain(wanted) == plain(printed),
    }
}
