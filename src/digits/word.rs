//! Sequences of digits.

use super::{Digit, DigitWordAnalysis, Error, HexDigit, IntoDigit, WordDigit, WordType};
use rand_chacha::rand_core::Rng;
use serde_json::Value;
use std::fmt;

/// A sequence of decimal or hexadecimal digits. The default is an empty decimal word.
///
/// Words are equal when their digits and their types are:
///
/// ```
/// use dryrun_games::digits::{DigitWord, WordType::{Decimal, Hex}};
///
/// let word = DigitWord::new(Decimal, [1, 2, 3, 4, 5, 6])?;
/// assert_eq!(word, DigitWord::new(Decimal, [1, 2, 3, 4, 5, 6])?);
/// assert_ne!(word, DigitWord::new(Decimal, [1, 2])?);
/// assert_ne!(word, DigitWord::new(Decimal, [6, 5, 4, 3, 2, 1])?);
/// assert_ne!(word, DigitWord::new(Hex, [1, 2, 3, 4, 5, 6])?);
/// assert!(DigitWord::default().is_empty());
/// # Ok::<(), dryrun_games::digits::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct DigitWord {
    word_type: WordType,
    digits: Vec<WordDigit>,
}

impl DigitWord {
    /// A word of these digits.
    ///
    /// ```
    /// use dryrun_games::digits::{DigitWord, WordType};
    ///
    /// let decimal = DigitWord::new(WordType::Decimal, [1, 4, 7, 2])?;
    /// assert_eq!(decimal.to_string(), "1472");
    /// assert_eq!(decimal.len(), 4);
    /// assert_eq!(decimal.iter().map(|digit| digit.value()).collect::<Vec<_>>(), [1, 4, 7, 2]);
    ///
    /// let hex = DigitWord::new(WordType::Hex, ["c", "4", "0xf", "2"])?;
    /// assert_eq!(hex, DigitWord::new(WordType::Hex, [0xc, 4, 0xf, 2])?);
    /// assert_eq!(hex.word().iter().map(|d| d.to_string()).collect::<Vec<_>>(), ["c", "4", "f", "2"]);
    /// # Ok::<(), dryrun_games::digits::Error>(())
    /// ```
    pub fn new(
        word_type: WordType,
        digits: impl IntoIterator<Item = impl IntoDigit>,
    ) -> Result<Self, Error> {
        let mut word = Self::empty(word_type);
        word.set_word(digits)?;
        Ok(word)
    }

    /// A word with no digits.
    pub fn empty(word_type: WordType) -> Self {
        Self { word_type, digits: Vec::new() }
    }

    /// Whether the word is decimal or hexadecimal.
    pub fn word_type(&self) -> WordType {
        self.word_type
    }

    /// The digits.
    pub fn word(&self) -> &[WordDigit] {
        &self.digits
    }

    /// Replaces the digits. After an error the word is as it was.
    ///
    /// ```
    /// let mut word = dryrun_games::digits::DigitWord::default();
    /// word.set_word("0421".chars())?;
    /// assert!(word.set_word([1, 22]).is_err());
    /// assert_eq!(word.to_string(), "0421");
    /// # Ok::<(), dryrun_games::digits::Error>(())
    /// ```
    pub fn set_word(
        &mut self,
        digits: impl IntoIterator<Item = impl IntoDigit>,
    ) -> Result<(), Error> {
        let converted = digits.into_iter().map(|digit| digit.into_digit(self.word_type));
        self.digits = converted.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The number of digits.
    pub fn len(&self) -> usize {
        self.digits.len()
    }

    /// Whether there are no digits.
    pub fn is_empty(&self) -> bool {
        self.digits.is_empty()
    }

    /// The digits in order.
    pub fn iter(&self) -> std::iter::Copied<std::slice::Iter<'_, WordDigit>> {
        self.digits.iter().copied()
    }

    /// The word as a JSON list, spaced as Python spaces it.
    ///
    /// ```
    /// use dryrun_games::digits::{DigitWord, WordType};
    ///
    /// assert_eq!(DigitWord::new(WordType::Decimal, [1, 4, 7, 2])?.dump(), "[1, 4, 7, 2]");
    /// assert_eq!(DigitWord::new(WordType::Hex, [12, 4])?.dump(), r#"["c", "4"]"#);
    /// assert_eq!(DigitWord::default().dump(), "[]");
    /// # Ok::<(), dryrun_games::digits::Error>(())
    /// ```
    pub fn dump(&self) -> String {
        format!("[{}]", self.iter().map(WordDigit::json).collect::<Vec<_>>().join(", "))
    }

