//! What dryrun reads and rewrites of C text: comments, `main`, `#include` and `#define`.

use crate::model::Pairs;
use bstr::ByteSlice;
use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// The names that a source includes, in quotes or in angle brackets.
pub fn includes(text: &[u8]) -> Vec<String> {
    let name = |rest: Range<usize>| {
        let inside = std::str::from_utf8(&text[rest]).ok()?.strip_prefix(['"', '<'])?;
        inside.split(['"', '>']).next().map(String::from)
    };
    directives(text, b"include").filter_map(name).collect()
}

pub fn has_main(text: &[u8]) -> bool {
    static MAIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m-u)(^|\b(int|void|auto)\s+)main\s*\(").ok());
    text.contains_str(b"main")
        && MAIN.as_ref().is_some_and(|main| main.is_match(&without_comments(text)))
}

pub fn has_define(text: &[u8], name: &str) -> bool {
    !values(text, name).is_empty()
}

/// Line numbers stay as they were, so the compiler's messages fit the user's file.
pub fn with_defines(text: &[u8], define: &Pairs) -> Vec<u8> {
    define.iter().fold(text.to_vec(), |text, (name, value)| {
        let (mut rewritten, mut copied) = (Vec::new(), 0);
        for range in values(&text, name) {
            let continued_lines = text[range.clone()].iter().filter(|&&byte| byte == b'\n').count();
            rewritten.extend_from_slice(&text[copied..range.start]);
            rewritten.extend(format!(" {value}{}", " \\\n".repeat(continued_lines)).bytes());
            copied = range.end;
        }
        rewritten.extend_from_slice(&text[copied..]);
        rewritten
    })
}

/// Where the value of each `#define name` stands.
fn values(text: &[u8], name: &str) -> Vec<Range<usize>> {
    let value = |rest: Range<usize>| {
        let after = text[rest.clone()].strip_prefix(name.as_bytes())?;
        let ends_a_name = |next: &u8| next.is_ascii_whitespace() || matches!(next, b'/' | b'\\');
        after.first().is_none_or(ends_a_name).then_some(rest.start + name.len()..rest.end)
    };
    directives(text, b"define").filter_map(value).collect()
}

/// What follows each `#keyword`, without the comments and spaces at either end.
fn directives(text: &[u8], keyword: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let code = without_comments(text);
    let mut start = 0;
    let lines = code.split(|&byte| byte == b'\n').filter_map(|line| {
        let end = start + line.trim_ascii_end().len();
        start += line.len() + 1;
        let directive = line.trim_ascii().strip_prefix(b"#")?.trim_ascii_start();
        let rest = directive.strip_prefix(keyword)?.trim_ascii_start();
        Some(end - rest.len()..end)
    });
    lines.collect::<Vec<_>>().into_iter()
}

/// Comments and line continuations become spaces, so that every offset stays the same.
/// Java's and Rust's are near enough to C's.
pub fn without_comments(text: &[u8]) -> Vec<u8> {
    let mut code = text.to_vec();
    let (mut at, mut quote) = (0, None);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let (length, is_blanked) = match (rest, quote) {
            ([b'\\', next, ..], _) => (2, *next == b'\n'),
            ([b'/', b'/', ..], None) => (rest.find_byte(b'\n').unwrap_or(rest.len()), true),
            ([b'/', b'*', inside @ ..], None) => {
                (inside.find("*/").map_or(rest.len(), |end| end + 4), true)
            }
            ([byte @ (b'"' | b'\''), ..], None) => {
                quote = Some(*byte);
                (1, false)
            }
            _ => {
                quote = quote.filter(|&opening| rest[0] != opening && rest[0] != b'\n');
                (1, false)
            }
        };
        if is_blanked {
            code[at..at + length].fill(b' ');
        }
        at += length;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(text: &str) -> String {
        String::from_utf8(with_defines(text.as_bytes(), &Pairs::from([("N".into(), "9".into())])))
            .unwrap()
    }

    #[test]
    fn a_define_is_rewritten_however_it_is_spelled() {
        assert_eq!(rewrite("#define N 4"), "#define N 9");
        assert_eq!(rewrite("  #  define\tN   (2 + 2) // side\n"), "  #  define\tN 9 // side\n");
        assert_eq!(
            rewrite("/* a\n*/ #define N 4 /* b\nc */\n"),
            "/* a\n*/ #define N 9 /* b\nc */\n"
        );
        assert_eq!(rewrite("#define N \\\n 4\nint a;"), "#define N 9 \\\n\nint a;");
        assert_eq!(rewrite("char *s = \"/*\";\n#define N 4"), "char *s = \"/*\";\n#define N 9");
    }

    #[test]
    fn other_names_and_comments_are_left_alone() {
        let text = "#define NN 4\n#define N(x) x\n// #define N 4\n/*\n#define N 4\n*/\n";
        assert_eq!(rewrite(text), text);
    }
}
