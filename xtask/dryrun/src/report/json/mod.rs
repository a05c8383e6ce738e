//! `--json`: results written, and read back.

mod file;
mod format1;

pub use file::{Saved, read, write_class, write_run};
pub use format1::Suite as StoredSuite;
