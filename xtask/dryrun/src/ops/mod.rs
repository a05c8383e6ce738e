//! The commands that are neither searches nor for a class. Each returns data, and never prints.

pub mod add;
pub mod init;
pub mod merge;
pub mod orphans;
pub mod record;
pub mod review;
pub mod run;
pub mod show;
pub mod watch;
