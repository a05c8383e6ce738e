//! What passes, what fails, and the exit status.

use crate::support::*;
use predicates::str::contains;

#[test]
fn a_near_miss_fails_and_is_named() {
    let project = Project::recorded("", &tests([""]), r"printf 'Saved in a/b\nDone\n'");
    for (printed, words) in [
        (r"Saved in a/b \nDone\n", "an extra trailing space"),
        (r"Saved in a/b\r\nDone\r\n", "ends in CRLF"),
        ("", "nothing was printed"),
    ] {
        project.script("p", &format!("printf '{printed}'"));
        assert_says(
            &project.output("s", 1),
            &["Test 0 (tests) - failed (incorrect output)", words],
        );
    }
}

#[test]
fn a_suite_can_forgive_each_kind_of_near_miss_alone() {
    let variants =
        [("trailing-space", r"Ab \ncd"), ("blank-lines", r"\nAb\n\ncd\n"), ("case", r"aB\nCD\n")];
    let project = Project::recorded("ignore = []", &tests([""]), r"printf 'Ab\ncd\n'");
    for (ignored, _) in variants {
        project.write("fixtures/s/suite.toml", format!("program = 'p'\nignore = ['{ignored}']"));
        for (kind, printed) in variants {
            project
                .script("p", &format!("printf '{printed}'"))
                .run("s")
                .code(i32::from(kind != ignored));
        }
    }
}

