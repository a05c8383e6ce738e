//! The small mistakes that can be planted in a source file.

use super::tokens::{Kind, Token, annotations, tokens};
use crate::model::{Language, Pairs};
use crate::text;
use std::ops::Range;

/// What an operator or a word may become.
const SWAPS: [(&str, &[&str]); 42] = [
    ("<", &["<=", "+ 1 <"]),
    ("<=", &["<"]),
    (">", &[">=", "- 1 >"]),
    (">=", &[">"]),
    ("==", &["!=", ">=", "<="]),
    ("!=", &["==", ">", "<"]),
    ("===", &["!==", ">=", "<="]),
    ("!==", &["===", ">", "<"]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+", "/"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("**", &["*"]),
    ("%", &["/"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("/=", &["*="]),
    ("//=", &["*="]),
    ("%=", &["/="]),
    ("++", &["--"]),
    ("--", &["++"]),
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&", &["|"]),
    ("|", &["&"]),
    ("^", &["|"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("!", &[""]),
    ("not", &[""]),
    ("..", &["..="]),
    ("..=", &[".."]),
    ("true", &["false"]),
    ("false", &["true"]),
    ("True", &["False"]),
    ("False", &["True"]),
    ("min", &["max"]),
    ("max", &["min"]),
];
const ON_EITHER_SIDE: [&str; 5] = ["++", "--", "-", "!", ".."];
const TYPES: [&str; 9] =
    ["int", "char", "long", "short", "double", "float", "void", "unsigned", "FILE"];
const JUMPS: [&str; 6] = ["return", "break", "continue", "throw", "raise", "delete"];
const NOT_DROPPED: [&str; 8] =
    ["pass", "global", "nonlocal", "case", "default", "if", "for", "while"];

#[derive(Debug, Clone)]
pub struct Mutant {
    pub span: Range<usize>,
    pub new: String,
    /// A few words, which quote little of the source.
    pub change: String,
}

impl Mutant {
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.span.start], &self.new, &source[self.span.end..]].concat()
    }
}

/// A `#define` that the suite sets is left alone.
pub fn mutants(source: &str, language: Language, define: &Pairs) -> Vec<Mutant> {
    let (tokens, mut mutants) = (tokens(source, language), Vec::new());
    let annotations = if language == Language::Python { annotations(&tokens) } else { Vec::new() };
    for (at, token) in tokens.iter().enumerate() {
        let is_set_by_the_suite =
            at > 1 && tokens[at - 2].text == "define" && define.contains_key(tokens[at - 1].text);
        if is_set_by_the_suite || annotations.iter().any(|annotation| annotation.contains(&at)) {
            continue;
        }
        let before = tokens[..at].last();
        for new in replacements(token, before, language) {
            let change = match token.kind {
                Kind::Text => "a text is changed".into(),
                _ if new.is_empty() => format!("`{}` is dropped", token.text),
                _ => format!("`{}` becomes `{new}`", text::shorten(token.text, 30)),
            };
            mutants.push(Mutant { span: token.span.clone(), new, change });
        }
        if let Some(end) = statement(&tokens, at, language) {
            let span = token.span.start..tokens[end].span.end;
            // Lines keep their numbers.
            let lines = "\n".repeat(source[span.clone()].matches('\n').count());
            let new = if language == Language::Python { "pass" } else { ";" }.to_owned() + &lines;
            mutants.push(Mutant { span, new, change: "a statement is dropped".into() });
        }
    }
    mutants
}

fn replacements(token: &Token<'_>, before: Option<&Token<'_>>, language: Language) -> Vec<String> {
    let follows_a_value = before.is_some_and(|one| {
        (one.kind != Kind::Sign || [")", "]"].contains(&one.text))
            && !TYPES.contains(&one.text)
            && one.text != "return"
    });
    let touches = before.is_some_and(|one| one.span.end == token.span.start);
    match token.kind {
        Kind::Number => other_numbers(token.text),
        Kind::Text => Vec::from_iter(other_text(token.text, language)),
        // This is a pointer's star or an address.
        Kind::Sign if !follows_a_value && !ON_EITHER_SIDE.contains(&token.text) => Vec::new(),
        // This is Rust's mark of a macro.
        Kind::Sign if follows_a_value && touches && token.text == "!" => Vec::new(),
        Kind::Sign | Kind::Word => {
            let swaps = SWAPS.iter().find(|(old, _)| *old == token.text);
            swaps.map_or(Vec::new(), |(_, new)| new.iter().map(|&new| new.into()).collect())
        }
    }
}

fn other_numbers(written: &str) -> Vec<String> {
    if let Ok(number) = written.parse::<u64>() {
        [number.checked_add(1), number.checked_sub(1)]
            .iter()
            .flatten()
            .map(u64::to_string)
            .collect()
    } else if let Ok(number) = written.parse::<f64>() {
        vec![format!("{:?}", if number == 0.0 { 1.0 } else { 2.0 * number })]
    } else {
        vec![format!("({written} + 1)")]
    }
}

fn other_text(quoted: &str, language: Language) -> Option<String> {
    if quoted.len() < 2 || quoted.contains("__main__") || quoted.contains("use strict") {
        return None;
    }
    let has_characters = ![Language::Python, Language::JavaScript].contains(&language);
    if has_characters && quoted.starts_with('\'') {
        return Some(if quoted == "'~'" { "'!'" } else { "'~'" }.into());
    }
    let is_fenced = quoted.len() >= 6 && quoted.starts_with(&quoted[..1].repeat(3));
    let (opening, rest) = quoted.split_at(if is_fenced { 3 } else { 1 });
    Some(format!("{opening}~{rest}"))
}

/// If a simple statement that declares nothing starts at this token, its last token.
fn statement(tokens: &[Token<'_>], start: usize, language: Language) -> Option<usize> {
    let (first, second) = (&tokens[start], tokens.get(start + 1)?);
    let ends_with_its_line = matches!(language, Language::Python | Language::JavaScript);
    let before = tokens[..start].last().map_or(";", |token| token.text);
    let follows_one = match language {
        Language::Python => first.leads && !["(", "[", "{", ",", "\\"].contains(&before),
        Language::JavaScript if first.leads => !["(", "[", ",", "="].contains(&before),
        _ => {
            ["{", "}", "else"].contains(&before)
                || (first.leads && [";", ")", ":"].contains(&before))
        }
    };
    let declares = first.kind == Kind::Word
        && !JUMPS.contains(&first.text)
        && (second.kind == Kind::Word && !second.leads || TYPES.contains(&first.text));
    let can_start = first.kind == Kind::Word || ["*", "++", "--"].contains(&first.text);
    if !follows_one || !can_start || declares || NOT_DROPPED.contains(&first.text) {
        return None;
    }
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            "{" if depth == 0 && language != Language::Python => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            ";" if depth == 0 => return Some(at),
            _ => {}
        }
        if ends_with_its_line && depth == 0 && tokens.get(at + 1).is_none_or(|next| next.leads) {
            return (![":", ","].contains(&token.text)).then_some(at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planted(source: &str, language: Language) -> String {
        let define = [("SIZE".into(), "4".into())].into();
        let differing = |mutant: &Mutant| {
            let mutated = mutant.apply(source);
            let line = mutated.lines().zip(source.lines()).find(|(new, old)| new != old).unwrap().0;
            format!("{}\n", line.trim())
        };
        mutants(source, language, &define).iter().map(differing).collect()
    }

    #[test]
    fn pythons_annotations_get_no_mistakes() {
        let source = "def f(n: \"dead\", m: list[\"dead\"] = []) -> \"dead\":\n    x: \"dead\"\n    if n:\n        print(\"alive\")\nf(0)\n";
        assert_eq!(planted(source, Language::Python), "pass\nprint(\"~alive\")\npass\nf(1)\n");
    }

    #[test]
    fn each_language_gets_its_mistakes_and_comments_get_none() {
        let sources = [
            (
                Language::C,
                "#include <a+b.h>\n#define SIZE 4\nint *p; /* 1 + 1 */\nwhile (a <= b) {\n  *p -= f('x');\n}",
            ),
            (
                Language::Python,
                "import a # 1\n\"\"\"a + b\"\"\"\nif not a:\n    print(a // b,\n      'x')\nelse:\n    pass",
            ),
            (
                Language::Rust,
                "use a::*;\nfn f<'a>(x: &'a str) {\n  for i in a..=b { println!(\"é\"); }\n}",
            ),
            (Language::JavaScript, "const a = b // c\nf(a % b)\n"),
        ];
        insta::assert_snapshot!(sources.map(|(language, source)| planted(source, language)).join("\n"), @r#"
        while (a < b) {
        ;
        *p += f('x');
        *p -= f('~');

        if  a:
        pass
        print(a * b,
        '~x')

        fn f<='a>(x: &'a str) {
        fn f+ 1 <'a>(x: &'a str) {
        fn f<'a>=(x: &'a str) {
        fn f<'a- 1 >(x: &'a str) {
        for i in a..b { println!("é"); }
        for i in a..=b { ; }
        for i in a..=b { println!("~é"); }

        ;
        f(a / b)
        "#);
    }
}
