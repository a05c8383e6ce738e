//! One input, given to both programs.

use super::input::Input;
use super::shortcut::{Shortcut, Start};
use super::source::{Answered, Sample, Source};
use crate::engine::Checked;
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{BuildFault, Expectation, Fault, Refusal, Transcript};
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
        compare(
            input,
            self.source.preview(self.reference, input)?,
            |Sample { case, expected, patience }| {
                self.program.preview(case, expected, patience, start)
            },
        )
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

    /// With the input, and all that each side made of it.
    pub fn blame_reference(&self, input: &Input, refusal: &Refusal) -> Result<Error> {
        let what = match refusal {
            Refusal::Failed(transcript, _) => Fault::of_abnormal(&transcript.ending)
                .map(|fault| explain::Reason::of(&fault).words()),
            _ => None,
        };
        let mut lines = vec![format!(
            "the reference itself failed ({}) on this input; mend it, or narrow [generate]:",
            what.unwrap_or_else(|| explain::refusal_words(refusal))
        )];
        lines.extend(crate::suite::write::variables(&input.variables).lines().map(text::visible));
        if let Refusal::Failed(transcript, limits) = refusal {
            lines.extend(explain::describe_run("The reference", transcript, *limits));
            let case = self.source.case(input)?;
            let own =
                self.program.session.preview(case, Ok(Expectation::default()), Mode::Plain)?;
            if let Some(actual) = own.actual() {
                lines.extend(explain::describe_run(
                    "The program",
                    actual,
                    own.case.invocation.limits,
                ));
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
        Some(fault) => Compared::Differs(
            Disagreement { input: input.clone(), reference, fault, checked }.into(),
        ),
    })
}
