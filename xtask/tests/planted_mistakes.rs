//! The worth of the 2048 suite: each of the mistakes planted in the reference must fail it.

#[path = "../src/bench/planted.rs"]
mod planted;

use assert_cmd::cargo::cargo_bin_cmd;

const REFERENCE: &str = include_str!("../../fixtures/2048/reference/2048.c");
const HUNT: [&str; 6] = ["hunt", "2048", "--seed", "1", "--cases", "5000"];

/// Runs `dryrun` on each mistake, and returns what it printed. Each must fail.
fn outputs(command: &[&str], compiler: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let output = |(mistake, source): (String, String)| {
        assert_ne!(source, REFERENCE, "{mistake}");
        std::fs::write(folder.path().join("2048.c"), source).unwrap();
        let mut dryrun = cargo_bin_cmd!("xtask");
        dryrun.args(["dryrun", "--root", concat!(env!("CARGO_MANIFEST_DIR"), "/..")]).args(command);
        dryrun.args(["--program", "2048.c"]).current_dir(&folder).env("CC", compiler);
        let output = dryrun.env_remove("GITHUB_ACTIONS").output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.code() == Some(1) && !stdout.contains("did not compile"),
            "{mistake}\n{stdout}"
        );
        stdout
    };
    planted::all(REFERENCE).into_iter().map(output).collect()
}

#[test]
fn the_suite_catches_every_planted_mistake() {
    assert_eq!(outputs(&["2048", "--fail-fast"], "cc").len(), 88);
}

/// A compiler with arguments of its own gets no static link and no fork server.
#[test]
#[ignore = "slow; .ci/run runs it"]
fn a_hunt_finds_every_planted_mistake_and_the_same_without_shortcuts() {
    for (quick, plain) in outputs(&HUNT, "cc").into_iter().zip(outputs(&HUNT, "cc -O0")) {
        assert_eq!(quick, plain);
    }
}
