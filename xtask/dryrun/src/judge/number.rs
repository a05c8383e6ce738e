//! Numbers as they are printed, compared exactly: a float would lose the end of a long integer,
//! and put 1.1 more than 0.1 from 1.

use crate::model::Tolerance;
use bigdecimal::{BigDecimal, ToPrimitive};
use std::fmt;

/// Past these a token is only text, since exact arithmetic on it could take minutes.
const MOST_DIGITS: usize = 5000;
const LARGEST_EXPONENT: u16 = 9999;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Finite(BigDecimal),
    Infinite { is_negative: bool },
    Nan,
}

impl Number {
    pub fn parse(token: &[u8]) -> Option<Self> {
        let token = std::str::from_utf8(token).ok().filter(|token| token.len() <= MOST_DIGITS)?;
        // The standard library knows what a number looks like, and takes no `_` or hexadecimal.
        token.parse::<f64>().ok()?;
        let unsigned = token.trim_start_matches(['+', '-']);
        match unsigned.as_bytes().first()?.to_ascii_lowercase() {
            b'n' => Some(Self::Nan),
            b'i' => Some(Self::Infinite { is_negative: token.starts_with('-') }),
            _ => {
                let (_, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
                let exponent: i16 = exponent.parse().ok()?;
                let sign = if token.starts_with('-') { "-" } else { "" };
                let value = format!("{sign}0{unsigned}").parse().ok();
                value.filter(|_| exponent.unsigned_abs() <= LARGEST_EXPONENT).map(Self::Finite)
            }
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(value) => write!(out, "{value}"),
            Self::Infinite { is_negative: true } => write!(out, "-inf"),
            Self::Infinite { is_negative: false } => write!(out, "inf"),
            Self::Nan => write!(out, "nan"),
        }
    }
}

/// On a mismatch, gives the distance if there is one to speak of.
pub fn agree(
    expected: &Number,
    actual: &Number,
    tolerance: Option<Tolerance>,
) -> Result<(), Option<f64>> {
    let (Number::Finite(wanted), Number::Finite(got), Some(tolerance)) =
        (expected, actual, tolerance)
    else {
        return if expected == actual { Ok(()) } else { Err(None) };
    };
    // Through its shortest text, a tolerance is the decimal that its author wrote.
    let exact = |value: f64| value.to_string().parse::<BigDecimal>().unwrap_or_default();
    let distance = (wanted - got).abs();
    if distance <= exact(tolerance.absolute) || distance <= exact(tolerance.relative) * wanted.abs()
    {
        return Ok(());
    }
    Err(distance.to_f64())
}
