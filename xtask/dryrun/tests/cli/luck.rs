//! A verdict follows from the program, the test and the stated limits, and from nothing else.

use crate::support::*;

const SUM: &str = "#include <stdio.h>\nint main(void) { int x, sum = 0; while (scanf(\"%d\", &x) == 1) sum += x; printf(\"%d\\n\", sum); }\n";
const ONE_SUM: &str = "stdin = '1 2'\nexpect.stdout = \"3\\n\"";

fn unset_sum() -> String {
    SUM.replace("sum = 0", "sum")
}

fn can_fill() -> bool {
    let script = "echo 'int main(void) {}' | cc -ftrivial-auto-var-init=pattern -xc -";
    machine_can(script, "the filling of unset variables")
}

/// Each submission's mark, in order of name.
fn marks(project: &Project) -> Vec<String> {
    project.run("mark s class --csv m.csv").success();
    let csv = project.read("m.csv");
    csv.lines().skip(1).map(|row| row.split(',').nth(3).unwrap().into()).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn an_unset_variable_fails_for_everyone() {
    if !can_fill() {
        return;
    }
    let project = Project::new("", &tests([ONE_SUM]));
    let strlen = "unsigned long strlen(const char *text) { (void)text; return 0; }\n";
    project.write("class/a/p.c", unset_sum()).write("class/b/p.c", unset_sum() + strlen);
    project.write("class/c/p.c", SUM);
    assert_eq!(marks(&project), ["0", "0", "100"]);
    project.edit("fixtures/s/suite.toml", |old| {
        old + "build.flags = ['-ftrivial-auto-var-init=uninitialized']"
    });
    // Unfilled, it passes or fails by luck.
    let run = project.run("s --program class/a").code(predicates::iter::in_iter([0, 1]));
    let said = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(said.contains(" tests passed ") && !said.contains("-16843007"), "{said}");
}

#[test]
fn it_fails_however_a_suites_command_calls_the_compiler() {
    if !can_fill() || !has_tool("make") {
        return;
    }
    let whole_path = which::which("cc").unwrap().display().to_string();
    for (command, makefile) in [
        ("'make'", "p: p.c\n".to_owned()),
        ("'make'", format!("CC = {whole_path}\np: p.c\n\t$(CC) -Wall -o p p.c\n")),
        (&format!("'make', 'CC={whole_path}'"), "p: p.c\n".into()),
        ("'cc', '-o', 'p', 'p.c'", String::new()),
    ] {
        let project = Project::new(&format!("build.command = [{command}]"), &tests([ONE_SUM]));
        project.write("w/Makefile", makefile).write("w/p.c", SUM).run("s --program w").success();
        // The pattern is one byte over and over, whichever compiler picks it.
        let is_filled = "int main(void) { unsigned char unset[64]; return unset[0] == 0 || unset[0] != unset[63]; }";
        project.write("fixtures/s/tests.toml", tests(["expect.exit = 0"]));
        project.write("w/p.c", is_filled).run("s --program w").success();
    }
}

#[test]
fn a_compiler_that_cannot_fill_is_named_once() {
    let mut project = Project::new(
        "defaults.n = 1\nbuild.define.N = '{n}'",
        &tests(["n = 1\nexpect.exit = 0", "n = 2\nexpect.exit = 0"]),
    );
    project.script("bin/old", "case \"$*\" in *trivial*) echo \"unrecognized option $*\" >&2; exit 1; esac; exec cc \"$@\"");
    project.env.push(("CC", project.path("bin/old").display().to_string()));
    let run = project.write("p.c", "#define N 1\nint main(void) {}").run("s").success();
    let said = complaints(&run.get_output().stderr);
    assert_eq!(said.matches("old lacks -ftrivial-auto-var-init").count(), 1, "{said}");
}

#[test]
fn the_fill_is_off_for_a_large_frame_outside_main_and_otherwise_never_lifted() {
    if !can_fill() {
        return;
    }
    let often = "int step(int n) { int tmp[100000]; tmp[0] = n; return tmp[0]; }\nint main(void) { for (int n = 0; n < 200000; n++) step(n); }";
    let waits_for_it = "int main(void) { char line[99999]; unsigned char unset[64]; while (unset[0] && unset[0] == unset[63]); return 0; }";
    for build in ["", "build.command = ['sh', '-c', 'cc -c p.c && cc -o p p.o']"] {
        let project =
            Project::new(&format!("limits.time = '300ms'\n{build}"), &tests(["expect.exit = 0"]));
        let said = project.write("w/p.c", often).output("s --program w", 0);
        assert_says(&said, &["left to chance in this build, since `step` has over 16 KiB"]);
        let said = project.write("w/p.c", waits_for_it).output("s --program w", 1);
        assert_says(&said, &["time limit exceeded"]);
    }
}

#[test]
fn a_reference_with_an_unset_variable_is_refused() {
    if !can_fill() {
        return;
    }
    let settings = "reference = 'p.c'\nstdin = '{n}'\ngenerate.n = { min = 1, max = 9 }";
    let project = Project::new(settings, &tests(["n = 1"]));
    let said = project.write("fixtures/s/p.c", unset_sum()).output("record s", 1);
    assert_says(&said, &["refused: the reference reads a variable that it never set"]);
    assert!(!project.has("golden/s/000.transcript"));
    let hunt = project.write("p.c", SUM).run("hunt s --seed 1 --cases 5").code(2);
    assert_says(&complaints(&hunt.get_output().stderr), &["a variable that it never set"]);
}

#[test]
fn a_reference_that_tosses_a_coin_gets_no_golden() {
    let project = Project::new("reference = 'toss'", &tests([""; 24]));
    project.script("fixtures/s/toss", "echo $(( $(od -An -N1 -tu1 /dev/urandom) % 2 ))");
    assert_says(&project.output("record s", 1), &["0 new, 0 changed, 0 unchanged, 24 refused"]);
}

#[test]
fn a_reference_that_follows_the_clock_gets_no_golden_though_two_seconds_agree() {
    let project = Project::new("reference = 'p.c'", &tests([""; 2]));
    project
        .write("fixtures/s/p.c", "#include <time.h>\nint main(void) { return time(0) / 4 % 2; }");
    assert_says(&project.output("record s", 1), &["0 new, 0 changed, 0 unchanged, 2 refused"]);
}

#[cfg(target_os = "linux")]
#[test]
fn every_test_gets_its_whole_limit_in_a_marking() {
    let bodies = (1..=12).map(|n| format!("args = ['{n}']\nexpect.stdout = 'ok'"));
    let project = Project::new("limits.time = '400ms'", &tests(bodies));
    project.script(
        "class/a/p",
        "[ $1 -gt 3 ] && [ $(($1 % 3)) != 0 ] || sleep 9; sleep 0.06; printf ok",
    );
    assert_eq!(marks(&project), ["50"]);
}

#[test]
fn time_limits_go_by_language_and_merge() {
    if !has_tool("python3") {
        return;
    }
    let bodies = ["", "limits.time.default = '90ms'", "limits.time = '150ms'"];
    let settings = "expect.exit = 0\nlimits.time = { default = '100ms', Python = '9s' }";
    let project = Project::new(settings, &tests(bodies));
    project.write("fixtures/t/suite.toml", "extends = 's'\nlimits.time.java = '1s'");
    project.write("p.py", "import time\ntime.sleep(0.4)").script("sh/p", "sleep 0.4");
    for suite in ["s", "t"] {
        let python = project.output(&format!("{suite} --program p.py"), 1);
        assert_says(&python, &["2 tests passed 1 tests failed", "within 0.15 s"]);
        assert_says(&project.output(&format!("{suite} 0 --program sh/p"), 1), &["within 0.1 s"]);
    }
    project.write("fixtures/t/suite.toml", "extends = 's'\nlimits.time.pyton = '1s'");
    let said = complaints(&project.run("t").code(2).get_output().stderr);
    assert_says(&said, &["suite.toml:2", "did you mean `python`"]);
}

#[test]
fn record_says_when_a_hang_would_be_dear() {
    let project = Project::new("reference = 'p.c'", &tests(["stdin = '1'"; 20]));
    let said = project.write("fixtures/s/p.c", SUM).output("record s", 0);
    assert_says(
        &said,
        &["a program that hangs in every test would take", "limits.time = { c = \"", "cpp = "],
    );
    project.edit("fixtures/s/suite.toml", |old| old + "\nlimits.time.c = '500ms'");
    assert!(!project.output("record s", 0).contains("hangs"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_python_set_is_always_in_the_same_order() {
    if !has_tool("python3") {
        return;
    }
    let (project, set) =
        (Project::new("reference = 'p.py'", &tests([""; 6])), "print(set('abcdefghij'))");
    project.write("fixtures/s/p.py", set).run("record s").success();
    project
        .write("class/a/p.py", set)
        .write("class/b/p.py", format!("#!/usr/bin/env python3\n{set}"));
    assert_eq!(marks(&project), ["100", "100"]);
}

#[test]
fn a_string_means_what_toml_says() {
    let project = Project::new("", &tests(["expect.stdout = \"\"\"\n1 2 3 \n\"\"\""]));
    project.script("p", "echo '1 2 3 '").run("s").success();
    project.script("p", "echo '1 2 3'").run("s").code(1);
}

#[test]
fn a_hunt_does_not_blame_a_program_for_its_interpreter() {
    if !has_tool("python3") {
        return;
    }
    let settings = "reference = 'p.c'\nstdin = '{n}'\ngenerate.n = { min = 1, max = 9 }\nlimits.memory = '4MiB'";
    let project = Project::new(settings, "");
    let lingers = "import time\ntime.sleep(0.2)\nprint(int(input()))";
    project.write("fixtures/s/p.c", SUM).write("p.py", lingers);
    let hunt = project.run("hunt s --seed 1 --cases 5").code(2);
    assert_says(&complaints(&hunt.get_output().stderr), &["even an empty Python program"]);
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_sanitized_program_has_fixed_addresses() {
    if !has_sanitizers() || !machine_can("setarch -R true", "fixed addresses") {
        return;
    }
    let is_fixed = "#include <sys/personality.h>\nint main(void) { return !(personality(0xffffffff) & ADDR_NO_RANDOMIZE); }";
    let project = Project::new("", &tests(["expect.exit = 0"]));
    project.write("p.c", is_fixed).run("s --sanitize").success();
    project.run("s").code(1);
    project.shell("cc -fsanitize=address -o built p.c");
    project.run("s --program built").success();
}

#[test]
fn cpp_is_optimised_unless_the_suite_says_otherwise() {
    if !has_tool("c++") {
        return;
    }
    let project = Project::new("", &tests(["expect.exit = 0"]));
    project
        .write("p.cpp", "int main() {\n#ifndef __OPTIMIZE__\nreturn 1;\n#endif\n}")
        .run("s")
        .success();
    project.edit("fixtures/s/suite.toml", |old| old + "build.flags = ['-O0']").run("s").code(1);
}

#[test]
fn the_log_shows_each_command() {
    let mut project = Project::new("args = ['two words']", &tests([ONE_SUM]));
    project.env.push(("DRYRUN_LOG", "debug".into()));
    let run = project.write("p.c", SUM).run("s").success();
    let log = complaints(&run.get_output().stderr);
    assert_says(&log, &["cc -o .dryrun-program p.c", ".dryrun-program 'two words'"]);
}
