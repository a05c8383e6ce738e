//! `[[corpus]]`.

use crate::marking::MARK;
use crate::support::*;
use predicates::str::contains;

pub const PAIRS: &str = "[[corpus]]\nglob = '../../data/**/*.in'\nstdin = { file = '{path}' }\nexpect.stdout = { file = '{stem}.ans' }\n";

/// The program is to copy its input, and loses every `b`.
pub fn pairs(corpus: &str) -> Project {
    let project = Project::new("", corpus);
    for (name, text) in
        [("sample/10", "a\n"), ("sample/2", "b\n"), ("secret/1", "c\n"), ("secret/2", "bb\n")]
    {
        project.write(&format!("data/{name}.in"), text).write(&format!("data/{name}.ans"), text);
    }
    project.script("p", "tr -d b");
    project
}

#[test]
fn each_file_is_a_test_with_a_name_a_number_and_a_topic() {
    let project = pairs(&format!("[[test]]\nid = 7\ntags = ['Quick']\nexpect = {{}}\n{PAIRS}"));
    insta::assert_snapshot!(project.output("s", 1), @"
    Testing p with suite s
    Test 7 (tests) - passed
    Test 8 (sample/2) - failed (incorrect output)
    Test 9 (sample/10) - passed
    Test 10 (secret/1) - passed
    Test 11 (secret/2) - failed (incorrect output)

    === Test 11 (secret/2)
      Expected `bb`, got the end of the line
      Input
      $ ./p
      bb
      Expected   Actual
      bb
      ^^
      To repeat it: dryrun s secret/2

    Passed by topic:
      tests   1/1  ####################
      sample  1/2  ##########..........
      secret  1/2  ##########..........

    Fix first, in sample:
    === Test 8 (sample/2)
      Expected `b`, got the end of the line
      Input
      $ ./p
      b
      Expected   Actual
      b
      ^
      To repeat it: dryrun s sample/2

    3 tests passed 2 tests failed
    ");
    for (words, count) in
        [("9", 1), ("sample/2", 1), ("sample", 2), ("tests", 1), ("quick", 1), ("8-10", 3)]
    {
        assert_eq!(
            project.output(&format!("list s {words}"), 0).lines().count(),
            1 + count,
            "{words}"
        );
    }
}

#[test]
fn one_file_may_hold_many_tests_and_they_are_annotated_at_their_own_line() {
    let corpus = r#"[[corpus]]
        glob = "spec.txt"
        each = '(?ms)^== (?<part>\w+) (?<status>\d)\n(?<input>.*?)^\.\n(?<html>.*?)^==$'
        replace = { "→" = "\t" }
        topic = "{part}"
        stdin = "{input}"
        expect = { stdout = "{html}", exit = "{status}" }"#;
    let spec = "Prose\n== tabs 0\na→{b}\n.\na→{b}\n==\n\n== errors 1\nx\n.\nx\n==\n";
    let mut project = Project::new(corpus, "");
    project.script("p", "cat");
    project.env.push(("GITHUB_ACTIONS", "true".into()));
    for saved in [spec.into(), format!("\u{feff}{}", spec.replace('\n', "\r\n"))] {
        let output = project.write("fixtures/s/spec.txt", saved).output("s", 1);
        assert_says(
            &output,
            &["Test 1 (spec:1) - passed", "::error file=fixtures/s/spec.txt,line=8,", "errors 0/1"],
        );
    }
    project.run("s spec:1").success();
}

#[test]
fn expectations_may_lie_in_comments() {
    let corpus = r#"[[corpus]]
        glob = "t/**/*.sh"
        exclude = ["t/slow/**", "skip.sh"]
        collect = { out = '# expect: ?(.*)' }
        files = { "test.sh" = { file = "{path}" } }
        args = ["test.sh"]
        expect.stdout = "{out}""#;
    let project = Project::new("", corpus);
    project
        .write("fixtures/s/t/a.sh", "echo 1 # expect: 1\necho # expect:\n")
        .write("fixtures/s/t/quiet.sh", "");
    project
        .write("fixtures/s/t/slow/b.sh", "false")
        .write("fixtures/s/t/x/skip.sh", "false")
        .write("fixtures/s/t/.hidden.sh", "false");
    assert_says(&project.script("p", "sh $1").output("s", 0), &["2 tests passed"]);
}

#[test]
fn without_expect_a_corpus_is_recorded_by_name() {
    let project = pairs("[[corpus]]\nglob = '../../data/**/*.in'\nstdin = { file = '{path}' }");
    project.run("s").code(1);
    project.run("review --accept").success();
    project.run("s").success();
    project.script("right", "cat").run("record s --reference right").success();
    assert_says(&project.read("golden/s/corpus/sample/2.transcript"), &["out| b"]);
    assert_says(&project.read("golden/s/SOURCE.toml"), &["\"secret/1\""]);
    // A new file renumbers the tests, and leaves their goldens theirs.
    project.write("data/sample/1.in", "z").shell("rm data/secret/2.in");
    assert_says(
        &project.output("s --program right", 1),
        &[
            "(sample/1) - failed (no golden)",
            "3 tests passed",
            "no test uses golden/s/corpus/secret/2.transcript",
        ],
    );
}

#[test]
fn corpus_tests_are_sharded_hidden_weighed_and_reported() {
    let corpus = |part: &str, more: &str| PAIRS.replace("data/**", &format!("data/{part}")) + more;
    let project = pairs(
        &(corpus("sample", "")
            + &corpus("secret", "name = 'secret/{name}'\nhidden = true\nweight = 4\n")),
    );
    project
        .script("class/ann/p", "tr -d b")
        .script("class/bo/p", "tr -d a")
        .run(&format!("{MARK} --html c.html"))
        .success();
    assert_says(&project.read("marks.csv"), &["ann,2,2,50", "bo,3,1,90"]);
    assert_says(
        &project.read("c.html"),
        &["<td>sample</td><td><span class=\"gauge earned\"><i style=\"width:50.0%\">"],
    );
    let feedback = project.read("marks-feedback/ann.txt");
    assert!(feedback.contains("secret  1/2") && !feedback.contains("bb"), "{feedback}");
    assert_says(&project.write("data/sample/2.ans", "\n").output(MARK, 0), &["2 marked"]);
    for shard in 1..=2 {
        project.run(&format!("s --shard {shard}/2 --json {shard}.json")).code(shard - 1);
    }
    project.run("report 1.json 2.json --json r.json --junit r.xml --markdown r.md --html r.html --gradescope g.json").code(1);
    assert_eq!(
        project.json("r.json")["suites"][0]["topics"][1],
        serde_json::json!({"topic": "secret", "passed": 1, "failed": 1})
    );
    for (file, words) in [
        ("r.xml", r#"name="topic secret" value="1/2""#),
        ("r.md", "| secret | 1/2 |"),
        ("r.html", "<td>secret</td><td>1/2</td>"),
        ("g.json", "2 hidden tests will be shown"),
    ] {
        assert_says(&project.read(file), &[words]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_cannot_read_its_corpus_wherever_that_lies() {
    for extra in [0, 300] {
        let project = pairs(PAIRS);
        for number in 0..extra {
            project
                .write(&format!("data/sample/x{number}.in"), "")
                .write(&format!("data/sample/x{number}.ans"), "");
        }
        project.write("fixtures/s/suite.toml", "program = 'p'\nreadable = ['../..', '../../data']");
        project.script("p", &format!("cat '{}'", project.path("data/sample/2.ans").display()));
        project.run("s sample/2").code(1);
        project.run("s sample/2 --no-sandbox").success();
    }
}

#[test]
fn data_that_ends_in_toml_is_no_tests_file() {
    let project = Project::new(
        "[[corpus]]\nglob = '*.in.toml'\nstdin = { file = '{path}' }\nexpect.stdout = { file = 'out.toml' }",
        "",
    );
    project.write("fixtures/s/bad.in.toml", "= [").write("fixtures/s/out.toml", "= [");
    project.script("p", "cat").run("s").success().stdout(contains("Test 1 (bad.in) - passed"));
}

#[test]
fn a_suite_that_extends_another_adds_to_its_corpora() {
    let project = pairs("");
    project.write(
        "fixtures/s/suite.toml",
        format!("program = 'p'\n{}", PAIRS.replace("**/*", "**/1")),
    );
    project.write(
        "fixtures/t/suite.toml",
        format!("extends = 's'\n{}", PAIRS.replace("**/*", "**/2")),
    );
    assert_says(&project.output("list t", 0), &["3 tests"]);
}

/// The other mistakes are rows in `suite/tests.rs`.
#[test]
fn a_mistake_in_one_test_is_placed_and_explained() {
    let run = pairs(&format!("{PAIRS}compare.as = 'json'")).run("s").code(2);
    insta::assert_snapshot!(complaints(&run.get_output().stderr), @"dryrun: fixtures/s/tests.toml:4: data/sample/2.ans is to be compared as JSON, but is none: expected value at line 1 column 1 (the test is `sample/2`)");
}

#[test]
fn a_file_without_tests_and_an_exclude_that_matches_nothing_get_a_note() {
    let corpus = "[[corpus]]\nglob = '../../data/*'\nexclude = ['notes', 'slwo']\neach = 'in: (?<word>.*)'\nstdin = '{word}'\nexpect.stdout = '{word}'";
    let project = Project::new("", corpus);
    project.write("data/a", "in: a").write("data/b", "In: b").write("data/notes", "");
    project.script("p", "cat");
    for command in ["s", "list s"] {
        let output = project.output(command, 0);
        assert_says(
            &output,
            &["no test in 1 file: data/b;", "tests.toml:3: `slwo` in `exclude` matches nothing"],
        );
        assert!(!output.contains("`notes`"), "{output}");
    }
    // A pack lacks what was excluded, which is no mistake.
    project.run("pack s --for students --runner /usr/bin/true --out s.zip").success();
    for (name, text) in crate::archives::unzipped(&project, "s.zip") {
        project.write(&format!("copy/{name}"), text);
    }
    let output = project.output("s --root copy", 0);
    assert!(!output.contains("exclude"), "{output}");
}
