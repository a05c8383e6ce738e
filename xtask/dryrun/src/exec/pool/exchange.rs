//! The runner's side of one supervisor: starting it, sending it a job, and getting a result and files back.

use super::job::{ServerCode, job, server_key};
use super::workplace::Workplace;
use crate::error::{AtPath, Error, Result};
use crate::exec::layout::{self, View};
use crate::exec::protocol::{Attention, Bytes, Ends, Job, Link, Ready, Response, SUPERVISE, Setup};
use crate::exec::scratch;
use crate::exec::shell::{self, Marker};
use crate::exec::spawning::spawning;
use crate::model::{CaseKind, Command, Entry, Finished, Invocation, PROGRAM_PATH, SOURCES};
use crate::{files, text};
use std::fs::hard_link;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};

/// The kernel counts a supervisor's peak memory as its programs', so one that has held more input and
/// output than this is not used again.
const MOST_HELD: usize = 1 << 20;

/// The system does not know the format of the file that was to be started.
pub struct NotAProgram;

pub type Started<T> = std::result::Result<T, NotAProgram>;

pub struct Handle {
    link: Link,
    process: Child,
    workplace: Workplace,
    view: View,
    /// Whether it has been asked for a fork server.
    pub has_servers: bool,
    pub attention: Attention,
    /// Whether its last job left it fit for another.
    pub is_reusable: bool,
}

impl Handle {
    pub fn start(workplace: Workplace, view: View, setup: &Setup) -> Result<(Self, Ready)> {
        let spawning = spawning();
        let (link, process) = spawn().map_err(supervisor_failed)?;
        let mut handle = Self {
            link,
            process,
            workplace,
            view,
            has_servers: false,
            attention: setup.attention,
            is_reusable: true,
        };
        scratch::register(handle.process.id(), handle.link.socket()).map_err(supervisor_failed)?;
        handle.link.send(setup).map_err(supervisor_failed)?;
        let ready: std::result::Result<Ready, String> =
            handle.link.receive().map_err(supervisor_failed)?;
        drop(spawning);
        let ready = ready.map_err(supervisor_failed)?;
        handle.workplace.reset().at(setup.top.path())?;
        Ok((handle, ready))
    }

    pub fn run(
        &mut self,
        (command, invocation): (&Command, &Invocation),
        server: Option<&ServerCode>,
        ends: Option<Ends>,
        harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
    ) -> Result<Started<Finished>> {
        self.is_reusable = false;
        let mut job = job(command, invocation, &self.view);
        tracing::debug!("{}", logged(&job));
        if let View::Fixed = self.view {
            let linked = self.workplace.link_to(&command.readable);
            linked.map_err(|error| Error::machine(error.to_string()))?;
        }
        job.limits.file_size += self.workplace.place_files(invocation)?;
        let marker = self.put_in_a_shell(&mut job, command, invocation)?;
        match server {
            Some(code) => self.ask_for_server(&mut job, command, code)?,
            None => self.workplace.show_build(command).at(self.workplace.top())?,
        }
        let Ok(mut run) = self.send(&mut job, command, ends)? else { return Ok(Err(NotAProgram)) };
        if self.workplace.inspect() {
            self.workplace.collect(&invocation.outputs, job.limits.file_size, &mut run)?;
            harvest(&run, self.workplace.work())?;
        }
        match (marker, &invocation.kind) {
            (Some(marker), CaseKind::Script(script)) => marker.split(&mut run.transcript, script),
            (Some(marker), _) => shell::read_line_run(&mut run, &marker, command),
            (None, _) => {}
        }
        self.view.use_fixed_paths(&mut run.transcript);
        if let Some(top) = &command.project {
            layout::hide_project(&mut run.transcript, top);
        }
        let held = job.input.len() + run.transcript.stdout.len() + run.transcript.stderr.len();
        // A closed port stays taken for a while, so a network serves one test only.
        self.is_reusable =
            self.workplace.reset().is_ok() && held <= MOST_HELD && !invocation.has_loopback;
        Ok(Ok(run))
    }

