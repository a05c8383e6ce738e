//! `cargo xtask dryrun`: every suite on the freshly built games.

use assert_cmd::cargo::cargo_bin_cmd;
use predicates::str::{contains, ends_with};

fn dryrun(args: &[&str]) -> assert_cmd::assert::Assert {
    cargo_bin_cmd!("xtask")
        .arg("dryrun")
        .args(args)
        .current_dir("..")
        .env_remove("DRYRUN_ROOT")
        .env_remove("GITHUB_ACTIONS")
        .assert()
}

#[test]
fn the_games_pass_every_suite() {
    let mut run = dryrun(&[]).success().stdout(ends_with(" tests passed 0 tests failed\n"));
    for suite in ["2048", "2048-extras", "2048-starter", "cowbull", "digits"] {
        run = run.stdout(contains(format!("with suite {suite}\n")));
    }
    assert!(!String::from_utf8_lossy(&run.get_output().stdout).contains("Note:"));
}

#[test]
fn a_lone_number_picks_from_the_default_suite() {
    dryrun(&["3"]).success().stdout(dryrun(&["2048", "3"]).get_output().stdout.clone());
}

#[test]
fn the_goldens_are_what_the_c_reference_prints() {
    for suite in ["2048", "2048-starter"] {
        dryrun(&["record", suite, "--check"]).success();
    }
}

/// The suite links its own `rand` into every build. This shows that it is glibc's.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn the_goldens_hold_with_the_real_rand_and_without_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("2048");
    let mut cc = assert_cmd::Command::new("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-O2", "../fixtures/2048/reference/2048.c", "-o"])
        .arg(&program)
        .assert()
        .success();
    dryrun(&["2048", "seed", "going round", "--program", program.to_str().unwrap()]).success();
}
