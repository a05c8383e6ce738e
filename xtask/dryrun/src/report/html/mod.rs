//! `--html`: one page with no scripts and nothing to fetch.

mod class;
mod lessons;
mod parts;
mod run;

pub use class::write_class;
pub use run::render_run;
