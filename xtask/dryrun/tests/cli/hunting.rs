//! `dryrun hunt`.

use crate::support::*;
use predicates::str::contains;

/// A writable copy of both 2048 suites, with this mistake in the program.
fn student(mistake: (&str, &str)) -> Project {
    let project = Project::empty();
    let package = env!("CARGO_MANIFEST_DIR");
    project.shell(&format!("for f in fixtures golden; do mkdir $f; cp -R '{package}'/$f/2048 '{package}'/$f/2048-starter $f; done"));
    project.write("2048.c", reference_with(mistake));
    project
}

/// The tiles and the keys of the test that was saved last.
fn saved(project: &Project) -> (Vec<i64>, String) {
    let file: toml::Table = project.read("fixtures/2048/found.toml").parse().unwrap();
    let test = file["test"].as_array().unwrap().last().unwrap();
    let mut tiles: Vec<i64> = test["board"]
        .as_str()
        .unwrap()
        .split_whitespace()
        .map(|tile| tile.parse().unwrap())
        .filter(|&tile| tile != 0)
        .collect();
    tiles.sort();
    (tiles, test["moves"].as_str().unwrap().into())
}

#[test]
fn a_chained_merge_shrinks_to_three_tiles_and_one_key_whatever_the_jobs() {
    let project = student(CHAINED_MERGE);
    let found = project.output("hunt 2048 --seed 1 --cases 5000 --jobs 1", 1);
    assert_eq!(found, project.output("hunt 2048 --seed 1 --cases 5000 --jobs 7", 1));
    insta::assert_snapshot!(found, @r#"
    Hunting in 2048.c against fixtures/2048/reference/2048.c, with seed 1
    It already fails the suite's own test 21 (a key ends a short board, and is then played): incorrect output
    To shrink that: dryrun hunt 2048 --from 21
    Found a difference after 9 cases; shrinking it
    === The smallest input found
      At move 1 (key k): expected `4`, got `8`
      Printed by 2048.c:139
      139 | printf("%5d ", board[row][column]);
      Input
      $ GAME2048_SIZE=3 ./2048 1
      2 0 0
      2 0 0
      4 0 0
      k
      The screen before      Expected               Actual
      +------------------+   +------------------+   +------------------+
      |    2     .     . |   |    4     .     2 |   |    8     .     . |
      |                  |        ^           ^          ^           ^
      |    2     .     . |   |                  |   |                  |
      |                  |   |    4     .     . |   |    .     .     . |
      |    4     .     . |        ^                      ^
      +------------------+   |                  |   |                  |
      Your score is 0.       |    .     .     . |   |    .     .     2 |
      >                                       ^                      ^
                             +------------------+   +------------------+
                             Your score is 4.       Your score is 12.
                                           ^                      ^^
                             >                      >
      To repeat it: dryrun hunt 2048 --seed 1 --cases 9
    "#);
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn a_whole_game_shrinks_and_is_saved_with_its_goldens() {
    let project = student(CHAINED_MERGE);
    let before = "# mine\r\n\r\n[[test]] # odd\r\nid = 900\r\nboard = '2'";
    project.write("fixtures/2048/found.toml", before);
    assert_says(
        &project.output("hunt 2048 --from 'going round' --save", 1),
        &["Saved as test 10012"],
    );
    let (tiles, keys) = saved(&project);
    assert_eq!((tiles, keys.len()), (vec![2, 2, 4], 1));
    assert!(project.read("fixtures/2048/found.toml").starts_with(before));
    project.run("2048 10012").code(1).stdout(contains("incorrect output"));
    project.write("2048.c", REFERENCE).run("2048 10012").success();
    project.run("2048-starter 10012").success();
}

#[test]
fn finding_nothing_counts_the_cases() {
    student(("int won = 0;", "int won = 1 - 1;"))
        .run("hunt 2048 --cases 200")
        .success()
        .stdout(contains("No difference in 200 cases"));
}

fn counting(program: &str) -> Project {
    let settings = "args = ['{n}']\nlimits.time = '300ms'\ngenerate.n = { min = 0, max = 1000 }";
    let project = Project::recorded(settings, &tests(["n = 1"]), "echo $1");
    project.script("p", program);
    project
}

#[test]
fn a_crash_or_a_hang_is_a_difference() {
    for (action, words) in [("kill -SEGV $$", "crashed"), ("sleep 20", "did not finish")] {
        let output = counting(&format!("[ $1 -ge 7 ] && {action}; echo $1"))
            .output("hunt s --seed 1 --cases 50", 1);
        assert_says(&output, &[words, "$ ./p 7 "]);
    }
}

#[test]
fn a_failing_reference_is_reported_as_that() {
    let project = counting("echo $1");
    project
        .script("fixtures/s/reference", "kill -ABRT $$")
        .run("hunt s")
        .code(2)
        .stderr(contains("the reference itself failed (crashed: aborted)"));
}

#[test]
fn both_sides_are_shown_whole_where_the_reference_complains_or_crashes() {
    let project = counting("echo mine; echo grumble >&2");
    project.script("fixtures/s/reference", "echo half; echo 'no such n' >&2; exit 3");
    let sides = [
        "stdout| half stderr| no such n The program exited with status 0 stdout| mine stderr| grumble",
    ];
    assert_says(&project.output("hunt s", 1), &sides);
    project.script("fixtures/s/reference", "echo half; echo 'no such n' >&2; kill -SEGV $$");
    assert_says(&complaints(&project.run("hunt s").code(2).get_output().stderr), &sides);
}

#[test]
fn a_test_keeps_its_own_arguments_when_it_is_shrunk_and_saved() {
    let settings = "stdin = '{x}'\ngenerate.x = { sequence = { min = 0, max = 9 }, length = 3, separator = ' ' }";
    let project = Project::recorded(settings, &tests(["x = '1 7 3'\nargs = ['-r']"]), "cat");
    project.script("p", "if [ \"$1\" = -r ]; then tr 7 8; else cat; fi");
    assert_says(&project.output("hunt s --from 0 --save", 1), &["$ ./p -r 7 Expected"]);
    project.run("s 1").code(1).stdout(contains("./p -r"));
}

#[test]
fn several_findings_have_distinct_causes_in_generated_arguments_and_files() {
    let settings = "args = ['{flags}']\nfiles.in = '{text}'\ncompare.tolerance = 0.5\n[generate]\n\
        flags = { list = { one_of = ['-a', '-b', ['-n', { min = 100, max = 999 }]] }, length = { min = 0, max = 3 } }\n\
        text = { sequence = { min = 10, max = 69 }, length = { min = 1, max = 5 }, separator = ' ' }";
    let project =
        Project::recorded(settings, &tests(["flags = []\ntext = ''"]), "echo $# 1.0; cat in");
    project.script("p", "case \"$*\" in *-n*) echo 99 1;; *) echo $# 1.25;; esac; tr 7 x < in");
    let found = project.output("hunt s --seed 1 --cases 200 --findings 5 --save", 1);
    assert_says(
        &found,
        &[
            "./p -n 100 (and the file in) 10 ",
            "./p (and the file in) 17 ",
            "2 distinct causes in 200 cases",
            "Saved as test 2",
        ],
    );
    project.run("s").code(1).stdout(contains("1 tests passed 2 tests failed"));
}

#[test]
fn a_class_hunt_says_who_is_wrong_and_saves_the_fewest_tests() {
    let project = counting("");
    for (student, wrong) in [
        ("right", "false"),
        ("fails", "true"),
        ("high", "[ $1 -ge 900 ]"),
        ("odd", "[ $1 -gt 1 -a $(($1 % 2)) = 1 ]"),
    ] {
        project.script(&format!("class/{student}/p"), &format!("{wrong} || echo $1"));
    }
    let found = project.output("hunt s --class class --seed 1 --cases 150 --save", 1);
    assert_says(
        &found,
        &["=== high is wrong", "./p 900 ", "3 of 4 pass every test; 2 in fact wrong: high, odd"],
    );
    assert_eq!(found.matches("Saved as").count(), 1);
    assert_says(
        &project.output("hunt s --class class --cases 50", 0),
        &["1 of 4 pass every test; none differs"],
    );
}

#[test]
fn awkward_text_is_saved_as_it_was_found() {
    let settings = r#"stdin = "{text}"
        generate.text = "a \n\"\"\"\\ \t\r\u001b é ""#;
    let project = Project::recorded(settings, &tests(["text = ''"]), "cat");
    project.script("p", "").run("hunt s --save").code(1);
    assert!(
        project
            .read("golden/s/001.transcript")
            .contains("out| a\\x20\nout| \"\"\"\\ \\x09\\x0d\\x1b é\\x20\n\\ no newline")
    );
}

#[test]
fn what_is_shrunk_from_a_hidden_test_is_saved_hidden() {
    let project = counting("[ $1 = 777 ] || echo $1");
    project
        .write("fixtures/s/tests.toml", tests(["n = 777\nhidden = true"]))
        .run("hunt s --from 0 --save")
        .code(1);
    assert!(!project.has("fixtures/s/found.toml"), "the suite has that input already");
    project.script("p", "[ $1 -ge 77 ] || echo $1").run("hunt s --from 0 --save").code(1);
    assert_says(&project.read("fixtures/s/found.toml"), &["hidden = true"]);
}

#[test]
fn a_second_mistake_does_not_shrink_into_the_first() {
    let settings = "files.in = '{text}'\n[generate]\ntext = { sequence = \"1\\n\", length = { min = 0, max = 9 } }";
    let project = Project::recorded(settings, &tests(["text = ''"]), "wc -l < in");
    project.script("p", "n=$(wc -l < in); [ $n -ge 7 ] && n=1; echo $n; [ -s in ] || echo extra; [ $n != 1 -a $n -lt 7 -a -s in ] && echo extra; true");
    let found = project.output("hunt s --seed 1 --cases 100 --findings 3", 1);
    assert_says(&found, &["2 distinct causes", "(and the file in) 1 1 1 1 1 1 1 "]);
    project.script("p", "if [ -s in ]; then echo 77; else echo 0; echo extra; fi");
    assert_says(
        &project.output("hunt s --seed 1 --cases 100 --findings 3", 1),
        &["2 distinct causes"],
    );
}
