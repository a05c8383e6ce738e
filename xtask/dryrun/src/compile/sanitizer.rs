//! Running under AddressSanitizer and UndefinedBehaviorSanitizer, and reading what they report.

use crate::model::{Ending, Finished, Misuse, MisuseKind, Pairs, Sanitize, SourceLine, Variant};
use crate::submission::{Program, Sources, names};
use crate::{files, text};
use bstr::ByteSlice;
use std::path::Path;

/// It follows the place of undefined behaviour.
const RUNTIME_ERROR: &str = ": runtime error: ";
const UNDEFINED_SUMMARY: &str = "SUMMARY: UndefinedBehaviorSanitizer: ";
/// AddressSanitizer prints this line on stderr, wherever its report goes.
const DEADLY_SIGNAL: &str = "AddressSanitizer:DEADLYSIGNAL\n";

/// The first that the description holds decides.
const KINDS: [(&str, MisuseKind); 27] = [
    ("detected memory leaks", MisuseKind::Leak),
    ("heap-buffer-overflow", MisuseKind::OutsideAllocation),
    ("-buffer-overflow", MisuseKind::OutsideArray),
    ("-buffer-underflow", MisuseKind::OutsideArray),
    ("container-overflow", MisuseKind::OutsideArray),
    ("out of bounds", MisuseKind::OutsideArray),
    ("insufficient space", MisuseKind::OutsideArray),
    ("use-after-free", MisuseKind::UsedAfterFree),
    ("stack-use-after", MisuseKind::UsedAfterScope),
    ("double-free", MisuseKind::FreedTwice),
    ("attempting free", MisuseKind::BadFree),
    ("-mismatch", MisuseKind::BadFree),
    ("stack-overflow", MisuseKind::StackExhausted),
    ("null pointer", MisuseKind::NullPointer),
    ("ABRT", MisuseKind::Abort),
    ("FPE", MisuseKind::DivisionByZero),
    ("SEGV on unknown address 0x000000000", MisuseKind::NullPointer),
    ("SEGV", MisuseKind::BadPointer),
    ("BUS", MisuseKind::BadPointer),
    ("misaligned address", MisuseKind::BadPointer),
    ("division by zero", MisuseKind::DivisionByZero),
    ("shift", MisuseKind::BadShift),
    ("integer overflow", MisuseKind::Overflow),
    ("cannot be represented", MisuseKind::Overflow),
    ("outside the range", MisuseKind::Overflow),
    ("without returning a value", MisuseKind::MissingReturn),
    ("negative-size-param", MisuseKind::OutsideArray),
];

const READERS_OF_STRINGS: [&str; 8] =
    ["printf_common", "puts", "fputs", "strlen", "strcmp", "strcpy", "strcat", "strchr"];

/// Where they are to write their reports is added when a test starts.
pub fn env(sanitize: Sanitize, variant: Variant) -> Pairs {
    let leaks = u8::from(sanitize == Sanitize::ErrorsAndLeaks);
    // Freed memory is held back to catch its use, and counts towards the memory limit.
    let address = format!(
        "color=never:detect_leaks={leaks}:handle_abort=1:allocator_may_return_null=1:quarantine_size_mb=16:detect_stack_use_after_return=1"
    );
    // Under gcc only the summary reaches the file, and looking a stack up first could outlast the limit.
    let stack = u8::from(variant == Variant::Sanitized);
    let undefined =
        format!("color=never:print_summary=1:report_error_type=1:print_stacktrace={stack}");
    [("ASAN_OPTIONS".into(), address), ("UBSAN_OPTIONS".into(), undefined)].into()
}

/// Makes a report in the sanitizers' own file the run's ending.
pub fn take_sanitizer_report(run: &mut Finished, program: &Program) {
    let (log, sources) = (&run.sanitizer_log, program.sources());
    let mut misuse = find(log, sources).map(|(_, misuse)| misuse);
    if let Some((_, summary)) = log.split_once_str(UNDEFINED_SUMMARY).filter(|_| misuse.is_none()) {
        // gcc's runtime prints the rest on stderr, from where it only adds words to the failure.
        let told = run.transcript.outputs_mut().filter_map(|output| {
            let (start, misuse) = find(output, sources)?;
            output.truncate(start);
            Some(misuse)
        });
        let description = summary.split_str(" ").next().unwrap_or_default().to_str_lossy().into();
        misuse = told.last().or(Some(Misuse { kind: MisuseKind::Other, description, place: None }));
    }
    if let Some(misuse) = misuse {
        run.transcript.outputs_mut().for_each(|output| *output = output.replace(DEADLY_SIGNAL, ""));
        run.transcript.ending = Ending::Misuse(misuse.into());
    }
}

/// Whoever asked for it: the names that an executable links to lie near its start.
pub fn is_in(executable: &Path) -> bool {
    let start = files::start(executable, 256 << 10);
    ["__asan_", "__lsan_", "__msan_", "__tsan_"].iter().any(|name| start.contains_str(name))
}

