//! Reading what a runtime prints when an exception or a panic ends the program.

use super::own_lines::own_line;
use crate::exec::BUILT;
use crate::model::{Ending, Exception, Frames, Language, TerminalSize, Transcript};
use crate::submission::Program;
use bstr::ByteSlice;
use regex::Regex;
use std::sync::OnceLock;

/// No report is longer, but for a flood of frames, which runtimes cut.
const LONGEST: usize = 256 << 10;

/// Each language's report, with its `words`, and a frame of it, with a file and a line.
const REPORTS: [(Language, &str, &str); 5] = [
    (
        Language::Python,
        r"Traceback \(most recent call last\):\n(?: .*\n)+(?<words>[^\s].*)",
        r#"File "(.*)", line ([0-9]+)"#,
    ),
    (
        Language::Java,
        r#"Exception in thread "[^"\n]*" (?:java\.(?:lang|util|io)\.)?(?<words>.*)(?s:.*)"#,
        r"\tat (?:[^\s/(]*)\(([^():]+):([0-9]+)\)",
    ),
    (
        Language::JavaScript,
        r"(?m)^(?<words>[A-Za-z]*Error\b.*)\n(?:Require stack:\n(?:- .*\n)+)?(?: +at .*\n)+|^/.*:[0-9]+\n.*\n.*\^\n+(?<thrown>.+)\n\(Use `node",
        r"(?m)(?:^|at (?:.*\()?)(?:file://)?(/.*?):([0-9]+)(?::[0-9]+\)?)?$",
    ),
    (Language::Rust, r"panicked at .*:\n(?<words>.*)", r"panicked at (.*?):([0-9]+)"),
    // It has no frames, so the line comes from the sanitizers.
    (
        Language::Cpp,
        r"after throwing an instance of '(?<words>.*)'(?:\n +what\(\): +(?<what>.*))?",
        r"\b\B",
    ),
];

pub fn exception_in(
    transcript: &Transcript,
    size: TerminalSize,
    program: &Program,
) -> Option<Exception> {
    static COMPILED: [OnceLock<Option<[Regex; 2]>>; 5] = [const { OnceLock::new() }; 5];
    // An executable does not say what it was written in, and only Rust's report could be of one.
    let of_executable = program.is_in_project().then_some(Language::Rust);
    let language = program.written_in().or(of_executable).filter(|_| {
        matches!(transcript.ending, Ending::Exit(1..) | Ending::Signal(libc::SIGABRT))
    })?;
    let ((_, report, frame), compiled) =
        REPORTS.iter().zip(&COMPILED).find(|(one, _)| one.0 == language)?;
    let compile = || Some([Regex::new(report).ok()?, Regex::new(frame).ok()?]);
    let [report, frame] = compiled.get_or_init(compile).as_ref()?;
    // In a terminal, stderr is part of the screen.
    let said = if transcript.stderr.is_empty() { &transcript.stdout } else { &transcript.stderr };
    let screen =
        said.starts_with(b"== at the start\n").then(|| Frames::read(said).last_unwrapped(size));
    let said = screen.as_ref().map_or(&said[..], String::as_bytes);
    let said = String::from_utf8_lossy(&said[said.len().saturating_sub(LONGEST)..]);
    let report = report.captures_iter(&said).last()?;
    let frames = frame.captures_iter(&report[0]).map(|one| format!("{}:{}", &one[1], &one[2]));
    let mut frames = Vec::from_iter(frames);
    if language == Language::Python {
        frames.reverse();
    }
    let place = frames.iter().find_map(|place| own_line(place, program.sources()?));
    let parts =
        ["words", "thrown", "what"].map(|part| report.name(part).map(|found| found.as_str()));
    let words = Vec::from_iter(parts.into_iter().flatten()).join(": ");
    let stderr = transcript.stderr.replace(format!("{BUILT}/").as_bytes(), b"");
    Some(Exception { stderr, is_panic: language == Language::Rust, words, place })
}
