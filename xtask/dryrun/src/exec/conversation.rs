//! The runner's side of a conversation: a program and an interactor, each under a supervisor of its own.

use super::exchange::{NotAProgram, Started};
use super::executor::{Executor, Mode};
use super::partner::Ends;
use crate::error::{Error, Result};
use crate::model::{Command, Finished, Invocation};
use std::os::unix::net::UnixStream;

pub type Party<'a> = (&'a Executor, &'a Command, &'a Invocation);

/// Gives the program's run, with the interactor's in it.
pub fn converse(
    program: Party<'_>,
    interactor: Party<'_>,
    mode: Mode<'_>,
) -> Result<Started<Finished>> {
    let [ours, theirs] =
        ends().map_err(|error| Error::machine(format!("cannot make a pipe: {error}")))?;
    let run = |(executor, command, invocation): Party<'_>, ends: Ends| {
        executor.run_with_ends((command, invocation), mode, Some(ends), |_, _| Ok(()))
    };
    let (run, reply) = std::thread::scope(|scope| {
        let reply = scope.spawn(|| run(interactor, theirs));
        (run(program, ours), reply.join())
    });
    let reply = reply.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let reply = reply
        .map_err(|NotAProgram| Error::suite("the interactor is no program for this system"))?;
    let Ok(mut run) = run? else { return Ok(Err(NotAProgram)) };
    // What spoils the interactor's run spoils the conversation.
    run.seen.redirected = run.seen.redirected.or(reply.seen.redirected.clone());
    run.seen.was_interrupted |= reply.seen.was_interrupted;
    run.conversation.get_or_insert_default().reply = reply;
    Ok(Ok(run))
}

fn ends() -> std::io::Result<[Ends; 2]> {
    let (said, replied, line) = (std::io::pipe()?, std::io::pipe()?, UnixStream::pair()?);
    Ok([
        [replied.0.into(), said.1.into(), line.0.into()],
        [said.0.into(), replied.1.into(), line.1.into()],
    ])
}
