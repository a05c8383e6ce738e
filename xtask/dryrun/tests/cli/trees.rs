//! Submissions of several files, and suites that bring files and commands of their own.

use crate::marking::MARK;
use crate::support::*;
use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;

const MAIN: &str =
    "#include <stdio.h>\n#include \"list.h\"\nint main(void) { printf(\"%d\\n\", size()); }\n";
const HEADER: &str = "#define SIZE 4\nint size(void);\n";
const LIST: &str = "#include \"list.h\"\nint size(void) { return SIZE; }\n";
const MAKEFILE: &str = "CC = cc\nlist: main.o list.o\n\t$(CC) -o list main.o list.o\n";

/// Every right answer prints 4.
fn course(build: &str, staff: &[(&str, &str)]) -> Project {
    let project = Project::recorded("", &tests([""]), "echo 4");
    project.shell("rm p");
    staff
        .iter()
        .for_each(|(name, text)| _ = project.write(&format!("fixtures/s/staff/{name}"), text));
    project.edit("fixtures/s/suite.toml", |text| format!("{text}[build]\n{build}"));
    project
}

fn submit(project: &Project, folder: &str, files: &[(&str, &str)]) {
    files
        .iter()
        .for_each(|(name, text)| _ = project.write(&format!("class/{folder}/{name}"), text));
}

/// Each student's mark and note, after checking that a run on their folder agrees.
fn marks(project: &Project) -> String {
    project.run(MARK).success();
    let rows = project.read("marks.csv");
    for row in rows.lines().skip(1) {
        let run = project.run(&format!("s --program 'class/{}'", row.split(',').next().unwrap()));
        assert_eq!(run.get_output().status.success(), row.contains("all tests passed"), "{row}");
    }
    rows
}

