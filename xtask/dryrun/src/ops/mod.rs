//! What each command does. An operation plans trials and returns data; it never prints.

pub mod commands;
pub mod hunt;
pub mod init;
pub mod mark;
pub mod merge;
pub mod pack;
pub mod project;
pub mod record;
mod referee;
pub mod review;
pub mod run;
pub mod show;
pub mod strength;
pub mod watch;
mod zipper;
