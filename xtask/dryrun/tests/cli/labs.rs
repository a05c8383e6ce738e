//! A lab: several suites, and one mark.

use crate::blanks::{assert_blank, row};
use crate::support::*;
use predicates::str::contains;

const MARK_LAB: &str = "mark lab class --csv marks.csv";

/// Each part's program prints its own name, and the second part has two tests.
fn lab() -> Project {
    let project = Project::empty();
    let test =
        |id: u32, name: &str| format!("[[test]]\nid = {id}\nexpect.stdout = \"{name}\\n\"\n");
    project
        .write("fixtures/lab/suite.toml", "parts = { one = 2, two = 3 }\n")
        .write(
            "fixtures/one/suite.toml",
            format!("program = 'one'\nmarks.late_penalty = 50\n{}", test(1, "one")),
        )
        .write(
            "fixtures/two/suite.toml",
            format!("program = 'two'\n{}{}hidden = true", test(1, "two"), test(2, "secret")),
        );
    project
}

fn hand_in(project: &Project, folder: &str, names: &[&str]) {
    for name in names {
        let source = format!("#include <stdio.h>\nint main(void) {{ puts(\"{name}\"); }}\n");
        project.write(&format!("{folder}{name}.c"), source);
    }
}

#[test]
fn each_part_finds_its_program_by_name_and_a_missing_one_costs_only_its_marks() {
    let project = lab();
    hand_in(&project, "class/both/", &["one", "two"]);
    hand_in(&project, "class/first/", &["one"]);
    hand_in(&project, "class/broken/", &["two"]);
    hand_in(&project, "class/misnamed/", &["one", "second"]);
    project.write("class/broken/one.c", "int main(void) {");
    project.run(&format!("{MARK_LAB} --html class.html --sources plain")).success();
    insta::assert_snapshot!(project.read("marks.csv"), @"
    submission,passed,failed,automarks,note,one,two
    both,2,1,3.5,two: incorrect output (1 test),2,1.5
    broken,1,2,1.5,one: one.c did not compile; two: incorrect output (1 test),0,1.5
    first,1,2,2,two: two.c is missing: nothing that could be it was found,2,0
    misnamed,,,,two: two.c is missing: found only second.c,2,
    ");
    assert_says(&project.read("class.html"), &["<b>two</b> went worst", "What went wrong in two"]);
    assert_says(
        &project.read("marks-feedback/both.txt"),
        &["Automarks: 3.5 out of 5", "two 1.5 of 3 1/2"],
    );
    assert_eq!(project.read("plain/both/two/two.c"), project.read("class/both/two.c"));

    let whole = project.read("marks.csv");
    for shard in [1, 2] {
        project
            .run(&format!("mark lab class --csv {shard}.csv --json {shard}.json --shard {shard}/2"))
            .success();
    }
    project.run("report 1.json 2.json --csv joined.csv --html joined.html").success();
    assert_eq!(project.read("joined.csv"), whole);
}

#[test]
fn lateness_and_scaling_apply_once_and_a_later_file_of_another_part_is_no_doubt() {
    let project = lab();
    project.edit("fixtures/lab/suite.toml", |text| {
        text + "marks = { out_of = 10, late_penalty = 10 }"
    });
    hand_in(&project, "class/student_1001_501_", &["one"]);
    hand_in(&project, "class/student_1001_502_", &["two"]);
    project
        .write("roster.csv", "name,days_late\nstudent,1\n")
        .run(&format!("{MARK_LAB} --roster roster.csv"))
        .success();
    assert_eq!(row(&project, "student").0, "7");
    assert_says(&project.read("marks.csv"), &[",2,1.5,1,6.3,1001"]);
}

#[test]
fn a_run_ends_with_each_parts_score_and_one_thing_to_fix() {
    let project = lab();
    hand_in(&project, "", &["two"]);
    let said = project.output("lab", 1);
    insta::assert_snapshot!(&said[said.find("Marks, and").unwrap()..], @"
    Marks, and tests passed, by part:
      one    0 of 2  0/1  ....................  not run
      two  1.5 of 3  1/2  ##########..........

    Fix first, in one:
    === Test 1 (suite)
      one.c is missing: nothing that could be it was found

    lab: 1.5 out of 5
    1 tests passed 2 tests failed
    ");
    project.run("lab two 1").success();
    assert_says(&project.output("list", 0), &["Lab lab: one for 2, two for 3 Suite one:"]);
    project.run("lab 1").code(2).stderr(contains("name one of: one, two"));
    project.run("hunt lab").code(2).stderr(contains("suite.toml:1: this is a lab"));
    for (shard, status) in [(1, 1), (2, 0)] {
        project.run(&format!("lab --json {shard}.json --shard {shard}/2")).code(status);
    }
    assert_says(&project.output("report 1.json 2.json", 1), &["lab: 1.5 out of 5"]);
}

#[test]
fn a_lab_is_packed_for_students_and_for_gradescope() {
    let project = lab();
    project.run("pack lab --for students --runner /usr/bin/true --out s.zip").success();
    project.shell("unzip -q s.zip -d out && ! grep -r secret out/fixtures").success();
    hand_in(&project, "work/", &["one", "two"]);
    assert_says(&project.output("--root out --program work", 0), &["lab: 5 out of 5"]);

    project.run("lab --program work --gradescope results.json").code(1);
    let results = project.json("results.json");
    assert_eq!((&results["score"], &results["tests"][2]["number"]), (&3.5.into(), &"2.2".into()));
    assert!(!results["output"].as_str().unwrap().contains("1.5"), "{results}");
}

#[test]
fn a_mistake_in_a_lab_is_placed() {
    for (text, words) in [
        ("\nparts = { on = 1 }", "suite.toml:2: there is no suite `on`"),
        ("\nparts = { lab = 1 }", "suite.toml:2: `lab` has parts of its own"),
        (
            "parts.one = 1\nparts.again = 1",
            "suite.toml:2: `one` and `again` have different references",
        ),
        ("parts.one = 1\nprogram = 'p'", "suite.toml:2: a lab has only `parts` and [marks]"),
        ("parts.one = 1\nmarks.white_space = 1", "suite.toml:2: `white_space` concerns tests"),
    ] {
        let project = lab();
        for (suite, reference) in [("one", "true"), ("again", "false")] {
            project.write(
                &format!("fixtures/{suite}/suite.toml"),
                format!("program = 'one'\nreference = '/usr/bin/{reference}'"),
            );
        }
        project
            .write("fixtures/lab/suite.toml", text)
            .run("list lab")
            .code(2)
            .stderr(contains(words));
    }
}

#[test]
fn a_part_that_cannot_be_judged_leaves_a_blank_that_an_override_fills() {
    let project = lab();
    let folder = |id: u32| format!("class/Student {id}_{id}_assignsubmission_file/");
    hand_in(&project, &folder(1), &["one", "other"]);
    hand_in(&project, &folder(2), &["one"]);
    let sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\nParticipant 1,Student 1,,10.00,Seen\nParticipant 2,Student 2,,10.00,\n";
    let mark = format!("{MARK_LAB} --gradebook sheet.csv --upload filled.csv --html class.html");
    project.write("sheet.csv", sheet).run(&mark).success();
    assert_blank(&project, "Student 1", "other.c");

    project.write(
        "roster.csv",
        "name,override,feedback\nStudent 1,4.5,\"=Name it <two.c>\n\"\"Good\"\"\"\n",
    );
    let said = project.output(&format!("{mark} --roster roster.csv"), 0);
    assert_says(&said, &["1 mark changed", "total blank to 4.5", "0 marked, 2 unchanged"]);
    insta::assert_snapshot!(project.read("filled.csv"), @r#"
    Identifier,Full name,Grade,Maximum Grade,Feedback comments
    Participant 1,Student 1,9,10.00,"Seen<br>&#61;Name it &lt;two.c&gt;<br>""Good"""
    Participant 2,Student 2,4,10.00,
    "#);
    assert_says(&project.read("marks.csv"), &["note,one,two,override,", ",2,,4.5,"]);
    assert_says(&project.read("class.html"), &["not marked, overridden with 4.5"]);
    assert_says(
        &project.read("marks-feedback/Student 1.txt"),
        &["4.5 out of 5", "=Name it <two.c> \"Good\""],
    );
}

#[test]
fn edited_marks_survive_a_report_and_a_marking_that_has_lost_its_progress() {
    let project = lab();
    hand_in(&project, "class/a/", &["one"]);
    project.run(&format!("{MARK_LAB} --json 1.json")).success();
    project.run("report 1.json --csv marks.csv").success();
    project.edit("marks.csv", |text| text + "mine");
    project.run("report 1.json --csv marks.csv").code(2).stderr(contains("`override`"));
    project.shell("rm -r .marks-progress");
    project.run(MARK_LAB).code(2).stderr(contains("`override`"));
    assert!(project.read("marks.csv").ends_with("mine"));
}

/// The `[[test]]` of the manual that has this name.
fn recipe(name: &str) -> String {
    let manual = include_str!("../../../../docs/marking.md");
    let test =
        manual.split("[[test]]\n").find(|test| test.starts_with(&format!("name = \"{name}\"")));
    format!("[[test]]\n{}", test.unwrap().split("```").next().unwrap())
}

#[test]
fn the_manuals_tests_of_source_see_only_the_programs_own_files() {
    let largest = "int largest(int a, int b) { return a > b ? a : b; }\n";
    let c = format!("{largest}int main(void) {{ return largest(0, 0); }}\n");
    for (name, file, right, wrong) in [
        ("no warnings", "p.c", &*c, "int main(void) { int unused; }"),
        ("no warnings", "p.c", &c, "static void unused(void) {}\nint main(void) {}"),
        ("defines largest", "p.c", &c, "/* int largest(int a) {} */ int main(void) {}"),
        ("does not sort", "p.py", "print('sorted(x)')", "print(sorted([]))"),
    ] {
        let project = Project::new("", &recipe(name));
        project.write("work/stray.c", largest.replace("return", "int unused; return"));
        project.write(&format!("work/{file}"), right).run("s --program work").success();
        project.write(&format!("work/{file}"), wrong).run("s --program work").code(1);
    }
    let project = Project::new("", &recipe("does not sort"));
    project.write("work/p.py", "import util.s").write("work/util/s.py", "sorted([])");
    assert_says(&project.output("s --program work", 1), &["line 1 sorts"]);
    let line = "shell = 'cd $SOURCES; ls; echo x >> p.c 2>/dev/null'\ncompare.stderr = 'ignore'";
    let project = Project::new("reference = 'model.c'", &tests(["shell = 'ls $SOURCES'"]));
    project.write("fixtures/s/model.c", &c).run("record s").success();
    project.run("pack s --for students --runner /usr/bin/true --out s.zip").success();
    project.shell("unzip -q s.zip -d out").success();
    project.write("main.c", &c).run("s --root out --program main.c").success();
    project.run("s --program /usr/bin/true").code(2).stderr(contains("has no source files"));
    project.write("fixtures/s/tests.toml", tests([format!("{line}\nexpect = {{}}")]));
    project.run("s --program main.c").code(if cfg!(target_os = "linux") { 1 } else { 0 });
}

#[test]
fn a_hunt_lists_the_passes_that_rest_on_luck() {
    let project = Project::new(
        "reference = 'ref.c'\nstdin = '{n}'\ngenerate.n = { min = 1, max = 1 }",
        &tests(["n = 1\nexpect.stdout = '1'"]),
    );
    let printing = |body: &str| format!("#include <stdio.h>\nint main(void) {{ {body} }}");
    project
        .write("fixtures/s/ref.c", printing("putchar('1');"))
        .write("class/right/p.c", printing("putchar('1');"))
        .write("class/unset/p.c", printing("int is_set; putchar(is_set ? '1' : '0');"))
        .write(
            "class/outside/p.c",
            printing("int all[2] = {0}, at = 2; putchar('1'); return all[at] & at & 1;"),
        );
    let said = project.output("hunt s --class class --seed 1 --cases 2", 0);
    assert_says(&said, &["unset: it fails test 0 if variables that it never set start at 0"]);
    assert!(
        !said.contains("right:") && (said.contains("outside: in test 0, it") || !has_sanitizers()),
        "{said}"
    );
}

#[test]
fn a_topic_holds_its_subfolders() {
    let cases = [("small", 0), ("large", 0), ("large/edge", 1)]
        .map(|(topic, exit)| format!("topic = '{topic}'\nexpect.exit = {exit}"));
    for (marks, mark) in
        [("topics = { small = 30, large = 70 }", "65"), ("all_or_nothing = ['large']", "33.33")]
    {
        let project = Project::new(&format!("marks.{marks}"), &tests(&cases));
        project.script("class/a/p", "true").run("mark s class --csv marks.csv").success();
        assert_eq!(row(&project, "a").0, mark);
    }
}

#[test]
fn sakai_gives_one_row_to_a_group_with_a_slash_in_folders_or_flat() {
    for between in ["/", "_"] {
        let project = Project::new("", &tests(["expect = {}"]));
        for group in ["Red (g1)", "A/B (g2)"] {
            let file = |name: &str| {
                format!("class/Lab 1/{group}/{name}").replacen(")/", &format!("){between}"), 2)
            };
            project.write(&file("comments.txt"), "").write(&file("timestamp.txt"), "");
            project
                .write(&file("Submission attachment(s)/p.py"), "exit(1)")
                .write(&file("Feedback Attachment(s)/p.py"), "");
        }
        project.run("mark s class --csv marks.csv").success();
        assert_eq!(["Red", "A∕B"].map(|group| row(&project, group).0), ["0", "0"]);
    }
}

#[test]
fn mark_says_once_what_holds_for_nearly_all_and_what_an_editor_did_to_a_test() {
    let project = Project::new(
        "marks.white_space = 0.5",
        &tests(["stdin = \"x\\r\\n\"\nexpect.stdout.contains = \"is 4\\n\""]),
    );
    for (student, printed) in ["is 4", "is  4", "is 42", "is 4", "is 4"].iter().enumerate() {
        project.write(&format!("class/{student}/mine{student}.py"), format!("print('{printed}')"));
    }
    let marked = project.run("mark s class --csv marks.csv --html class.html").success();
    marked
        .stdout(contains("Most submissions have"))
        .stderr(contains("input has Windows line ends"));
    assert_eq!(["0", "1", "2"].map(|student| row(&project, student).0), ["100", "50", "0"]);
    assert!(
        !project.read("marks.csv").contains("mine")
            && !project.read("class.html").contains("by topic")
    );
}

#[test]
fn a_checker_that_only_a_hidden_test_uses_is_left_out_of_a_pack() {
    let hidden = "hidden = true\nexpect = {}\ncompare.checker = { program = 'check.py', protocol = 'testlib' }";
    let project = Project::new("", &tests(["expect = {}", hidden]));
    project.write("fixtures/s/check.py", "exit(0)");
    assert!(
        !project
            .output("pack s --for students --runner /usr/bin/true --out s.zip --list", 0)
            .contains("check")
    );
}

#[test]
fn a_part_is_found_with_txt_added_in_its_own_archive_or_as_its_reference() {
    let project = lab();
    for student in ["notebook", "packed", "text"] {
        hand_in(&project, &format!("class/{student}/"), &["one", "two"]);
    }
    project
        .shell("cd class; mv text/one.c text/one.c.txt; mv notebook/one.c notebook/one.ipynb")
        .success();
    project.shell("cd class/packed; tar -cf one.tar one.c; rm one.c").success();
    project.run(MARK_LAB).success();
    insta::assert_snapshot!(project.read("marks.csv"), @r#"
    submission,passed,failed,automarks,note,one,two
    notebook,,,,one: one.c is missing: found only one.ipynb; two: incorrect output (1 test),,1.5
    packed,2,1,3.5,two: incorrect output (1 test),2,1.5
    text,2,1,3.5,"one: all tests passed; one.c.txt is the only source file that could be the program, so it was taken as one.c; two: incorrect output (1 test)",2,1.5
    "#);
    hand_in(&project, "models/", &["one", "two"]);
    for part in ["one", "two"] {
        let file = format!("fixtures/{part}/suite.toml");
        project.edit(&file, |text| format!("reference = '../../models/{part}.c'\n{text}"));
    }
    assert_says(&project.output("lab --program models", 1), &["one 2 of 2", "two 1.5 of 3"]);
}
