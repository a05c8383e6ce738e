//! Why a test failed, as data that any report can show.

mod diff;
mod endings;
mod excerpt;
mod near_miss;
mod step;

pub use diff::{change_key, unified};
pub use endings::ending_words;
pub use excerpt::{Row, Span};
pub use step::{Step, pacing, place};

use crate::compare::{self, Mismatch, Rules};
use crate::invocation::{Delivery, Invocation};
use crate::suite::{Case, Steps};
use crate::text;
use crate::transcript::{Ending, Limit, Transcript};
use serde::{Deserialize, Serialize};

/// All text in here is already made visible: it holds no control characters.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// The command and its input.
    pub input: Vec<String>,
    pub step: Option<Step>,
    /// The screen before the step.
    pub before: Vec<String>,
    /// Expected and actual, side by side.
    pub rows: Vec<Row>,
    /// The program's stderr, or the compiler's.
    pub messages: Vec<String>,
    /// A unified diff of the whole transcript.
    pub diff: Vec<String>,
}

pub struct Explanation {
    /// A few words, for the test's own line.
    pub reason: String,
    pub summary: String,
    /// Equal for failures that look like the same mistake.
    pub cause: String,
    pub only_white_space: bool,
    pub detail: Detail,
}

/// Two runs of one case.
pub struct Evidence<'a> {
    pub case: &'a Case,
    pub steps: Option<&'a Steps>,
    pub rules: Rules,
    pub expected: &'a Transcript,
    pub actual: &'a Transcript,
    /// Leave out as little as possible, instead of fitting a screen.
    pub in_full: bool,
}

impl Evidence<'_> {
    pub fn explain(&self, mismatch: &Mismatch) -> Explanation {
        let (expected, actual) = (self.expected, self.actual);
        let mut explanation = match mismatch {
            Mismatch::Stdout => self.difference(
                "incorrect output",
                "",
                &expected.stdout,
                &actual.stdout,
                self.steps,
            ),
            Mismatch::Stderr => self.difference(
                "incorrect error output",
                "on stderr, ",
                &expected.stderr,
                &actual.stderr,
                None,
            ),
            Mismatch::File(name) => self.file(name),
            Mismatch::Ending | Mismatch::Abnormal => self.ending(),
        };
        // With any other difference beside it, mending the white space would not be enough. A pasted
        // screen stops at its first, so there that one has to stand for all.
        explanation.only_white_space &=
            matches!(self.case.invocation.delivery, Delivery::Screen { .. }) || {
                let (expected, actual) =
                    (without_white_space(expected), without_white_space(actual));
                compare::compare(&expected, &actual, self.case, self.rules).is_none()
            };
        explanation.detail.input = describe_input(&self.case.invocation, self.in_full);
        if *mismatch != Mismatch::Stderr && actual.stderr != expected.stderr {
            explanation.detail.messages =
                text::visible_lines(&actual.stderr, most_lines(8, self.in_full));
        }
        explanation
    }

    fn file(&self, name: &str) -> Explanation {
        let shown = text::visible(name);
        match (compare::file(self.expected, name), compare::file(self.actual, name)) {
            (Some(expected), Some(actual)) => {
                self.difference("incorrect file", &format!("in {shown}, "), expected, actual, None)
            }
            (Some(_), None) => {
                Explanation::plain("incorrect file", format!("the program did not write {shown}"))
            }
            (None, _) => Explanation::plain(
                "incorrect file",
                format!("the program wrote {shown}, which it should not"),
            ),
        }
    }

    fn ending(&self) -> Explanation {
        let (expected, actual) = (self.expected, self.actual);
        let (reason, mut summary) = ending_words(actual.ending, self.case.invocation.limits);
        if !actual.ending.is_abnormal() {
            summary += &match expected.ending {
                Ending::Exit(status) => format!(", but should have exited with status {status}"),
                _ => ", but should have waited for more input".into(),
            };
        }
        let mut explanation = Explanation::plain(&reason, summary);
        // Output that merely stops was probably still in a buffer, and shows nothing.
        if !self.rules.trim(&expected.stdout).starts_with(&self.rules.trim(&actual.stdout)) {
            // A flood begins where the output goes wrong, but a crash may have come steps later.
            let steps = self.steps.filter(|_| actual.ending == Ending::Stopped(Limit::Output));
            explanation.detail =
                self.difference("", "", &expected.stdout, &actual.stdout, steps).detail;
        } else if let Some(steps) =
            self.steps.filter(|_| self.case.invocation.delivery != Delivery::Pipe)
        {
            let starts = steps.starts(&actual.stdout);
            explanation.detail.step = Some(Step::new(steps, self.case, starts.len()));
            explanation.detail.before = step::last_screen(&actual.stdout, &starts, starts.len());
        }
        explanation
    }

    fn difference(
        &self,
        reason: &str,
        stream: &str,
        expected: &[u8],
        actual: &[u8],
        steps: Option<&Steps>,
    ) -> Explanation {
        let (expected, mut actual) = (self.rules.trim(expected), self.rules.trim(actual));
        if self.rules.ignore.case {
            actual = with_case_of(&expected, &actual).into();
        }
        let at = expected.iter().zip(actual.iter()).take_while(|(a, b)| a == b).count();
        let starts = steps.map(|steps| steps.starts(&expected)).unwrap_or_default();
        let number = starts.partition_point(|&start| start <= at);
        let answer = starts[..number].last().copied().unwrap_or(0);
        let mut finding = near_miss::describe(
            &expected,
            &actual,
            answer,
            at,
            self.actual.ending == Ending::Waiting,
        );
        let mut detail = Detail::default();
        let mut window = step::Window::around(&expected, &actual, at, self.in_full);
        if let Some(steps) = steps {
            let step = Step::new(steps, self.case, number);
            if let Some(prompt) = &steps.prompt {
                window =
                    step::Window::of_step(&expected, &actual, at, &starts, steps, prompt.len());
                detail.before = window.screen_before(&expected, &starts, step.number);
            }
            // Wrong numbers after different keys tend to be different mistakes.
            if let Some(key) =
                step.input.as_ref().filter(|key| finding.is_about_values && key.len() == 1)
            {
                finding.cause += &key.to_lowercase();
            }
            detail.step = Some(step);
        }
        detail.rows = excerpt::rows(&expected, &actual, &window, most_lines(24, self.in_full));
        Explanation {
            reason: reason.into(),
            summary: format!("{stream}{}", finding.summary),
            cause: format!("{stream}{}", finding.cause),
            only_white_space: finding.is_white_space,
            detail,
        }
    }
}

