//! A shell transcript or a test's `shell` as one run of `sh`, and what that shell said of it.

use super::layout::{self, CRASH_WATCH, TOP};
use super::protocol::{Bytes, Job};
use super::signs::{self, ending_by};
use crate::error::{Error, Result};
use crate::model::{
    Command, Dialect, Ending, Finished, Invocation, Reading, Reply, Script, ScriptCommand,
    Transcript, signal,
};
use crate::text;
use bstr::ByteSlice;
use memchr::memmem;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

const SHELL: &str = "/bin/sh";
/// Linux takes an argument of 128 KiB at most.
const LONGEST_ARGUMENT: usize = 120 << 10;

/// What the program's name on PATH stands for.
#[derive(Clone, PartialEq)]
pub enum Launcher {
    Link(Bytes),
    /// For a program that takes more than its path to start.
    Script(Vec<u8>),
}

/// Text that is new for every run, so that no program prints it by accident. It ends each command's
/// output, and gives the shell a name by which its own messages are known. It is written in two
/// halves, so that it is not in the script for a trace or a list of processes to print.
pub struct Marker([String; 2]);

/// The variable that holds a folder, and what stands for that folder in the output.
fn name_of_folder(dialect: Dialect) -> (&'static str, &'static [u8]) {
    match dialect {
        Dialect::Cram => ("$TMPDIR", b"$TMPDIR"),
        Dialect::Markdown => ("$PWD", b"[CWD]"),
    }
}

/// Turns the job of starting the program into that of running the script. `real_top` is as for `job`.
pub fn wrap(
    job: &mut Job,
    script: &Script,
    invocation: &Invocation,
    real_top: Option<&Path>,
) -> (Launcher, Marker) {
    let launcher = put_on_path(job, real_top);
    let marker = Marker::new();
    let mut text = text(script, &marker);
    if text.len() > LONGEST_ARGUMENT {
        job.input = std::mem::replace(&mut text, b"eval \"$(cat)\"".into());
    }
    job.executable = Bytes::of(SHELL);
    job.argv = vec![Bytes::of(SHELL), Bytes::of("-c"), Bytes(text)];
    if script.dialect == Dialect::Markdown {
        job.argv.push(Bytes::of(marker.shell_name()));
    }
    let top = real_top.unwrap_or(TOP.as_ref());
    if script.dialect == Dialect::Cram {
        let folder = script.path.parent().unwrap_or(&script.path);
        let folder =
            Bytes::of(if real_top.is_some() { folder.into() } else { layout::displaced(folder) });
        let fixed = [
            ("LANG", "C"),
            ("LC_ALL", "C"),
            ("LANGUAGE", "C"),
            ("TZ", "GMT"),
            ("COLUMNS", "80"),
            ("TESTSHELL", SHELL),
        ];
        let own = [
            ("TESTDIR", folder.clone()),
            ("TESTFILE", Bytes::of(script.path.file_name().unwrap_or_default())),
        ];
        // Not called /tmp, so that it can be told from other text in the output.
        let temporary = [
            ("CRAMTMP", "work"),
            ("PRYSK_TEMP", "work"),
            ("TMPDIR", "tmp"),
            ("TMP", "tmp"),
            ("TEMP", "tmp"),
        ]
        .map(|(name, folder)| (name, Bytes::of(top.join(folder))));
        let all = fixed
            .map(|(name, value)| (name, Bytes::of(value)))
            .into_iter()
            .chain(own)
            .chain(temporary);
        for (name, value) in all.filter(|(name, _)| !invocation.env.contains_key(*name)) {
            job.env.retain(|(other, _)| other != name);
            job.env.push((name.into(), value));
        }
        job.readable.neighbours = Some((folder, script.closed_endings.clone()));
    }
    (launcher, marker)
}

/// Puts the folder for the job's program on its PATH, and gives what is to stand in there.
fn put_on_path(job: &mut Job, real_top: Option<&Path>) -> Launcher {
    let bin = real_top.unwrap_or(TOP.as_ref()).join("bin");
    for (_, search) in job.env.iter_mut().filter(|(name, _)| name == "PATH") {
        *search = Bytes([&Bytes::of(&bin).0[..], b":", &search.0].concat());
    }
    match &job.argv[1..] {
        [] => Launcher::Link(job.executable.clone()),
        args => {
            let words = [&job.executable].into_iter().chain(args).flat_map(|word| quoted(&word.0));
            Launcher::Script(
                [b"#!/bin/sh\nexec", &Vec::from_iter(words)[..], b" \"$@\"\n"].concat(),
            )
        }
    }
}

/// A marker takes one line, as cram's does, so that the shell's own messages number the same lines.
/// The commands are no part of stdin, where one could swallow the rest.
fn text(script: &Script, Marker([left, right]): &Marker) -> Vec<u8> {
    let mark = |what: &str| {
        format!("{{ \\command printf '%s%s%s\\n' {left} {right} \"{what}\"; }} 2>/dev/null\n")
    };
    // A Markdown command that is only words has no shell to be heard from, such as of a crash.
    let errors = if script.dialect == Dialect::Cram { "&1" } else { "/dev/null" };
    let mut text = Vec::new();
    if let Some(folder) = script.own_folder() {
        text.extend([b"cd --", &quoted(folder.as_bytes())[..], b"; "].concat());
    }
    text.extend(format!("exec 2>{errors}; {}", mark(name_of_folder(script.dialect).0)).bytes());
    for command in script.live() {
        text.extend(spelled(command));
        text.extend(format!("\n{}", mark("$?")).bytes());
    }
    text
}

