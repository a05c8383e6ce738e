//! The worth of the 2048 suite: each of the mistakes planted in the reference must fail it.

#[path = "../src/bench/planted.rs"]
mod planted;

use assert_cmd::cargo::cargo_bin_cmd;
use std::path::Path;

const REFERENCE: &str = include_str!("../../fixtures/2048/reference/2048.c");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Runs `dryrun` on each planted program, and returns what it printed. Each must fail.
fn outputs(root: &Path, command: &[&str], mistakes: &[(String, String)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let output = |(mistake, source): &(String, String)| {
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
    mistakes.iter().map(output).collect()
}

#[test]
fn the_suite_catches_a_sample_of_the_planted_mistakes() {
    let sample = Vec::from_iter(planted::all(REFERENCE).into_iter().step_by(11));
    assert_eq!(outputs(ROOT.as_ref(), &["2048", "--fail-fast"], &sample).len(), 8);
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn the_suite_catches_every_planted_mistake() {
    assert_eq!(
        outputs(ROOT.as_ref(), &["2048", "--fail-fast"], &planted::all(REFERENCE)).len(),
        88
    );
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn the_last_screen_shows_the_faulty_line_for_most_mistakes_in_a_move() {
    let in_moves = Vec::from_iter(planted::all(REFERENCE).into_iter().take(48));
    let shown = outputs(ROOT.as_ref(), &["2048"], &in_moves).into_iter().zip(&in_moves).filter(
        |(output, (_, source))| {
            let faulty = 1 + source
                .lines()
                .zip(REFERENCE.lines())
                .take_while(|(one, other)| one == other)
                .count();
            let last_screen = Vec::from_iter(output.lines().rev().take(50));
            assert!(last_screen.contains(&"Passed by topic:"), "{output}");
            let mut fix_first =
                last_screen.iter().take_while(|line| !line.starts_with("Fix first"));
            fix_first.any(|line| line.trim_start().starts_with(&format!("{faulty} |")))
        },
    );
    let shown = shown.count();
    println!("the faulty line is shown for {shown} of 48");
    assert!(shown >= 24);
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
    let hunt = || {
        outputs(
            root.path(),
            &["hunt", "2048", "--seed", "1", "--cases", "5000"],
            &planted::all(REFERENCE),
        )
    };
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
