//! What the suites cannot see of the two programs: pipes, the clock and fresh seeds.

use assert_cmd::cargo::cargo_bin_cmd;
use predicates::str::{contains, is_match};
use std::io::Write;
use std::process::{Command, Stdio};

fn stdout_of(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn a_closed_pipe_ends_either_game_quietly() {
    for program in [env!("CARGO_BIN_EXE_2048"), env!("CARGO_BIN_EXE_cowbull")] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(program);
        let mut child =
            command.stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(b"2 2\nhjkl\n");
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn without_a_seed_2048_uses_the_time() {
    cargo_bin_cmd!("2048")
        .assert()
        .success()
        .stdout(is_match(r"Repeat game by running: .* \d{10}\n").unwrap());
}

#[test]
fn the_repeat_line_of_either_game_repeats_it() {
    let games = [
        (env!("CARGO_BIN_EXE_2048"), "--dialect starter --size=3", "running: ", "2 2 4\nasdw"),
        (
            env!("CARGO_BIN_EXE_cowbull"),
            "--mode hard --hex --classic",
            "with: ",
            "012345\n6789ab\n",
        ),
    ];
    for (program, flags, marker, input) in games {
        let first =
            stdout_of(assert_cmd::Command::new(program).args(flags.split(' ')).write_stdin(input));
        let line = first.lines().find_map(|line| line.split_once(marker)).unwrap().1;
        let args = line.strip_prefix(program).unwrap().split_whitespace();
        assert_eq!(
            stdout_of(assert_cmd::Command::new(program).args(args).write_stdin(input)),
            first
        );
    }
}

#[test]
fn version_names_the_program() {
    cargo_bin_cmd!("2048").arg("--version").assert().success().stdout(concat!(
        "2048 ",
        env!("CARGO_PKG_VERSION"),
        "\n"
    ));
    cargo_bin_cmd!("cowbull").arg("--version").assert().success().stdout(contains("cowbull "));
}

#[test]
fn an_endless_line_is_one_mistake() {
    let input = "1".repeat(1 << 20) + "\n1\n";
    let output =
        stdout_of(cargo_bin_cmd!("cowbull").args(["--json", "--secret", "1"]).write_stdin(input));
    insta::assert_snapshot!(output, @r#"
    {"error": "the line is longer than 4096 bytes"}
    {"bulls": 1, "cows": 0, "analysis": [{"index": 0, "digit": 1, "match": true, "multiple": false, "in_word": true}]}
    "#);
}

/// These secrets are a promise to players: a change here breaks every saved seed.
#[test]
fn a_seed_gives_the_same_secret_in_every_release() {
    let secret = |args: &str| {
        let output = stdout_of(cargo_bin_cmd!("cowbull").args(args.split(' ')));
        format!("{args}: {}\n", output.lines().find(|line| line.contains("secret was")).unwrap())
    };
    let games = ["--seed 0", "--seed 1 --length 20", "--seed 18446744073709551615 --mode hex"];
    insta::assert_snapshot!(games.map(secret).concat(), @"
    --seed 0: Good bye. The secret was 2386.
    --seed 1 --length 20: Good bye. The secret was 15563410501311473913.
    --seed 18446744073709551615 --mode hex: Good bye. The secret was e8c7.
    ");
}
