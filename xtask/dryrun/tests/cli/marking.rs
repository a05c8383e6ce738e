//! `dryrun mark`.

use crate::support::*;
use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;

pub const RIGHT: &str =
    "#include <stdio.h>\nint main(int n, char **v) { printf(\"%s\\n\", v[1]); }\n";
pub const MARK: &str = "mark s class --csv marks.csv";

pub fn course() -> Project {
    let settings = "args = ['{word}']\nlimits.time = '1s'\nbuild = {}\n\
                    marks = { out_of = 20, other = { style = 8, diary = 2 }, late_caps = [29, 27, 25, 23] }";
    Project::recorded(
        settings,
        &tests(["word = 'a'", "word = 'b'\nweight = 2", "word = 'secret'\nhidden = true"]),
        "echo $1",
    )
}

#[test]
fn every_submission_gets_a_row_whatever_it_does() {
    let project = course();
    let inside_main = |code: &str| RIGHT.replace("{ printf", &format!("{{ {code} printf"));
    project.write("class/right/2 weeks ago.txt", "").write("class/right/src/P.C", RIGHT);
    project.write("class/Zoë Müller/p.c", format!("\u{feff}{}", RIGHT.replace('\n', "\r\n")));
    project.write("class/=1+1/p.c", inside_main("if (*v[1] == 'b') return 0;"));
    project.write("class/spaces/p.c", RIGHT.replace("%s", "%s "));
    project.write("class/loops/p.c", inside_main("while (*v[1] == 'a');"));
    project.write("class/broken/p.c", "int main(").write("class/misnamed/game.c", RIGHT);
    project.write("class/missing/p.pdf", "");
    project.write("class/two/p.c", RIGHT).write("class/two/old/p.c", RIGHT);
    project.write("class/notes.txt", "").write("class/__MACOSX/right/._p.c", "");
    project.shell("mkdir class/empty class/link class/pipe; ln -s ../right/src/P.C class/link/p.c; mkfifo class/pipe/p.c; ln -s right class/alias");
    project.run(MARK).success().stderr(contains("notes.txt belongs to no submission"));
    insta::assert_snapshot!(project.read("marks.csv"), @r#"
    submission,passed,failed,automarks,note
    '=1+1,2,1,10,incorrect output (1 test)
    Zoë Müller,3,0,20,all tests passed
    alias,,,,"the submission is a link, which is not followed: put a copy in its place"
    broken,0,3,0,p.c did not compile
    empty,0,3,0,p.c is missing: nothing that could be it was found
    link,,,,"p.c is a link that leads outside the program's folder, or nowhere"
    loops,2,1,15,time limit exceeded (1 test)
    misnamed,3,0,20,"all tests passed; game.c is the only source file that could be the program, so it was taken as p.c"
    missing,0,3,0,p.c is missing: found only p.pdf
    pipe,,,,p.c cannot be read: not a regular file
    right,3,0,20,all tests passed
    spaces,0,3,0,differs only in white space (3 tests)
    two,,,,"more than one file could be the program (old/p.c, p.c): keep one, and try again"
    "#);
}

#[test]
fn moodle_and_canvas_exports_are_understood() {
    let project = course();
    for name in [
        "Ann Lee_11_assignsubmission_file/p.c",
        "Ann Lee_11_assignsubmission_onlinetext/onlinetext.html",
        "Ann Lee_12_assignsubmission_file_/p.c",
        "Bo Ng_13_assignsubmission_file_p.c",
        "Bo Ng_13_assignsubmission_file_diary.txt",
        "ngcy_LATE_14_900_p-1.c",
        "de_la_cruz_15_901_p.c",
        "twice_16_902_p.c",
        "twice_16_903_p-1.c",
        "unsure_17_904_q-1.c",
        "unsure_17_905_q-2.c",
    ] {
        project.write(&format!("class/{name}"), RIGHT);
    }
    project.run(MARK).success();
    insta::assert_snapshot!(project.read("marks.csv"), @r#"
    submission,passed,failed,automarks,note,id
    Ann Lee (11),3,0,20,all tests passed,11
    Ann Lee (12),3,0,20,all tests passed,12
    Bo Ng,3,0,20,all tests passed,13
    de_la_cruz,3,0,20,all tests passed,15
    ngcy,,,,"all tests passed; the export says it was late, and how late is not known",14
    twice,3,0,20,"all tests passed; p-1.c is the latest of 2 attempts, and counts",16
    unsure,,,,"more than one file could be the program (q-1.c, q-2.c): keep one, and try again",17
    "#);
}

#[test]
fn feedback_explains_all_but_the_hidden_tests() {
    let project = course();
    project.write(
        "class/ann/p.c",
        RIGHT.replace("printf(", "fputs(v[1], stderr); printf(\"%s!\", v[1]); printf("),
    );
    project.run(&format!("{MARK} --html class.html --json class.json")).success();
    insta::assert_snapshot!(project.read("marks-feedback/ann.txt"), @r#"
    Feedback for ann, suite s
    Automarks: 0 out of 20
    Summary: incorrect output (3 tests)
    0 tests passed 3 tests failed
    How the mark came about:
      tests: 0 out of 20 (0 of 3 tests passed)
      In all: 0 out of 20
      Some tests count for more than others.

    === Test 2 (tests)
      Incorrect output in a hidden test, whose input and output are not shown

    Fix first:
    === Test 0 (input a)
      Expected the end of the line, got `!`
      Printed by p.c:2
      2 | int main(int n, char **v) { fputs(v[1], stderr); printf("%s!", v[1]); printf("%s\n", v[1]); }
      Input
      $ ./p a
      Expected   Actual
      a          a!a
                  ^^
      On stderr
      a
      To repeat it: dryrun s 0
      The same happens in 1 other test: 1

    Test 0 (input a) - failed (incorrect output)
    Test 1 (input b) - failed (incorrect output)
    Test 2 (tests) - failed (incorrect output)
    "#);
    assert!(!(project.read("class.html") + &project.read("class.json")).contains("secret"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_submission_cannot_read_another() {
    let project = course();
    project
        .write("class/ann/p.c", RIGHT)
        .write("class/bo/p.c", format!("#include {:?}", project.path("class/ann/p.c")));
    project.write("class/cy/p.c", "#include \"ann.h\"").shell("ln -s ../ann/p.c class/cy/ann.h");
    project
        .edit("fixtures/s/suite.toml", |text| format!("readable = ['../..']\n{text}"))
        .run(MARK)
        .success();
    assert_eq!(project.read("marks.csv").matches("did not compile").count(), 2);
    project.run(&format!("{MARK} --no-sandbox")).success();
    assert_says(&project.read("marks.csv"), &["bo,3,0,20"]);
}

#[test]
fn marking_is_refused_without_a_sandbox_or_with_a_bad_golden() {
    let mut project = course();
    project.env.push(("DRYRUN_WITHOUT", "landlock".into()));
    project.write("class/ann/p.c", RIGHT).run(MARK).code(2).stderr(contains("--no-sandbox"));
    assert!(!project.has("marks.csv"));
    project.run(&format!("{MARK} --no-sandbox")).success();
    project
        .write("golden/s/001.transcript", "")
        .run(&format!("{MARK} --no-sandbox"))
        .code(2)
        .stderr(contains("dryrun record s"));
}

#[test]
fn a_submission_that_hangs_and_is_slow_keeps_every_test_that_it_gets_right() {
    let bodies = ["0", "0", "0", "20", "20", "20", "0.2", "0.2", "0.2", "0.2"]
        .map(|time| format!("args = ['{time}']"));
    let project = Project::recorded("limits.time = '600ms'", &tests(bodies), "echo $1");
    project.script("class/ann/p", "sleep $1; echo $1").run(MARK).success();
    assert_says(&project.read("marks.csv"), &["ann,7,3,70,time limit exceeded (3 tests)\n"]);
}

#[test]
fn a_variable_called_weight_weighs_nothing() {
    let project =
        Project::recorded("stdin = '{weight}'", &tests(["weight = 99", "weight = 1"]), "cat");
    project.script("class/ann/p", "printf 99").run(MARK).success();
    assert_says(&project.read("marks.csv"), &["ann,1,1,50,"]);
}

#[test]
fn a_define_that_only_a_hidden_test_uses_is_withheld() {
    let settings = "defaults.n = 1\nbuild.define.N = '{n}'";
    let project =
        Project::recorded(settings, &tests(["", "n = 31337\nhidden = true", "hidden = true"]), "");
    let source = "#define N 1\n_Static_assert(N == 1, \"\");\nint a[-N + 2];\nint main(void) {}\n#if N > 1\nint b = N N;\n#endif";
    project
        .write("class/ann/p.c", source)
        .run(&format!("{MARK} --html c.html --json c.json"))
        .success();
    let written = ["marks-feedback/ann.txt", "c.html", "c.json"].map(|name| project.read(name));
    assert!(written.iter().all(|text| !text.contains("#define N 31337")), "{}", written[0]);
    assert_says(&written[0], &["did not compile in a hidden test"]);
    assert_says(&project.output("s --program class/ann/p.c --reveal", 1), &["31337"]);
}

#[test]
fn the_cache_survives_a_move_and_not_a_change_to_the_suites_sources() {
    let project = course();
    project.edit("fixtures/s/suite.toml", |text| {
        text.replace("build = {}", "build.sources = ['x.c']")
    });
    project.write("fixtures/s/x.c", "int x;").write("class/ann/p.c", RIGHT).run(MARK).success();
    project.shell("mkdir moved; mv fixtures golden moved");
    assert_says(&project.output(&format!("{MARK} --root moved"), 0), &["1 unchanged"]);
    project.write("moved/fixtures/s/x.c", "int y;");
    assert_says(&project.output(&format!("{MARK} --root moved"), 0), &["1 marked"]);
}

#[test]
fn only_what_changed_is_marked_again() {
    let mut project = course();
    project.write("class/ann/p.c", RIGHT).write("class/bo/p.c", RIGHT);
    let marks = |project: &Project, count: usize| {
        assert_says(
            &project.output(MARK, 0),
            &[&format!("{count} marked, {} unchanged", 2 - count)],
        )
    };
    marks(&project, 2);
    marks(&project, 0);
    marks(project.write("class/bo/p.c", "mistake"), 1);
    marks(
        project.edit("fixtures/s/tests.toml", |text| text.replace("weight = 2", "weight = 3")),
        2,
    );
    marks(project.edit("golden/s/000.transcript", |text| text.replace("out| a", "out| z")), 2);
    project.env.push(("CC", "cc -O1".into()));
    marks(&project, 2);
}

#[test]
fn after_a_kill_the_old_gradebook_stands_and_marking_resumes() {
    let project = course();
    project.write("class/cy/p.c", RIGHT).run(MARK).success();
    let old = project.read("marks.csv");
    project.write("class/ann/p.c", RIGHT).write("class/bo/p.c", "int main(void) { for (;;); }");
    let mut marker = project
        .command(&format!("{MARK} --jobs 1"))
        .env("TMPDIR", &project.root)
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| project.has("marks-feedback/ann.txt"));
    marker.kill().unwrap();
    marker.wait().unwrap();
    assert_eq!(project.read("marks.csv"), old);
    assert_says(&project.write("class/bo/p.c", RIGHT).output(MARK, 0), &["1 marked, 2 unchanged"]);
}

#[test]
fn shards_of_a_class_merge_into_its_gradebook() {
    let project = course();
    project.write("class/ann/p.c", RIGHT).write("class/bo/p.c", "").write("class/cy/p.c", RIGHT);
    project.write("roster.csv", "name,style,diary,days_late\nann,1,1,0\nbo,2,2,0\ncy,3,0,9");
    project.run(&format!("{MARK} --roster roster.csv --html whole.html")).success();
    for shard in 1..=2 {
        project.run(&format!("mark s class --roster roster.csv --shard {shard}/2 --csv {shard}.csv --json {shard}.json")).success().stderr(contains("roster.csv").not());
    }
    project.run("report 2.json 1.json --csv merged.csv --html merged.html").success();
    assert_eq!(project.read("merged.csv"), project.read("marks.csv"));
    let page = |name| {
        let lines = project.read(name).lines().map(String::from).collect::<Vec<_>>();
        Vec::from_iter(lines.into_iter().filter(|line| !line.starts_with("<p>Most time")))
    };
    assert_eq!(page("merged.html"), page("whole.html"));
}
