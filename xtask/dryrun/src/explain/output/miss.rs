//! The ways in which output nearly matches, and the words for each.

use crate::text;
use borsh::BorshSerialize;

/// A failure's `cause` is a hash of this, and saved results hold those, so the variants keep their order.
#[derive(Clone, BorshSerialize)]
pub enum Miss {
    NothingPrinted,
    ByteOrderMark {
        is_extra: bool,
    },
    /// `after` is the word before it, where that helps; it is empty at the start of the output.
    Spacing {
        what: Spacing,
        is_extra: bool,
        after: Option<Vec<u8>>,
    },
    Line(LineMiss, Vec<u8>),
    LetterCase {
        wanted: Vec<u8>,
        got: Vec<u8>,
    },
    Slash {
        got_backslash: bool,
    },
    OtherLine {
        wanted: Vec<u8>,
        got: Vec<u8>,
    },
    OtherWord {
        wanted: Vec<u8>,
        got: Vec<u8>,
        after: Vec<u8>,
    },
    /// Such as a prompt, on the line of the right answer.
    TextBefore {
        text: Vec<u8>,
        answer: Vec<u8>,
    },
    SameNumber {
        wanted: Vec<u8>,
        got: Vec<u8>,
    },
    /// One kind of white space in the place of another.
    Separator {
        wanted: u8,
        got: u8,
    },
}

#[derive(Clone, Copy, BorshSerialize)]
pub enum Spacing {
    CarriageReturn,
    BlankLine,
    FinalNewline,
    Newline,
    Tab,
    TrailingSpace,
    LeadingSpace,
    Space,
}

#[derive(Clone, Copy, BorshSerialize)]
pub enum LineMiss {
    StopsBefore,
    GoesOnWith,
    Swapped,
    Missing,
    Extra,
}

impl Miss {
    pub fn words(&self) -> String {
        match self {
            Self::NothingPrinted => "nothing was printed".into(),
            Self::ByteOrderMark { is_extra: true } => {
                "the output starts with a byte-order mark".into()
            }
            Self::ByteOrderMark { is_extra: false } => {
                "what is expected starts with a byte-order mark; save its file without one".into()
            }
            Self::Spacing { what, is_extra, after } => {
                let words = what.words(*is_extra);
                match after.as_deref() {
                    None => words.into(),
                    Some([]) => format!("{words} at the start"),
                    Some(word) => format!("{words} after {}", quoted(word)),
                }
            }
            Self::Line(what, line) => format!("{} {}", what.words(), quoted(line)),
            Self::LetterCase { wanted, got } => {
                format!("the letter case differs: expected {}, got {}", quoted(wanted), quoted(got))
            }
            Self::Slash { got_backslash: true } => {
                r"there is a backslash (\) where a slash (/) belongs".into()
            }
            Self::Slash { got_backslash: false } => {
                r"there is a slash (/) where a backslash (\) belongs".into()
            }
            Self::Separator { wanted, got } => {
                let [wanted, got] = [wanted, got].map(|byte| match byte {
                    b'\n' => "newline",
                    b'\t' => "tab",
                    _ => "space",
                });
                format!("there is a {got} where a {wanted} belongs")
            }
            Self::TextBefore { text, answer } => {
                let (answer, text) = (quoted(answer), quoted(text));
                format!("{answer} is right, but the text before it must go: {text}")
            }
            Self::SameNumber { wanted, got } => {
                let (wanted, got) = (quoted(wanted), quoted(got));
                format!("expected {wanted}, got {got}, which is that number written in another way")
            }
            Self::OtherLine { wanted, got } | Self::OtherWord { wanted, got, .. } => {
                format!("expected {}, got {}", quoted(wanted), quoted(got))
            }
        }
    }

