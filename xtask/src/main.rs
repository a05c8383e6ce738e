//! `cargo xtask`.

mod cargo;

use std::process::ExitCode;

fn main() -> ExitCode {
    let runner = dryrun::Runner::new("cargo xtask dryrun");
    runner.build_programs(|| cargo::build("dryrun-games")).main(std::env::args_os().skip(2))
}
