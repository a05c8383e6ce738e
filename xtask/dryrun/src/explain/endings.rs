//! How a program ended, in a beginner's words.

use crate::invocation::Limits;
use crate::text;
use crate::transcript::{Ending, Limit};

/// A few words for the test's line, and a sentence.
pub fn ending_words(ending: Ending, limits: Limits) -> (String, String) {
    let (reason, sentence) = match ending {
        Ending::Exit(status) => {
            ("incorrect exit status".into(), format!("exited with status {status}"))
        }
        Ending::Waiting => ("still waiting for input".into(), "was still waiting for input".into()),
        Ending::Signal(signal) => {
            let (name, hint) = signal_words(signal);
            (format!("crashed: {name}"), format!("crashed ({name}){hint}"))
        }
        Ending::Stopped(limit) => {
            let (name, sentence) = limit_words(limit, limits);
            (format!("{name} limit exceeded"), sentence)
        }
    };
    (reason, format!("the program {sentence}"))
}

fn limit_words(limit: Limit, limits: Limits) -> (&'static str, String) {
    let seconds = limits.milliseconds as f64 / 1000.0;
    match limit {
        Limit::Time => {
            ("time", format!("did not finish within {seconds} s; look for a loop that never ends"))
        }
        Limit::Memory => (
            "memory",
            format!(
                "used more than {} of memory; look for allocation inside a loop",
                text::size(limits.memory)
            ),
        ),
        Limit::Output => (
            "output",
            format!(
                "printed more than {}; look for a loop that never ends",
                text::size(limits.output)
            ),
        ),
        Limit::FileSize => {
            ("file size", format!("wrote more than {} to files", text::size(limits.file_size)))
        }
        Limit::Processes => {
            ("process", format!("had more than {} processes and threads at once", limits.processes))
        }
    }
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