impl Explanation {
    pub fn plain(reason: &str, summary: String) -> Self {
        Self {
            reason: reason.into(),
            cause: summary.clone(),
            summary,
            only_white_space: false,
            detail: Detail::default(),
        }
    }
}

pub fn most_lines(usually: usize, in_full: bool) -> usize {
    if in_full { 400 } else { usually }
}

fn without_white_space(transcript: &Transcript) -> Transcript {
    let strip = |bytes: &[u8]| near_miss::ink(bytes).collect();
    Transcript {
        stdout: strip(&transcript.stdout),
        stderr: strip(&transcript.stderr),
        files: transcript
            .files
            .iter()
            .map(|(name, contents)| (name.clone(), strip(contents)))
            .collect(),
        ending: transcript.ending,
    }
}

/// Where case is ignored, lines that differ in nothing else must not draw the eye.
fn with_case_of(expected: &[u8], actual: &[u8]) -> Vec<u8> {
    let mut models = text::lines(expected);
    let lines = text::lines(actual).map(|line| {
        let model = models.next().unwrap_or_default();
        if compare::fold_case(model) == compare::fold_case(line) {
            return model.to_vec();
        }
        let shared = model.iter().zip(line).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        [&model[..shared], &line[shared..]].concat()
    });
    lines.flatten().collect()
}

pub fn describe_input(invocation: &Invocation, in_full: bool) -> Vec<String> {
    let env = invocation.env.iter().map(|(name, value)| format!("{name}={}", text::quote(value)));
    let words =
        [&invocation.argv0].into_iter().chain(&invocation.args).map(|word| text::quote(word));
    let mut lines = vec![text::shorten(
        &text::visible(format!("$ {}", env.chain(words).collect::<Vec<_>>().join(" "))),
        1000,
    )];
    match invocation.delivery {
        Delivery::Screen { .. } => {
            lines.push("(typed in a terminal, following the pasted screen)".into())
        }
        _ => lines.extend(text::visible_within(
            invocation.input.trim_end().as_bytes(),
            most_lines(12, in_full),
            if in_full { 2000 } else { 300 },
        )),
    }
    if matches!(invocation.delivery, Delivery::Terminal { .. }) {
        lines.push("(typed in a terminal, each time that the program waits)".into());
    }
    for (name, contents) in &invocation.files {
        lines.push(format!("(and the file {})", text::visible(name)));
        lines.extend(text::visible_lines(contents.as_bytes(), most_lines(4, in_full)));
    }
    lines
}
