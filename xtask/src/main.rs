//! `cargo xtask`.

mod bench;
mod cargo;
mod picture;

use std::process::{Command, ExitCode};

const USAGE: &str = "\
cargo xtask dryrun [ARGS]           run the suites on the games; --help lists the rest
cargo xtask ci                      run the checks for every change
cargo xtask dist                    make the archives and the wheel, in target/dist
cargo xtask picture > docs/run.svg  draw the README's picture from a real run
cargo xtask bench [PART]            measure speed and memory: see docs/performance.md";

fn main() -> ExitCode {
    let runner = dryrun::Runner::new("cargo xtask dryrun");
    let mut args = std::env::args_os().skip(1);
    let result = match args.next().as_ref().and_then(|task| task.to_str()) {
        Some("dryrun") => return runner.build_programs(cargo::build_games).main(args),
        Some("ci") => cargo::succeed(Command::new("bash").arg(cargo::workspace().join(".ci/run"))),
        Some("dist") => cargo::dist(),
        Some("picture") => picture::print(),
        Some("bench") => bench::run(args.next().as_ref().and_then(|part| part.to_str())),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    result.map_or_else(
        |error| {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
