//! What course systems give out: whose each file is, and which attempt counts.

pub mod discover;
pub mod download;
pub mod owners;
pub mod sakai;
pub mod submissions;
