//! The runner's side of one batch: its jobs to a supervisor, and their results and files back.

use super::handle::Handle;
use super::job::{ask_for_server, job};
use super::protocol::Reply;
use super::{layout, shell};
use crate::digest::Digest;
use crate::error::{AtPath, Error, Result};
use crate::model::{Command, Delivery, Finished, Invocation};
use crate::{files, text};
use std::path::Path;

/// The system does not know the format of the file that was to be started.
pub struct NotAProgram;

pub type Ran<T> = std::result::Result<T, NotAProgram>;

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Plain,
    /// By a fork server, where there can be one.
    Served,
}

pub struct Run<'a> {
    command: &'a Command,
    invocation: &'a Invocation,
    pub(super) is_served: bool,
}

impl<'a> Run<'a> {
    pub fn new(command: &'a Command, invocation: &'a Invocation, start: Start) -> Self {
        let is_simple = invocation.delivery == Delivery::Pipe && invocation.script.is_none();
        Self {
            command,
            invocation,
            is_served: start == Start::Served && command.can_serve && is_simple,
        }
    }

    /// The same only for runs of which either could stand for the other.
    pub(super) fn name(&self) -> String {
        Digest::default().add(format!("{:?}", self.command)).add_fields(self.invocation).finish()
    }

    fn can_follow(&self, first: &Self) -> bool {
        first.invocation.is_light()
            && self.invocation.is_light()
            && self.is_served == first.is_served
    }
}

/// Gives the supervisor back if it can be used again.
pub fn run(
    mut supervisor: Handle,
    batch: &[Run<'_>],
    has_private_folders: bool,
    harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
) -> Result<Ran<(Vec<Finished>, Option<Handle>)>> {
    let first @ &Run { command, invocation, is_served } = &batch[0];
    let workplace = &mut supervisor.workplace;
    let has_links =
        has_private_folders && workplace.link_to(&command.readable).at(workplace.top())?;
    let followers = batch[1..].iter().take_while(|run| !has_links && run.can_follow(first));
    let real_top = Some(workplace.top()).filter(|_| !has_private_folders);
    let job_for = |run: &Run<'_>| job(run.command, run.invocation, real_top);
    let mut jobs = Vec::from_iter([first].into_iter().chain(followers).map(job_for));
    let mut script = None;
    if let Some(own) = invocation.script.as_deref() {
        let (launcher, marker) = shell::wrap(&mut jobs[0], own, invocation, real_top);
        workplace.show_launcher(&own.program, launcher).at(workplace.top())?;
        script = Some((own, marker));
    }
    jobs[0].limits.file_size += workplace.place_files(invocation)?;
    if is_served {
        supervisor.has_servers = true;
        jobs.iter_mut().zip(batch).for_each(|(job, run)| ask_for_server(job, run.command));
    } else {
        workplace.show_build(command).at(workplace.top())?;
    }
    let mut finished = loop {
        for (job, run) in jobs.iter_mut().zip(batch) {
            job.is_absent = !workplace.shows_build(run.command);
        }
        if supervisor.busy_with.take().is_none() {
            supervisor.link.send(&jobs).map_err(supervisor_failed)?;
        }
        match supervisor.link.receive().map_err(supervisor_failed)? {
            Reply::Finished(finished) => break finished,
            Reply::SoFar(finished) => {
                supervisor.busy_with = Some(batch[finished.len()].name());
                return Ok(Ok((finished, Some(supervisor))));
            }
            Reply::NeedsProgram => workplace.show_build(command).at(workplace.top())?,
            Reply::Failed { errno: Some(libc::ENOEXEC), .. } => return Ok(Err(NotAProgram)),
            Reply::Failed { errno, message } => return Err(cannot_start(command, errno, &message)),
        }
    };
    let at = finished.len() - 1;
    let (last, outputs) = (&mut finished[at], &batch[at].invocation.outputs);
    script.iter().for_each(|(script, marker)| marker.split(&mut last.transcript, script));
    let touched = workplace.touched();
    if touched.contains(&true) {
        workplace.collect(outputs, jobs[at].limits.file_size, &mut last.transcript)?;
        harvest(last, workplace.work())?;
    }
    let is_clean = workplace.reset(touched).is_ok();
    Ok(Ok((finished, is_clean.then_some(supervisor))))
}

pub fn supervisor_failed(error: std::io::Error) -> Error {
    Error::machine(format!("the process that supervises tests failed: {error}"))
}

fn cannot_start(command: &Command, errno: Option<i32>, message: &str) -> Error {
    let is_built = command.path.starts_with(layout::BUILT);
    let program = if is_built { "the built program".into() } else { files::shown(&command.path) };
    let problem = format!("cannot start {}: {message}", text::visible(program));
    match errno {
        Some(libc::E2BIG) => Error::suite(format!("{problem}; shorten the test's `args` or `env`")),
        Some(libc::EACCES) => Error::machine(format!(
            "{problem}; is {} mounted noexec?",
            if is_built { "TMPDIR, which you can set to another folder," } else { "its folder" }
        )),
        Some(libc::ENOENT) => {
            Error::machine(format!("{problem}; it needs a loader that is not installed"))
        }
        _ => Error::machine(problem),
    }
}