    /// Replaces the digits with those of a JSON list, keeping the word's type.
    ///
    /// ```
    /// use dryrun_games::digits::{DigitWord, Error, WordType};
    ///
    /// let mut word = DigitWord::empty(WordType::Hex);
    /// word.load(r#"[10, "a", "0xB"]"#)?;
    /// assert_eq!(word.to_string(), "aab");
    /// assert_eq!(word.load("{}"), Err(Error::NotAList));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn load(&mut self, json: &str) -> Result<(), Error> {
        let parsed =
            serde_json::from_str(json).map_err(|error| Error::InvalidJson(error.to_string()));
        let Value::Array(items) = parsed? else {
            return Err(Error::NotAList);
        };
        let digits = items.iter().map(|item| match (item, item.as_i64()) {
            (_, Some(number)) => number.into_digit(self.word_type),
            (Value::String(text), _) => text.as_str().into_digit(self.word_type),
            // Python's booleans are integers.
            (Value::Bool(truth), _) => i64::from(*truth).into_digit(self.word_type),
            // No other JSON value reads as a digit, so this gives the error for the word's type.
            (other, _) => other.to_string().into_digit(self.word_type),
        });
        self.digits = digits.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Replaces the digits with `length` random ones. The same generator state gives the same
    /// word in every release.
    ///
    /// ```
    /// use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
    ///
    /// let mut word = dryrun_games::digits::DigitWord::default();
    /// word.random(5, &mut ChaCha8Rng::seed_from_u64(7));
    /// assert_eq!(word.word().len(), 5);
    /// ```
    pub fn random(&mut self, length: usize, generator: &mut impl Rng) {
        // Range sampling in `rand` may change between versions. The bias of a remainder of a
        // 64-bit number is below 1 in 10^18.
        let draw = |_| match self.word_type {
            WordType::Decimal => WordDigit::Decimal(Digit((generator.next_u64() % 10) as u8)),
            WordType::Hex => WordDigit::Hex(HexDigit((generator.next_u64() % 16) as u8)),
        };
        self.digits = (0..length).map(draw).collect();
    }

    /// Analyses each digit of `guess` against this word.
    ///
    /// ```
    /// use dryrun_games::digits::{DigitWord, WordType::Decimal};
    ///
    /// let secret = DigitWord::new(Decimal, [1, 4, 7, 2])?;
    /// let rows: Vec<_> = secret
    ///     .compare(&DigitWord::new(Decimal, [4, 1, 8, 0])?)?
    ///     .iter()
    ///     .map(|a| (a.index, a.digit.value(), a.matched, a.in_word, a.multiple))
    ///     .collect();
    /// assert_eq!(rows, [
    ///     (0, 4, false, true, false),
    ///     (1, 1, false, true, false),
    ///     (2, 8, false, false, false),
    ///     (3, 0, false, false, false),
    /// ]);
    /// # Ok::<(), dryrun_games::digits::Error>(())
    /// ```
    pub fn compare(&self, guess: &Self) -> Result<Vec<DigitWordAnalysis>, Error> {
        if self.len() != guess.len() {
            return Err(Error::DifferentLengths(self.len(), guess.len()));
        }
        if self.word_type != guess.word_type {
            return Err(Error::DifferentTypes);
        }
        let counts = self.counts();
        let analyse = |(index, digit): (usize, WordDigit)| {
            let count = counts[usize::from(digit.value())];
            DigitWordAnalysis {
                index,
                digit,
                matched: digit == self.digits[index],
                in_word: count > 0,
                multiple: count > 1,
            }
        };
        Ok(guess.iter().enumerate().map(analyse).collect())
    }

    /// How often each value occurs.
    pub(crate) fn counts(&self) -> [usize; 16] {
        let mut counts = [0; 16];
        for digit in self {
            counts[usize::from(digit.value())] += 1;
        }
        counts
    }
}

impl<'a> IntoIterator for &'a DigitWord {
    type Item = WordDigit;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, WordDigit>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for DigitWord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.iter().map(|digit| digit.to_string()).collect::<String>())
    }
}
