//! How it got there: a dozen of the student's lines, each with what it did.

use super::source::at_line;
use crate::model::{SourceLine, Visited};
use crate::text;
use unicode_width::UnicodeWidthStr;

const MOST_LINES: usize = 12;
const OFTEN: u64 = 50;
/// Notes start no further right than this, and longer code is cut at the second.
const NOTES_AT: usize = 44;
const WIDEST_CODE: usize = 76;

/// What a line is for, the likeliest to hold a mistake first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Reads,
    DecidesOrChanges,
    Loops,
    Declares,
    Prints,
}

/// What the path is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    WholeRun,
    /// Its printing is less likely to be wrong than the work before it.
    OneStep,
    /// The counts are of the start of the run, so they only tell what runs often.
    EndlessRun,
}

/// `last` printed or returned what is wrong, with words for that.
pub fn lines(path: &[Visited], last: Option<(&SourceLine, &str)>, span: Span) -> Vec<String> {
    let is_last = |one: &Visited| {
        last.is_some_and(|(line, _)| (&line.file, line.line) == (&one.line.file, one.line.line))
    };
    let last_function = path.iter().find(|one| is_last(one)).map(|one| one.function);
    let only_reads_or_prints = |function: usize| {
        path.iter().any(|one| one.function == function && (one.is_a_read || is_last(one)))
    };
    let mut shown = Vec::from_iter(path.iter().filter_map(|one| Some((one, role(one, path)?))));
    let is_endless = span == Span::EndlessRun;
    // A line that has not run by now may still do so.
    shown.retain(|(one, _)| one.times > 0 || !is_endless);
    shown.sort_by_cached_key(|(one, role)| {
        let function = if span == Span::OneStep {
            (only_reads_or_prints(one.function), one.function)
        } else {
            (false, 0)
        };
        let is_outside_the_loop = is_endless && one.times < OFTEN;
        let is_elsewhere = Some(one.function) != last_function;
        (function, is_outside_the_loop, !is_last(one), *role, is_elsewhere, one.line.line)
    });
    // Lines that only print, each once, say no more than the output does.
    if shown.iter().all(|(one, role)| {
        one.times == 1 && one.values.is_empty() && (*role >= Role::Declares || is_last(one))
    }) {
        return Vec::new();
    }
    shown.truncate(MOST_LINES);
    shown.sort_by_key(|(one, _)| (&one.line.file, one.line.line));
    let rows = Vec::from_iter(shown.iter().map(|(one, _)| {
        let deed = last.filter(|_| is_last(one)).map(|(_, deed)| deed);
        (&one.line, note(one, span, deed))
    }));
    let end = last.filter(|_| shown.iter().any(|(one, _)| is_last(one)));
    laid_out(&rows, end.map(|(line, _)| line))
}

/// `None` for a line that tells nothing.
fn role(visited: &Visited, path: &[Visited]) -> Option<Role> {
    let code = String::from_utf8_lossy(&visited.line.text);
    let code = code.trim_matches(|sign: char| sign.is_whitespace() || "{}".contains(sign));
    let (first, rest) = code.split_at(
        code.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(code.len()),
    );
    let is_later = |other: &&Visited| {
        other.line.file == visited.line.file && other.line.line > visited.line.line
    };
    let ends_its_file =
        path.iter().filter(is_later).all(|other| other.line.text.trim_ascii() == b"}");
    let is_declared = !visited.line.file.ends_with(".py")
        && rest.starts_with(' ')
        && rest[1..].trim_start_matches('*').starts_with(char::is_alphabetic);
    Some(match first {
        _ if code.is_empty() => return None,
        // That is how `main` ends.
        _ if ends_its_file && code.replace([' ', '(', ')'], "") == "return0;" => return None,
        _ if visited.is_a_read => Role::Reads,
        "else" if code == first => return None,
        "def" | "class" | "import" | "from" => return None,
        _ if is_a_loop(visited) => Role::Loops,
        "print" | "printf" | "puts" | "putchar" | "cout" => Role::Prints,
        "if" | "elif" | "else" | "return" | "case" | "switch" => Role::DecidesOrChanges,

        // The line on which a function of C starts.
        _ if is_declared && code.ends_with(')') => return None,
        _ if is_declared => Role::Declares,
        // A name in a declaration that goes on over several lines.
        _ if [",", ";"].contains(&rest) => Role::Declares,
        _ => Role::DecidesOrChanges,
    })
}

fn is_a_loop(visited: &Visited) -> bool {
    let mut words = visited.line.text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    matches!(words.find(|word| !word.is_empty()), Some(b"for" | b"while" | b"do"))
}

fn note(visited: &Visited, span: Span, deed: Option<&str>) -> String {
    let times = match visited.times {
        0 => "never ran".into(),
        OFTEN.. if span == Span::EndlessRun => "over and over".into(),
        _ if span == Span::EndlessRun => String::new(),
        // A loop's own line runs once more than its body, which says how often it went round.
        times if times == 1 || is_a_loop(visited) => String::new(),
        times => format!("{times} times"),
    };
    let values = text::visible(&visited.values);
    let parts = [&times, &values, deed.unwrap_or_default()];
    text::shorten(&Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("; "), 80)
}

fn laid_out(rows: &[(&SourceLine, String)], end: Option<&SourceLine>) -> Vec<String> {
    let spaced =
        |line: &SourceLine| String::from_utf8_lossy(&line.text).trim_end().replace('\t', "    ");
    let indent = |code: &str| code.len() - code.trim_start_matches(' ').len();
    let mut depths = Vec::from_iter(rows.iter().map(|(line, _)| indent(&spaced(line))));
    depths.sort_unstable();
    depths.dedup();
    let digits = rows.iter().map(|(line, _)| line.line.to_string().len()).max().unwrap_or(0);
    let codes = Vec::from_iter(rows.iter().map(|(line, _)| {
        let code = spaced(line);
        let depth = depths.partition_point(|&other| other < indent(&code));
        text::shorten(
            &format!(
                "{:digits$} | {}{}",
                line.line,
                "  ".repeat(depth),
                text::visible(code.trim_start())
            ),
            WIDEST_CODE,
        )
    }));
    let width = codes.iter().map(|code| code.width()).max().unwrap_or(0).min(NOTES_AT);
    let (mut lines, mut file) = (Vec::new(), "");
    for ((line, note), code) in rows.iter().zip(codes) {
        if line.file != file {
            let title = if lines.is_empty() { "How it got there:" } else { "And in" };
            lines.push(format!(
                "{title} {}",
                end.filter(|end| end.file == line.file).map_or(text::visible(&line.file), at_line)
            ));
            file = &line.file;
        }
        lines.push(
            format!("{code}{}   {note}", " ".repeat(width.saturating_sub(code.width())))
                .trim_end()
                .into(),
        );
    }
    lines
}
