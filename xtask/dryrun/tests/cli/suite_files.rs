//! Mistakes in a suite: each gets its file, its line and its mend.

use crate::support::*;

#[test]
fn each_mistake_is_placed_and_explained() {
    let one = "[[test]]\nid = 0\n";
    let cases = [
        ("progam = 'x'", one),
        ("stdin = '{board}'", "[[test]]\nid = 0\n\nbaord = 'x'"),
        ("stdin = '{board}'", one),
        ("stdin = '{board}'", "[[test]]\nid = 0\nstdin = ''\nboard = 'x'"),
        ("[defaults]\nsize = 4", one),
        ("[limits]\ntmie = '1s'", one),
        ("[limits]\ntime = 2", one),
        ("limits.output = '1GiB'", one),
        ("exit = 0", one),
        ("exit =\u{a0}'any'", one),
        ("args = 'a b'", one),
        ("extends = 's'", one),
        ("marks.curve = [[0, 0], [50, 101]]", one),
        ("generate.a = { like = 'a' }", one),
        ("generate.a = { one_of = [] }", one),
        ("", "[[test]]\nname = ' '"),
        ("", "[[test]]\nid = -1"),
        ("", "[[test]]\nid = 3\n[[test]]\nid = 3"),
        ("", "[test]\nid = 0"),
        ("", "[[tests]]\nid = 0"),
        ("", "[[test]]\nid = 0\nname = \"x"),
        ("", "[[test]]\nid = 0\nfiles = { '../x' = '' }"),
        ("", "[[test]]\nid = 0\nargs = [\"\\u0000\"]"),
        ("", "[[test]]\nid = 0\nweight = nan"),
    ];
    let message = |(settings, tests): (&str, &str)| {
        String::from_utf8(
            Project::new(settings, tests).run("s").code(2).get_output().stderr.clone(),
        )
        .unwrap()
    };
    insta::assert_snapshot!(cases.map(message).concat(), @r#"
    dryrun: fixtures/s/suite.toml:2: unknown key `progam`; did you mean `program`?
    dryrun: fixtures/s/tests.toml:4: unknown key `baord`; did you mean `board`?
    dryrun: fixtures/s/tests.toml:1: test 0 has no `board`; give it one, or add one to [defaults] in suite.toml
    dryrun: fixtures/s/tests.toml:4: `board` is unused, as this test replaces the template that uses it; remove it
    dryrun: fixtures/s/suite.toml:3: unknown key `size`; nothing uses it, so remove it
    dryrun: fixtures/s/suite.toml:3: unknown key `tmie`; did you mean `time`?
    dryrun: fixtures/s/suite.toml:3: `time` must be a time such as "500ms", "2s" or "1m", up to 24h
    dryrun: fixtures/s/suite.toml:2: `output` must be a size such as "8MiB", up to 256 MiB
    dryrun: fixtures/s/suite.toml:2: `exit` must be one of: same, any
    dryrun: fixtures/s/suite.toml:2: this is not valid TOML: missing opening quote, expected `'`; the line holds the invisible U+00A0, so retype it
    dryrun: fixtures/s/suite.toml:2: `args` must be a list in square brackets
    dryrun: fixtures/s/suite.toml:2: `extends` must be the name of another suite, which does not itself extend this one
    dryrun: fixtures/s/suite.toml:2: `curve` must be [percentage, marks] points that rise from 0% to 100%, such as [[0, 0], [100, 100]]
    dryrun: fixtures/s/suite.toml:2: `a` must be described higher up in [generate]
    dryrun: fixtures/s/suite.toml:2: `a` must be at least one choice, with one weight for each, not all 0
    dryrun: fixtures/s/tests.toml:1: a test with no `id` goes by its `name`, which must have 1 to 120 bytes
    dryrun: fixtures/s/tests.toml:2: `id` must be a whole number from 0 to 4294967295
    dryrun: fixtures/s/tests.toml:3: id 3 is already taken at fixtures/s/tests.toml:1; use 4, or leave the id out
    dryrun: fixtures/s/tests.toml:1: `test` must be written [[test]], with two brackets
    dryrun: fixtures/s/tests.toml:1: unknown key `tests`; did you mean `test`?
    dryrun: fixtures/s/tests.toml:3: this is not valid TOML: invalid basic string, expected `"`
    dryrun: fixtures/s/tests.toml:3: `../x` must be a plain path inside the working directory, such as data/in.txt
    dryrun: fixtures/s/tests.toml:3: `args` must be free of NUL, which only input and files can hold
    dryrun: fixtures/s/tests.toml:3: `weight` must be a number from 0 to 1000000
    "#);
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
