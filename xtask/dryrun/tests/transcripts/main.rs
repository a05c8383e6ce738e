//! The manual's console examples, and the end-to-end tests that read best as shell transcripts.
//! `cargo xtask dryrun review --root xtask/dryrun/tests/transcripts` mends one that has failed.

fn main() -> std::process::ExitCode {
    // `.ci/release` names the static one.
    let program = std::env::var("DRYRUN_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_dryrun").into());
    // The dryrun under test makes a sandbox of its own, which it could not do inside another.
    let args = ["manual", "--root", "tests/transcripts", "--no-sandbox", "--program", &program];
    dryrun::Runner::new("cargo xtask dryrun").test(args)
}
