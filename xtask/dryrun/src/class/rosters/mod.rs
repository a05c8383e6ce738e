//! Staff's spreadsheets, with other marks, lateness and overrides.

pub mod lateness;
pub mod names;
pub mod roster;
pub mod sheet;
pub mod table;
pub mod times;
