//! Results in each format that people and services read. Text in results is already free of
//! control characters; each format escapes what is special to itself.

pub mod console;
pub mod github;
pub mod gradebook;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
pub mod kinds;
mod layout;
pub mod markdown;
mod markup;
mod outputs;
mod scoreboard;
pub mod strength;
mod summary;

pub use outputs::Outputs;
pub use summary::LOG_ROOM;
