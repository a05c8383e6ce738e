//! One input, given to both programs.

use super::input::Input;
use super::shortcut::{Shortcut, Start};
use super::source::{Answered, Sample, Source};
use crate::engine::Checked;
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{BuildFault, Ending, Expectation, Fault, Limits, Refusal, Transcript};
use crate::{explain, text};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub source: &'a Source<'a>,
    pub program: &'a Shortcut<'a>,
    pub reference: &'a Shortcut<'a>,
}

pub struct Disagreement {
    pub input: Input,
    pub reference: Transcript,
    pub fault: Fault,
    pub checked: Checked,
}

pub enum Compared {
    Same,
    Differs(Box<Disagreement>),
    NotBuilt(Arc<BuildFault>),
    ReferenceFailed(Refusal),
}

impl Pair<'_> {
    /// By the shortcut, so it is only a guess at what [`Self::confirm`] would say.
    pub fn preview(&self, input: &Input, start: Start) -> Result<Compared> {
        compare(input, self.source.preview(self.reference, input)?, |sample| {
            self.program.preview(sample.case, sample.expected, sample.patience, start)
        })
    }

    /// With both programs run as `record` and a test would run them.
    pub fn confirm(&self, input: &Input) -> Result<Compared> {
        let repeats = |found: &Disagreement| {
            self.reference.session.is_steady(&self.source.case(input)?, &found.reference.digest())
        };
        Ok(match self.against(input, self.source.answer(self.reference, input)?)? {
            Compared::Differs(found) if !repeats(&found)? => {
                Compared::ReferenceFailed(Refusal::Unrepeatable)
            }
            comparison => comparison,
        })
    }

    /// With the program run as a test would run it, and an answer that is known.
    pub fn against(&self, input: &Input, answered: Answered) -> Result<Compared> {
        compare(input, answered, |sample| self.program.confirm(sample.case, sample.expected))
    }

    /// Two programs that fail alike on every case, as for a slip in the suite, have not been compared.
    pub fn check_reference_works(&self, seed: u64, cases: usize) -> Result<()> {
        let mut first: Option<(Transcript, Limits)> = None;
        for number in 0..cases as u64 {
            let input = self.source.random(seed, number)?.input;
            let Ok((Sample { case, .. }, answer)) = self.source.preview(self.reference, &input)?
            else {
                continue;
            };
            let (first, _) = first.get_or_insert((answer.clone(), case.invocation.limits));
            if !matches!(answer.ending, Ending::Exit(1..))
                || (&answer.stdout, &answer.files) != (&first.stdout, &first.files)
            {
                return Ok(());
            }
        }
        let Some((answer, limits)) = first.filter(|_| cases > 1) else { return Ok(()) };
        let mut lines = vec![format!(
            "the reference failed with the same output on all {cases} cases, so they show nothing; check the suite's `args`, `files` and [generate]"
        )];
        lines.extend(explain::describe_run("On the first, it", &answer, limits));
        Err(Error::suite(lines.join("\n")))
    }

    /// With the input, and all that each side made of it.
    pub fn blame_reference(&self, input: &Input, refusal: &Refusal) -> Result<Error> {
        let fault = match refusal {
            Refusal::Failed(transcript, _) => Fault::of_abnormal(&transcript.ending),
            _ => None,
        };
        let what = match fault {
            Some(fault) => explain::Reason::of(&fault).words(),
            None => explain::refusal_words(refusal, "the reference"),
        };
        let mut lines = vec![format!(
            "the reference itself failed ({what}) on this input; mend it, or narrow [generate]:"
        )];
        lines.extend(crate::suite::write::variables(&input.variables).lines().map(text::visible));
        if let Refusal::Failed(transcript, limits) = refusal {
            lines.extend(explain::describe_run("The reference", transcript, *limits));
            let case = self.source.case(input)?;
            let own =
                self.program.session.preview(case, Ok(Expectation::default()), Mode::Plain)?;
            if let Some(actual) = own.actual() {
                let limits = own.case.invocation.limits;
                lines.extend(explain::describe_run("The program", actual, limits));
            }
        }
        Ok(Error::suite(lines.join("\n")))
    }
}

fn compare(
    input: &Input,
    answered: Answered,
    check: impl FnOnce(Sample) -> Result<Checked>,
) -> Result<Compared> {
    let (checked, reference) = match answered {
        Ok((sample, reference)) => (check(sample)?, reference),
        Err(refusal) => return Ok(Compared::ReferenceFailed(refusal)),
    };
    Ok(match checked.verdict.fault().cloned() {
        None => Compared::Same,
        Some(Fault::NotBuilt(fault)) => Compared::NotBuilt(fault),
        Some(fault) => {
            let input = input.clone();
            Compared::Differs(Disagreement { input, reference, fault, checked }.into())
        }
    })
}
