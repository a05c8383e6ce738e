//! The worth of the 2048 suite: each of the mistakes planted in the reference must fail it.

#[path = "../src/bench/planted.rs"]
mod planted;

use assert_cmd::cargo::cargo_bin_cmd;
use std::path::Path;

const REFERENCE: &str = include_str!("../../fixtures/2048/reference/2048.c");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Runs `dryrun` on one in `every` so many mistakes, and returns what it printed. Each must fail.
fn outputs(root: &Path, command: &[&str], every: usize) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let output = |(mistake, source): (String, String)| {
        assert_ne!(source, REFERENCE, "{mistake}");
        std::fs::write(folder.path().join("2048.c"), source).unwrap();
        let mut dryrun = cargo_bin_cmd!("xtask");
        dryrun.args(["dryrun", "--root"]).arg(root).args(command);
        dryrun.args(["--program", "2048.c"]).current_dir(&folder);
        let output = dryrun.env_remove("GITHUB_ACTIONS").output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.code() == Some(1) && !stdout.contains("did not compile"),
            "{mistake}\n{stdout}"
        );
        stdout
    };
    planted::all(REFERENCE).into_iter().step_by(every).map(output).collect()
}

#[test]
fn the_suite_catches_a_sample_of_the_planted_mistakes() {
    assert_eq!(outputs(ROOT.as_ref(), &["2048", "--fail-fast"], 11).len(), 8);
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn the_suite_catches_every_planted_mistake() {
    assert_eq!(outputs(ROOT.as_ref(), &["2048", "--fail-fast"], 1).len(), 88);
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn a_hunt_finds_every_planted_mistake_and_the_same_without_the_fork_server() {
    let root = tempfile::tempdir().unwrap();
    let suite = root.path().join("fixtures/2048");
    for name in ["suite.toml", "reference/2048.c", "support/glibc.c"] {
        std::fs::create_dir_all(suite.join(name).with_file_name("")).unwrap();
        std::fs::copy(Path::new(ROOT).join("fixtures/2048").join(name), suite.join(name)).unwrap();
    }
    let hunt = || outputs(root.path(), &["hunt", "2048", "--seed", "1", "--cases", "5000"], 1);
    let served = hunt();
    // What a suite's own compiler builds is always started afresh.
    let settings = std::fs::read_to_string(suite.join("suite.toml")).unwrap();
    let own_compiler = settings.replace("[build]", "[build]\ncompiler = 'cc'");
    assert_ne!(settings, own_compiler);
    std::fs::write(suite.join("suite.toml"), own_compiler).unwrap();
    for (served, afresh) in served.into_iter().zip(hunt()) {
        assert_eq!(served, afresh);
    }
}
