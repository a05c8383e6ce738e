//! The runner's side of one supervisor: starting it, sending it a job, and getting a result and files back.

use super::job::{job, server_key};
use super::workplace::Workplace;
use crate::error::{AtPath, Error, Result};
use crate::exec::conversations::partner::Ends;
use crate::exec::protocol::{Attention, Bytes, Job, Link, Ready, Reply, SUPERVISE, Setup};
use crate::exec::spawning::spawning;
use crate::exec::supervisor::servers::ServerCode;
use crate::exec::{layout, scratch, shell, signs};
use crate::model::{CaseKind, Command, Entry, Finished, Invocation, PROGRAM_PATH, SOURCES};
use crate::{files, text};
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

/// Gives the supervisor back if it can be used again.
pub fn run(
    mut supervisor: Handle,
    (command, invocation): (&Command, &Invocation),
    (server, mut ends): (Option<&ServerCode>, Option<Ends>),
    has_private_folders: bool,
    harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
) -> Result<Started<(Finished, Option<Handle>)>> {
    let workplace = &mut supervisor.workplace;
    let real_top = if has_private_folders { None } else { Some(workplace.top().to_owned()) };
    let mut job = job(command, invocation, real_top.as_deref());
    tracing::debug!("{}", logged(&job));
    if has_private_folders {
        workplace.link_to(&command.readable).map_err(|error| Error::machine(error.to_string()))?;
    }
    let mut marker = None;
    if let CaseKind::Shell(script) = &invocation.kind {
        tracing::debug!("as `{}`, for the commands of {}", script.program, script.label);
        let (launcher, own) = shell::wrap(&mut job, script, invocation, real_top.as_deref());
        workplace.show_launcher(&script.program, launcher).at(workplace.top())?;
        marker = Some(own);
    }
    job.limits.file_size += workplace.place_files(invocation)?;
    if let Entry::Shell { text, program } = &invocation.entry {
        tracing::debug!("as `{program}`, for the line {}", text::visible(text));
        let (launcher, own) =
            shell::wrap_line(&mut job, text, command.crash_watch.is_some(), real_top.as_deref())?;
        workplace.show_launcher(program, launcher).at(workplace.top())?;
        workplace.equip_shell(program, command.crash_watch.as_deref()).at(workplace.top())?;
        if !invocation.sources.is_empty() {
            workplace.show_sources(&invocation.sources)?;
            let folder = real_top.as_deref().unwrap_or(layout::TOP.as_ref()).join(layout::SOURCES);
            job.env.push((SOURCES.into(), Bytes::of(folder)));
        }
        marker = Some(own);
    }
    match server {
        Some(code) => {
            match code {
                ServerCode::Library(library) if !supervisor.has_servers => {
                    workplace.show_server(library).at(workplace.top())?
                }
                ServerCode::Library(_) => {}
                ServerCode::Script(script) => job.server_script = Some(Bytes::of(script)),
            }
            (job.server, supervisor.has_servers) = (Some(server_key(&job, command)), true);
        }
        None => workplace.show_build(command).at(workplace.top())?,
    }
    let mut finished = loop {
        job.is_absent = !workplace.shows_build(command);
        workplace.settle();
        supervisor.link.send(&job).map_err(supervisor_failed)?;
        let mut reply = supervisor.link.receive().map_err(supervisor_failed)?;
        if let (Reply::NeedsEnds, Some(ends)) = (&reply, ends.take()) {
            supervisor.link.send_ends(ends).map_err(supervisor_failed)?;
            reply = supervisor.link.receive().map_err(supervisor_failed)?;
        }
        match reply {
            Reply::NeedsEnds => return Err(Error::machine("a conversation has only one side")),
            Reply::Finished(finished) => break *finished,
            Reply::NeedsProgram => workplace.show_build(command).at(workplace.top())?,
            Reply::Failed { errno: Some(libc::ENOEXEC), .. } => return Ok(Err(NotAProgram)),
            Reply::Failed { errno, message } => return Err(cannot_start(command, errno, &message)),
        }
    };
    let touched = workplace.touched();
    if touched.contains(&true) {
        signs::read(workplace.shm(), &mut finished)?;
        workplace.collect(&invocation.outputs, job.limits.file_size, &mut finished.transcript)?;
        harvest(&finished, workplace.work())?;
    }
    match (marker, &invocation.kind) {
        (Some(marker), CaseKind::Shell(script)) => marker.split(&mut finished.transcript, script),
        (Some(marker), _) => shell::read_line_run(&mut finished, &marker, command),
        (None, _) => {}
    }
    if let Some(top) = &real_top {
        layout::use_fixed_paths(&mut finished.transcript, top);
    }
    if let Some(top) = &command.project {
        layout::hide_project(&mut finished.transcript, top);
    }
    let held =
        job.input.len() + finished.transcript.stdout.len() + finished.transcript.stderr.len();
    // A closed port stays taken for a while, so a network serves one test only.
    let is_fit = workplace.reset(touched).is_ok() && held <= MOST_HELD && !invocation.has_loopback;
    Ok(Ok((finished, is_fit.then_some(supervisor))))
}

/// The variables are left out, since `pass_env` may hand a password through.
fn logged(job: &Job) -> String {
    let words = [&job.executable].into_iter().chain(&job.argv[1..]);
    let quoted = words.map(|word| text::quote(&String::from_utf8_lossy(&word.0)));
    text::visible(Vec::from_iter(quoted).join(" "))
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

pub struct Handle {
    pub link: Link,
    process: Child,
    pub workplace: Workplace,
    /// Whether it has been asked for a fork server.
    pub has_servers: bool,
    pub attention: Attention,
}

impl Handle {
    pub fn start(workplace: Workplace, setup: &Setup) -> std::io::Result<(Self, Ready)> {
        let _spawning = spawning();
        let (ours, theirs) = UnixStream::pair()?;
        // The link still leads to this very program after a rebuild has replaced the file.
        let link = Path::new("/proc/self/exe");
        let process = std::process::Command::new(if link.exists() {
            link.into()
        } else {
            std::env::current_exe()?
        })
        .arg0("dryrun")
        .arg(SUPERVISE)
        .env_clear()
        .env("PATH", PROGRAM_PATH)
        // Makes glibc return the memory of one flood of output before the next.
        .env("MALLOC_MMAP_THRESHOLD_", "131072")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .spawn()?;
        let mut supervisor = Self {
            link: Link::new(ours),
            process,
            workplace,
            has_servers: false,
            attention: setup.attention,
        };
        scratch::register(supervisor.process.id(), supervisor.link.socket())?;
        supervisor.link.send(setup)?;
        let ready: std::result::Result<Ready, String> = supervisor.link.receive()?;
        Ok((supervisor, ready.map_err(std::io::Error::other)?))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.link.socket().shutdown(Shutdown::Write);
        let _ = self.process.wait();
        scratch::unregister(self.process.id());
    }
}
