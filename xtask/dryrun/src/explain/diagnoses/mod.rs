//! What further runs found, and the lines of the student's source that it points to.

pub mod diagnosis;
pub mod misuse;
pub mod path;
pub mod source;
