//! Mistakes in a suite: each gets its file, its line and its mend.

use crate::support::*;

/// The other mistakes are rows in `suite/tests.rs`.
#[test]
fn a_mistake_is_placed_and_explained() {
    let said = "dryrun: fixtures/s/suite.toml:2: unknown key `progam`; did you mean `program`?\n";
    Project::new("progam = 'x'", &tests([""])).run("s").code(2).stderr(said);
}

#[test]
fn a_suite_with_a_subcommands_name_is_run_by_run() {
    let project = Project::empty();
    project.write("fixtures/show/suite.toml", "program = 'p'").script("p", "exit 1");
    project.write("fixtures/show/t.toml", tests(["expect.exit = 0"]));
    assert_says(&project.output("run show", 1), &["To repeat it: dryrun run show 0"]);
    project.run("show").code(2);
    project.run("init pack").code(2);
}

#[test]
fn any_key_yields_to_a_variable_of_its_name() {
    let names = "args argv0 compare env exit expect files hidden limits outputs screen stdin tags terminal topic weight format exclude each";
    for name in names.split(' ') {
        let settings = format!("args = ['{{{name}}}']\nexpect.stdout = \"{{{name}}}\\n\"");
        let corpus = format!("[[corpus]]\nglob = '*.txt'\n{name} = 'true'\n");
        let project = Project::new(&settings, &(corpus + &tests([format!("{name} = 'true'")])));
        project.write("fixtures/s/a.txt", "").script("p", "echo true");
        assert_says(&project.output("s", 0), &["2 tests passed"]);
        project.run("show s 0").success();
    }
}

#[test]
fn a_file_past_the_limit_or_in_another_encoding_is_refused() {
    let project = Project::new("", "");
    project
        .write("fixtures/s/tests.toml", b"\n# caf\xe9")
        .run("s")
        .code(2)
        .stderr(predicates::str::contains("tests.toml:2: this line is not UTF-8"));
    std::fs::File::create(project.path("fixtures/s/tests.toml")).unwrap().set_len(1 << 30).unwrap();
    project.run("s").code(2).stderr(predicates::str::contains("larger than the limit of 32 MiB"));
}

#[test]
fn a_suite_that_extends_another_shares_its_tests_and_overrides_its_settings() {
    let project = Project::recorded("env = { A = 'a', B = 'b' }", &tests([""; 2]), "echo $A$B");
    project
        .write("fixtures/t/suite.toml", "extends = 's'\nenv.B = 'c'\nskip = [0]")
        .run("record t")
        .success();
    assert!(
        project.read("golden/t/001.transcript").contains("out| ac\n")
            && !project.has("golden/t/000.transcript")
    );
}

#[test]
fn a_file_within_the_limit_on_bytes_may_still_hold_too_much() {
    let cases = [
        (
            tests(vec![""; 100_001]),
            "tests.toml:300001: a suite may hold 100000 [[test]] tables at most",
        ),
        (format!("a = [{}]", "{},".repeat(700_000)), "tests.toml:1: a file may hold 600000 tables"),
    ];
    for (file, message) in cases {
        Project::new("", &file).run("s").code(2).stderr(predicates::str::contains(message));
    }
}
