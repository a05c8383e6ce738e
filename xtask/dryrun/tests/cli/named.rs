//! Tests that go by a name, and goldens that have lost theirs.

use crate::support::*;
use predicates::str::contains;

#[test]
fn a_test_with_no_id_goes_by_its_name_and_also_has_a_number() {
    let project = Project::new(
        "",
        "[[test]]\nid = 4\n[[test]]\nname = 'two words'\nargs = ['a']\n[[test]]\nname = '9'\nargs = ['b']",
    );
    project.write("fixtures/s/zebra.toml", "[[test]]\nargs = ['c']").script("p", "echo $1");
    project.run("s").code(1);
    project.run("review --accept").success();
    for golden in ["004", "two words", "%39", "zebra"] {
        assert!(project.has(&format!("golden/s/{golden}.snap")), "{golden}");
    }
    project.write("fixtures/s/apple.toml", "[[test]]\nexpect = {}").script("p", "echo changed");
    for (number, word) in [(4, "4"), (6, "'two words'"), (7, "./9"), (8, "zebra")] {
        project
            .run(&format!("s {number}"))
            .code(1)
            .stdout(contains(format!("To repeat it: dryrun s {word}\n")));
        project.run(&format!("s {word}")).code(1).stdout(contains(format!("Test {number} (")));
    }
    project.run("s --baseline known --update-baseline").success();
    assert!(project.read("known").ends_with("[s]\n4\ntwo words\n9\nzebra\n"));
    project
        .edit("fixtures/s/suite.toml", |text| text + "skip = [4, 'two words', '9', 'zebra']")
        .run("s")
        .success();

    project.write("fixtures/s/more.toml", "[[test]]\nname = 'Zebra'");
    project
        .run("s")
        .code(2)
        .stderr(contains("zebra.toml:1: the test at fixtures/s/more.toml:1 is named `Zebra` too"));
}

#[test]
fn renaming_is_of_two_files_or_an_offer_in_review() {
    let project = Project::own("echo $1");
    project.run("add s old -- x").success();
    project.shell("mv tests/fixtures/s/old.toml tests/fixtures/s/new.toml; mv tests/golden/s/old.snap tests/golden/s/new.snap");
    project.run("").success();

    project.shell("mv tests/fixtures/s/new.toml tests/fixtures/s/newer.toml");
    project.run("").code(1);
    project
        .answer("review", "yes\n")
        .success()
        .stdout(contains("Rename that to golden/s/newer.snap?"));
    assert!(
        !project.has("tests/golden/s/new.snap") && !project.has("tests/golden/s/newer.snap.new")
    );
    project.run("").success();
}

#[test]
fn a_golden_whose_test_is_gone_fails_a_whole_run_and_its_reports() {
    let project = Project::recorded("", &tests(["", "args = ['x']"]), "echo hi");
    project.write("fixtures/s/tests.toml", tests([""]));
    let said = project.output("--json r.json --junit r.xml", 1);
    assert_says(
        &said,
        &[
            "No test uses golden/s/001.transcript",
            "dryrun review s",
            "1 tests passed 0 tests failed",
        ],
    );
    assert_says(&project.read("r.xml"), &["tests=\"2\" failures=\"1\"", "001.transcript"]);
    project.run("report r.json").code(1);
    project.run("s 0").success();
}

#[test]
fn tests_in_a_subfolder_are_pointed_out_unless_they_are_data() {
    let project = Project::new("", &tests(["expect = {}\nfiles.d = { file = 'data' }"]));
    project
        .script("p", "")
        .write("fixtures/s/errors/more.toml", "[[test]]")
        .write("fixtures/s/data/a.toml", "[[test]]");
    let said = project.output("", 0);
    assert_says(&said, &["errors/more.toml has tests that are not run"]);
    assert!(!said.contains("a.toml"));
}
