//! The `dryrun` binary, end to end, in throwaway projects.

mod browser;
mod building;
mod explaining;
mod hunting;
mod installed;
#[cfg(target_os = "linux")]
mod machine;
mod marking;
#[cfg(target_os = "linux")]
mod misbehaving;
mod recording;
mod released;
mod reports;
mod reviewing;
mod roster;
#[cfg(target_os = "linux")]
mod sandbox;
mod suite_files;
mod support;
mod terminal;
mod turns;
mod verdicts;
