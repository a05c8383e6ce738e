//! The `dryrun` binary, end to end, in throwaway projects.

mod adding;
mod archives;
mod baseline;
mod blanks;
mod browser;
mod building;
mod calls;
mod comparing;
mod corpora;
mod course_systems;
mod diagnoses;
mod downloads;
mod explaining;
mod extras;
mod guarding;
mod guiding;
mod hunting;
mod in_ci;
mod installed;
mod interactors;
mod labs;
mod languages;
mod lateness;
#[cfg(target_os = "linux")]
mod laws;
mod luck;
#[cfg(target_os = "linux")]
mod machine;
mod marking;
mod marking_again;
#[cfg(target_os = "linux")]
mod misbehaving;
mod named;
mod own_project;
mod packing;
mod pairing;
mod paths;
mod patterns;
mod recording;
mod records;
mod reports;
mod reviewing;
mod roster;
#[cfg(target_os = "linux")]
mod sandbox;
mod sanitizing;
mod schemes;
mod screens;
mod scripts;
mod secrets;
mod sequence;
mod shell_lines;
mod shortcuts;
mod stored;
mod strength;
mod suite_files;
mod support;
#[cfg(target_os = "linux")]
mod surroundings;
mod terminal;
mod toolchains;
mod trees;
mod turns;
mod unchecked;
mod uploads;
mod values;
mod varying;
mod verdicts;
