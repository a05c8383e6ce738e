//! `dryrun add`.

use crate::support::*;
use predicates::str::contains;
use rustix::pty::{self, OpenptFlags};
use std::fs::File;
use std::io::{Read, Write};

#[test]
fn a_run_becomes_a_test_with_its_input_its_files_and_what_it_wrote() {
    let project = Project::own("cat - \"$2\"; cksum < \"${3#*=}\"; cat data/* > \"$5\"");
    project
        .write("in.txt", "from a file\n")
        .write("blob", [0xff, 0])
        .write("data/a", "a\n")
        .write("out/keep", "");
    let added = project
        .answer("add s all -- out in.txt --with=./blob data/ out/new.txt", "piped\n")
        .success();
    insta::assert_snapshot!(String::from_utf8_lossy(&added.get_output().stdout), @r"
    $ ./s out in.txt '--with=./blob' data/ out/new.txt
    piped
    (and the file blob)
    \xff\x00
    (and the file data/a)
    a
    (and the file in.txt)
    from a file
    (and the folder out/)
    It exited with status 0
      stdout| piped
      stdout| from a file
      stdout| 1095884268 2
      out/new.txt| a
    Note: the folder out is not copied; to give it to the test, write out/
    Saved tests/fixtures/s/all.toml, tests/golden/s/all.snap
    ");
    insta::assert_snapshot!(project.read("tests/fixtures/s/all.toml"), @r#"
    [[test]]
    args = ["out", "in.txt", "--with=./blob", "data/", "out/new.txt"]
    stdin = """
    piped
    """
    files.blob = { file = "all.files/blob" }
    files."data/a" = """
    a
    """
    files."in.txt" = """
    from a file
    """
    files."out/" = ""
    outputs = ["out"]
    "#);
    assert!(!project.has("out/new.txt"));
    project.shell("rm -r in.txt blob data out");
    project.run("").success().stdout(contains("Test 1 (all) - passed"));
}

#[test]
fn a_file_from_elsewhere_goes_by_its_own_name() {
    let project = Project::own("echo \"$1\"; cat \"$1\"");
    project
        .write("far/in.txt", "text\n")
        .in_shell(&[], "dryrun add s far -- $PWD/far/in.txt")
        .success();
    assert_says(&project.read("tests/golden/s/far.snap"), &["out| in.txt out| text"]);
}

#[test]
fn nothing_is_saved_of_a_run_that_is_unfit_and_no_test_is_written_over() {
    let script = "case $1 in crash) kill -SEGV $$;; vary) date +%s%N;; write) touch \"$0.x\";; *) echo $1;; esac";
    let project = Project::own(script);
    let mut refusals =
        vec![("crash", "the program crashed"), ("vary", "something else the second time")];
    refusals.extend(cfg!(target_os = "linux").then_some(("write", "the sandbox refused")));
    for (arg, why) in refusals {
        assert_says(
            &project.output(&format!("add s one -- {arg}"), 1),
            &["Not saved, because", why],
        );
        assert!(
            !project.has("tests/fixtures/s/one.toml") && !project.has("tests/golden/s/one.snap")
        );
    }
    project.run("add s one -- first").success();
    for name in ["one", "ONE", "suite", "7", "../up"] {
        project.run(&format!("add s {name} -- second")).code(2);
    }
    assert_says(&project.read("tests/golden/s/one.snap"), &["out| first"]);
}

#[test]
fn an_uncaught_exception_is_a_crash_and_an_error_message_is_not() {
    if !has_tool("python3") {
        return;
    }
    let project = Project::empty();
    project.write("p.py", "import sys\nsys.exit('no such thing') if sys.argv[1:] else 1 / 0");
    project.run("init s --run 'python3 p.py'").success();
    assert_says(
        &project.output("add s bad", 1),
        &["Traceback", "Not saved, because the program crashed (ZeroDivisionError"],
    );
    assert_says(
        &project.output("add s usage -- x", 0),
        &["exited with status 1", "stderr| no such thing"],
    );
}

#[test]
fn with_a_reference_that_is_what_runs_and_two_branches_touch_no_file_in_common() {
    let project = Project::recorded("", &tests([""]), "echo right $GREETING $1");
    project
        .write("fixtures/child/suite.toml", "extends = 's'\nenv.GREETING = 'hi'")
        .run("record child")
        .success();
    project
        .script("p", "echo wrong")
        .run("add s a -- one")
        .success()
        .stdout(contains("stdout| right one"));
    assert_says(&project.read("golden/child/a.transcript"), &["right hi one"]);
    let source = project.read("golden/s/SOURCE.toml");
    project.run("add s b -- two").success();
    assert_eq!(project.read("golden/s/SOURCE.toml"), source);
    project.run("record s --check").success();

    project.script("fixtures/s/reference", "echo right $1 # changed").run("record s b").success();
    assert_says(
        &project.read("golden/s/SOURCE.toml"),
        &["all_other_named = true", "named = [\"b\"]"],
    );
}

/// Types each text once the screen shows the one before it.
fn by_hand(project: &Project, line: &str, exchanges: &[(&str, &str)]) {
    let master =
        pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
    let path = pty::ptsname(&master, []).unwrap().into_string().unwrap();
    let end = || File::options().read(true).write(true).open(&path).unwrap();
    let mut running = project.command(line).stdin(end()).stdout(end()).spawn().unwrap();
    let mut master = File::from(master);
    for (awaited, typed) in exchanges.iter().chain([&("Saved", "")]) {
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(awaited.as_bytes()) {
            assert!(
                master.read_exact(&mut byte).is_ok(),
                "no {awaited:?} in {}",
                String::from_utf8_lossy(&shown)
            );
            shown.extend(byte);
        }
        master.write_all(typed.as_bytes()).unwrap();
    }
    assert!(running.wait().unwrap().success());
}

#[test]
fn lines_that_are_typed_by_hand_become_a_terminal_test() {
    let project =
        Project::own("while printf '> '; read word; do echo \"got $word\"; done; kill -SEGV $$");
    by_hand(
        &project,
        "add s talk --terminal",
        &[("> ", "onx\x7fe\r"), ("> ", "two\r"), ("got two", "\x03")],
    );
    assert_eq!(
        project.read("tests/fixtures/s/talk.toml"),
        "[[test]]\nterminal = \"waiting\"\nstdin = \"\"\"\none\ntwo\n\"\"\"\n"
    );
    project.run("").success();
}

#[test]
fn keys_that_are_typed_by_hand_become_a_screen_test() {
    let project = Project::own("stty raw -echo; printf ready; head -c 4 | od -An -c");
    by_hand(&project, "add s keys --terminal", &[("ready", "\x1b[Bq")]);
    assert_says(&project.read("tests/fixtures/s/keys.toml"), &["keys = [\"<Down>\", \"q\"]"]);
    assert_says(&project.read("tests/golden/s/keys.snap"), &["after key 2: q", "033 [ B q"]);
}
