//! A word's digits, and what they can be made from.

use super::{Digit, Error, HexDigit};
use std::fmt;

/// Which digits a word is made of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum WordType {
    /// 0 to 9.
    #[default]
    Decimal,
    /// 0 to f.
    Hex,
}

/// A digit of a word. It displays as one character, with no `0x`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum WordDigit {
    /// A digit of a decimal word.
    Decimal(Digit),
    /// A digit of a hexadecimal word.
    Hex(HexDigit),
}

impl WordDigit {
    /// The digit as a number.
    pub fn value(self) -> u8 {
        match self {
            Self::Decimal(digit) => digit.value(),
            Self::Hex(digit) => digit.value(),
        }
    }

    pub(super) fn json(self) -> String {
        match self {
            Self::Decimal(_) => self.to_string(),
            Self::Hex(_) => format!("\"{self}\""),
        }
    }
}

impl fmt::Display for WordDigit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::LowerHex::fmt(&self.value(), formatter)
    }
}

/// What a word can be made from: integers, strings, characters and other digits.
pub trait IntoDigit {
    /// This value as a digit of a word of the given type.
    fn into_digit(self, word_type: WordType) -> Result<WordDigit, Error>;
}

impl IntoDigit for i64 {
    fn into_digit(self, word_type: WordType) -> Result<WordDigit, Error> {
        match word_type {
            WordType::Decimal => Digit::new(self).map(WordDigit::Decimal),
            WordType::Hex => HexDigit::new(self).map(WordDigit::Hex),
        }
    }
}

impl IntoDigit for &str {
    fn into_digit(self, word_type: WordType) -> Result<WordDigit, Error> {
        match word_type {
            WordType::Decimal => self.parse().map(WordDigit::Decimal),
            WordType::Hex => self.parse().map(WordDigit::Hex),
        }
    }
}

macro_rules! into_digit_through {
    ($($source:ty: $value:ident => $converted:expr;)*) => {$(
        impl IntoDigit for $source {
            fn into_digit(self, word_type: WordType) -> Result<WordDigit, Error> {
                let $value = self;
                $converted.into_digit(word_type)
            }
        }
    )*};
}

into_digit_through! {
    u8: number => i64::from(number);
    i32: number => i64::from(number);
    Digit: digit => digit.value();
    HexDigit: digit => digit.value();
    WordDigit: digit => digit.value();
    char: character => character.to_string().as_str();
    String: text => text.as_str();
}
