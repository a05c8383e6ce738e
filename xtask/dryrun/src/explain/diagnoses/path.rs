//! How it got there: a dozen of the student's lines, each with what it did.

use super::source::at_line;
use crate::model::{SourceLine, Visited};
use crate::text;
use std::collections::BTreeSet;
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
pub enum Scope {
    WholeRun,
    /// Its printing is less likely to be wrong than the work before it.
    OneStep,
    /// The counts are of the start of the run, so they only tell what runs often.
    EndlessRun,
}

/// A line that may be shown.
struct Candidate<'a> {
    visited: &'a Visited,
    role: Role,
    /// Only the line that printed or returned what is wrong has one.
    deed: Option<&'a str>,
}

/// When there are too many lines, the lowest are kept. An earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// In one step, the functions that do the work come first, in the order in which they were entered.
    is_in_input_or_output: bool,
    function: usize,
    /// In an endless run, what matters is the loop that it is stuck in.
    is_outside_the_loop: bool,
    has_no_deed: bool,
    role: Role,
    is_outside_the_origins_function: bool,
    line: usize,
}

/// The `origin` is the line that printed or returned what is wrong, with words for that deed.
pub fn lines(path: &[Visited], origin: Option<(&SourceLine, &str)>, scope: Scope) -> Vec<String> {
    let deed_of = |visited: &Visited| {
        let (line, deed) = origin?;
        (line.file == visited.line.file && line.line == visited.line.line).then_some(deed)
    };
    let mut candidates = Vec::new();
    for visited in path {
        // In an endless run, a line that has not run by now may still do so.
        let may_yet_run = scope == Scope::EndlessRun && visited.times == 0;
        if !may_yet_run && let Some(role) = role(visited, path) {
            candidates.push(Candidate { visited, role, deed: deed_of(visited) });
        }
    }
    if candidates.iter().all(Candidate::adds_nothing) {
        return Vec::new();
    }

    let origins_function = path.iter().find(|one| deed_of(one).is_some()).map(|one| one.function);
    let reads = |function: usize| path.iter().any(|one| one.function == function && one.is_a_read);
    let prints =
        |function: usize| path.iter().any(|one| one.function == function && deed_of(one).is_some());
    let is_one_step = scope == Scope::OneStep;
    candidates.sort_by_cached_key(|&Candidate { visited, role, deed }| Rank {
        is_in_input_or_output: is_one_step && (reads(visited.function) || prints(visited.function)),
        function: if is_one_step { visited.function } else { 0 },
        is_outside_the_loop: scope == Scope::EndlessRun && visited.times < OFTEN,
        has_no_deed: deed.is_none(),
        role,
        is_outside_the_origins_function: Some(visited.function) != origins_function,
        line: visited.line.line,
    });
    candidates.truncate(MOST_LINES);
    candidates.sort_by_key(|one| (&one.visited.line.file, one.visited.line.line));
    laid_out(&candidates, scope)
}

impl Candidate<'_> {
    /// A line that only declares or prints, and does so once, says no more than the output does.
    fn adds_nothing(&self) -> bool {
        let is_plain = matches!(self.role, Role::Declares | Role::Prints) || self.deed.is_some();
        is_plain && self.visited.times == 1 && self.visited.values.is_empty()
    }

    fn note(&self, scope: Scope) -> String {
        let times = match self.visited.times {
            0 => "never ran".into(),
            OFTEN.. if scope == Scope::EndlessRun => "over and over".into(),
            _ if scope == Scope::EndlessRun => String::new(),
            // A loop's own line runs once more than its body, which says how often it went round.
            times if times == 1 || is_a_loop(self.visited) => String::new(),
            times => format!("{times} times"),
        };
        let values = text::visible(&self.visited.values);
        let mut parts = vec![&times, &values, self.deed.unwrap_or_default()];
        parts.retain(|part| !part.is_empty());
        text::shorten(&parts.join("; "), 80)
    }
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

fn laid_out(shown: &[Candidate<'_>], scope: Scope) -> Vec<String> {
    let codes = numbered(&Vec::from_iter(shown.iter().map(|one| &one.visited.line)));
    let width = codes.iter().map(|code| code.width()).max().unwrap_or(0).min(NOTES_AT);
    let origin = shown.iter().find(|one| one.deed.is_some()).map(|one| &one.visited.line);
    let (mut lines, mut file) = (Vec::new(), "");
    for (one, code) in shown.iter().zip(codes) {
        if one.visited.line.file != file {
            file = &one.visited.line.file;
            let title = if lines.is_empty() { "How it got there:" } else { "And in" };
            let place =
                origin.filter(|line| line.file == file).map_or(text::visible(file), at_line);
            lines.push(format!("{title} {place}"));
        }
        let padding = " ".repeat(width.saturating_sub(code.width()));
        lines.push(format!("{code}{padding}   {}", one.note(scope)).trim_end().into());
    }
    lines
}

/// Each depth that occurs is indented by two more spaces, however the student indented it.
fn numbered(lines: &[&SourceLine]) -> Vec<String> {
    let code_of =
        |line: &SourceLine| String::from_utf8_lossy(&line.text).trim_end().replace('\t', "    ");
    let indent = |code: &str| code.len() - code.trim_start_matches(' ').len();
    let indents = BTreeSet::from_iter(lines.iter().map(|line| indent(&code_of(line))));
    let digits = lines.iter().map(|line| line.line.to_string().len()).max().unwrap_or(0);
    let show = |line: &&SourceLine| {
        let code = code_of(line);
        let margin = "  ".repeat(indents.range(..indent(&code)).count());
        let code = text::visible(code.trim_start());
        text::shorten(&format!("{:digits$} | {margin}{code}", line.line), WIDEST_CODE)
    };
    lines.iter().map(show).collect()
}
