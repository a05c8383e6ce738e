//! Whether a C or C++ program's pass rests on luck. It changes no verdict.

use super::checked::Checked;
use super::machine::Machine;
use super::shared::Session;
use crate::error::Result;
use crate::model::{Ending, Misuse, Variant};

pub enum Luck {
    /// It fails once its unset variables hold zeros.
    UnsetVariable,
    Misuse(Box<Misuse>),
}

impl Session {
    /// For a case that passed.
    pub fn luck_in(&self, passed: &Checked) -> Result<Option<Luck>> {
        let Checked { case, expected, .. } = passed;
        if self.machine.can_be_sanitized()
            && let Ok(run) = self.run_sanitized(case)?
            && let Ending::Misuse(misuse) = run.transcript.ending
            && passed.actual().is_some_and(|judged| !judged.ending.is_abnormal())
        {
            return Ok(Some(Luck::Misuse(misuse)));
        }
        if !self.machine.is_filled(case)? {
            return Ok(None);
        }
        let zeroed =
            self.judge(case.clone(), expected.clone(), self.carry_out(case, Variant::Zeroed)?)?;
        Ok((zeroed.run.is_some() && zeroed.verdict.fault().is_some())
            .then_some(Luck::UnsetVariable))
    }
}