/// The report of a sanitizer that the program or the suite's `flags` brought along.
pub fn report_in(stderr: &[u8], program: &Program) -> Option<Misuse> {
    let (_, misuse) = find(stderr, program.sources())?;
    // Many an interpreter has a "runtime error" of its own.
    (misuse.kind != MisuseKind::Other && (program.is_c() || !program.is_built())).then_some(misuse)
}

/// The last report, and where it starts.
fn find(output: &[u8], sources: Option<&Sources>) -> Option<(usize, Misuse)> {
    let markers = ["==ERROR: AddressSanitizer: ", "==ERROR: LeakSanitizer: ", RUNTIME_ERROR];
    let (at, marker) = markers.iter().find_map(|marker| Some((output.rfind(marker)?, marker)))?;
    let start = text::line_start(output, at);
    let report = output[start..].to_str_lossy();
    let headline = output[at + marker.len()..].lines().next().unwrap_or_default().to_str_lossy();
    let kind = if headline.contains("-buffer-overflow") && reads_a_string(&report) {
        MisuseKind::UnendedString
    } else {
        let known = KINDS.iter().find(|(words, _)| headline.contains(words));
        known.map_or(MisuseKind::Other, |(_, kind)| *kind)
    };
    let (description, place) = (without_addresses(&headline), place_in(&report, sources));
    Some((start, Misuse { kind, description, place }))
}

/// The innermost frame tells that the library went there, in search of a string's end.
fn reads_a_string(report: &str) -> bool {
    let frame =
        report.lines().find(|line| line.trim_start().starts_with("#0 ")).unwrap_or_default();
    let function = frame.split(' ').skip_while(|word| *word != "in").nth(1).unwrap_or_default();
    report.contains("READ of size")
        && READERS_OF_STRINGS.contains(&function.trim_start_matches("__interceptor_"))
}

/// The innermost line of the student's, or else of the suite's, whose text is not shown.
fn place_in(report: &str, sources: Option<&Sources>) -> Option<SourceLine> {
    let mut locations = report.lines().filter_map(|line| line.split(RUNTIME_ERROR).next());
    let Some(sources) = sources else { return locations.find_map(named_line) };
    let lines = Vec::from_iter(locations.filter_map(|one| source_line(one.trim(), sources)));
    let own = lines.iter().find(|line| !sources.staff.contains(&line.file));
    let place = own.or(lines.first())?;
    // The first line of a report on undefined behaviour names no function, but its stack does.
    let mut same =
        lines.iter().filter(|other| other.file == place.file && other.line == place.line);
    let function = same.find_map(|other| other.function.clone());
    let text = own.map(|own| own.text.clone()).unwrap_or_default();
    Some(SourceLine { function, text, ..place.clone() })
}

/// As [`source_line`], for a program that came built: any C file that is not the system's.
fn named_line(location: &str) -> Option<SourceLine> {
    let mut parts = location.split_whitespace().next_back()?.split(':');
    let (path, line) = (parts.next()?, parts.next()?.parse().ok()?);
    let is_systems = ["../", "/usr/", "/build/"].iter().any(|start| path.starts_with(start));
    let file = names::file_name(path).into();
    (names::is_c(path) && !is_systems).then(|| SourceLine {
        file,
        line,
        function: None,
        text: Vec::new(),
    })
}

/// From `#1 0x55 in push /work/list.c:12:3`, or `list.c:12:3`.
fn source_line(location: &str, sources: &Sources) -> Option<SourceLine> {
    let named = |(file, text): (&String, &Vec<u8>)| {
        let (before, after) = location.rsplit_once(&format!("{}:", names::file_name(file)))?;
        let line: usize = after.split(':').next()?.parse().ok()?;
        let before = before.strip_suffix(names::folder(file)).unwrap_or(before);
        let is_whole_name = before.is_empty() || before.ends_with(['/', ' ']);
        let function =
            before.split_once(" in ").and_then(|(_, rest)| rest.split(['(', ' ']).next());
        let function = function.map(String::from);
        let text = text.lines_with_terminator().nth(line.checked_sub(1)?)?.to_vec();
        is_whole_name.then(|| SourceLine { file: file.clone(), line, function, text })
    };
    // The C library and the sanitizer have files of their own, under folders that lead upward.
    sources.files.iter().filter(|_| !location.contains("../../")).find_map(named)
}

/// They differ from run to run, and mean nothing to a student.
fn without_addresses(description: &str) -> String {
    let ends = [" on address", " on unknown address", " on 0x", " (pc ", " at pc "]
        .map(|words| description.find(words));
    let kept = description[..ends.into_iter().flatten().min().unwrap_or(description.len())]
        .split_whitespace();
    kept.filter(|word| !word.starts_with("0x")).collect::<Vec<_>>().join(" ")
}
