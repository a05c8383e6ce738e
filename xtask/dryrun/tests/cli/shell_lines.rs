//! `shell`, and `network = "loopback"`.

use crate::blanks::{assert_blank, assert_full_marks};
use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use predicates::str::contains;

/// Prints its name and its arguments, and then ends as the first of those says.
const PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
    for (int at = 0; at < argc; at++) printf("<%s>", argv[at]);
    puts(getenv("LD_PRELOAD") ? " with a library" : "");
    fflush(stdout);
    if (argc > 1 && !strcmp(argv[1], "crash")) *(volatile int *)0 = 1;
    if (argc > 1 && !strcmp(argv[1], "abort")) abort();
    return argc > 1 ? atoi(argv[1]) : 0;
}"#;

fn with_lines(settings: &str, bodies: &[&str]) -> Project {
    let project = Project::new(settings, &tests(bodies));
    project.write("p.c", PROGRAM);
    project
}

#[test]
fn the_program_goes_by_both_its_names_in_every_sandbox() {
    let mut project = with_lines(
        "args = ['unused']",
        &[
            "shell = 'p a | tr a b; ./p 3'\nexpect = { stdout = \"<p><b>\\n<./p><3>\\n\", exit = 3 }",
            "shell = 'cat; ./tool'\nstdin = 'in '\nfiles.tool = \"#!/usr/bin/env bash\\np\"\nexpect.stdout = \"in <p>\\n\"",
        ],
    );
    project.script(
        "script",
        r#"case $1 in a) echo '<p><a>';; 3) echo '<./p><3>'; exit 3;; *) echo '<p>';; esac"#,
    );
    in_every_sandbox(&mut project, |project| {
        project.run("s").success();
        project.run("s --program script").success();
    });
}

/// The file is large, so that it is often still being written when another job's supervisor starts.
#[test]
fn a_file_that_was_just_put_in_place_can_be_started() {
    let project = Project::new(
        "shell = './tool'\nfiles.tool.file = 'tool'",
        &tests(["expect.stdout = \"a\\n\""; 32]),
    );
    project.script("fixtures/s/tool", &format!("exec p\n{}", "#".repeat(4 << 20)));
    for _ in 0..5 {
        project.script("p", "echo a").run("s --jobs 32").success();
    }
}

#[test]
fn a_crash_anywhere_in_the_line_is_a_crash_and_a_status_is_not() {
    let mut project = with_lines(
        "",
        &[
            "shell = './p crash'\nexpect = {}",
            "shell = './p crash 2>/dev/null | cat'\nexpect = {}",
            "shell = 'x=$(echo crash | xargs p); true'\nexpect = {}",
            "shell = 'cd /; sh -c \"p crash & wait\"; true'\nexpect = {}",
            "shell = 'p 139; exit $?'\nexpect = {}",
            "shell = 'p abort; true'\nexpect = { exit = 'SIGABRT', stderr = '' }",
            "shell = 'p abort'\nexpect.exit = 134",
            "shell = 'sleep 9 & kill $!; wait $!; yes | head -1; p'\nexpect.stderr = ''",
        ],
    );
    in_every_sandbox(&mut project, |project| {
        let said = project.output("s --quiet", 1);
        for id in 0..4 {
            let line = said.lines().find(|line| line.starts_with(&format!("Test {id} "))).unwrap();
            assert_says(line, &["crashed: segmentation fault"]);
        }
        assert_says(&said, &["incorrect exit status", "3 tests passed 5 tests failed"]);
    });
    if has_sanitizers() {
        let quiet = PROGRAM
            .replace("*(volatile int *)0 = 1;", "return ((volatile char *)malloc(4))[4] & 0;");
        project.write("quiet.c", quiet).run("s 1 --program quiet.c").success();
        project.run("s 1 --program quiet.c --sanitize").code(1);
        assert_says(&project.output("s 1", 1), &["$ ./p crash 2>/dev/null | cat"]);
        assert_says(&project.output("s 0", 1), &["null pointer at p.c:8"]);
    }
}

