//! The verdict: a pure function of two transcripts.

use crate::invocation::Delivery;
use crate::suite::{Case, Ignore};
use crate::text;
use crate::transcript::{Ending, Transcript};
use std::borrow::Cow;

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    any_exit: bool,
    pub ignore: Ignore,
}

/// The first thing that is wrong.
#[derive(Debug, Clone, PartialEq)]
pub enum Mismatch {
    /// A crash or a limit, which fails whatever was printed.
    Abnormal,
    Stdout,
    Stderr,
    File(String),
    Ending,
}

impl Rules {
    pub fn new(case: &Case, mut ignore: Ignore) -> Self {
        let is_screen = matches!(case.invocation.delivery, Delivery::Screen { .. });
        ignore.trailing_space |= is_screen;
        Self { any_exit: case.any_exit, ignore }
    }

    /// Output without the white space that is ignored.
    pub fn trim<'a>(&self, output: &'a [u8]) -> Cow<'a, [u8]> {
        let Ignore { trailing_space, blank_lines, .. } = self.ignore;
        if !trailing_space && !blank_lines {
            return output.into();
        }
        let lines =
            text::lines(output).filter(|line| !(blank_lines && line.trim_ascii().is_empty()));
        if !trailing_space {
            return lines.flatten().copied().collect();
        }
        lines
            .map(<[u8]>::trim_ascii_end)
            .collect::<Vec<_>>()
            .join(&b'\n')
            .trim_ascii_end()
            .to_vec()
            .into()
    }

    pub fn same(&self, expected: &[u8], actual: &[u8]) -> bool {
        let (expected, actual) = (self.trim(expected), self.trim(actual));
        expected == actual || (self.ignore.case && fold_case(&expected) == fold_case(&actual))
    }
}

pub fn fold_case(bytes: &[u8]) -> Vec<u8> {
    bytes
        .utf8_chunks()
        .flat_map(|chunk| [chunk.valid().to_lowercase().as_bytes(), chunk.invalid()].concat())
        .collect()
}

pub fn file<'a>(transcript: &'a Transcript, name: &str) -> Option<&'a [u8]> {
    transcript
        .files
        .iter()
        .find(|(written, _)| written == name)
        .map(|(_, contents)| contents.as_slice())
}

/// A paste shows nothing of how the program ended, so for one `expected.ending` is not judged.
pub fn compare(
    expected: &Transcript,
    actual: &Transcript,
    case: &Case,
    rules: Rules,
) -> Option<Mismatch> {
    let differs = |name: &&String| match (file(expected, name), file(actual, name)) {
        (Some(expected), Some(actual)) => !rules.same(expected, actual),
        (expected, actual) => expected != actual,
    };
    if actual.ending.is_abnormal() {
        Some(Mismatch::Abnormal)
    } else if !rules.same(&expected.stdout, &actual.stdout) {
        Some(Mismatch::Stdout)
    } else if matches!(case.invocation.delivery, Delivery::Screen { .. }) {
        None
    } else if !rules.same(&expected.stderr, &actual.stderr) {
        Some(Mismatch::Stderr)
    } else if let Some(name) = case.invocation.outputs.iter().find(differs) {
        Some(Mismatch::File(name.clone()))
    } else {
        let both_exited =
            matches!((expected.ending, actual.ending), (Ending::Exit(_), Ending::Exit(_)));
        (expected.ending != actual.ending && !(rules.any_exit && both_exited))
            .then_some(Mismatch::Ending)
    }
}
