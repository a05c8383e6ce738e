//! A source file with its own headers, and rewriting their `#define`s.

use crate::files::{self, MIB};
use crate::model::Pairs;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

const MAX_SOURCE: u64 = 4 * MIB;
const MOST_FILES: usize = 64;

pub struct Source {
    pub name: String,
    /// The source itself first.
    files: Vec<(String, Vec<u8>)>,
}

impl Source {
    /// `header` finds a file that an `#include "…"` names. Only `.h` files at or below the source
    /// are asked for, so that an include cannot fetch a reference or a golden.
    pub fn read(
        path: &Path,
        name: &str,
        header: impl Fn(&str) -> Option<PathBuf>,
    ) -> io::Result<Self> {
        let read = |path: &Path| files::read_saved(path, MAX_SOURCE);
        let mut found = vec![(name.to_owned(), read(path)?)];
        let mut scanned = 0;
        while let Some((_, text)) = found.get(scanned) {
            let included: Vec<String> = directives(text, b"include")
                .filter_map(|rest| quoted_header(&text[rest]))
                .collect();
            for name in included {
                if found.len() < MOST_FILES
                    && found.iter().all(|(known, _)| *known != name)
                    && let Some(path) = header(&name)
                {
                    found.push((name, read(&path)?));
                }
            }
            scanned += 1;
        }
        Ok(Self { name: name.into(), files: found })
    }

    pub fn first_absent<'a>(
        &self,
        mut names: impl Iterator<Item = &'a String>,
    ) -> Option<&'a String> {
        names.find(|name| self.files.iter().all(|(_, text)| values(text, name).is_empty()))
    }

    /// Line numbers stay as they were, so the compiler's messages fit the user's file.
    pub fn with_defines(&self, define: &Pairs) -> Vec<(String, Vec<u8>)> {
        let mut files = self.files.clone();
        for (_, text) in &mut files {
            for (name, value) in define {
                let (mut rewritten, mut copied) = (Vec::new(), 0);
                for range in values(text, name) {
                    let continued_lines =
                        text[range.clone()].iter().filter(|&&byte| byte == b'\n').count();
                    rewritten.extend_from_slice(&text[copied..range.start]);
                    rewritten
                        .extend(format!(" {value}{}", " \\\n".repeat(continued_lines)).bytes());
                    copied = range.end;
                }
                rewritten.extend_from_slice(&text[copied..]);
                *text = rewritten;
            }
        }
        files
    }
}

fn quoted_header(rest: &[u8]) -> Option<String> {
    let name = std::str::from_utf8(rest)
        .ok()?
        .strip_prefix('"')?
        .split('"')
        .next()?
        .trim_start_matches("./");
    let is_below = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    (is_below && (name.ends_with(".h") || name.ends_with(".hpp"))).then(|| name.into())
}

/// Where the value of each `#define name` stands.
fn values(text: &[u8], name: &str) -> Vec<Range<usize>> {
    let value = |rest: Range<usize>| {
        let after = text[rest.clone()].strip_prefix(name.as_bytes())?;
        let is_whole_name = after
            .first()
            .is_none_or(|next| next.is_ascii_whitespace() || matches!(next, b'/' | b'\\'));
        is_whole_name.then_some(rest.start + name.len()..rest.end)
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
        let rest = line
            .trim_ascii()
            .strip_prefix(b"#")?
            .trim_ascii_start()
            .strip_prefix(keyword)?
            .trim_ascii_start();
        Some(end - rest.len()..end)
    });
    lines.collect::<Vec<_>>().into_iter()
}

/// Comments and line continuations become spaces, so that every offset stays the same.
fn without_comments(text: &[u8]) -> Vec<u8> {
    let mut code = text.to_vec();
    let (mut at, mut quote) = (0, None);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let (length, is_blanked) = match (rest, quote) {
            ([b'\\', next, ..], _) => (2, *next == b'\n'),
            ([b'/', b'/', ..], None) => {
                (rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()), true)
            }
            ([b'/', b'*', inside @ ..], None) => (
                inside.windows(2).position(|end| end == b"*/").map_or(rest.len(), |end| end + 4),
                true,
            ),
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
        let source = Source { name: "a.c".into(), files: vec![("a.c".into(), text.into())] };
        String::from_utf8(source.with_defines(&Pairs::from([("N".into(), "9".into())])).remove(0).1)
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
