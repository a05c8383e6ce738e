//! What a comparison says of one digit.

use super::WordDigit;
use std::fmt;

/// One guessed digit, judged against a secret word.
///
/// It displays as its object form: the JSON text of the original's `get_object()`.
///
/// ```
/// use dryrun_games::digits::{DigitWordAnalysis, HexDigit, WordDigit};
///
/// let digit = WordDigit::Hex(HexDigit::new(12)?);
/// let analysis = DigitWordAnalysis { index: 0, digit, matched: true, in_word: true, multiple: false };
/// assert_eq!(
///     analysis.get_object(),
///     r#"{"index": 0, "digit": "c", "match": true, "multiple": false, "in_word": true}"#
/// );
/// # Ok::<(), dryrun_games::digits::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DigitWordAnalysis {
    /// The digit's place in the guess, from 0.
    pub index: usize,
    /// The guessed digit.
    pub digit: WordDigit,
    /// The secret has this digit in this place.
    pub matched: bool,
    /// The secret has this digit, here or elsewhere.
    pub in_word: bool,
    /// The secret has this digit more than once.
    pub multiple: bool,
}

impl DigitWordAnalysis {
    /// The object form, as JSON text with the original's keys in the original's order.
    pub fn get_object(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for DigitWordAnalysis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, digit, matched, in_word, multiple } = self;
        let digit = digit.json();
        write!(
            formatter,
            r#"{{"index": {index}, "digit": {digit}, "match": {matched}, "multiple": {multiple}, "in_word": {in_word}}}"#
        )
    }
}
