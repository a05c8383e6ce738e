//! `[marks]` and `parts`: what each test, topic and program is worth.

pub mod assignment;
pub mod scheme;
pub mod shares;
