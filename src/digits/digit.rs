//! Single digits, which behave as integers.

use super::{Error, python_int};
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::str::FromStr;

/// An integer from 0 to 9. Arithmetic on it gives a plain `i64`.
///
/// ```
/// use dryrun_games::digits::{Digit, Error};
///
/// assert_eq!(Digit::new(0)?, 0);
/// assert_eq!(Digit::new(22), Err(Error::NotADigit("22".into())));
/// assert_eq!(" 7 ".parse::<Digit>()?, 7);
/// assert_eq!(Digit::new(3)? + Digit::new(9)?, 12);
/// assert!(Digit::new(3)? * 2 > Digit::new(5)?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digit(pub(super) u8);

/// An integer from 0 to 15. Arithmetic on it gives a plain `i64`.
///
/// ```
/// use dryrun_games::digits::{Error, HexDigit};
///
/// assert_eq!("0xF".parse::<HexDigit>()?, 15);
/// assert!("10".parse::<HexDigit>().is_err());
/// assert_eq!(HexDigit::new(15)? * HexDigit::new(4)?, 60);
/// assert_eq!(HexDigit::new(12)?.to_string(), "0xc");
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HexDigit(pub(super) u8);

impl FromStr for Digit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digit = python_int::parse(text).and_then(|value| Self::new(value).ok());
        digit.ok_or_else(|| Error::NotADigit(text.into()))
    }
}

impl FromStr for HexDigit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let character = text.strip_prefix("0x").unwrap_or(text).parse::<char>().ok();
        let value = character.and_then(|character| character.to_digit(16));
        value.map(|value| Self(value as u8)).ok_or_else(|| Error::NotAHexDigit(text.into()))
    }
}

impl fmt::Display for Digit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for HexDigit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{:#x}", self.0))
    }
}

macro_rules! arithmetic {
    ($digit:ty: $($operator:ident $method:ident),*) => {$(
        impl<T: Into<i64>> $operator<T> for $digit {
            type Output = i64;
            fn $method(self, other: T) -> i64 {
                i64::from(self).$method(other.into())
            }
        }
        impl $operator<$digit> for i64 {
            type Output = i64;
            fn $method(self, other: $digit) -> i64 {
                self.$method(i64::from(other))
            }
        }
    )*};
}

macro_rules! comparison {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                i64::from(*self) == i64::from(*other)
            }
        }
        impl PartialOrd<$right> for $left {
            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                i64::from(*self).partial_cmp(&i64::from(*other))
            }
        }
    )*};
}

macro_rules! integer {
    ($digit:ident, $largest:literal, $error:ident) => {
        impl $digit {
            #[doc = concat!("The digit with this value, from 0 to ", $largest, ".")]
            pub fn new(value: i64) -> Result<Self, Error> {
                match value {
                    0..=$largest => Ok(Self(value as u8)),
                    _ => Err(Error::$error(value.to_string())),
                }
            }

            /// The digit as a number.
            pub fn value(self) -> u8 {
                self.0
            }
        }
        impl TryFrom<i64> for $digit {
            type Error = Error;
            fn try_from(value: i64) -> Result<Self, Error> {
                Self::new(value)
            }
        }
        impl From<$digit> for i64 {
            fn from(digit: $digit) -> i64 {
                digit.0.into()
            }
        }
        impl Neg for $digit {
            type Output = i64;
            fn neg(self) -> i64 {
                -i64::from(self)
            }
        }
        arithmetic!($digit: Add add, Sub sub, Mul mul, Div div, Rem rem);
        comparison!($digit, i64; i64, $digit;);
    };
}

integer!(Digit, 9, NotADigit);
integer!(HexDigit, 15, NotAHexDigit);
comparison!(Digit, HexDigit; HexDigit, Digit;);
