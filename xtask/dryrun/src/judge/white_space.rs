//! Whether mending the white space alone would make a pass.

use super::verdict::{fault, streams};
use super::{patterns, script, wildcards};
use crate::model::{
    Case, CaseKind, Comparison, Demand, Expectation, Ignore, Rules, Transcript, wildcard,
};
use crate::text::{self, squeezed};
use bstr::ByteSlice;

/// It is never so where a checker or an interactor judges, since those have not been asked.
pub fn differs_only_in_white_space(
    case: &Case,
    expected: &Expectation,
    actual: &Transcript,
) -> bool {
    let rules = &case.rules;
    if let CaseKind::Shell(script) = &case.invocation.kind {
        let ignore = Ignore { trailing_space: true, blank_lines: true, ..rules.ignore };
        return script::fault(script, actual, ignore).is_none();
    }
    // An output that passes as it is may not do so once it is squeezed, so each is mended by itself.
    let mend = |wanted: Option<&Vec<u8>>, printed: &Vec<u8>| match wanted {
        Some(wanted) if is_alike(wanted, printed, rules) => wanted.clone(),
        _ => printed.clone(),
    };
    let wanted_files = expected.files.as_deref().unwrap_or_default();
    let mend_file = |(name, written): &(String, Vec<u8>)| {
        let wanted = wanted_files.iter().find(|(other, _)| other == name);
        (name.clone(), mend(wanted.map(|(_, contents)| contents), written))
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
        let wanted = squeezed(wanted);
        let ignore = Ignore { case: rules.ignore.case, ..Ignore::default() };
        wanted.is_empty()
            || patterns::unmet(&Demand::Contains(wanted), &squeezed(printed), ignore).is_some()
    });
    rules.compares_stdout() && fault(&rest, &mended, rules).is_none()
}

fn is_alike(wanted: &[u8], printed: &[u8], rules: &Rules) -> bool {
    let plain = |output: &[u8]| match rules.ignore.case {
        true => text::lower_case(&squeezed(output)),
        false => squeezed(output),
    };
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
        _ => plain(wanted) == plain(printed),
    }
}
