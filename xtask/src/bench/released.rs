//! Today's runner against the first release, built on the same machine from git's history.

use super::measure::{self, silently};
use super::workload;
use crate::cargo;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

const RELEASE: &str = "6af85fa";
const CLASS: usize = 100;

fn check_out(folder: &Path) -> io::Result<PathBuf> {
    let checkout = folder.join("released");
    cargo::succeed(
        Command::new("git")
            .args(["clone", "--quiet", "--no-checkout"])
            .args([cargo::workspace(), &checkout]),
    )?;
    cargo::succeed(
        Command::new("git").args(["checkout", "--quiet", RELEASE]).current_dir(&checkout),
    )?;
    cargo::succeed(Command::new("cargo").args(["fetch", "--quiet"]).current_dir(&checkout))?;
    Ok(checkout)
}

/// Both use the release's own suite, so that they do the same work.
pub fn commands(folder: &Path) -> io::Result<()> {
    let checkout = check_out(folder)?;
    let (manifest, target) =
        (checkout.join("Cargo.toml"), cargo::workspace().join("target/released"));
    let paths = [&manifest, &target].map(|path| path.to_string_lossy());
    let old = cargo::build_with(&[
        "--release",
        "--package",
        "dryrun",
        "--manifest-path",
        &paths[0],
        "--target-dir",
        &paths[1],
    ])?;
    let runners = [cargo::build("dryrun")?, old].map(|built| built.join("dryrun"));
    let compare = |label: &str, rounds: usize, args: &[&str], target: &str| {
        let [now, before] = runners.each_ref().map(|runner| {
            move || {
                // Marking would resume.
                let _ = fs::remove_dir_all(folder.join(".marks-progress"));
                silently(
                    workload::dryrun(runner, folder, args)
                        .arg("--root")
                        .arg(folder.join("released")),
                )
            }
        });
        let [now, before] = measure::rounds(rounds, [&now, &before])?;
        measure::print_ratio(&format!("{label} / released"), &now, &before, target);
        io::Result::Ok(())
    };
    workload::write_class(&folder.join("class"), CLASS)?;
    compare(
        "mark, 100 submissions",
        5,
        &["mark", "2048", "class", "--csv", "marks.csv"],
        "at most 0.65",
    )?;
    let program = "class/student0/2048.c";
    compare(
        "a hunt of 8,000 cases",
        9,
        &["hunt", "2048", "--seed", "1", "--cases", "8000", "--program", program],
        "at most 0.5",
    )?;
    compare("one test of 2048", 21, &["2048", "41", "--program", program], "at most 1")
}

/// `cargo xtask dryrun` with nothing built, and then again.
pub fn builds(folder: &Path) -> io::Result<()> {
    let checkouts = [
        (cargo::workspace().to_owned(), folder.join("now")),
        (check_out(folder)?, folder.join("before")),
    ];
    for (is_cold, rounds, target) in [(true, 3, "at most 0.5"), (false, 9, "at most 2")] {
        let [now, before] = checkouts.each_ref().map(|(checkout, built)| {
            move || {
                if is_cold && built.exists() {
                    fs::remove_dir_all(built)?;
                }
                silently(
                    Command::new("cargo")
                        .args(["xtask", "dryrun"])
                        .current_dir(checkout)
                        .env("CARGO_TARGET_DIR", built),
                )
            }
        });
        let [now, before] = measure::rounds(rounds, [&now, &before])?;
        let label =
            format!("{} cargo xtask dryrun / released", if is_cold { "cold" } else { "warm" });
        measure::print_ratio(&label, &now, &before, target);
    }
    Ok(())
}