#[test]
fn a_variable_is_one_word_wherever_it_stands_and_a_whole_value_is_shell_text() {
    let project = with_lines(
        r#"shell = """p {word} "a {word}" 'b {word}' "$(echo {word})" {list} ${HOME}x"""
expect.stdout = "<p><{word}><a {word}><b {word}><{word}><1 2><3><x>\n""#,
        &[r#"word = "it's \"$PATH\" `id`;  *""#.to_owned() + "\nlist = ['1 2', '3']"]
            .each_ref()
            .map(String::as_str),
    );
    project.run("s").success();
    let project =
        with_lines("shell = '{line}'", &["line = 'p | wc -l'\nexpect.stdout.matches = '^ *1$'"]);
    project.run("s").success();
    project.write("fixtures/s/tests.toml", tests(["line = ' '\nexpect = {}"]));
    project.run("s").code(2).stderr(contains("suite.toml:2: `shell` is empty"));
    project.write("fixtures/s/tests.toml", tests(["line = 'p'\nargs = ['x']"]));
    project.run("s").code(2).stderr(contains("`args` does not go with `shell`"));
}

#[test]
fn a_line_is_recorded_and_repeated_by_hand_and_a_missing_tool_costs_no_mark() {
    let project = with_lines("reference = 'model.c'", &["shell = 'p one | tr o 0; ./p'"]);
    project.write("fixtures/s/model.c", PROGRAM).write("class/ann/p.c", PROGRAM);
    project.run("record s").success();
    project.run(MARK).success();
    assert_full_marks(&project, &["ann"]);
    project.run("show s 0 --into again").success();
    project.shell("again/run.sh | diff again/expected -");
    project.edit("fixtures/s/tests.toml", |old| old.replace("tr o 0", "no-such-tool"));
    assert_says(&project.output("s", 1), &["stale golden"]);
    project.edit("fixtures/s/tests.toml", |old| old + "\nexpect.stdout = 'x'");
    project.run("s").code(2).stderr(contains("no-such-tool: not found"));
    project.run(MARK).code(2);
    assert_blank(&project, "ann", "no-such-tool");
}

#[test]
fn a_mistake_in_the_line_itself_is_the_suites_whatever_the_test_expects() {
    if !machine_can("! sh -c '[[ x ]]'", "what dash cannot read") {
        return;
    }
    for (line, words) in [
        ("p \"abc", "sh cannot read a test's `shell`"),
        ("set -o pipefail; p", "Illegal option"),
        ("if [[ $(p) = x ]]; then :; fi; false", "[[: not found"),
        ("./pp x", "never names the program"),
        ("p; sh run.sh", "calls no-such-tool"),
    ] {
        let test =
            format!("shell = '{line}'\nfiles.'run.sh' = 'no-such-tool'\nexpect.exit = 'nonzero'");
        with_lines("", &[&test])
            .run("s")
            .code(2)
            .stderr(contains(words))
            .stderr(contains("tests.toml:"));
    }
}

const SERVER_AND_CLIENT: &str = r#"import socket, sys
family, place = (socket.AF_UNIX, "door") if sys.argv[2] == "local" else (socket.AF_INET, ("localhost", int(sys.argv[2])))
own = socket.socket(family)
if sys.argv[1] == "serve":
    own.bind(place)
    own.listen()
    print("up", flush=True)
    own.accept()[0].sendall(b"hello")
else:
    try:
        own.connect(place)
        print(own.recv(9).decode())
    except OSError:
        print("nobody there")
"#;

#[test]
fn each_test_has_a_network_of_its_own_or_else_it_is_the_machines_trouble() {
    let ours = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = ours.local_addr().unwrap().port();
    let talk = |place: &str| {
        format!(
            "shell = 'p serve {place} | {{ read up; p ask {place}; }}'\nexpect.stdout = \"hello\\n\""
        )
    };
    let reach_out = format!("shell = 'p ask {port}'\nexpect.stdout = \"nobody there\\n\"");
    let same_port = talk(&port.to_string());
    let mut project = Project::new(
        "network = 'loopback'",
        &tests([&same_port, &same_port, &same_port, &talk("local"), &reach_out]),
    );
    project.write("p.py", SERVER_AND_CLIENT);
    if has_namespaces() {
        project.run("s").success().stdout(contains("5 tests passed"));
    }
    project.run("s --no-sandbox").code(2).stderr(contains("the sandbox is off"));
    project.env = vec![("DRYRUN_WITHOUT", "namespaces".into())];
    project.run("s").code(2).stderr(contains("cannot be given a network of its own"));
}
