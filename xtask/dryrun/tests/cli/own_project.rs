//! `[project]`: a program that runs where it lies.

use crate::support::*;
use predicates::str::contains;

fn with_tests(project: &Project, tests: &str) {
    project.write("tests/fixtures/s/more.toml", tests);
}

#[test]
fn init_writes_only_a_suite_and_says_what_to_type_next() {
    let project = Project::empty();
    project.write("tests/fixtures/todo/data.json", "{}").write("tests/test_todo.py", "");
    let said = project.output("init todo --run 'python -m todo'", 0);
    assert!(said.ends_with("  dryrun add todo help -- --help\n"), "{said}");
    insta::assert_snapshot!(project.read("tests/fixtures/todo/suite.toml"), @r#"
    program = "todo"

    [project]
    run = ["python", "-m", "todo"]
    "#);
    assert_eq!(project.read("tests/fixtures/todo/data.json"), "{}");
    project.run("").code(2).stderr(contains("`dryrun add todo NAME -- ARGS`"));
    project.run("init todo --run other").code(2);
    project.run("init piped --run 'a | b'").code(2).stderr(contains("no shell reads it"));
}

#[test]
fn a_package_and_a_script_find_their_dependencies_from_any_folder() {
    if !has_tool("python3") || !has_tool("node") {
        return;
    }
    let project = Project::empty();
    project
        .write("todo/__init__.py", "WORD = 'python'")
        .write("todo/__main__.py", "import todo\nprint(todo.WORD, todo.__file__)")
        .write("node_modules/dep/index.js", "module.exports = 'node'")
        .write("bin/cli.js", "#!/usr/bin/env node\nconsole.log(require('dep'), __filename)");
    project.run("init py --run 'python3 -m todo'").success();
    project.in_shell(&[], "cd bin && dryrun init js --run cli.js").success();
    for (suite, printed) in
        [("py", "python [PROJECT]/todo/__init__.py"), ("js", "node [PROJECT]/bin/cli.js")]
    {
        project.in_shell(&[], &format!("cd todo && dryrun add {suite} one")).success();
        assert_says(&project.read(&format!("tests/golden/{suite}/one.snap")), &[printed]);
    }
    project
        .in_shell(&[], "cd tests/fixtures && dryrun")
        .success()
        .stdout(contains("2 tests passed"));

    // `--program` takes no notice of [project], and the copy that it runs lacks the package.
    project.write("tests/fixtures/js/new.toml", "[[test]]\nargs = ['x']");
    assert_says(
        &project.output("js new --program bin/cli.js", 1),
        &["Cannot find module", "give the suite a [project]"],
    );
    assert!(!project.has("tests/golden/js/new.snap.new"));
}

#[test]
fn it_reads_what_its_user_may_and_has_their_path_but_cannot_write_there() {
    let mut project = Project::own(
        "case $1 in read) helper; cat \"${0%/*}/../tests/fixtures/data\";; write) echo x > \"$0.log\" || exit 1;; esac",
    );
    project.script("tools/helper", "echo helped").write("tests/fixtures/data", "read\n");
    project.env.push(("PATH", format!("{}:/usr/bin:/bin", project.path("tools").display())));
    with_tests(
        &project,
        &tests(["args = ['read']\nexpect.stdout = \"helped\\nread\\n\"", "args = ['write']"]),
    );
    project.run("s 0").success();
    if cfg!(target_os = "linux") {
        assert_says(
            &project.output("s 1", 1),
            &["refused the program the right to write", "p.log"],
        );
        assert!(!project.has("bin/p.log") && !project.has("tests/golden/s/001.snap.new"));
    }
}

#[test]
fn transcripts_shell_lines_screens_and_hunts_take_it() {
    let project = Project::own("read word; echo \"got $word\"");
    project
        .write("tests/a.t", "  $ echo x | s\n  got x\n")
        .write("README.md", "```console\n$ s < y.txt\ngot y\n```\n")
        .write("y.txt", "y\n");
    with_tests(
        &project,
        &(tests([
            "shell = 'echo z | s'\nexpect.stdout = \"got z\\n\"",
            "keys = ['k', '<Enter>']\nexpect.stdout = \"k\\ngot k\"",
        ]) + "[[corpus]]\nglob = '../../a.t'\nformat = 'cram'\n[[corpus]]\nglob = '../../../README.md'\nformat = 'markdown'\nfiles.'y.txt' = { file = '../../../y.txt' }"),
    );
    project.run("").success().stdout(contains("4 tests passed"));

    project.script("original", "read word; echo \"got $word\" | tr -d 7");
    with_tests(&project, &tests(["stdin = \"123456\\n\"\nexpect.stdout = \"got 123456\\n\""]));
    assert_says(
        &project.output("hunt s --reference original --seed 1 --cases 500", 1),
        &["Hunting in bin/p", "smallest input"],
    );
}

#[test]
fn marking_and_packing_take_no_notice_of_it() {
    let project = Project::own("echo right");
    project.run("add s one").success();
    project.script("class/ann/s", "echo right").script("class/bo/s", "echo wrong");
    project.run("mark s class --csv m.csv --no-sandbox").success();
    assert_says(&project.read("m.csv"), &["ann,1,0,100", "bo,0,1,0"]);
    project.write("runner", "").run("pack s --for students --out s.zip --runner runner").success();
    project.shell("mkdir away && cd away && unzip -q ../s.zip && ! grep -r project fixtures");
    project.run("s --root away --program class/ann/s").success();
}

#[test]
fn what_cannot_be_started_says_what_to_do() {
    let project = Project::own("");
    with_tests(&project, &tests([""]));
    project.write("plain.py", "");
    for (settings, words) in [
        (
            "program = 's'\nproject.run = 'target/debug/s'",
            "there is no target/debug/s; build it first",
        ),
        (
            "program = 's'\nproject.run = ['no-such-tool']",
            "`no-such-tool` is not installed or not on your PATH",
        ),
        ("program = 's'\nproject.run = 'plain.py'", "put its interpreter before it"),
        ("program = 's'\nproject.run = 'python -m s'", "suite.toml:2: `run` must be a list"),
        ("program = 'bin/p'", "write program = \"p\" and project.run = \"bin/p\""),
    ] {
        project
            .write("tests/fixtures/s/suite.toml", settings)
            .run("")
            .code(2)
            .stderr(contains(words));
    }
}

#[test]
fn a_program_with_no_project_table_is_found_from_a_subfolder() {
    let project = Project::recorded("", &tests([""]), "echo hi");
    project.in_shell(&[], "cd golden/s && dryrun").success();
}

#[test]
fn a_bare_run_with_no_suite_says_how_to_start() {
    let project = Project::empty();
    project.write("src/todo/__main__.py", "").write("main.c", "");
    project.run("").code(2).stdout("").stderr(contains("dryrun init NAME --run COMMAND"));
}

#[test]
fn files_and_outputs_may_lie_in_home() {
    let test = "files.'~/.config/rc' = 'old'\nexpect.files.'~/log' = 'old'\nexpect.stdout = ''";
    let project = Project::new("", &tests([test, "expect.stdout = ''"]));
    project.script(
        "p",
        "ls; cp \"${HOME:-none}/.config/rc\" ~/log 2>/dev/null && ls -A \"$HOME\" >&2; true",
    );
    project.run("s -j1").success();
}

#[test]
fn a_repeated_test_passes_only_if_every_run_does() {
    let project = Project::new("pass_env = ['COUNTER']", &tests(["expect.stdout = \"0\\n\"", ""]));
    project.script("p", "echo . >> \"$COUNTER\"; echo $(( $(wc -l < \"$COUNTER\") / 4 ))");
    let run = |words: &str| {
        project.in_shell(
            &[],
            &format!("rm -f n; COUNTER=$PWD/n dryrun s {words} --no-sandbox --json r.json"),
        )
    };
    run("0 --repeat 3").success().stdout(contains("passed; 3 of 3 runs passed"));
    run("0 --repeat 5")
        .code(1)
        .stdout(contains("failed (incorrect output); 3 of 5 runs passed"))
        .stdout(contains("dryrun s 0 --repeat 5"));
    assert_eq!(
        project.json("r.json")["suites"][0]["tests"][0]["runs"],
        serde_json::json!({"passed": 3, "total": 5})
    );
    run("1 --repeat 5").code(1).stdout(contains("did not all print the same"));
    assert!(!project.has("golden/s/001.snap.new"));
}

#[test]
fn watching_sees_a_build_in_a_folder_of_the_projects_tool() {
    let project = Project::empty();
    project.write("target/CACHEDIR.TAG", "").script("target/debug/p", "echo old");
    project.run("init s --run target/debug/p").success();
    with_tests(&project, &tests(["expect.stdout = \"new\\n\""]));
    let log = std::fs::File::create(project.path("log")).unwrap();
    let mut watching = project.command("--watch").stdout(log).spawn().unwrap();
    eventually(|| project.read("log").contains("Watching for saves"));
    project.script("target/debug/p", "echo new");
    eventually(|| project.read("log").contains("Fixed 1 test"));
    watching.kill().unwrap();
    watching.wait().unwrap();
}

#[test]
fn a_hunt_in_which_the_reference_always_fails_says_so() {
    let suite = "reference = '/usr/bin/sort'\nargs = ['typo.txt']\nfiles.'in.txt' = '{n}'\ncompare.stderr = 'ignore'\ngenerate.n = { min = 0, max = 9 }";
    let project = Project::new(suite, "");
    project.script("p", "exec sort -r \"$@\"");
    project
        .run("hunt s --cases 20")
        .code(2)
        .stderr(contains("failed with the same output on all 20 cases"));
}