fn spelled(command: &ScriptCommand) -> Vec<u8> {
    match &command.reading {
        Reading::NotRun => Vec::new(),
        Reading::Verbatim => command.text.join(&b'\n'),
        Reading::Words { env, words, .. } => as_words(env, words),
        Reading::Shell { text, first_names } => {
            // The line itself might send the complaint about a missing command down a pipe.
            let checks = first_names
                .iter()
                .map(|name| format!("\\command -v -- {name} >/dev/null || {name} 2>&1; "));
            // Under `command eval`, a syntax error neither ends the shell nor swallows what follows.
            let start = String::from_iter(checks) + "\\command eval";
            [start.as_bytes(), &quoted(text.as_bytes()), b" 2>&1"].concat()
        }
    }
}

/// With every word quoted, and past the shell's own commands, so that the shell adds nothing.
fn as_words(env: &[String], words: &[String]) -> Vec<u8> {
    let all =
        |words: &[String]| Vec::from_iter(words.iter().flat_map(|word| quoted(word.as_bytes())));
    let shell_can_set = |pair: &String| {
        let rest =
            pair.trim_start_matches(|sign: char| sign.is_ascii_alphanumeric() || sign == '_');
        rest.starts_with('=') && pair.starts_with(|sign: char| sign.is_alphabetic() || sign == '_')
    };
    // Unlike `env`, the shell says under its own name that a program is missing.
    let start = match env {
        [] => b"exec".into(),
        _ if env.iter().all(shell_can_set) => [b"export", &all(env)[..], b"; exec"].concat(),
        _ => [b"exec /usr/bin/env", &all(env)[..]].concat(),
    };
    [b"(", &start[..], &all(words), b" 2>&1)"].concat()
}

/// With a space before it.
fn quoted(word: &[u8]) -> Vec<u8> {
    [b" ", &text::single_quoted(word)[..]].concat()
}

impl Marker {
    pub fn new() -> Self {
        Self([0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))))
    }

    pub fn shell_name(&self) -> String {
        format!("sh-{}", &self.0[0][..8])
    }

    /// The shell's own messages in some output, which is left calling the shell by its `usual_name`.
    pub fn take_complaints(&self, output: &mut Vec<u8>, usual_name: &str) -> Vec<String> {
        let name = self.shell_name();
        if !output.contains_str(&name) {
            return Vec::new();
        }
        // dash and bash each put a line number of their own script first.
        let is_place =
            |part: &&str| *part == "-c" || text::is_plain_number(part.trim_start_matches("line "));
        let start = format!("{name}: ");
        let complaint = |line: &[u8]| {
            let said = line.split_once_str(&start)?.1.to_str_lossy();
            Some(Vec::from_iter(said.split(": ").filter(|part| !is_place(part))).join(": "))
        };
        let complaints = output.lines().filter_map(complaint).collect();
        *output = output.replace(name, usual_name);
        complaints
    }

    pub fn split(&self, transcript: &mut Transcript, script: &Script) {
        let (marker, printed) = (self.0.concat(), std::mem::take(&mut transcript.stdout));
        let (mut rest, mut folder) = (&printed[..], None);
        while let Some(at) = memmem::find(rest, marker.as_bytes()) {
            let (output, after) = (&rest[..at], &rest[at + marker.len()..]);
            let (said, after) = after.split_at(memchr::memchr(b'\n', after).unwrap_or(after.len()));
            rest = after.get(1..).unwrap_or_default();
            match folder {
                None => folder = Some(said),
                Some(_) => transcript.replies.push(Reply {
                    output: output.into(),
                    status: String::from_utf8_lossy(said).parse().ok(),
                    shell_complaint: None,
                }),
            }
        }
        if transcript.replies.len() < script.live().count() {
            transcript.replies.push(Reply {
                output: rest.into(),
                status: None,
                shell_complaint: None,
            });
        }
        for reply in &mut transcript.replies {
            let complaints = self.take_complaints(&mut reply.output, "dryrun-sh");
            // Those two words are of our own way of running the command.
            let plain = |said: &String| {
                said.trim_start_matches("eval: ").trim_start_matches("exec: ").into()
            };
            reply.shell_complaint = complaints.first().map(plain);
        }
        let Some(folder) = folder.filter(|folder| !folder.is_empty()) else { return };
        for reply in &mut transcript.replies {
            reply.output = reply.output.replace(folder, name_of_folder(script.dialect).1);
        }
    }
}

/// Turns the job of starting the program into that of running the text. `real_top` is as for `job`.
///
/// A shell passes on only the status of its last command, and there a crash looks like any other
/// number. So a library in the shell, compile/crash_watch.c, leaves a sign for each signal that
/// one of its commands died of.
pub fn wrap_line(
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
    let (launcher, top) = (put_on_path(job, real_top), real_top.unwrap_or(TOP.as_ref()));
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
pub fn read_line_run(run: &mut Finished, marker: &Marker, command: &Command) {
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
