//! The runner's side: a pool of supervisors, the job that each is sent, and the folders that it lends.

pub mod exchange;
pub mod executor;
pub mod job;
pub mod reused_folder;
pub mod workplace;
