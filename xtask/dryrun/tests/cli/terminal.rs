//! Tests on a pseudo-terminal, and pasted screens.

use crate::support::*;

const GREETER: &str = "printf 'Name: '; read name; echo \"Hello $name\"";

#[test]
fn the_golden_interleaves_input_and_output() {
    let script =
        "printf 'Name: '; sleep 0.2; printf '? '; read name; echo \"Hi $name\" >&2; cat; echo end";
    let mut project =
        Project::recorded("terminal = true", &tests([r#"stdin = "Ann\nmore\nlast""#]), script);
    insta::assert_snapshot!(project.read("golden/s/000.transcript"), @"
    dryrun transcript 1
    input 603891959d73ef1d
    out| Name: ? Ann
    out| Hi Ann
    out| more
    out| more
    out| lastlastend
    exit 0
    ");
    project.run("s").success();
    project.env.push(("DRYRUN_WITHOUT", "linux".into()));
    project.script("p", &script.replace("sleep 0.2;", "")).run("s").success();
}

#[test]
fn a_prompt_that_was_never_flushed_fails_only_in_a_terminal() {
    let project = Project::recorded("stdin = \"Ann\\n\"", &tests(["", "terminal = true"]), GREETER);
    let source = "#include <stdio.h>\n#include <unistd.h>\nint main(void) { char s[9] = {0}; printf(\"Name: \"); read(0, s, 8); printf(\"Hello %s\", s); }";
    assert_says(
        &project.write("p.c", source).output("s", 1),
        &["Test 0 (tests) - passed", "Test 1 (tests) - failed"],
    );
}

#[test]
fn single_keys_need_no_enter() {
    let script = "while key=$(head -c 1); do echo \"<$key>\"; done";
    let project = Project::recorded("terminal = 'keys'", &tests(["stdin = 'ab'"]), script);
    assert!(
        project.read("golden/s/000.transcript").ends_with("out| a<a>\nout| b<b>\nexit waiting\n")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn waiting_in_poll_or_select_counts_and_sleeping_in_them_does_not() {
    let project = Project::recorded(
        "terminal = true\nstdin = \"a\\n\"",
        &tests([""]),
        "printf '> '; read line",
    );
    let waits = [
        "poll(0, 0, 50); write(1, \"> \", 2); poll(&(struct pollfd){0, POLLIN}, 1, -1);",
        "select(0, 0, 0, 0, &(struct timeval){0, 50000}); write(1, \"> \", 2); fd_set s = {0}; FD_SET(0, &s); select(1, &s, 0, 0, 0);",
    ];
    for wait in waits {
        project.write("p.c", format!("#include <poll.h>\n#include <sys/select.h>\n#include <unistd.h>\nint main(void) {{ {wait} }}"));
        project.run("s").success();
    }
}

#[test]
fn a_paste_forgives_trailing_space_and_nothing_else() {
    let project = Project::new("", &tests(["screen = 'paste.txt'"]));
    project.write("fixtures/s/paste.txt", "\u{feff}Name: Ann\r\nHello Ann  \r\nName:\r\n\r\n");
    project.script("p", &format!("while :; do {GREETER}; done")).run("s").success();
    assert!(!project.has("golden"));
    let adds_a_line = "while :; do printf 'Name: '; read name; printf \"Hello $name\\n\\n\"; done";
    for wrong in [adds_a_line, GREETER] {
        project.script("p", wrong).run("s").append_context("program", wrong).code(1);
    }
}

#[test]
fn a_paste_may_end_with_what_was_typed() {
    let project = Project::new("", &tests(["screen = 'paste.txt'"]));
    project.write("fixtures/s/paste.txt", "Name: Ann\n").script("p", GREETER).run("s").success();
}

/// Sixteen jobs keep every processor busy.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "slow; .ci/release runs it"]
fn the_verdict_is_the_same_200_times_out_of_200() {
    let typed = r#"stdin = "0 0 0 0\n0 0 2 0\n8 0 2 4\n0 0 2 4\nj\nhk\nq\n""#;
    let kinds = [
        "screen = 'paste.txt'".to_owned(),
        format!("terminal = true\n{typed}"),
        format!("terminal = 'keys'\n{typed}"),
    ];
    let settings = "args = ['1399537570']\nargv0 = '/home/rz9280/bin/2048'\nreference = '../../p.c'\nbuild.sources = ['glibc.c']";
    let project = Project::new(settings, &tests(kinds.iter().cycle().take(600)));
    project.write("fixtures/s/paste.txt", include_str!("../../fixtures/2048/handout-screen.txt"));
    project.write("fixtures/s/glibc.c", include_str!("../../fixtures/2048/support/glibc.c"));
    project.write("p.c", REFERENCE).run("record s 1 2").success();
    for id in (4..600).filter(|id| id % 3 > 0) {
        project.write(
            &format!("golden/s/{id:03}.transcript"),
            project.read(&format!("golden/s/{:03}.transcript", id % 3)),
        );
    }
    assert_says(&project.output("s --jobs 16 --quiet", 0), &["600 tests passed"]);
}

#[test]
fn time_spent_waiting_for_a_line_is_free_even_where_only_ps_can_tell() {
    let test = format!("terminal = true\nstdin = {:?}\nexpect = {{}}", "x\n".repeat(30));
    let project = Project::new("limits.time = '100ms'", &tests([test]));
    project.script("p", "while read line; do echo ok; done");
    assert!(project.command("s").env("DRYRUN_WITHOUT", "linux").output().unwrap().status.success());
}

#[test]
fn a_program_that_is_stopped_while_it_waits_keeps_its_time() {
    let project =
        Project::new("reference = 'ref.c'\nlimits.time = '100s'", &tests(["terminal = 'waiting'"]));
    let computes = "#include <stdio.h>\n#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 5); getchar(); }";
    let said = project.write("fixtures/s/ref.c", computes).output("record s", 0);
    let took = said.split("the reference over ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(took.parse::<u32>().unwrap() > 150, "{said}");
}
