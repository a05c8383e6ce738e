//! Source files as the program.

use crate::support::*;
use predicates::str::contains;

const SOURCE: &str = "#include <stdio.h>\n#define N 1\nint main(void) { printf(\"%d\\n\", N); }\n";

fn sized() -> Project {
    let settings = "args = ['{n}']\ndefaults.n = 1\nbuild.define.N = '{n}'";
    Project::recorded(settings, &tests(["", "n = 2", "n = 2", "n = 3"]), "echo $1")
}

#[test]
fn a_source_is_built_once_for_each_define_with_the_named_compiler() {
    let mut project = sized();
    project.script(
        "logging-cc",
        &format!("echo $1 >> '{}'; shift; exec cc \"$@\"", project.path("log").display()),
    );
    project.env.push(("CC", "./logging-cc built".into()));
    project.write("p.c", SOURCE).run("s --no-sandbox").success().stdout(contains("Testing p.c "));
    // And once for its warnings, and once to ask whether it can fill variables.
    assert_eq!(project.read("log"), "built\n".repeat(3 + 2));
}

#[test]
fn a_compile_error_is_shown_once_with_its_own_line_number() {
    let project = sized();
    project.write("p.c", SOURCE.replace("N);", "N) mistake"));
    for flags in ["s", "s --verbose"] {
        let output = project.output(flags, 1);
        assert_eq!(
            (output.matches("p.c:3:").count(), output.matches("failed (did not compile)").count()),
            (1, 0),
            "{output}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_beside_an_executable_of_its_name_is_not_passed_over_in_silence() {
    let project = Project::new("", &tests(["expect.exit = 0"])).with_actor();
    let run = project.write("p.py", "").run("s").code(2);
    assert_says(
        &complaints(&run.get_output().stderr),
        &["could be the program (p, p.py)", "--program p"],
    );
}

#[test]
fn a_failed_link_leads_with_its_cause() {
    let project = sized();
    project.write("module.c", "int total = 1; int helper(void) { return 0; }");
    for (code, words) in [
        ("int absent(void); int main(void) { absent(); }", "`absent` is used, but no file"),
        ("int helper(void), total = 2; int main(void) { helper(); }", "`total` is defined in more"),
        ("int mian(void) { return 0; }", "no `main` function"),
    ] {
        project.write("p.c", format!("#define N 1\n{code}"));
        project.run("s").code(1).stdout(contains(words));
    }
}

#[test]
fn an_absent_define_is_named_and_fails_only_the_tests_that_change_it() {
    let project = sized();
    project.write("p.c", SOURCE.replace("#define N 1", "enum { N = 1 };"));
    assert_says(
        &project.output("s", 1),
        &["p.c has no `#define N` line", "1 tests passed 3 tests failed"],
    );
    assert_says(&project.output("s 0", 0), &["p.c has no `#define N` line"]);
}

#[test]
fn an_executable_that_fails_the_other_defines_is_told_why() {
    assert_says(
        &sized().script("p", "echo 1").output("s", 1),
        &["p is already built, so its N is not changed"],
    );
}

#[test]
fn sources_saved_on_windows_and_split_into_headers_build() {
    let project = sized();
    let split = SOURCE.replace("#define N 1", "#include \"n.h\"");
    project.write("p.c", format!("\u{feff}{}", split.replace('\n', "\r\n")));
    project.write("n.h", "#define N 1\r\n").run("s").success();
}

#[test]
fn the_suites_rand_takes_the_place_of_another_c_librarys() {
    let mut project = Project::empty();
    // Linked after the suite's sources, as a C library is.
    project.write("other.c", "int rand(void) { return 7; }\nvoid srand(unsigned seed) {}\n");
    project.write("more.c", "long random(void) { return 7; }\nvoid srandom(unsigned seed) {}\n");
    project.shell("cc -c other.c more.c && ar rc libother.a other.o more.o && rm *.c").success();
    project
        .script("other-cc", &format!("exec cc \"$@\" '{}'", project.path("libother.a").display()));
    project.env.push(("CC", "./other-cc".into()));
    project.write("2048.c", REFERENCE).run("2048 seed --no-sandbox").success();
    let other_names = REFERENCE.replace("srand(", "srandom(").replace(" rand()", " random()");
    assert!(other_names.contains("random()"));
    project.write("2048.c", other_names).run("2048 seed --no-sandbox").success();
    project.write("2048.c", REFERENCE).shell("./other-cc -o 2048 2048.c && rm 2048.c");
    project.run("2048 seed").code(1);
}

#[test]
fn the_program_is_never_found_on_path() {
    let project = Project::new("", &tests([""]));
    project
        .write("fixtures/s/suite.toml", "program = 'true'")
        .run("s")
        .code(2)
        .stderr(contains("looked for true.c"));
    project.run("s --program true").code(2).stderr(contains("true is not a file"));
}
