//! Refuses a TOML file that would take too much memory, before any is taken. Parsing costs up to
//! a kilobyte for each table, so the limit on a file's bytes is not enough.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

pub const MOST_TESTS: usize = 100_000;
const MOST_TABLES: usize = 600_000;
const MOST_TOKENS: usize = 6_000_000;

/// The offset at which a limit is passed, and which limit.
pub fn check(source: &str) -> Result<(), (usize, String)> {
    // Each of the things counted takes a byte at least, and a test nine.
    if source.len() <= MOST_TABLES {
        return Ok(());
    }
    let (mut tests, mut tables) = (0, 0);
    for (tokens, token) in Source::new(source).lex().enumerate() {
        let offset = token.span().start();
        match token.kind() {
            TokenKind::LeftSquareBracket if source[offset..].starts_with("[[test]]") => tests += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket | TokenKind::Dot => {
                tables += 1;
            }
            _ => {}
        }
        if tests > MOST_TESTS {
            return Err((offset, too_many_tests()));
        }
        if tables > MOST_TABLES || tokens > MOST_TOKENS {
            let problem = format!(
                "a file may hold {MOST_TABLES} tables and lists, and {MOST_TOKENS} words and signs, at most; split it"
            );
            return Err((offset, problem));
        }
    }
    Ok(())
}

pub fn too_many_tests() -> String {
    format!("a suite may hold {MOST_TESTS} [[test]] tables at most; split it into several suites")
}
