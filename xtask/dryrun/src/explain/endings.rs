//! How a run ended, or what kept it from its end, in a beginner's words.

use super::diagnoses::misuse::misuse_words;
use super::evidence::most_lines;
use crate::model::{Conversation, Denial, Diagnosis, Ending, Limit, Limits, Speaker, Uncalled};
use crate::text;
use bstr::ByteSlice;

/// A sentence without its subject.
pub fn ending_words(ending: &Ending, limits: Limits) -> String {
    match *ending {
        Ending::Misuse(ref misuse) => misuse_words(misuse),
        Ending::Exit(status) => format!("exited with status {status}"),
        Ending::Waiting => "was still waiting for input".into(),
        Ending::Signal(signal) => {
            let (name, hint) = signal_words(signal);
            format!("crashed ({name}){hint}")
        }
        Ending::Stopped(Limit::Time) => format!(
            "did not finish within {} s; look for a loop that never ends, or a long sleep",
            limits.milliseconds as f64 / 1000.0
        ),
        Ending::Stopped(Limit::Memory) => format!(
            "used more than {} of memory; look for allocation inside a loop",
            text::size(limits.memory)
        ),
        Ending::Stopped(Limit::Output) => {
            let size = text::size(limits.output);
            format!("printed more than {size}; look for a loop that never ends")
        }
        Ending::Stopped(Limit::FileSize) => {
            format!("wrote more than {} to files", text::size(limits.file_size))
        }
        Ending::Stopped(Limit::Processes) => {
            format!("had more than {} processes and threads at once", limits.processes)
        }
    }
}

/// As [`ending_words`], with no guess at the cause of a crash if the diagnosis has found it.
pub fn diagnosed_ending_words(ending: &Ending, limits: Limits, diagnosis: &Diagnosis) -> String {
    match ending {
        Ending::Signal(signal) if diagnosis.misuse.is_some() || diagnosis.exception.is_some() => {
            format!("crashed ({})", signal_name(*signal))
        }
        _ => ending_words(ending, limits),
    }
}

pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "time",
        Limit::Memory => "memory",
        Limit::Output => "output",
        Limit::FileSize => "file size",
        Limit::Processes => "process",
    }
}

pub fn signal_name(signal: i32) -> String {
    signal_words(signal).0
}

fn signal_words(signal: i32) -> (String, &'static str) {
    let (name, hint) = match signal {
        libc::SIGSEGV => (
            "segmentation fault",
            "; look for an index outside its array, a bad pointer, or endless recursion",
        ),
        libc::SIGBUS => ("bus error", "; look for a bad pointer"),
        libc::SIGABRT => ("aborted", "; an assert failed, or it wrote past the end of an array"),
        libc::SIGFPE => ("arithmetic error", "; look for a division or a remainder by zero"),
        libc::SIGILL | libc::SIGTRAP => {
            ("illegal instruction", "; look for a missing return, or other undefined behaviour")
        }
        libc::SIGSYS => {
            ("forbidden system call", "; the sandbox runs only programs built for this processor")
        }
        libc::SIGPIPE => ("broken pipe", "; it wrote to a pipe that nothing reads"),
        libc::SIGKILL => ("killed", ""),
        libc::SIGTERM => ("terminated", ""),
        libc::SIGINT => ("interrupted", ""),
        libc::SIGALRM => ("alarm", ""),
        _ => return (format!("signal {signal}"), ""),
    };
    (name.into(), hint)
}

/// `whom` is such as "the program".
pub fn denial_words(denial: &Denial, whom: &str) -> String {
    let what = match denial {
        Denial::Network => "the network".into(),
        Denial::Sharing => {
            "System V IPC, a message queue, `memfd` or a kind of socket other than a local stream"
                .into()
        }
        Denial::Service(path) => format!("the socket {path}, which is not the test's own"),
        Denial::Read(path) => format!("{path}; if it is needed, add it to the suite's `readable`"),
        Denial::BesideProgram(name) => {
            format!(
                "the right to write {name} beside its own files; only its working folder and /tmp can be written to"
            )
        }
        Denial::Write(path) => format!(
            "the right to write {path}; only its working folder, its HOME and /tmp can be written to"
        ),
        Denial::SharedFolder(path) => format!(
            "that use of {path}, as this system has no namespaces; a path that starts from $TMPDIR or the working folder would do"
        ),
        Denial::Unnamed => "something that this system does not let dryrun see".into(),
    };
    text::visible(format!("the sandbox refused {whom} {}", text::shorten(&what, 400)))
}

pub fn uncalled_words(who: &str, uncalled: &Uncalled) -> String {
    let shown = |words: &str| text::visible_start(words, 200);
    match uncalled {
        Uncalled::Missing { name, defined } => {
            let mut words = format!("{who} has no function or other value named `{}`", shown(name));
            if !defined.is_empty() {
                let others = defined.iter().take(8).map(|name| format!("`{}`", shown(name)));
                words += &format!("; it defines {}", Vec::from_iter(others).join(", "));
            }
            words
        }
        Uncalled::NotImported => format!(
            "{who} stopped while it was imported, before the call. Code that starts it belongs under a guard: `if __name__ == \"__main__\":`, or `if (require.main === module)`"
        ),
        Uncalled::OtherArguments(why) => {
            format!("{who}'s function does not take the test's arguments: {}", shown(why))
        }
        Uncalled::Unprintable(why) => {
            format!("{who} returned a value that cannot be printed: {}", shown(why))
        }
        Uncalled::Invalid(why) => {
            format!("the test's `call` cannot be read ({}); mend it", shown(why))
        }
    }
}

pub fn never_shown_words(who: &str, text: &str) -> String {
    format!("{who} never showed `{}`, which the test waits for", text::visible_start(text, 200))
}

pub const DEADLOCK: &str = "the program and the interactor both waited for input; output may need flushing or a final newline, or the program may be reading when it should print or exit";

/// A line for each of the last lines that were said, with who said it.
pub fn last_exchanges(talk: &Conversation, in_full: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (speaker, said) in &talk.last_turns {
        let who = if *speaker == Speaker::Program { "program" } else { "interactor" };
        let line = |line: &[u8]| match line.strip_suffix(b"\n") {
            Some(line) => text::visible_start(line, 200),
            None => text::visible_start(line, 200) + " (no newline)",
        };
        lines.extend(said.lines_with_terminator().map(|said| format!("{who:>10}: {}", line(said))));
    }
    lines.drain(..lines.len().saturating_sub(most_lines(12, in_full)));
    if lines.is_empty() { vec!["(nothing was said)".into()] } else { lines }
}
