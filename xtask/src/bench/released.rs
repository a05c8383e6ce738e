//! Today's runner against the last release, built on the same machine from git's history.

use super::measure::{self, silently};
use super::workload;
use crate::cargo;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

const RELEASE: &str = "64bc122";
const CLASS: usize = 100;

fn check_out(commit: &str, folder: &Path) -> io::Result<PathBuf> {
    let checkout = folder.join(commit);
    cargo::succeed(
        Command::new("git")
            .args(["clone", "--quiet", "--no-checkout"])
            .args([cargo::workspace(), &checkout]),
    )?;
    cargo::succeed(
        Command::new("git").args(["checkout", "--quiet", commit]).current_dir(&checkout),
    )?;
    cargo::succeed(Command::new("cargo").args(["fetch", "--quiet"]).current_dir(&checkout))?;
    Ok(checkout)
}

/// Today's runner and an earlier one. Both use that one's suites, so that they do the same work.
struct Rivals<'a> {
    commit: &'a str,
    folder: &'a Path,
    root: PathBuf,
    runners: [PathBuf; 2],
}

impl<'a> Rivals<'a> {
    fn build(commit: &'a str, folder: &'a Path) -> io::Result<Self> {
        let root = check_out(commit, folder)?;
        let paths = [root.join("Cargo.toml"), cargo::workspace().join("target").join(commit)];
        let [manifest, target] = paths.each_ref().map(|path| path.to_string_lossy());
        let before = cargo::build_with(&[
            "--release",
            "--package",
            "dryrun",
            "--manifest-path",
            &manifest,
            "--target-dir",
            &target,
        ])?;
        let runners = [cargo::build("dryrun")?, before].map(|built| built.join("dryrun"));
        Ok(Self { commit, folder, root, runners })
    }

    fn compare(&self, label: &str, rounds: usize, args: &[&str], target: &str) -> io::Result<()> {
        let [now, before] = self.runners.each_ref().map(|runner| {
            move || {
                // Marking would resume.
                let _ = fs::remove_dir_all(self.folder.join(".marks-progress"));
                silently(workload::dryrun(runner, self.folder, args).arg("--root").arg(&self.root))
            }
        });
        let [now, before] = measure::rounds(rounds, [&now, &before])?;
        measure::print_ratio(&format!("{label} / {}", self.commit), &now, &before, target);
        Ok(())
    }
}

pub fn commands(folder: &Path) -> io::Result<()> {
    let rivals = Rivals::build(RELEASE, folder)?;
    workload::write_class(&folder.join("class"), CLASS)?;
    rivals.compare(
        "mark, 100 submissions",
        5,
        &["mark", "2048", "class", "--csv", "marks.csv"],
        "at most 1.5",
    )?;
    let program = "class/student0/2048.c";
    rivals.compare(
        "a hunt of 8,000 cases",
        9,
        &["hunt", "2048", "--seed", "1", "--cases", "8000", "--program", program],
        "at most 1.4",
    )?;
    rivals.compare("one test of 2048", 21, &["2048", "41", "--program", program], "none")
}

/// `cargo xtask dryrun` with nothing built, and then again.
pub fn builds(folder: &Path) -> io::Result<()> {
    let checkouts = [
        (cargo::workspace().to_owned(), folder.join("now")),
        (check_out(RELEASE, folder)?, folder.join("before")),
    ];
    for (is_cold, rounds) in [(true, 3), (false, 9)] {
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
        measure::print_ratio(&label, &now, &before, "none");
    }
    Ok(())
}