    /// Words that hold for anyone with this kind of miss, where the kind is itself the mistake.
    pub fn mistake(&self) -> Option<String> {
        Some(match self {
            Self::ByteOrderMark { .. } | Self::Slash { .. } | Self::Separator { .. } => {
                self.words()
            }
            Self::Spacing { what, is_extra, .. } => what.words(*is_extra).into(),
            Self::LetterCase { .. } => "the letter case differs".into(),
            Self::TextBefore { .. } => {
                "other text, such as a prompt, comes before the right answer".into()
            }
            Self::SameNumber { .. } => "a number is written in another way".into(),
            _ => return None,
        })
    }

    /// The miss without what varies from test to test.
    pub fn likeness(&self) -> Self {
        let mut general = self.clone();
        match &mut general {
            Self::Spacing { after: Some(text), .. } => *text = letters(text),
            Self::TextBefore { text, answer } => (*text, *answer) = (wording(text), Vec::new()),
            Self::SameNumber { wanted, got } => (*wanted, *got) = (Vec::new(), Vec::new()),
            Self::Line(_, text) => *text = wording(text),
            Self::OtherLine { wanted, got } => (*wanted, *got) = (wording(wanted), wording(got)),
            Self::OtherWord { wanted, got, .. } if self.is_about_values() => {
                (*wanted, *got) = (Vec::new(), Vec::new());
            }
            Self::OtherWord { wanted, got, .. } => (*wanted, *got) = (masked(wanted), masked(got)),
            _ => {}
        }
        general
    }

    fn is_about_values(&self) -> bool {
        let Self::OtherWord { wanted, got, .. } = self else { return false };
        [wanted, got].iter().all(|word| letters(word).is_empty())
            && [wanted, got].iter().any(|word| word.iter().any(u8::is_ascii_digit))
    }

    pub fn is_white_space(&self) -> bool {
        matches!(self, Self::Spacing { .. } | Self::Separator { .. })
    }
}

impl Spacing {
    fn words(self, is_extra: bool) -> &'static str {
        let [missing, extra] = match self {
            Self::CarriageReturn => [
                r"a line should end in CRLF (\r\n), but the carriage return is missing",
                r"a line ends in CRLF (\r\n, as on Windows) instead of a plain newline",
            ],
            Self::BlankLine => ["a blank line is missing", "there is an extra blank line"],
            Self::FinalNewline => {
                ["the final newline is missing", "there is an extra final newline"]
            }
            Self::Newline => ["a newline is missing", "there is an extra newline"],
            Self::Tab => ["a tab is missing", "there is an extra tab"],
            Self::TrailingSpace => [
                "a trailing space is missing at the end of a line",
                "a line ends in an extra trailing space",
            ],
            Self::LeadingSpace => {
                ["a space is missing at the start of a line", "a line starts with an extra space"]
            }
            Self::Space => ["a space is missing", "there is an extra space"],
        };
        if is_extra { extra } else { missing }
    }
}

impl LineMiss {
    fn words(self) -> &'static str {
        match self {
            Self::StopsBefore => "the output stops early, before",
            Self::GoesOnWith => "the output goes on too long, with",
            Self::Swapped => "lines are in the wrong order; first should come",
            Self::Missing => "a line is missing:",
            Self::Extra => "there is an extra line:",
        }
    }
}

pub fn quoted(bytes: &[u8]) -> String {
    match bytes {
        b"" | b"\n" => "the end of the line".into(),
        _ => format!("`{}`", text::visible_start(bytes, 50)),
    }
}

pub fn letters(line: &[u8]) -> Vec<u8> {
    line.iter().copied().filter(u8::is_ascii_alphabetic).take(50).collect()
}

/// Without lone letters, which are likely to be the key that was typed.
fn wording(line: &[u8]) -> Vec<u8> {
    let words = line.split(|&byte| byte == b' ').filter(|word| word.len() > 1);
    letters(&Vec::from_iter(words).concat())
}

fn masked(word: &[u8]) -> Vec<u8> {
    if word.iter().any(u8::is_ascii_digit) {
        [b"#", &letters(word)[..]].concat()
    } else {
        word.into()
    }
}
