//! A shell transcript or a test's `shell` as one run of `sh`, and what that shell said of it.

use super::layout::{CRASH_WATCH, View};
use super::protocol::{Bytes, Job};
use super::signs::{self, ending_by};
use crate::error::{Error, Result};
use crate::model::{
    Command, Dialect, Ending, Finished, Pairs, Reading, Reply, Script, ScriptCommand, Transcript,
    signal,
};
use crate::text;
use bstr::ByteSlice;
use std::hash::{BuildHasher, RandomState};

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

/// Turns the job of starting the program into that of running the script.
pub fn wrap(job: &mut Job, script: &Script, env: &Pairs, view: &View) -> (Launcher, Marker) {
    let launcher = put_on_path(job, view);
    let marker = Marker::new();
    let mut text = text(script, &marker);
    if text.len() > LONGEST_ARGUMENT {
        job.input = std::mem::replace(&mut text, b"eval \"$(cat)\"".into());
    }
    job.executable = Bytes::of(SHELL);
    job.argv = vec![Bytes::of(SHELL), Bytes::of("-c"), Bytes(text)];
    match script.dialect {
        Dialect::Markdown => job.argv.push(Bytes::of(marker.shell_name())),
        Dialect::Cram => imitate_cram(job, script, env, view),
    }
    (launcher, marker)
}

/// Gives the job the script's folder, and those of cram's variables that the test's `env` does not set.
fn imitate_cram(job: &mut Job, script: &Script, env: &Pairs, view: &View) {
    let folder = view.outside(script.path.parent().unwrap_or(&script.path));
    // The temporary folder is not called /tmp, so that it can be told from other text in the output.
    let (work, temporary) = (view.top().join("work"), view.top().join("tmp"));
    let variables = [
        (&["LANG", "LC_ALL", "LANGUAGE"][..], Bytes::of("C")),
        (&["TZ"], Bytes::of("GMT")),
        (&["COLUMNS"], Bytes::of("80")),
        (&["TESTSHELL"], Bytes::of(SHELL)),
        (&["TESTDIR"], Bytes::of(&folder)),
        (&["TESTFILE"], Bytes::of(script.path.file_name().unwrap_or_default())),
        (&["CRAMTMP", "PRYSK_TEMP"], Bytes::of(work)),
        (&["TMPDIR", "TMP", "TEMP"], Bytes::of(temporary)),
    ];
    for (names, value) in variables {
        for &name in names.iter().filter(|name| !env.contains_key(**name)) {
            job.env.retain(|(other, _)| other != name);
            job.env.push((name.into(), value.clone()));
        }
    }
    job.readable.neighbours = Some((Bytes::of(folder), script.closed_endings.clone()));
}

/// Puts the folder for the job's program on its PATH, and gives what is to stand in there.
fn put_on_path(job: &mut Job, view: &View) -> Launcher {
    let bin = view.top().join("bin");
    for (_, search) in job.env.iter_mut().filter(|(name, _)| name == "PATH") {
        *search = Bytes([&Bytes::of(&bin).0[..], b":", &search.0].concat());
    }
    if job.argv.len() == 1 {
        return Launcher::Link(job.executable.clone());
    }
    let words = [&job.executable].into_iter().chain(&job.argv[1..]);
    let words = Vec::from_iter(words.flat_map(|word| quoted(&word.0)));
    Launcher::Script([b"#!/bin/sh\nexec", &words[..], b" \"$@\"\n"].concat())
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
    fn new() -> Self {
        Self([0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))))
    }

    fn shell_name(&self) -> String {
        format!("sh-{}", &self.0[0][..8])
    }

    /// The shell's own messages in some output, which is left calling the shell by its `usual_name`.
    fn take_complaints(&self, output: &mut Vec<u8>, usual_name: &str) -> Vec<String> {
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

    fn reply(&self, output: &[u8], status: Option<i32>) -> Reply {
        let mut output = output.to_vec();
        let complaints = self.take_complaints(&mut output, "dryrun-sh");
        // Those two words are of our own way of running the command.
        let plain =
            |said: &String| said.trim_start_matches("eval: ").trim_start_matches("exec: ").into();
        Reply { output, status, shell_complaint: complaints.first().map(plain) }
    }

    /// Divides what a script printed into a reply for each command.
    pub fn split(&self, transcript: &mut Transcript, script: &Script) {
        let (marker, printed) = (self.0.concat(), std::mem::take(&mut transcript.stdout));
        // The first marker is followed by a folder, and each later one by a command's status.
        let (mut rest, mut folder) = (&printed[..], None);
        while let Some((output, after)) = rest.split_once_str(&marker) {
            let (said, after) = after.split_once_str("\n").unwrap_or((after, b""));
            rest = after;
            if folder.is_none() {
                folder = Some(said);
            } else {
                transcript.replies.push(self.reply(output, said.to_str_lossy().parse().ok()));
            }
        }
        if transcript.replies.len() < script.live().count() {
            transcript.replies.push(self.reply(rest, None));
        }
        let Some(folder) = folder.filter(|folder| !folder.is_empty()) else { return };
        for reply in &mut transcript.replies {
            reply.output = reply.output.replace(folder, name_of_folder(script.dialect).1);
        }
    }
}

/// Turns the job of starting the program into that of running the text.
///
/// A shell passes on only the status of its last command, and there a crash looks like any other
/// number. So a library in the shell, compile/crash_watch.c, leaves a sign for each signal that
/// one of its commands died of.
pub fn wrap_line(
    job: &mut Job,
    text: &[u8],
    is_watched: bool,
    view: &View,
) -> Result<(Launcher, Marker)> {
    if text.len() > LONGEST_ARGUMENT || text.contains(&0) {
        return Err(Error::suite(
            "a test's `shell` is over 120 KiB, or holds a NUL; put such data in `stdin` or `files`",
        ));
    }
    let (launcher, top) = (put_on_path(job, view), view.top());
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
