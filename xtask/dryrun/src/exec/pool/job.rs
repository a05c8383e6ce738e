//! A command and an invocation as the words and variables that a program is started with.

use crate::digest::Digest;
use crate::exec::layout::{HOME, TOP, USER, View};
use crate::exec::protocol::{Bytes, Job, Readable};
use crate::exec::signs;
use crate::exec::terminals::emulator;
use crate::model::{Command, Feed, IN_HOME, Invocation, Limits, PROGRAM_PATH};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// What makes a program a fork server.
#[derive(Clone, PartialEq)]
pub enum ServerCode {
    /// It is loaded into the program.
    Library(PathBuf),
    /// Python runs it in place of the program.
    Script(&'static str),
}

pub fn job(command: &Command, invocation: &Invocation, view: &View) -> Job {
    // Only our own words are translated, never a test's.
    let ours = |word: &OsStr| -> OsString {
        if command.in_place.as_deref() == Some(Path::new(word)) {
            view.outside(word.as_ref()).into()
        } else if let (View::Real(top), Some(text)) = (view, word.to_str()) {
            text.replace(TOP, &top.to_string_lossy()).into()
        } else {
            word.into()
        }
    };
    let path = ours(command.path.as_ref());
    // An interpreter finds its libraries through argv[0], so it keeps its own.
    let argv0 = if command.is_interpreter { path.clone() } else { (&invocation.argv0).into() };
    let sized = command.sized_by.iter().flat_map(|flags| flags(&invocation.limits));
    let hooks = command.on_full_heap.iter().flat_map(|flags| flags(&signs::path(signs::FULL_HEAP)));
    let sized = sized.chain(hooks).map(|flag| ours(flag.as_ref()));
    let leading = sized.chain(command.args.iter().map(|arg| ours(arg)));
    let argv = [argv0].into_iter().chain(leading).chain(invocation.args.iter().map(OsString::from));

    let mut env = BTreeMap::from([("PATH".to_owned(), OsString::from(PROGRAM_PATH))]);
    if invocation.is_usual {
        let tmp = if let View::Fixed = view { "/tmp".into() } else { format!("{TOP}/tmp") };
        let usual = [
            ("HOME", HOME),
            ("TMPDIR", &tmp),
            ("USER", USER),
            ("TERM", "xterm"),
            ("LANG", "C.UTF-8"),
        ];
        env.extend(usual.map(|(name, value)| (name.into(), ours(value.as_ref()))));
    }
    if invocation.files.keys().chain(&invocation.outputs).any(|name| name.starts_with(IN_HOME)) {
        env.insert("HOME".into(), ours(HOME.as_ref()));
    }
    if let Feed::Screen { .. } | Feed::ByHand { .. } = invocation.feed() {
        // ncurses would otherwise wait a whole second after a lone Escape, and draw boxes as letters.
        let own = [
            ("TERM", emulator::TERM),
            ("LANG", "C.UTF-8"),
            ("ESCDELAY", "25"),
            ("NCURSES_NO_UTF8_ACS", "0"),
        ];
        env.extend(own.map(|(name, value)| (name.into(), value.into())));
    }
    env.extend(command.env.iter().map(|(name, value)| (name.clone(), ours(value.as_ref()))));
    let passed = |name: &String| Some((name.clone(), std::env::var_os(name)?));
    env.extend(invocation.pass_env.iter().filter_map(passed));
    env.extend(invocation.env.iter().map(|(name, value)| (name.clone(), value.into())));
    if command.is_sanitized {
        let log = ours(format!(":log_path='{}'", signs::path(signs::SANITIZER_LOG)).as_ref());
        for name in ["ASAN_OPTIONS", "UBSAN_OPTIONS"] {
            env.entry(name.into()).or_default().push(&log);
        }
    }
    let readable = command.readable.iter().chain(&command.in_place);
    // Where there is an interactor, the input is its secret.
    let gets_input = *invocation.feed() != Feed::Interactor;
    Job {
        server: None,
        server_script: None,
        is_absent: false,
        executable: Bytes::of(path),
        argv: argv.map(Bytes::of).collect(),
        env: env.into_iter().map(|(name, value)| (name, Bytes::of(value))).collect(),
        readable: Readable {
            paths: readable.map(|path| Bytes::of(view.outside(path))).collect(),
            is_everything: command.project.is_some(),
            neighbours: None,
        },
        input: if gets_input { invocation.input.clone() } else { Vec::new() },
        feed: invocation.feed().clone(),
        terminal_size: invocation.terminal_size,
        needs_fixed_addresses: command.needs_fixed_addresses,
        limits: invocation.limits,
    }
}

/// The kernel's own limits are set once, when a server starts, so they are part of its key.
pub fn server_key(job: &Job, command: &Command) -> String {
    let Limits { milliseconds, file_size, processes, stack, .. } = job.limits;
    let built = command.built.as_deref().unwrap_or(&command.path).display();
    let argv0 = job.argv[0].path().display();
    let (seconds, mebibytes) = (milliseconds / 1000, file_size >> 20);
    let mut key = format!("{built} {argv0} {seconds} {mebibytes} {processes} {stack}");
    if job.server_script.is_some() {
        // An interpreter reads some of its variables as it starts, and a copy only adds to the others.
        let is_read_early =
            |name: &str| ["PYTHON", "LANG", "LC_"].iter().any(|start| name.starts_with(start));
        let env = job.env.iter().map(|(name, value)| (name, is_read_early(name).then_some(value)));
        key += &Digest::default().add_fields(&(Vec::from_iter(env), &job.argv[1])).finish();
    }
    key
}
