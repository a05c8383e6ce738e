//! What can go wrong.

/// What the original raises.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The value is no decimal digit.
    #[error("{0:?} is not a digit from 0 to 9")]
    NotADigit(String),
    /// The value is no hexadecimal digit.
    #[error("{0:?} is not a digit from 0 to f")]
    NotAHexDigit(String),
    /// The text given to `load` is not JSON.
    #[error("not JSON: {0}")]
    InvalidJson(String),
    /// The JSON given to `load` is not a list.
    #[error("a word in JSON is a list, such as [1, 4, 7, 2]")]
    NotAList,
    /// Words of these two lengths were compared.
    #[error("a word of {0} digits cannot be compared with one of {1}")]
    DifferentLengths(usize, usize),
    /// A decimal word was compared with a hexadecimal one.
    #[error("a decimal word cannot be compared with a hexadecimal one")]
    DifferentTypes,
}