#[test]
fn any_bytes_record_and_pass_again() {
    let script =
        r"printf '\0\033[1m\377\376\n> a\n$ b\n---\nexit 0\n[..]\r\n \n\\x41 '; printf 'e\0' >&2";
    let project = Project::recorded("", &tests([""]), script);
    insta::assert_snapshot!(project.output("s", 0), @"
    Testing p with suite s
    Test 0 (tests) - passed
    1 tests passed 0 tests failed
    ");
    std::fs::remove_dir_all(project.path("golden")).unwrap();
    project.write("fixtures/s/suite.toml", "program = 'p'").run("s").code(1);
    project.run("review --accept").success();
    project.run("s").success();
}

#[test]
fn nothing_in_a_golden_is_a_pattern() {
    let project = Project::recorded("", &tests([""]), "echo '[..] [CWD]'");
    project.script("p", "echo \"x $PWD\"").run("s").code(1);
}

#[test]
fn stderr_and_the_exit_status_are_judged() {
    let project = Project::recorded("", &tests(["", "exit = 'any'"]), "echo a; exit 3");
    let output = project.script("p", "echo a").output("s", 1);
    assert_says(
        &output,
        &["exited with status 0, but should have exited with status 3", "Test 1 (tests) - passed"],
    );
    assert_says(
        &project.script("p", "echo a; echo b >&2; exit 3").output("s", 1),
        &["(incorrect error output)"],
    );
}

#[test]
fn a_folder_among_the_outputs_is_judged_as_a_tree() {
    let right = "mkdir -p site/css site/empty; echo a > site/index.html; echo b > site/css/x.css";
    let project = Project::recorded("outputs = ['site']", &tests([""]), right);
    project.run("s").success();
    for (change, words) in [
        ("echo c > site/css/x.css", "in site/css/x.css, expected `b`, got `c`"),
        ("rm site/index.html", "did not write site/index.html"),
        ("rmdir site/empty", "did not write site/empty/"),
        ("touch site/extra", "wrote site/extra, which it should not"),
        ("rm -r site", "did not write site/"),
    ] {
        assert_says(&project.script("p", &format!("{right}; {change}")).output("s", 1), &[words]);
    }
}

#[test]
fn right_output_and_then_a_crash_fails_even_if_the_status_is_not_judged() {
    let project = Project::recorded(
        "exit = 'any'",
        &tests(["args = ['segfault']", "args = ['abort']"]),
        "echo ok",
    )
    .with_actor();
    assert_says(
        &project.output("s", 1),
        &["failed (crashed: segmentation fault)", "failed (crashed: aborted)"],
    );
}

#[test]
fn selecting_nothing_is_exit_2() {
    Project::new("", "").script("p", "").run("s").code(2).stderr(contains("has no tests"));
    let project = Project::recorded("", &tests([""]), "");
    for words in ["s 7", "s 0 7", "s nothing", "s 5-3", "7"] {
        project.run(words).code(2).stderr(contains("no test of suite s matches"));
    }
    project.run("t").code(2).stderr(contains("did you mean `s`?"));
}

#[test]
fn tests_are_selected_by_number_range_and_name_and_print_in_order() {
    let bodies = [
        "name = 'Slow'\nargs = ['0.3']",
        "args = ['0']",
        "args = ['0']",
        "name = 'a merge'\nargs = ['0']",
    ];
    let project = Project::recorded("", &tests(bodies), "sleep $1");
    insta::assert_snapshot!(project.output("--jobs 4 run s MERGE 0-1", 0), @"
    Testing p with suite s
    Test 0 (Slow) - passed
    Test 1 (input 0) - passed
    Test 3 (a merge) - passed
    3 tests passed 0 tests failed
    ");
    assert_eq!(project.output("3", 0), project.output("s 3", 0));
    insta::assert_snapshot!(project.output("list", 0) + &project.output("--root . list s slow", 0), @"
    Suite s: 4 tests of p
    Suite s: 4 tests of p
    Test 0 (Slow)
    ");
}

#[test]
fn exactly_256_failures_is_exit_1_and_the_flags_shorten_the_run() {
    let project = Project::recorded("", &tests([""; 256]), "echo a");
    project
        .run("s --quiet")
        .success()
        .stdout("Testing p with suite s\n256 tests passed 0 tests failed\n");
    assert!(
        project
            .script("p", "echo b")
            .output("s", 1)
            .ends_with("\n0 tests passed 256 tests failed\n")
    );
    assert_says(
        &project.output("s --fail-fast", 1),
        &["255 tests not run\n0 tests passed 1 tests failed"],
    );
    assert_eq!(project.output("s --quiet", 1).lines().count(), 258);
}

#[test]
fn a_bad_golden_never_passes_and_names_its_mend() {
    let project = Project::recorded("", &tests([""; 5]), "echo a");
    std::fs::remove_file(project.path("golden/s/000.transcript")).unwrap();
    project.edit("golden/s/001.transcript", |text| text.replace("exit 0\n", ""));
    project.edit("fixtures/s/tests.toml", |text| text.replace("id = 2", "id = 2\nstdin = 'new'"));
    project.write("golden/s/003.transcript", "").write("golden/s/004.snap", "");
    let output = project.output("s --verbose", 1);
    assert_says(
        &output,
        &[
            "000.transcript is missing",
            "001.transcript:3: it is cut short",
            "recorded for other input",
        ],
    );
    assert_says(&output, &["(two goldens)", "To mend it: dryrun record s 2", "0 tests passed"]);
    assert!(!project.has("golden/s/000.snap.new"));
    project.run("record s").success();
    project.run("s").success();
}

#[test]
fn files_as_editors_save_them_give_the_same_verdicts() {
    let project = Project::recorded(
        "",
        &tests(["stdin = \"\"\"\na\n\nb\\u0020\n\"\"\""]),
        "cat; printf '> '",
    );
    project
        .write("fixtures/t/suite.toml", "program = 'p'")
        .write("fixtures/t/t.toml", tests([""]))
        .run("t")
        .code(1);
    project.run("review --accept").success();
    let saves: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n{text}\n\n"),
    ];
    let names = [
        "fixtures/s/suite.toml",
        "fixtures/s/tests.toml",
        "golden/s/000.transcript",
        "golden/t/000.snap",
    ];
    let originals = names.map(|name| project.read(name));
    for save in saves {
        names.iter().zip(&originals).for_each(|(name, text)| _ = project.write(name, save(text)));
        project.run("").success().stdout(contains("2 tests passed"));
    }
}

#[test]
fn every_program_gets_the_same_name_a_clean_environment_and_an_empty_folder() {
    let mut project = Project::new("env = { A = 'b' }", &tests([""]));
    project.env.push(("SECRET", "x".into()));
    let source = "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v, char **e) { puts(*v); while (*e) puts(*e++); fflush(0); return system(\"ls -A\"); }";
    project.write("other-name.c", source).run("record s --reference other-name.c").success();
    insta::assert_snapshot!(project.read("golden/s/000.transcript"), @"
    dryrun transcript 1
    input 4cad3cd8cb37aab6
    out| ./p
    out| A=b
    out| PATH=/usr/local/bin:/usr/bin:/bin
    exit 0
    ");
}

#[test]
fn the_repeat_command_works_when_pasted() {
    let project = Project::recorded("", &tests([""; 2]), "echo a");
    let output =
        project.script("it's mine", "echo b").output("s --root . --program \"it's mine\"", 1);
    let command =
        output.lines().find_map(|line| line.trim().strip_prefix("To repeat it: dryrun ")).unwrap();
    assert_says(
        &project.output(command, 1),
        &["Testing it's mine", "0 tests passed 1 tests failed"],
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = Project::recorded("", &tests([""]), "");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command("s").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), complaints(&output.stderr)), (Some(141), String::new()));
}

/// Seeded pairs of nearly equal outputs, through every way of explaining them.
#[test]
fn the_verdict_is_equality_and_any_difference_can_be_shown() {
    use rand_chacha::rand_core::{Rng, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(5);
    let long = "x".repeat(450);
    let pieces = [
        "\\n",
        "\\n",
        "\\n\\n\\n\\n\\n\\n\\n\\n\\n",
        "> ",
        ">",
        " ",
        "\\r",
        "\\t",
        "ab",
        "AB",
        "7",
        "é",
        "è",
        "漢",
        "\\377",
        "\\0",
        &long,
    ];
    let mut draw = |most: u32| -> Vec<&str> {
        (0..random.next_u32() % most)
            .map(|_| pieces[random.next_u32() as usize % pieces.len()])
            .collect()
    };
    let pairs: Vec<[String; 2]> = (0..100)
        .map(|_| {
            let (start, end) = (draw(14).concat(), draw(6).concat());
            [(); 2].map(|()| format!("{start}{}{end}", draw(3).concat()))
        })
        .collect();
    let body = |[expected, actual]: &[String; 2]| {
        format!("args = ['{expected}', '{actual}']\nstdin = 'a b'")
    };
    let mut project = Project::recorded("", &tests(pairs.iter().map(body)), "printf \"$1\"");
    project.script("p", "printf \"$2\"");
    let printed =
        |format: &str| std::process::Command::new("printf").arg(format).output().unwrap().stdout;
    let differing =
        pairs.iter().filter(|[expected, actual]| printed(expected) != printed(actual)).count();
    let ignoring = "ignore = ['case', 'trailing-space', 'blank-lines']\nsteps.prompt = '> '";
    for (settings, columns) in [
        ("", "30"),
        ("steps = { prompt = '> ', each = 'key' }", "80"),
        ("steps = {}", "200"),
        (ignoring, "50"),
    ] {
        project.env = vec![("COLUMNS", columns.into())];
        project.write(
            "fixtures/s/suite.toml",
            format!("program = 'p'\nreference = 'reference'\n{settings}"),
        );
        project.run("s --junit r.xml --html r.html").code(1);
        let output = project.output("s --verbose", 1);
        assert!(settings == ignoring || output.ends_with(&format!(" {differing} tests failed\n")));
    }
}
