//! Whose trouble a failure is. The later runs here may take the blame off the program, and never make a pass.

use super::checked::Checked;
use super::machine::Machine;
use super::session::Session;
use crate::error::{Error, MachineError, Result};
use crate::exec::Mode;
use crate::model::{
    BuildFault, Case, Denial, Ending, Entry, Fault, Finished, Limit, Variant, Verdict,
};
use crate::{compile, text};
use bstr::ByteSlice;

/// A hang is watched for only a tenth of its limit, which is time enough to be refused something.
const SHARE_OF_A_HANG: u64 = 10;

impl<M: Machine> Session<M> {
    pub(super) fn look_into(&self, checked: &mut Checked) -> Result<()> {
        let Some(run) = &mut checked.run else {
            if let Verdict::Failed(Fault::NotBuilt(fault)) = &checked.verdict
                && let BuildFault::NotCompiled { .. } | BuildFault::CompilerOverran { .. } = **fault
            {
                checked.doubt = self.machine.shortfall(&compile::LIMITS);
            }
            return Ok(());
        };
        self.run_controls(&checked.case, run)?;
        if let Some(denial) = &run.seen.denial {
            checked.verdict = Verdict::Failed(Fault::Denied(denial.clone()));
        }
        if checked.verdict.fault().is_some() {
            checked.doubt = self.doubt(&checked.case, run);
        }
        checked.diagnosis = self.machine.reports(&checked.case, run);
        Ok(())
    }

    /// Fails if the machine lacks something that the run needed. Adds to the run what a watched one sees.
    pub(super) fn run_controls(&self, case: &Case, run: &mut Finished) -> Result<()> {
        self.machine.check_libraries(case)?;
        if run.transcript.ending != Ending::Exit(0) {
            self.machine.check_runtime(case.invocation.limits)?;
        }
        let was_watched = self.mode_after(case, &run.repeats) == Mode::Watched;
        if self.machine.can_watch() && (!was_watched || run.seen.was_interrupted) {
            self.watch(case, run)?;
        }
        // The line's own commands are known from its shell. These are those of the scripts that it starts.
        let Entry::Shell { text: line, .. } = &case.invocation.entry else { return Ok(()) };
        let is_script = |(name, text): &(&String, &Vec<u8>)| {
            text.starts_with(b"#!") || line.contains_str(format!("sh {name}"))
        };
        let scripts =
            Vec::from_iter(case.invocation.files.iter().filter(is_script).map(|(_, text)| text));
        let is_needed = |name: &&String| {
            scripts.iter().any(|script| text::has_word(script, name))
                && !self.machine.has_command(name)
        };
        match run.seen.absent_commands.iter().find(is_needed) {
            Some(name) => Err(Error::machine(format!(
                "a test's script calls {}, which is not installed; install it, or mend the test",
                if case.is_hidden { "a command".into() } else { text::visible(name) }
            ))),
            None => Ok(()),
        }
    }

    /// An ordinary run does not show which files the sandbox kept from the program.
    fn watch(&self, case: &Case, run: &mut Finished) -> Result<()> {
        let mut case = case.clone();
        if run.transcript.ending == Ending::Stopped(Limit::Time) {
            case.invocation.limits.milliseconds /= SHARE_OF_A_HANG;
        }
        let Ok(watched) = self.machine.run(&case, Variant::Judged, Mode::Watched)? else {
            return Ok(());
        };
        let differs = watched.transcript != run.transcript;
        run.seen.was_interrupted &= differs;
        // A path that is only read is not redirected in an ordinary run.
        let has_mattered =
            differs && run.seen.redirected.is_none() && !watched.transcript.ending.is_abnormal();
        let unredirected =
            watched.seen.redirected.filter(|_| has_mattered).map(Denial::SharedFolder);
        run.seen.denial = run.seen.denial.take().or(watched.seen.denial).or(unredirected);
        run.seen.closed = watched.seen.closed;
        run.seen.absent_files = watched.seen.absent_files;
        run.seen.absent_commands = watched.seen.absent_commands;
        Ok(())
    }

    /// What may have made the run fail, although nothing shows that it did.
    pub(super) fn doubt(&self, case: &Case, run: &Finished) -> Option<MachineError> {
        let was_killed = run.transcript.ending == Ending::Signal(libc::SIGKILL);
        let doubt = if was_killed && run.seen.sent_kill.is_none() {
            "the program was killed, and dryrun could not see by whom; is the machine short of memory?"
        } else if run.seen.was_interrupted {
            "a signal cut short a system call that the sandbox was holding; use a system with namespaces"
        } else {
            return self.machine.shortfall(&case.invocation.limits);
        };
        Some(MachineError(doubt.into()))
    }
}
