//! A student's way from the starter code to a finished 2048: the last screen says what to do next.

use crate::support::*;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

/// In the order of the suite's topics, after `printBoard` and `readBoard`. Each is what the starter
/// code's function does.
const STUBS: [(&str, &str); 6] = [
    ("moveLeft", "return -1;"),
    ("moveRight", "return -1;"),
    ("moveUp", "return -1;"),
    ("moveDown", "return -1;"),
    ("gameOver", "return 0;"),
    ("boardContains2048", "return 0;"),
];

/// With the first `done` of those written.
fn half_done(done: usize) -> String {
    STUBS[done..].iter().fold(REFERENCE.into(), |source: String, (name, body)| {
        let head = format!("int {name}(int board[SIZE][SIZE]) {{");
        source.replacen(&head, &format!("{head} {body}"), 1)
    })
}

fn student(source: &str) -> Project {
    let project = Project::empty();
    project.write("2048.c", source);
    project
}

fn last_screen(output: &str) -> String {
    let lines: Vec<&str> = output.lines().collect();
    lines[lines.len().saturating_sub(50)..].join("\n")
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn no_topic_needs_a_later_one_and_each_notices_its_own_function_missing() {
    for done in 0..=STUBS.len() {
        let project = student(&half_done(done));
        let code = i32::from(done < STUBS.len());
        let screen = last_screen(&project.output("2048 --json r.json", code));
        let topics = project.json("r.json")["suites"][0]["topics"].as_array().unwrap().clone();
        let first_failing = topics.iter().position(|topic| topic["failed"] != 0);
        assert_eq!(first_failing, (done < STUBS.len()).then_some(2 + done), "{screen}");
        assert_says(&screen, &["Passed by topic:", "readBoard", "boardContains2048"]);
        if let Some((next, _)) = STUBS.get(done) {
            assert_says(&screen, &[&format!("Fix first, in {next}:\n=== Test"), "To repeat it"]);
        }
    }
    student(&half_done(1)).run("2048 moveLeft readBoard printBoard").success();
}

#[test]
fn an_empty_main_is_sent_to_the_first_test_at_the_usual_size() {
    let output = student("int main(void) { return 0; }").output("2048", 1);
    assert_says(
        &last_screen(&output),
        &["Fix first, in printBoard:", "nothing was printed", "SIZE=4"],
    );
    assert_says(&output, &["has no `#define SIZE`"]);
}

#[test]
fn a_test_at_another_size_says_how_it_was_built() {
    let output = student(&half_done(0)).output("2048 229", 1);
    assert_says(&output, &["(built with #define SIZE 2)"]);
}

#[test]
fn one_mistake_in_a_shared_function_is_one_cause() {
    let output = student(&reference_with(CHAINED_MERGE)).output("2048 'merges once'", 1);
    assert_eq!(output.matches("===").count(), 1, "{output}");
}

#[test]
fn a_program_in_the_other_dialect_is_sent_to_its_suite_however_little_is_done() {
    for done in [0, STUBS.len()] {
        let project = student(&format!("#define GAME2048_STARTER\n{}", half_done(done)));
        let screen = last_screen(&project.output("2048 --program 2048.c", 1));
        assert_says(&screen, &["Try: dryrun 2048-starter --program 2048.c", "Passed by topic"]);
    }
}

#[test]
fn with_no_words_the_suite_for_the_file_runs_and_the_others_are_named() {
    let project = student(REFERENCE);
    project.run("--shard 1/2").code(2);
    let output = project.write("main.c", "").output("", 0);
    assert_eq!(output.matches("Testing").count(), 1);
    assert_says(
        &output,
        &["with suite 2048\n", "left out 2048-extras, 2048-starter, cowbull, digits"],
    );

    Project::empty().run("").code(2);
}

#[test]
fn the_first_suite_to_fail_has_the_last_word() {
    let project = Project::recorded("", &tests(["", ""]), "echo a");
    project.write("fixtures/t/suite.toml", "program = 'p'");
    project.write("fixtures/t/tests.toml", tests(["expect = {}"; 60]));
    let screen = last_screen(&project.script("p", "echo b").output("", 1));
    assert_says(&screen, &["Back to suite s:", "Fix first:", "expected `a`, got `b`"]);
}

#[test]
fn a_compile_error_is_all_that_is_shown() {
    let project = student(&reference_with(("int won = 0;", "int won = 0")));
    for command in ["2048", "2048 --quiet"] {
        let output = project.output(command, 1);
        assert_eq!(output.matches("did not compile").count(), 1, "{output}");
        assert!(output.lines().count() < 40 && output.contains("error"), "{output}");
    }
}

#[test]
fn warnings_about_the_students_own_files_are_shown_once_and_change_nothing() {
    let build = "[build]\nflags = ['-Werror']\nsources = ['staff.c']\ndefine.N = '{n}'";
    let project = Project::new(
        &format!("defaults.n = 1\n{build}"),
        &tests(["expect = {}", "expect = {}\nn = 2"]),
    );
    project.write("fixtures/s/staff.c", "void theirs(void) { int idle; }");
    let output =
        project.write("p.c", "#define N 1\nint main(void) { int spare; return 0; }").output("s", 0);
    assert_eq!(output.matches("warning: unused variable").count(), 1, "{output}");
    assert_says(&output, &["p.c:2", "2 tests passed"]);
}

#[test]
fn a_crash_or_wrong_output_leads_with_the_line_of_the_memory_error() {
    let crash = reference_with(("int gain = 0;", "int gain = 0; *(volatile int *)0 = 1;"));
    let overrun = reference_with(("depth < SIZE; depth++", "depth <= SIZE; depth++"));
    if has_sanitizers() {
        assert_says(
            &student(&crash).output("2048 32", 1),
            &["used a null pointer at 2048.c:36, in move", "program crashed"],
        );
        let screen = last_screen(&student(&overrun).output("2048", 1));
        assert_says(&screen, &["Passed by topic", "went outside an array at 2048.c:"]);
    }
    let mut project = student(&crash);
    project.script("plain-cc", "case $* in *-fsanitize*) exit 1;; esac; exec cc \"$@\"");
    project.env.push(("CC", project.path("plain-cc").display().to_string()));
    let output = project.output("2048 32", 1);
    assert!(output.contains("the program crashed") && !output.contains("2048.c:36"), "{output}");
}

#[test]
fn a_sanitizer_of_the_programs_own_is_understood() {
    if !has_sanitizers() {
        return;
    }
    let project = Project::recorded("exit = 'any'", &tests([""]), "echo a");
    let source =
        "#include <stdlib.h>\nint main(void) {\nchar *p = malloc(1); free(p); return *p; }";
    project.write("mine.c", source).shell("cc -g -fsanitize=address mine.c -o mine").success();
    assert_says(&project.output("s --program mine", 1), &["already freed at mine.c:3"]);
}

#[test]
fn reading_ahead_debugging_prints_and_blank_input_are_each_told_as_such() {
    let greedy = reference_with(("scanf(\"%d\"", "scanf(\"%d\\n\""));
    for test in [342, 343] {
        let output = student(&greedy).output(&format!("2048 {test}"), 1);
        assert_says(&output, &["waited for more input before it answered"]);
    }
    let project = Project::recorded("", &tests([r#"stdin = "a\n\n \n""#]), "echo a");
    let output = project.script("p", "echo a; echo here I am >&2").output("s", 1);
    assert_says(&output, &["stderr, which is compared too", "here I am", "  a\n  ↵\n  ·↵\n"]);
}

#[test]
fn one_function_that_hangs_is_found_without_waiting_for_all_its_tests() {
    let head = "int moveLeft(int board[SIZE][SIZE]) {";
    let output =
        student(&reference_with((head, &format!("{head} for (;;) {{}}")))).output("2048 32-99", 1);
    assert_says(
        &output,
        &["Fix first, in moveLeft", "did not finish", "2/16", "14 not run", " 3 tests failed"],
    );
}

#[test]
fn time_outs_in_a_row_stop_a_run_unless_all_of_it_is_needed() {
    let mut project = Project::recorded("limits.time = '200ms'", &tests([""; 5]), "");
    project.script("p", "sleep 9");
    let output = project.output("s", 1);
    assert_says(&output, &["did not finish", "2 tests not run", "0 tests passed 3 tests failed\n"]);
    assert_says(&project.output("s --json r.json", 1), &["5 tests failed\n"]);
    project.env.push(("GITHUB_ACTIONS", "true".into()));
    assert_says(&project.output("s", 1), &["5 tests failed\n"]);
}

struct Running(Child, std::io::Lines<BufReader<std::process::ChildStdout>>);

impl Running {
    fn start(project: &Project, line: &str) -> Self {
        let mut child = project.command(line).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    /// What it prints before the next line that starts so.
    fn until(&mut self, start: &str) -> String {
        let lines = self.1.by_ref().map(Result::unwrap).take_while(|line| !line.starts_with(start));
        lines.map(|line| line + "\n").collect()
    }

    fn interrupt(mut self) -> String {
        let id = rustix::process::Pid::from_child(&self.0);
        rustix::process::kill_process(id, rustix::process::Signal::INT).unwrap();
        let rest = self.until("\0");
        assert_eq!(self.0.wait().unwrap().code(), Some(130));
        rest
    }
}

#[test]
fn ctrl_c_explains_what_has_failed_so_far() {
    let bodies = ["args = ['0']", "args = ['50']", "args = ['50']"];
    let project = Project::recorded("limits.time = '60s'", &tests(bodies), "echo a");
    let mut run = Running::start(project.script("p", "sleep $1; echo b"), "s --json r.json");
    run.until("Test 0");
    let parts =
        ["Expected `a`, got `b`", "Interrupted; 2 tests not run", "0 tests passed 1 tests failed"];
    assert_says(&run.interrupt(), &parts);
    assert!(!project.has("r.json"));
}

#[test]
fn a_test_that_hangs_holds_back_none_before_it() {
    let bodies = (0..12).map(|id| format!("args = ['{}']", if id < 9 { 0 } else { 50 }));
    let project = Project::recorded("limits.time = '60s'", &tests(bodies), "echo a");
    let mut run =
        Running::start(project.script("p", "[ $1 = 0 ] || sleep $1; echo a"), "s --jobs 1");
    run.until("Test 8");
    assert_says(&run.interrupt(), &["Interrupted; 3 tests not run", "9 tests passed"]);
}

fn three_letters() -> Project {
    Project::recorded("", &tests(["args = ['a']", "args = ['b']", "args = ['c']"]), "echo $1")
}

#[test]
fn failed_runs_what_has_not_passed_since() {
    let project = three_letters();
    assert_says(
        &project.output("s --failed", 0),
        &["none of these tests failed last time", "3 tests passed"],
    );
    project.script("p", "echo a").run("s").code(1);
    project.run("s 0").success();
    assert_says(
        &project.script("p", "echo b").output("s --failed", 1),
        &["1 tests passed 1 tests failed", "only the tests that failed last time"],
    );
    assert_says(
        &project.script("p", "echo c").output("--failed", 0),
        &["Test 2", "1 tests passed 0"],
    );
}

#[test]
fn a_watch_runs_failures_first_and_says_what_changed() {
    let project = three_letters();
    let mut watch = Running::start(project.script("p", "echo $1 | tr c x"), "s --watch");
    assert_says(&watch.until("Watching"), &["2 tests passed 1 tests failed"]);
    project.write("log.txt", "").script("new", "echo $1 | tr a x").shell("mv new p");
    let again = watch.until("Watching");
    assert_says(&again, &["suite s\nTest 2", "Fixed 1 test: 2", "Broke 1 test: 0"]);
    assert_eq!(watch.interrupt(), "");
}

#[test]
fn show_leaves_a_folder_that_repeats_the_test() {
    let project = student(REFERENCE);
    let output = project.output("show 2048 229 --into 'my debug'", 0);
    assert_says(
        &output,
        &["Input\n$ GAME2048_SIZE=2 ./2048 230\n0 2\n", "Expected output\nEnter 4 numbers"],
    );
    project.run("show 2048 229 --into 'my debug'").success();
    project.shell("'my debug/run.sh' | cmp - 'my debug/expected'").success();
    assert!(project.read("my debug/src/2048.c").contains("#define SIZE 2"));
    project.run("2048 0 --program .").success();
    if machine_can("gdb -batch -ex run /bin/true 2>&1 | grep -q normally", "run.sh under gdb") {
        let stop = "'my debug/run.sh' gdb -batch -ex 'break moveLeft' -ex run";
        project.shell(&format!("{stop} | grep 'return move(board, LEFT)'")).success();
    }
    project.run("show 2048 0 --into .").code(2);
    project.run("show 2048 merge").code(2);
}

#[test]
fn show_gives_a_script_its_files_and_keeps_hidden_tests_hidden() {
    let bodies =
        ["args = [\"it's $x\"]\nfiles.'d/in' = 'text'", "args = ['secret']\nhidden = true"];
    let project = Project::recorded("", &tests(bodies), "echo \"$1\"; cat d/in; rm -f d/in");
    project.run("show s 0 --into d").success();
    project.shell("d/run.sh && d/run.sh | cmp - d/expected").success();
    let refused = project.run("show s 1 --into e").code(2).stdout("");
    assert!(!complaints(&refused.get_output().stderr).contains("secret") && !project.has("e"));
}
