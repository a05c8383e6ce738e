//! What a test gives the program, and what it expects back.

use super::endings::ending_words;
use super::output::patterns;
use super::transcripts::script::command_lines;
use crate::model::{
    CaseKind, Entry, Expectation, ExpectedEnding, Feed, Invocation, Limits, Stream, Transcript,
    signal,
};
use crate::text;
use bstr::ByteSlice;

/// `most_lines` and `widest` are for the input itself. Each file gets a third as many lines.
pub fn describe_input(invocation: &Invocation, most_lines: usize, widest: usize) -> Vec<String> {
    if let CaseKind::Script(script) = &invocation.kind {
        return script.live().flat_map(command_lines).take(most_lines).collect();
    }
    let env = invocation.env.iter().map(|(name, value)| format!("{name}={}", text::quote(value)));
    let mut lines = match &invocation.entry {
        Entry::Main => {
            let words = [&invocation.argv0].into_iter().chain(&invocation.args);
            let words = Vec::from_iter(env.chain(words.map(|word| text::quote(word))));
            vec![text::shorten(&text::visible(format!("$ {}", words.join(" "))), 1000)]
        }
        Entry::Shell { text: code, .. } | Entry::Call { text: code, .. } => {
            let [first, later] =
                if invocation.is_shell_line() { ["$", ">"] } else { [">>>", "..."] };
            let code = text::visible_within(code, most_lines, widest.max(1000));
            let prompts = [first].into_iter().chain(std::iter::repeat(later));
            let set = env.map(|pair| text::visible(format!("(with {pair})")));
            set.chain(prompts.zip(code).map(|(prompt, line)| format!("{prompt} {line}"))).collect()
        }
    };
    if !matches!(invocation.feed(), Feed::Paste { .. }) {
        lines.extend(whole(&invocation.input, most_lines, widest));
    }
    let how = match invocation.feed() {
        Feed::Paste { .. } => "typed in a terminal, following the pasted screen",
        Feed::Terminal { .. } | Feed::Unended => {
            "typed in a terminal, each time that the program waits"
        }
        Feed::Screen { .. } => "keys, typed one at a time in a terminal",
        Feed::Interactor if !invocation.input.is_empty() => {
            "given to the interactor, not to the program"
        }
        _ => "",
    };
    lines.extend((!how.is_empty()).then(|| format!("({how})")));
    // A shell line's tests may share many files, of which each uses few.
    let is_named = |name: &str| match &invocation.entry {
        Entry::Shell { text, .. } => text.contains_str(name),
        _ => true,
    };
    let (named, others): (Vec<_>, Vec<_>) =
        invocation.files.iter().partition(|(name, _)| is_named(name));
    for (name, contents) in named {
        let kind = if name.ends_with('/') { "folder" } else { "file" };
        lines.push(format!("(and the {kind} {})", text::visible(name)));
        lines.extend(whole(contents, most_lines / 3, widest));
    }
    if !others.is_empty() {
        let names = Vec::from_iter(others.iter().map(|(name, _)| text::visible(name))).join(", ");
        lines.push(format!("(its folder also has {})", text::shorten(&names, widest / 3)));
    }
    lines
}

/// A title and the lines under it, for each thing that is judged.
pub fn describe_expected(expected: &Expectation, most_lines: usize) -> Vec<(String, Vec<String>)> {
    let shown = |output: &[u8]| match output {
        [] => vec!["(nothing)".into()],
        _ => whole(output, most_lines, 2000),
    };
    let stdout = expected.stdout.iter().map(|output| ("Expected output".into(), shown(output)));
    let stderr = expected.stderr.iter().map(|output| ("Expected on stderr".into(), shown(output)));
    let files = expected.files.iter().flatten();
    let files =
        files.map(|(name, text)| (format!("Expected in {}", text::visible(name)), shown(text)));
    let ending = expected.ending.map(|ending| match ending {
        ExpectedEnding::Status(status) => format!("It exits with status {status}"),
        ExpectedEnding::AnyStatus(_) => "It exits, with any status".into(),
        ExpectedEnding::Nonzero => "It exits with a status other than 0".into(),
        ExpectedEnding::Waiting => "It goes on waiting for input".into(),
        ExpectedEnding::Signal(number) | ExpectedEnding::SignalOrItsStatus(number) => {
            format!("It ends with {}", signal::name(number).unwrap_or_default())
        }
    });
    let demands = expected.patterns.iter().map(|pattern| {
        let what = match &pattern.stream {
            Stream::Stdout => "The output".into(),
            Stream::Stderr => "Its stderr".into(),
            Stream::File(name) => format!("The file {}", text::visible(name)),
        };
        format!("{what} should {}", patterns::in_words(&pattern.demand))
    });
    let sentences = demands.chain(ending).map(|words| (words, Vec::new()));
    stdout.chain(stderr).chain(files).chain(sentences).collect()
}

/// All that a program did, under a heading that starts with its name.
pub fn describe_run(name: &str, transcript: &Transcript, limits: Limits) -> Vec<String> {
    let mut lines = vec![format!("{name} {}", ending_words(&transcript.ending, limits))];
    lines.extend(describe_output(transcript, 400).iter().map(|line| format!("  {line}")));
    lines
}

/// Each line starts with the name of its stream or file.
pub fn describe_output(transcript: &Transcript, most_lines: usize) -> Vec<String> {
    let files = transcript.files.iter().map(|(name, text)| (text::visible(name), text));
    let streams = [("stdout".into(), &transcript.stdout), ("stderr".into(), &transcript.stderr)];
    let mut lines = Vec::new();
    for (label, bytes) in streams.into_iter().chain(files) {
        lines.extend(whole(bytes, most_lines, 2000).iter().map(|line| format!("{label}| {line}")));
    }
    lines
}

/// Blank lines at the end would go unseen, so they are marked.
fn whole(bytes: &[u8], most_lines: usize, widest: usize) -> Vec<String> {
    let mut lines = text::visible_within(bytes, most_lines, widest);
    for line in lines.iter_mut().rev().take_while(|line| line.trim().is_empty()) {
        *line = line.replace(' ', "·") + "↵";
    }
    lines
}
