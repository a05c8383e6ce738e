//! `expect` and `[compare]`, end to end. The rules themselves have tables beside the judge.

use crate::marking::MARK;
use crate::support::*;
use predicates::str::contains;

#[test]
fn only_what_is_stated_is_judged() {
    let bodies = [
        r#"expect.stdout = "out\n""#,
        r#"expect = { stderr = "err\n", exit = 3 }"#,
        "expect.exit = 'nonzero'",
        "exit = 'any'\nexpect.files.'a.txt' = { file = 'bytes' }",
        "exit = 'any'\nexpect.files.site = { file = 'tree' }",
    ];
    let project = Project::new(
        "stdin = { file = 'bytes' }\nfiles.given = { file = 'tree' }\noutputs = ['other']",
        &tests(bodies),
    );
    project.write("fixtures/s/bytes", b"\xff\r\n\0 \n").write("fixtures/s/tree/sub/x", "x");
    project
        .script("p", "echo out; echo err >&2; cat > a.txt; cp -R given site; touch other; exit 3");
    assert_says(
        &project.output("s", 1),
        &["Test 0 (tests) - failed (incorrect exit status)", "4 tests passed"],
    );
    project.script("p", "echo out; touch a.txt; mkdir site");
    assert_says(
        &project.output("s", 1),
        &[
            "1 tests passed",
            "should have exited with a status other than 0",
            "in a.txt, nothing was printed",
            "did not write site/sub/",
        ],
    );
    assert!(!project.has("golden"));
    project.run("record s").code(2).stderr(contains("nothing to record"));
}

#[test]
fn a_test_refines_the_suites_way_of_comparing() {
    let bodies = [
        "expect.stdout = '1.0 b'",
        "expect.stdout = '1.0 b'\ncompare.as = 'bytes'",
        "expect.stdout = \"[..]   b\\n\"\ncompare.wildcards = true",
        "expect.stdout = '1.0 b'\ncompare.tolerance = { absolute = 1e-9 }",
    ];
    let project = Project::new("compare.tolerance = 1e-3", &tests(bodies));
    let output = project.script("p", "echo '1.0005   b'").output("s", 1);
    assert_says(
        &output,
        &[
            "Test 0 (tests) - passed",
            "Test 1 (tests) - failed",
            "Test 2 (tests) - passed",
            "off by 0.0005; the tolerance is 1e-9",
        ],
    );
}

#[test]
fn a_mask_applies_to_what_is_recorded_and_may_match_its_own_replacement() {
    let settings = "compare = { mask = { '\\d+' = '[N1]' }, stderr = 'ignore' }";
    let project = Project::recorded(
        settings,
        &tests(["", "expect.stdout = \"took 5 ms\\n\""]),
        "echo took $(date +%s) ms; date +%N%s >&2",
    );
    assert!(project.read("golden/s/000.transcript").contains("out| took [N1] ms\n"));
    project.script("p", "echo took 7 ms; echo other >&2").run("s").success();
    project
        .script("p", "echo took 7 s")
        .run("s 1")
        .code(1)
        .stdout(contains("Expected `ms`, got `s`"));
}

#[test]
fn ignored_stderr_may_vary_while_it_is_recorded() {
    let project =
        Project::recorded("compare.stderr = 'ignore'", &tests([""]), "echo a; date +%s >&2");
    project.run("record s --check").success();
}

#[test]
fn a_golden_holds_no_wildcards() {
    let project = Project::recorded("compare.wildcards = true", &tests([""]), "echo '[..]'");
    project.script("p", "echo x").run("s").code(1);
}

/// The work that this takes is counted in `judge/gaps.rs`.
#[test]
fn forty_thousand_gaps_are_judged() {
    let test = "stdin = { file = 'in' }\nexpect.stdout = { file = 'out' }";
    let project = Project::new("compare.wildcards = true", &tests([test]));
    let numbered = |next: &str| String::from_iter((0..40_000).map(|at| format!("{at}\n{next}\n")));
    project.write("fixtures/s/in", numbered("x")).write("fixtures/s/out", numbered("..."));
    project.script("p", "cat").run("s").success();
    assert_says(&project.script("p", "grep -vx 39998").output("s", 1), &["39998"]);
}

fn checked(protocol: &str, checker: &str) -> Project {
    let settings = format!("compare.checker = {{ program = 'check', protocol = '{protocol}' }}");
    let project = Project::new(&settings, &tests(["stdin = '4'\nexpect.stdout = '2'"]));
    project
        .script("fixtures/s/check", checker)
        .script("class/ann/p", "echo -2")
        .script("class/bo/p", "echo 3");
    project
}

