//! The `dryrun` binary, end to end, in throwaway projects.

mod baseline;
mod browser;
mod building;
mod comparing;
mod corpora;
mod explaining;
mod guiding;
mod hunting;
mod installed;
mod languages;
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
mod sanitizing;
mod suite_files;
mod support;
#[cfg(target_os = "linux")]
mod surroundings;
mod terminal;
mod trees;
mod turns;
mod verdicts;
