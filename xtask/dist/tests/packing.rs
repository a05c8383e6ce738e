//! The archives and the wheel, made from stand-ins. `.ci/release` installs and tests the real ones.

use assert_cmd::cargo::cargo_bin_cmd;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use predicates::str::contains;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use tempfile::TempDir;

fn packed() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["dryrun", "2048", "cowbull"] {
        fs::write(folder.path().join(name), format!("#!/bin/sh\necho is {name}")).unwrap();
    }
    cargo_bin_cmd!("dist").args([".", "out"]).current_dir(&folder).assert().success();
    folder
}

#[test]
fn each_archive_unpacks_into_a_prefix_and_has_its_checksum() {
    let folder = packed();
    let script = "cd out; sha256sum -c SHA256SUMS || shasum -a 256 -c SHA256SUMS; mkdir local
        tar -xzf dryrun-*.tar.gz -C local --strip-components 1; ls local/bin
        tar -xzf games-*.tar.gz -C local --strip-components 1; cd local
        for name in dryrun 2048 cowbull; do
            bin/$name; grep -q -- --help share/zsh/site-functions/_$name
            grep -q '^.SH OPTIONS' share/man/man1/$name.1
        done
        grep -q gradebook share/man/man1/dryrun-mark.1
        grep -q docs/students.md share/doc/dryrun/README.md; test -s share/doc/dryrun/docs/students.md";
    assert_cmd::Command::new("sh")
        .args(["-ec", script])
        .current_dir(&folder)
        .assert()
        .success()
        .stdout(contains(": OK\n").count(3))
        .stdout(contains("OK\ndryrun\nis dryrun\nis 2048\nis cowbull\n"));
}

#[test]
fn the_wheel_has_the_runner_as_a_script_and_a_true_record() {
    let folder = packed();
    let mut paths = fs::read_dir(folder.path().join("out")).unwrap().map(|one| one.unwrap().path());
    let path = paths.find(|path| path.extension() == Some("whl".as_ref())).unwrap();
    let mut wheel = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let stem = concat!("dryrun_harness-", env!("CARGO_PKG_VERSION"));
    let script = wheel.by_name(&format!("{stem}.data/scripts/dryrun")).unwrap().unix_mode();
    assert_eq!(script, Some(0o100755));

    let (mut expected, mut record) = (BTreeSet::new(), String::new());
    for index in 0..wheel.len() {
        let (mut member, mut text) = (wheel.by_index(index).unwrap(), String::new());
        member.read_to_string(&mut text).unwrap();
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let hash = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&text));
        if name.ends_with("/RECORD") {
            expected.insert(format!("{name},,"));
            record = text;
        } else {
            expected.insert(format!("{name},sha256={hash},{}", text.len()));
        }
    }
    assert_eq!(BTreeSet::from_iter(record.lines().map(String::from)), expected);
}

#[test]
fn a_missing_executable_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let run = cargo_bin_cmd!("dist").args([".", "out"]).current_dir(&folder).assert();
    run.failure().stderr(contains("./dryrun"));
}
