//! Both 2048 programs against runs of an outside implementation, which the project does not ship.
#![cfg(unix)]

use serde_json::Value;
use std::os::unix::process::CommandExt;
use std::process::Command;

#[test]
#[ignore = "needs RECORDED_RUNS to name a JSON Lines file of runs"]
fn both_programs_reproduce_every_recorded_run() {
    let runs = std::fs::read_to_string(std::env::var("RECORDED_RUNS").unwrap()).unwrap();
    let source = include_str!("../fixtures/2048/reference/2048.c");
    let folder = tempfile::tempdir().unwrap();
    for line in runs.lines() {
        let run: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| run[key].as_str().unwrap().to_owned();
        let size = run["size"].to_string();
        let reference = folder.path().join(&size);
        if !reference.exists() {
            let sized = source.replace("#define SIZE 4", &format!("#define SIZE {size}"));
            assert_cmd::Command::new("cc")
                .args([
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "-O2",
                    "-DGAME2048_STARTER",
                    "-xc",
                    "-",
                    "-o",
                ])
                .arg(&reference)
                .write_stdin(sized)
                .assert()
                .success();
        }
        for program in [reference, env!("CARGO_BIN_EXE_2048").into()] {
            let mut command = Command::new(program);
            command.arg0("./2048").arg(text("seed"));
            command.env("GAME2048_SIZE", &size).env("GAME2048_DIALECT", "starter");
            assert_cmd::Command::from_std(command)
                .write_stdin(text("stdin"))
                .assert()
                .append_context("run", text("name"))
                .success()
                .stdout(text("stdout"));
        }
    }
    assert_eq!(runs.lines().count(), 129);
}
