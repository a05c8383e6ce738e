//! A port of python_digits 2.0: digits, words made of them, and how two words compare.
//!
//! ```
//! use dryrun_games::digits::{DigitWord, WordType};
//! use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
//!
//! let mut secret = DigitWord::default();
//! secret.random(4, &mut ChaCha8Rng::seed_from_u64(1));
//! let guess = DigitWord::new(WordType::Decimal, [1, 2, 3, 4])?;
//! for analysis in secret.compare(&guess)? {
//!     assert!(analysis.to_string().starts_with(r#"{"index": "#));
//! }
//! # Ok::<(), dryrun_games::digits::Error>(())
//! ```

mod analysis;
mod digit;
mod error;
mod python_int;
mod word;
mod word_digit;

pub use analysis::DigitWordAnalysis;
pub use digit::{Digit, HexDigit};
pub use error::Error;
pub use word::DigitWord;
pub use word_digit::{IntoDigit, WordDigit, WordType};