#[test]
fn a_checker_decides_and_its_message_for_staff_stays_out_of_feedback() {
    let kattis = "read n; [ $((n * n)) = $(cat $1) ] && exit 42; echo no root > $3teammessage.txt; echo it is $(cat $2) > $3judgemessage.txt; exit 43";
    let testlib = "n=$(cat $2); [ $((n * n)) = $(cat $1) ] && [ $(cat $3) = 2 ] && exit 0; echo no root >&2; exit 1";
    for (protocol, checker) in [("testlib", testlib), ("kattis", kattis)] {
        let project = checked(protocol, checker);
        project.run(&format!("{MARK} --json c.json")).success();
        assert_says(&project.read("marks.csv"), &["ann,1,0,100", "bo,0,1,0"]);
        assert_says(
            &project.read("marks-feedback/bo.txt"),
            &["the checker rejected the output: no root"],
        );
        let shown = project.read("marks-feedback/bo.txt")
            + &project.read("c.json")
            + &project.output("s --program class/bo/p", 1);
        assert!(!shown.contains("it is 2"));
        assert_eq!(
            project.output("s --program class/bo/p --reveal", 1).contains("it is 2"),
            protocol == "kattis"
        );
        project
            .script("fixtures/s/check", if protocol == "kattis" { "exit 42" } else { "" })
            .run(MARK)
            .success();
        assert_says(&project.read("marks.csv"), &["bo,1,0,100"]);
    }
}

#[test]
fn an_exception_in_a_checker_is_no_rejection() {
    let java = "class Check { public static void main(String[] words) { throw new Error(); } }";
    for (tool, file, source) in [
        ("python3", "check.py", "1 / 0"),
        ("node", "check.js", "null.x"),
        ("javac", "Check.java", java),
    ] {
        if has_tool(tool) {
            let settings =
                format!("compare.checker = {{ program = '{file}', protocol = 'testlib' }}");
            let project = Project::new(&settings, &tests(["expect.stdout = ''"]));
            project.write(&format!("fixtures/s/{file}"), source).script("p", "");
            project.run("s").code(2).stderr(contains(format!("{file} crashed")));
        }
    }
}

#[test]
fn a_checker_that_fails_is_the_suites_fault() {
    for (protocol, checker, words) in [
        ("kattis", "exit 0", "exited with status 0; it must exit with 42"),
        ("testlib", "exit 3", "exited with status 3"),
        ("testlib", "kill -SEGV $$", "crashed"),
        ("testlib", "if then", "did not build"),
        ("kattis", "sleep 60", "did not finish"),
    ] {
        let project = checked(protocol, checker);
        project.run(MARK).code(2).stderr(contains(format!("the checker fixtures/s/check {words}")));
        assert_says(&project.read("marks.csv"), &["ann,,,,", "bo,,,,"]);
    }
    checked("kattis", "exit 1").run("s --program class/ann/p").code(2);
}

#[test]
fn a_hunt_compares_as_the_suite_does() {
    let settings = "args = ['{n}']\ncompare.as = 'unordered'\ngenerate.n = { min = 1, max = 9 }";
    let project = Project::recorded(settings, &tests(["n = 1"]), "seq $1");
    project.script("p", "seq $1 | sort -r").run("hunt s --cases 20").success();
}

#[test]
fn several_programs_stand_side_by_side() {
    let bodies = [
        "args = ['a']\ntopic = 'one'",
        "args = ['b']\ntopic = 'one'",
        "args = ['c']\ntopic = '<two>'",
    ];
    let project = Project::recorded("", &tests(bodies), "echo $1");
    project.script("q", "echo $1 | tr bc x").script("r", "echo $1 | tr c x");
    let line = "s --program q --program r --quiet";
    insta::assert_snapshot!(project.output(&format!("{line} --markdown r.md --html r.html"), 1), @"
    Testing q with suite s
    Test 1 (input b) - failed (incorrect output)
    Test 2 (input c) - failed (incorrect output)
    Testing r with suite s
    Test 2 (input c) - failed (incorrect output)

    Suite s, side by side:
    Topic    q    r
    one    1/2  2/2
    <two>  0/1  0/1
    All    1/3  2/3

    They disagree on                 q       r
    Test 1 (input b)  incorrect output  passed

    3 tests passed 3 tests failed
    ");
    assert_says(
        &project.read("r.md"),
        &[
            "| Topic | q | r |",
            "| one | 1/2 | 2/2 |",
            "| Test 1 (input b) | incorrect output | passed |",
        ],
    );
    assert_says(
        &project.read("r.html"),
        &["side by side", "<td>&lt;two&gt;</td><td>0/1</td><td>0/1</td>"],
    );
    for shard in 1..=2 {
        project.run(&format!("{line} --shard {shard}/2 --json {shard}.json")).code(1);
    }
    project.run("report 1.json 2.json --markdown merged.md").code(1);
    assert_eq!(project.read("merged.md"), project.read("r.md"));
}

#[test]
fn a_byte_order_mark_in_an_answer_is_named_or_passed_over() {
    let corpus = "[[corpus]]\nglob = '*.ans'\nexpect.stdout = { file = '{path}' }";
    for (way, status) in [("json", 0), ("tokens", 0), ("bytes", 1)] {
        let project = Project::new(&format!("compare.as = '{way}'"), corpus);
        project.write("fixtures/s/3.ans", "\u{feff}3\n").script("p", "echo 3");
        for test in ["./3", "fixtures/s/3.ans"] {
            let output = project.output(&format!("s {test}"), status);
            assert_eq!(output.contains("starts with a byte-order mark"), status == 1);
        }
        project.script("p", r"printf '\357\273\2773\n'").run("s").success();
    }
}