#[test]
fn c_files_are_joined_only_as_far_as_they_need_to_be() {
    let project = course("", &[]);
    let whole = [("main.c", MAIN), ("list.h", HEADER), ("list.c", LIST)];
    submit(&project, "main", &whole);
    submit(
        &project,
        "clutter",
        &[
            ("p.c", MAIN),
            ("list.h", HEADER),
            ("list.c", LIST),
            ("list_old.c", LIST),
            ("try.c", MAIN),
        ],
    );
    submit(
        &project,
        "alone",
        &[("p.c", "int puts(const char *); int main(void) { puts(\"4\"); }"), ("notes.c", "(]")],
    );
    submit(
        &project,
        "nested",
        &[
            ("p.c", MAIN),
            ("list.h", "#include \"sub/other.h\""),
            ("sub/other.h", "#include \"last.h\""),
            ("sub/last.h", HEADER),
            ("more.c", LIST),
        ],
    );
    submit(&project, "droppings/work", &whole);
    submit(
        &project,
        "droppings",
        &[
            ("__MACOSX/main.c", ""),
            (".git/p.c", ""),
            ("work/main.c~", ""),
            ("work/list.h.gch", "x"),
            ("work/._list.c", "x"),
        ],
    );
    submit(&project, "lacking", &whole[..2]);
    insta::assert_snapshot!(marks(&project), @"
    submission,passed,failed,automarks,note
    alone,1,0,100,all tests passed
    clutter,,,,\"the program links neither alone nor with all of list.c, list_old.c: keep only the files that belong to it, or list them in [build] `files`\"
    droppings,1,0,100,all tests passed
    lacking,0,1,0,main.c did not compile
    main,1,0,100,all tests passed
    nested,1,0,100,all tests passed
    ");
}

#[test]
fn staffs_files_win_and_a_missing_file_is_named() {
    let project = course(
        "files = ['list.c', '*.h']\nprovided = ['staff/main.c', 'staff/list.h']",
        &[("main.c", MAIN), ("list.h", HEADER)],
    );
    submit(&project, "plain", &[("list.c", LIST)]);
    submit(&project, "missing", &[("list.h", HEADER)]);
    submit(
        &project,
        "edited",
        &[("List (1).c", LIST), ("list.h", "#define SIZE 5"), ("main.c", "(]")],
    );
    submit(&project, "misnamed", &[("lists.c", LIST), ("list.h", HEADER)]);
    submit(&project, "wrapped", &[("report.pdf", ""), ("code/list.c", LIST)]);
    insta::assert_snapshot!(marks(&project), @r#"
    submission,passed,failed,automarks,note
    edited,1,0,100,all tests passed
    misnamed,1,0,100,"all tests passed; lists.c is the only source file that could be the program, so it was taken as list.c"
    missing,0,1,0,list.c is missing: found only list.h
    plain,1,0,100,all tests passed
    wrapped,1,0,100,all tests passed
    "#);
}

#[test]
fn a_header_beside_the_suites_sources_is_found_and_wins() {
    let project = course("sources = ['staff/list.c']", &[("list.c", LIST), ("list.h", HEADER)]);
    submit(&project, "plain", &[("p.c", MAIN)]);
    submit(&project, "edited", &[("p.c", MAIN), ("list.h", "#define size() 5")]);
    assert_eq!(marks(&project).matches("all tests passed").count(), 2);
}

#[test]
fn make_builds_a_fresh_copy() {
    if !has_tool("make") {
        return;
    }
    let project = course("command = ['make']\nrun = ['./list']", &[]);
    let whole = [("main.c", MAIN), ("list.h", HEADER), ("list.c", LIST), ("Makefile", MAKEFILE)];
    submit(&project, "plain", &whole);
    submit(
        &project,
        "windows/my work",
        &[&whole[..3], &[("Makefile", &MAKEFILE.replace('\n', "\r\n"))]].concat(),
    );
    submit(&project, "stale", &whole);
    project.shell("cd class/stale; sed -i.bak s/4/5/ list.h; make; mv list.h.bak list.h");
    submit(&project, "bare", &whole[..3]);
    submit(
        &project,
        "renamed",
        &[&whole[..3], &[("Makefile", &MAKEFILE.replace("-o list", "-o mine"))]].concat(),
    );
    insta::assert_snapshot!(marks(&project), @r#"
    submission,passed,failed,automarks,note
    bare,,,,"Makefile is missing: found only list.c, list.h, main.c"
    plain,1,0,100,all tests passed
    renamed,0,1,0,"the build did not make ./list, only mine"
    stale,1,0,100,all tests passed
    windows,1,0,100,all tests passed
    "#);
    assert!(!project.has("class/plain/list"));

    project
        .write("fixtures/s/staff/Makefile", MAKEFILE)
        .edit("fixtures/s/suite.toml", |text| text + "\nprovided = ['staff/Makefile']");
    submit(&project, "bare", &[("GNUmakefile", "list:\n\tfalse")]);
    assert_eq!(marks(&project).matches("all tests passed").count(), 5);
}

#[test]
fn init_learns_what_a_makefile_makes_and_define_still_works() {
    if !has_tool("make") {
        return;
    }
    let project = Project::empty();
    submit(
        &project,
        "model",
        &[("main.c", MAIN), ("list.h", HEADER), ("list.c", LIST), ("Makefile", MAKEFILE)],
    );
    project.run("init lab --reference class/model").success();
    project
        .edit("fixtures/lab/suite.toml", |text| text + "define.SIZE = '7'")
        .run("record lab")
        .success();
    assert!(project.read("golden/lab/000.transcript").contains("out| 7\n"));
}

#[test]
fn any_other_language_needs_only_run() {
    let project = course("run = ['sh', 'main.sh', 'data']", &[]);
    submit(&project, "ann", &[("main.sh", "cat \"$1/four\""), ("data/four", "4\n")]);
    submit(&project, "bo", &[("mine.sh", "echo 4")]);
    assert_says(
        &marks(&project),
        &["ann,1,0,100", "bo,0,1,0,main.sh is missing: found only mine.sh"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_build_reads_no_golden_reference_or_other_submission() {
    let project = course("command = ['./build']\nrun = ['cat', 'answer']", &[]);
    project.edit("fixtures/s/suite.toml", |text| format!("readable = ['../..']\n{text}"));
    project.script("class/honest/build", "echo 4 > answer");
    for (name, target) in [
        ("golden", "golden/s/000.transcript"),
        ("reference", "fixtures/s/reference"),
        ("other", "class/honest/build"),
    ] {
        project.script(
            &format!("class/{name}/build"),
            &format!("cat '{}' && echo 4 > answer", project.path(target).display()),
        );
    }
    for (flag, passes) in [("", 1), ("--no-sandbox", 4)] {
        project.run(&format!("{MARK} {flag}")).success();
        assert_eq!(project.read("marks.csv").matches("all tests passed").count(), passes);
    }
    project
        .script("build", "cat fixtures/s/reference && echo 4 > answer")
        .run("s --no-sandbox")
        .code(1);
}

#[test]
fn only_sources_past_a_limit_leave_a_blank() {
    let project = course("run = ['sh', 'main.sh']", &[]);
    ["fine", "large", "many", "vast"]
        .iter()
        .for_each(|name| submit(&project, name, &[("main.sh", "echo 4")]));
    for name in ["a", "b"] {
        std::fs::File::create(project.path(&format!("class/large/{name}")))
            .unwrap()
            .set_len(20 << 20)
            .unwrap();
    }
    project.shell("cd class/many; seq 10001 | xargs touch; seq -f ../vast/%g.c 2001 | xargs touch");
    assert_says(
        &marks(&project),
        &[
            "fine,1,0,100",
            "large,1,0,100",
            "many,1,0,100",
            "vast,,,,the program's folder holds more than 2000 files",
        ],
    );
}

#[test]
fn a_compiler_may_lie_beside_the_suite() {
    let project = course("compiler = './cc.sh'", &[]);
    project.script("fixtures/s/cc.sh", "exec cc -DANSWER='\"4\"' \"$@\"");
    project
        .write("p.c", "int puts(const char *); int main(void) { puts(ANSWER); }")
        .run("s")
        .success();
}

#[test]
fn a_shell_line_in_place_of_words_is_refused() {
    for build in ["command = 'make all'", "command = ['make all']", "run = ['a', '&&', 'b']"] {
        course(build, &[])
            .run("s")
            .code(2)
            .stderr(contains("suite.toml:4:"))
            .stderr(contains("no shell reads it"));
    }
}

#[test]
fn the_usual_layouts_of_a_c_project_build() {
    let project = course("", &[]);
    let tested_alone = format!("{LIST}#ifdef TEST\nint main(void) {{ return 0; }}\n#endif\n");
    let in_lib = MAIN.replace("list.h", "lib/list.h");
    let root = "#include <math.h>\n#include <stdio.h>\nint main(int n, char **a) { printf(\"%g\\n\", sqrt(16 * n)); }";
    submit(&project, "guarded", &[("main.c", MAIN), ("list.h", HEADER), ("list.c", &tested_alone)]);
    submit(
        &project,
        "include",
        &[("src/main.c", MAIN), ("include/list.h", HEADER), ("src/list.c", LIST)],
    );
    submit(&project, "lib", &[("main.c", &in_lib), ("lib/list.h", HEADER), ("lib/list.c", LIST)]);
    submit(&project, "maths", &[("p.c", root)]);
    submit(
        &project,
        "wrapped",
        &[("lab/main.c", MAIN), ("lab/list.h", HEADER), ("lab/list.c", LIST)],
    );
    assert_eq!(marks(&project).matches("all tests passed").count(), 5);
    project.command("s --root ../..").current_dir(project.path("class/include")).assert().success();
}

#[test]
fn an_executable_never_stands_in_for_the_c_beside_it() {
    let project = Project::recorded("", &tests([""]), "echo 4");
    submit(&project, "stale", &[("main.c", MAIN), ("list.h", HEADER), ("list.c", LIST)]);
    project.shell("cd class/stale && cc main.c list.c -o p");
    project.edit("class/stale/list.h", |text| text.replace('4', "5"));
    assert_says(&marks(&project), &["stale,0,1,0"]);
}

#[test]
fn a_makefile_finds_its_empty_folders_and_a_compiler_that_is_absent_costs_no_mark() {
    if !has_tool("make") {
        return;
    }
    let project = course("command = ['make']", &[]);
    let makefile = "p:\n\tcc -c list.c -o obj/list.o\n\tcc main.c obj/list.o -o p\n";
    let work = [("w/main.c", MAIN), ("w/list.h", HEADER), ("w/list.c", LIST), ("w/obj/.keep", "")];
    submit(&project, "ann", &[&work[..], &[("w/Makefile", makefile)]].concat());
    assert_says(&marks(&project), &["all tests passed"]);
    project.command("s --root ../..").current_dir(project.path("class/ann")).assert().success();
    if machine_can("! command -v clang++", "a Makefile that names an absent compiler") {
        project.write("class/ann/w/Makefile", "p:\n\tclang++ main.c\n");
        project.run(MARK).code(2).stderr(contains("calls clang++, which is not installed"));
        assert_says(&project.read("marks.csv"), &["ann,,,,"]);
    }
}

#[test]
fn python_as_editors_lay_it_out_runs_and_a_module_sent_twice_is_not_guessed_at() {
    if !has_tool("python3") {
        return;
    }
    let project = course("languages = ['python']", &[]);
    let beside = "import os\nprint(open(os.path.dirname(__file__) + '/size.txt').read())";
    submit(&project, "data", &[("p.py", beside), ("size.txt", "4")]);
    submit(
        &project,
        "src",
        &[("src/main.py", "from src.size import N\nprint(N)"), ("src/size.py", "N = 4")],
    );
    submit(&project, "web", &[("main.py", "print(4)"), ("web/main.js", "")]);
    submit(&project, "windows", &[("p.py", "#!C:\\Python311\\python.exe\r\nprint(4)")]);
    assert_eq!(marks(&project).matches("all tests passed").count(), 4);
    for (name, text) in [("p.py", "import size"), ("size.py", ""), ("size-1.py", "print(4)")] {
        project.write(&format!("canvas/ann_12_34_{name}"), text);
    }
    project.run("mark s canvas --csv canvas.csv").success();
    assert_says(&project.read("canvas.csv"), &["(size.py, size-1.py): keep one"]);
}
