//! `--baseline`.

use crate::corpora::{PAIRS, pairs};
use crate::support::*;
use predicates::str::contains;

const GATED: &str = "s --baseline known.txt";

fn entries(project: &Project) -> Vec<String> {
    project
        .read("known.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(String::from)
        .collect()
}

#[test]
fn a_port_can_only_improve() {
    let project = pairs(&format!("[[test]]\nid = 7\nexpect.stdout = 'b'\n{PAIRS}"));
    project.run(GATED).code(2).stderr(contains("--update-baseline"));
    project.run(&format!("{GATED} --update-baseline")).success();
    assert_eq!(entries(&project), ["7", "sample/2", "secret/2"]);
    let output = project.output(&format!("{GATED} --fail-fast --json r.json --junit r.xml"), 0);
    assert_says(
        &output,
        &["(sample/2) - known failure (incorrect output)", "2 tests passed 3 tests failed"],
    );
    assert!(!output.contains("==="), "{output}");
    let test = &project.json("r.json")["suites"][0]["tests"][0];
    assert!(test["status"] == "failed" && test["known"] == true, "{test}");
    assert_says(&project.read("r.xml"), &["failures=\"0\"", "skipped=\"3\""]);
    project.run("report r.json").success();

    project.script("p", "tr -d ab").run(GATED).code(1).stdout(contains("=== Test 9 (sample/10)"));
    project
        .script("p", "cat")
        .run(&format!("{GATED} --json r.json"))
        .code(1)
        .stdout(contains("passed, but the baseline lists it"));
    project.run("report r.json").code(1);
    project.run(&format!("{GATED} sample --update-baseline")).success();
    assert_eq!(entries(&project), ["7", "secret/2"]);
}

#[test]
fn a_baseline_as_people_save_it_reads_the_same_and_strays_are_named() {
    let project = pairs(PAIRS);
    project.write("known.txt", "\u{feff}# mine\r\n\r\n  sample/2 \r\nsecret/2\r\ngone/1");
    project.run(GATED).success().stdout(contains("no test of this suite: gone/1"));
}

#[test]
fn each_suite_and_each_kind_of_test_keeps_its_own_entries() {
    let project =
        pairs(&format!("[[test]]\nid = 2\nexpect = {{}}\n{}", PAIRS.replace("**", "sample")));
    project
        .write("fixtures/t/suite.toml", "program = 'p'")
        .write("fixtures/t/t.toml", tests(["expect.exit = 1"]));
    project.run("--baseline known.txt --update-baseline").success();
    assert_eq!(entries(&project), ["", "[s]", "./2", "", "[t]", "0"]);
    project.run("--baseline known.txt").success();
}

#[test]
fn no_baseline_excuses_a_bad_golden() {
    let project = Project::recorded("", &tests([""]), "echo a");
    project.write("golden/s/000.transcript", "").write("known.txt", "0").run(GATED).code(1);
}
