//! What a reference prints, and whether that is fit to be a golden.

use crate::error::{Error, Result};
use crate::golden::Recording;
use crate::model::{Case, Fault, Key, Transcript};
use crate::suite::Root;
use crate::trial::{Purpose, Ran, Trial};
use crate::{exec, explain, files, text};
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub struct Reference<'a>(pub Trial<'a>);

pub struct Refusal {
    /// A few words, and then a sentence.
    pub reason: String,
    pub why: String,
    pub stderr: Vec<String>,
    pub transcript: Option<Box<Transcript>>,
}

impl Refusal {
    pub fn unrepeatable() -> Self {
        let why = "the reference printed something else the second time; does it use the time, or random numbers?";
        Self {
            reason: "unrepeatable".into(),
            why: why.into(),
            stderr: Vec::new(),
            transcript: None,
        }
    }
}

impl Reference<'_> {
    pub fn run(&self, case: &Case) -> Result<std::result::Result<Transcript, Refusal>> {
        self.run_for(case, Purpose::VERDICT)
    }

    pub fn run_for(
        &self,
        case: &Case,
        purpose: Purpose,
    ) -> Result<std::result::Result<Transcript, Refusal>> {
        self.answer(case, self.0.run(case, purpose)?)
    }

    /// What a run of the case says is right.
    pub fn answer(
        &self,
        case: &Case,
        ran: Ran,
    ) -> Result<std::result::Result<Transcript, Refusal>> {
        let limits = case.invocation.limits;
        let ran = ran.map_err(|fault| {
            let failure = explain::build_failure(&fault, false);
            Error::suite([vec![failure.summary], failure.detail.messages].concat().join("\n"))
        })?;
        let transcript = ran.transcript;
        if transcript.complains() || transcript.ending.is_abnormal() {
            self.0.check_runtime(limits)?;
            exec::shortfall(&limits).map_or(Ok(()), Err)?;
        }
        if let Some(fault) = Fault::of_abnormal(&transcript.ending) {
            let reason = explain::Reason::of(&fault).words();
            let why =
                format!("the reference {}", explain::ending_words(&transcript.ending, limits));
            return Ok(Err(Refusal {
                reason,
                why,
                stderr: text::visible_lines(&transcript.stderr, 8),
                transcript: Some(transcript.into()),
            }));
        }
        // What is not judged may vary, and has no place in a golden.
        let stderr = if case.rules.ignores_stderr { Vec::new() } else { transcript.stderr };
        Ok(Ok(Transcript { stderr, ..transcript }))
    }

    /// What SOURCE.toml is to say of these tests.
    pub fn recording(&self, root: &Root, tests: BTreeSet<Key>) -> Result<Recording> {
        let path = &self.0.program.path;
        Ok(Recording {
            reference: root.inside(path).unwrap_or_else(|| files::name(path)),
            sha256: self.0.program.sha256()?,
            tests,
        })
    }
}

/// Two runs within one second would hide the commonest mistake, `srand(time(NULL))`.
pub fn wait_for_the_next_second() {
    let into_second =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_millis();
    // The margin is for `time`, which reads a clock that lags by a tick.
    std::thread::sleep(Duration::from_millis(1020 - u64::from(into_second)));
}
