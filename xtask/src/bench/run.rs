//! The runner against the floor and against trycmd, and how it scales.

use super::measure::{self, silently};
use super::workload::{self, Case, Floor};
use crate::cargo;
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
use std::path::Path;
use std::process::Command;
use std::{fs, io};

const SMALL: usize = 1000;
const MIDDLING: usize = 5000;
const LARGE: usize = 10_000;

pub fn bench(folder: &Path) -> io::Result<()> {
    let runner = cargo::build_shipped()?.join("dryrun");
    let target = runner.with_file_name("bench-trycmd");
    let trycmd = cargo::build_with(&[
        "--release",
        "--manifest-path",
        "xtask/bench/trycmd/Cargo.toml",
        "--target-dir",
        &target.to_string_lossy(),
    ])?;
    let program = workload::compile(&workload::reference()?, 4, folder, &["-O2"])?;
    let dryrun = |args: &[&str], flag: &str, program: &Path| {
        let mut command = Command::new(&runner);
        command
            .args(args)
            .arg("--root")
            .arg(folder)
            .arg(flag)
            .arg(program)
            .env_remove("GITHUB_ACTIONS");
        command
    };

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let games: Vec<_> = (0..LARGE).map(|_| workload::random_game(&mut random, 4, 20)).collect();
    for (name, count) in [("small", SMALL), ("middling", MIDDLING), ("large", LARGE)] {
        write_suite(&folder.join("fixtures").join(name), &games[..count], &program)?;
        silently(&mut dryrun(&["record", name], "--reference", &program))?;
    }
    let case = |(seed, (board, moves)): (usize, &(String, String))| Case {
        size: 4,
        seed: seed.to_string(),
        stdin: format!("{board}\n{moves}\n"),
    };
    // trycmd cannot set argv[0], so all three use the path that it would.
    let floor = Floor::new(
        folder,
        &games[..MIDDLING].iter().enumerate().map(case).collect::<Vec<_>>(),
        &program,
    )?;
    for seed in 0..SMALL {
        let case = format!(
            "bin.path = {program:?}\nargs = [\"{seed}\"]\nbinary = true\nenv.inherit = false\n"
        );
        fs::write(floor.cases.join(format!("{seed}.toml")), case)?;
    }

    let run = |args: &[&str]| silently(&mut dryrun(args, "--program", &program));
    let run_trycmd =
        || silently(Command::new(trycmd.join("bench-trycmd")).arg(floor.cases.join("*.toml")));
    let without_namespaces =
        || silently(dryrun(&["small"], "--program", &program).env("DRYRUN_WITHOUT", "namespaces"));
    let [bare, ours, without, theirs, one] = measure::rounds(
        21,
        [
            &|| floor.run(SMALL, workload::jobs(), folder),
            &|| run(&["small"]),
            &without_namespaces,
            &run_trycmd,
            &|| run(&["large", "5000"]),
        ],
    )?;
    measure::print_ratio("dryrun / floor, 1,000 tests", &ours, &bare, "at most 1.15");
    measure::print_ratio("the same with no namespaces", &without, &bare, "at most 1.2");
    measure::print_ratio("trycmd / dryrun, 1,000 tests", &theirs, &ours, "at least 1.3");
    measure::print_ratio("one test of 10,000 / 1,000 tests", &one, &ours, "under 0.5");
    let from_source = || silently(&mut dryrun(&["middling"], "--program", &folder.join("2048.c")));
    let [bare, built, compiled] = measure::rounds(
        9,
        [&|| floor.run(MIDDLING, workload::jobs(), folder), &|| run(&["middling"]), &from_source],
    )?;
    measure::print_ratio("an executable / floor, 5,000 tests", &built, &bare, "at most 1.2");
    measure::print_ratio("a C source / floor, 5,000 tests", &compiled, &bare, "none");
    let [small, large] = measure::rounds(7, [&|| run(&["small"]), &|| run(&["large"])])?;
    measure::print_ratio("10,000 tests / 1,000 tests", &large, &small, "at most 11");

    measure::print_memory(
        "memory, 10,000 tests",
        &mut dryrun(&["large"], "--program", &program),
        0,
    )?;
    let flood = workload::compile(
        "#include <stdio.h>\nint main(void) { for (;;) puts(\"flood\"); }",
        0,
        folder,
        &[],
    )?;
    measure::print_memory(
        "memory, 200 floods of output",
        &mut dryrun(&["small", "0-199"], "--program", &flood),
        1,
    )
}

fn write_suite(folder: &Path, games: &[(String, String)], argv0: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let suite = format!(
        "program = \"2048\"\nargv0 = {argv0:?}\nargs = [\"{{seed}}\"]\nstdin = \"{{board}}\\n{{moves}}\\n\"\n"
    );
    fs::write(folder.join("suite.toml"), suite)?;
    let test = |(id, (board, moves)): (usize, &(String, String))| {
        format!(
            "[[test]]\nid = {id}\nname = \"game {id}\"\nseed = {id}\nboard = {board:?}\nmoves = {moves:?}\n\n"
        )
    };
    fs::write(folder.join("games.toml"), games.iter().enumerate().map(test).collect::<String>())
}