    /// Makes it a job for `sh`, if the test is a shell transcript or has a `shell`.
    fn put_in_a_shell(
        &mut self,
        job: &mut Job,
        command: &Command,
        invocation: &Invocation,
    ) -> Result<Option<Marker>> {
        let Self { workplace, view, .. } = self;
        if let CaseKind::Script(script) = &invocation.kind {
            tracing::debug!("as `{}`, for the commands of {}", script.program, script.label);
            let (launcher, marker) = shell::wrap(job, script, &invocation.env, view);
            workplace.show_launcher(&script.program, launcher).at(workplace.top())?;
            return Ok(Some(marker));
        }
        let Entry::Shell { text, program } = &invocation.entry else { return Ok(None) };
        tracing::debug!("as `{program}`, for the line {}", text::visible(text));
        let (launcher, marker) = shell::wrap_line(job, text, command.crash_watch.is_some(), view)?;
        workplace.show_launcher(program, launcher).at(workplace.top())?;
        workplace.equip_shell(program, command.crash_watch.as_deref()).at(workplace.top())?;
        if !invocation.sources.is_empty() {
            workplace.show_sources(invocation)?;
            job.env.push((SOURCES.into(), Bytes::of(view.top().join(layout::SOURCES))));
        }
        Ok(Some(marker))
    }

    fn ask_for_server(
        &mut self,
        job: &mut Job,
        command: &Command,
        code: &ServerCode,
    ) -> Result<()> {
        let top = self.workplace.top();
        match code {
            ServerCode::Library(_) if self.has_servers => {}
            ServerCode::Library(library) => hard_link(library, top.join(layout::SERVER)).at(top)?,
            ServerCode::Script(script) => job.server_script = Some(Bytes::of(script)),
        }
        job.server = Some(server_key(job, command));
        self.has_servers = true;
        Ok(())
    }

    /// Sends the job, and whatever else the supervisor then asks for.
    fn send(
        &mut self,
        job: &mut Job,
        command: &Command,
        mut ends: Option<Ends>,
    ) -> Result<Started<Finished>> {
        let Self { workplace, link, .. } = self;
        loop {
            job.is_absent = !workplace.shows_build(command);
            workplace.settle();
            link.send(job).map_err(supervisor_failed)?;
            let mut response = link.receive().map_err(supervisor_failed)?;
            if let (Response::NeedsEnds, Some(ends)) = (&response, ends.take()) {
                link.send_ends(ends).map_err(supervisor_failed)?;
                response = link.receive().map_err(supervisor_failed)?;
            }
            match response {
                Response::Finished(run) => return Ok(Ok(*run)),
                Response::NeedsProgram => workplace.show_build(command).at(workplace.top())?,
                Response::NeedsEnds => {
                    return Err(Error::machine("a conversation has only one side"));
                }
                Response::Failed { errno: Some(libc::ENOEXEC), .. } => return Ok(Err(NotAProgram)),
                Response::Failed { errno, message } => {
                    return Err(cannot_start(command, errno, &message));
                }
            }
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.link.socket().shutdown(Shutdown::Write);
        let _ = self.process.wait();
        scratch::unregister(self.process.id());
    }
}

fn spawn() -> std::io::Result<(Link, Child)> {
    let (ours, theirs) = UnixStream::pair()?;
    // This link still leads to this very program after a rebuild has replaced the file.
    let own = Path::new("/proc/self/exe");
    let own = if own.exists() { own.into() } else { std::env::current_exe()? };
    let process = std::process::Command::new(own)
        .arg0("dryrun")
        .arg(SUPERVISE)
        .env_clear()
        .env("PATH", PROGRAM_PATH)
        // Makes glibc return the memory of one flood of output before the next.
        .env("MALLOC_MMAP_THRESHOLD_", "131072")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .spawn()?;
    Ok((Link::new(ours), process))
}

/// The variables are left out, since `pass_env` may hand a password through.
fn logged(job: &Job) -> String {
    let words = [&job.executable].into_iter().chain(&job.argv[1..]);
    let quoted = words.map(|word| text::quote(&String::from_utf8_lossy(&word.0)));
    text::visible(Vec::from_iter(quoted).join(" "))
}

fn supervisor_failed(error: impl std::fmt::Display) -> Error {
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
