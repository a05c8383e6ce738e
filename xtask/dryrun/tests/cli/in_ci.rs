//! What a maintainer reads, in a CI log and at their own terminal.

use crate::support::*;
use predicates::str::contains;

/// Five snapshots have changed in one way, and one test is new.
fn changed() -> Project {
    let project = Project::own("echo \"old $1\"");
    let named =
        (1..=5).map(|number| format!("[[test]]\nname = 't{number}'\nargs = ['{number}']\n"));
    project.write("tests/fixtures/s/all.toml", String::from_iter(named)).run("").code(1);
    project.run("review --accept").success();
    project
        .script("bin/p", "echo \"new $1\"")
        .write("tests/fixtures/s/fresh.toml", "[[test]]\nargs = ['6']");
    project
}

#[test]
fn the_log_has_every_diff_and_ends_with_the_command_that_accepts_them() {
    let mut project = changed();
    assert!(!project.output("", 1).contains("To accept"));
    project.shell("rm tests/golden/s/*.new");
    project.env.push(("CI", "woodpecker".into()));
    let log = project.output("--quiet", 1);
    for number in 1..=6 {
        assert_says(&log, &[&format!("$ ./s {number}"), &format!("+out| new {number}")]);
    }
    assert_says(&log, &["Test 6 (fresh) - failed (new snapshot)"]);
    let (_, command) = log.lines().last().unwrap().split_once(": ").unwrap();
    project.shell("rm tests/golden/s/*.new");
    project.in_shell(&[], command).success().stdout(contains("6 accepted"));
    assert!(project.output("", 0).ends_with("6 tests passed 0 tests failed\n"));
}

#[test]
fn the_diffs_in_a_log_keep_to_their_size() {
    let mut project = Project::new("", &tests((0..8).map(|number| format!("args = ['{number}']"))));
    project.script("p", "printf '%01000d\\n' $(seq 250)");
    project.env.push(("CI", "true".into()));
    let log = project.output("--quiet", 1);
    assert!(log.len() < (1 << 20) + 2000);
    assert_says(&log, &["4 diffs left out"]);
}

#[test]
fn the_step_summary_shows_each_failure_once() {
    let mut project = changed();
    project.write("tests/fixtures/s/status.toml", "[[test]]\nname = 'a'\nargs = ['7']\nexpect.exit = 1\n[[test]]\nname = 'b'\nargs = ['8']\nexpect.exit = 1");
    project
        .env
        .extend([("GITHUB_ACTIONS", "true".into()), ("GITHUB_STEP_SUMMARY", "summary.md".into())]);
    project.run("").code(1);
    let summary = project.read("summary.md");
    for number in 1..=8 {
        assert_eq!(summary.matches(&format!("| new {number}")).count(), 1, "{summary}");
        assert_eq!(summary.matches(&format!("$ ./s {number}")).count(), 1, "{summary}");
    }
}

#[test]
fn no_suite_is_dropped_without_a_word() {
    let mut project = Project::new("default = true", &tests(["expect = {}"]));
    project
        .script("p", "")
        .write("fixtures/u/suite.toml", "program = 'absent'\n[[test]]\nexpect = {}");
    project.run("").success().stdout(contains("left out u"));
    project.run("--program p").success().stdout(contains("left out u"));
    project.env.push(("CI", "1".into()));
    project.run("").code(2).stderr(contains("no program for suite u"));
}

#[test]
fn a_new_test_and_one_that_fails_only_by_its_status_show_their_output() {
    let project = Project::new("", &tests(["", "expect.exit = 0"]));
    project.script("p", "echo THE-OUTPUT; exit 3");
    insta::assert_snapshot!(project.output("s 0", 1), @"
    Testing p with suite s
    Test 0 (tests) - failed (new snapshot)

    === Test 0 (tests)
      This test is new, and has no snapshot yet; the program exited with status 3
      Input
      $ ./p
      It printed
      stdout| THE-OUTPUT
      To repeat it: dryrun s 0
      If that is right: dryrun review s

    0 tests passed 1 tests failed
    ");
    assert_says(&project.output("s 1 --html r.html", 1), &["It printed stdout| THE-OUTPUT"]);
    assert_says(&project.read("r.html"), &["THE-OUTPUT"]);
}

#[cfg(target_os = "linux")]
#[test]
fn review_mends_nothing_that_the_sandbox_caused() {
    let project = Project::new("[[corpus]]\nglob = '../../t/*.t'\nformat = 'cram'", "");
    let transcript = "  $ p \"$TESTDIR/../fixtures/in.txt\"\n  hello\n";
    project
        .script("p", "cat \"$1\"")
        .write("fixtures/in.txt", "hello\n")
        .write("t/a.t", transcript);
    assert_says(&project.output("", 1), &["It was kept from in.txt"]);
    project.run("review --accept").success().stdout(contains("0 accepted"));
    assert_eq!(project.read("t/a.t"), transcript);
}

#[test]
fn nothing_that_a_maintainer_reads_speaks_of_a_course() {
    let project = changed();
    let commands = [
        "",
        "--verbose",
        "list s",
        "show s t1",
        "review --reject",
        "add s x",
        "--help",
        "run --help",
        "add --help",
        "init --help",
        "review --help",
        "hunt --help",
    ];
    let mut all = String::from_iter(commands.map(|line| {
        let output = project.run(line).get_output().clone();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }));
    all += include_str!("../../../../docs/projects.md");
    for word in ["student", "submission", "assignment", "staff"] {
        assert!(!all.to_lowercase().contains(word), "{word} in {all}");
    }
}
