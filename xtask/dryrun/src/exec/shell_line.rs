//! A test's `shell` as one run of `sh`.
//!
//! A shell passes on only the status of its last command, and there a crash looks like any other
//! number. So a library in the shell, compile/crash_watch.c, leaves a sign for each signal that
//! one of its commands died of.

use super::layout::{CRASH_WATCH, TOP};
use super::protocol::{Bytes, Job};
use super::shell::{self, LONGEST_ARGUMENT, Launcher, Marker, SHELL};
use super::signs;
use super::supervisor::ending_by;
use crate::error::{Error, Result};
use crate::model::{Command, Ending, Finished, signal};
use std::path::Path;

/// Turns the job of starting the program into that of running the text. `real_top` is as for `job`.
pub fn wrap(
    job: &mut Job,
    text: &[u8],
    is_watched: bool,
    real_top: Option<&Path>,
) -> Result<(Launcher, Marker)> {
    if text.len() > LONGEST_ARGUMENT || text.contains(&0) {
        return Err(Error::suite(
            "a test's `shell` is over 120 KiB, or holds a NUL; put such data in `stdin` or `files`",
        ));
    }
    let (launcher, top) = (shell::put_on_path(job, real_top), real_top.unwrap_or(TOP.as_ref()));
    job.executable = Bytes::of(SHELL);
    let marker = Marker::new();
    job.argv =
        vec![Bytes::of("sh"), Bytes::of("-c"), Bytes(text.into()), Bytes::of(marker.shell_name())];
    if is_watched && job.env.iter().all(|(name, _)| name != "LD_PRELOAD") {
        job.env.push(("LD_PRELOAD".into(), Bytes::of(top.join(CRASH_WATCH))));
        job.env.push(("DRYRUN_CRASHES".into(), Bytes::of(top.join("shm").join(signs::SIGNAL))));
    }
    Ok((launcher, marker))
}

/// Adds to the run what the shell itself had to say.
pub fn read(run: &mut Finished, marker: &Marker, command: &Command) {
    let complaints =
        run.transcript.outputs_mut().flat_map(|output| marker.take_complaints(output, "sh"));
    run.shell_complaints = complaints.collect();
    // Without the library, only a crash of the last command can be seen.
    let ending = &mut run.transcript.ending;
    let mut crashes = signal::CRASHES.iter().map(|(_, number)| *number);
    if command.crash_watch.is_none()
        && let Some(number) =
            crashes.find(|number| *ending == Ending::Exit(signal::IN_A_SHELL + number))
    {
        *ending = ending_by(number);
    }
}
