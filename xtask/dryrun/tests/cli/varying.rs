//! Searches with no generator.

use crate::blanks::row;
use crate::marking::MARK;
use crate::support::*;
use predicates::prelude::*;
use predicates::str::contains;

fn largest(rule: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{\n int a, b, c;\n if (scanf(\"%d %d %d\", &a, &b, &c) != 3) return 1;\n printf(\"%d is the largest\\n\", {rule});\n}}"
    )
}
const RIGHT: &str = "a >= b && a >= c ? a : b >= c ? b : c";
const WRONG_ON_TIES: &str = "a > b && a > c ? a : b > a && b > c ? b : c";
const PAIRS: &str = "[[corpus]]\nglob = 't/*.in'\nstdin = { file = '{path}' }\nexpect.stdout = { file = '{stem}.out' }";

fn corpus(table: &str) -> Project {
    let project = Project::new("reference = 'model.c'", table);
    project.write("fixtures/s/model.c", largest(RIGHT));
    for (name, input, answer) in [("a", "1 2 3", 3), ("b", "6 2 1", 6), ("c", "4 9 5", 9)] {
        project.write(&format!("fixtures/s/t/{name}.in"), format!("{input}\n"));
        project.write(&format!("fixtures/s/t/{name}.out"), format!("{answer} is the largest\n"));
    }
    project
}

#[test]
fn a_corpus_is_hunted_by_its_own_inputs_and_the_finding_is_saved_as_a_test() {
    let project = corpus(PAIRS);
    // It is wrong only on what no test shows to be allowed.
    project.write("p.c", largest(&format!("a > 0 ? {RIGHT} : 0")));
    assert_says(
        &project.output("hunt s --seed 1 --cases 200", 0),
        &["varied from 3 tests", "No difference in 200"],
    );
    project.write("p.c", largest(WRONG_ON_TIES)).run("s").success();
    let found = project.output("hunt s --seed 1 --cases 200 --save --jobs 1", 1);
    assert_says(&found, &["$ ./p 2 2 1", "this input was varied from test", "Saved as test 0"]);
    assert_says(
        &project.read("fixtures/s/found.toml"),
        &["2 2 1", "expect.stdout", "2 is the largest"],
    );
    assert_says(&project.output("s", 1), &["3 tests passed 1 tests failed"]);
    assert_says(
        &project.output("hunt s --seed 1 --cases 1", 1),
        &["It already fails the suite's own test 0", "hunt s --from 0"],
    );
    project.write("p.c", largest(RIGHT)).run("s").success();
}

#[test]
fn a_pattern_is_carried_over_so_that_a_prompt_of_ones_own_is_no_difference() {
    let table = "[[corpus]]\nglob = 't/*.out'\neach = '(?<n>\\d+) is'\nstdin = { file = '{stem}.in' }\nexpect.stdout.matches = '(^|[^-\\d]){n} is the [lL]argest'";
    let project = corpus(table);
    let chatty = |rule: &str| largest(rule).replace("%d is the l", "So: %d is the L");
    project.write("p.c", chatty(RIGHT)).run("hunt s --seed 1 --cases 200").success();
    project.write("p.c", chatty(WRONG_ON_TIES)).run("hunt s --seed 1 --cases 200 --save").code(1);
    project.run("s").code(1);
    project.write("p.c", chatty(RIGHT)).run("s").success().stdout(contains("4 tests passed"));
}

#[test]
fn in_a_class_the_others_decide_and_what_most_get_otherwise_is_shown_apart() {
    let project = corpus(PAIRS);
    // The reference alone takes a zero for the end of the input.
    project.write("fixtures/s/model.c", largest(&format!("a == 0 ? -7 : {RIGHT}")));
    for student in ["ann", "bo", "cy"] {
        project.write(&format!("class/{student}/p.c"), largest(RIGHT));
    }
    project.write("class/ties/p.c", largest(WRONG_ON_TIES));
    project.write("class/signs/p.c", largest(&format!("a < 0 && b < 0 && c < 0 ? 0 : {RIGHT}")));
    let said = project.output("hunt s --class class --seed 1 --save", 1);
    assert_says(
        &said,
        &[
            "5 of 5 pass every test; 1 unlike the reference on the inputs above",
            "1 unlike the reference only on input that is unlike any test: signs",
            "delete it if that is not allowed",
            "-1 -1 -1",
            "Unlike any test, it has a negative number",
            "of the 4 other submissions that pass every test, 4 agree",
            "most of the class differs from the reference, so nobody is accused",
            "5 of 5 differ",
        ],
    );
    project.run(MARK).success();
    assert!(
        row(&project, "ann").0 == "100"
            && row(&project, "ties").0 != "100"
            && row(&project, "signs").0 != "100"
    );
}

#[test]
fn what_comes_from_a_hidden_test_stays_hidden() {
    let project = Project::recorded(
        "",
        &tests(["stdin = \"plain words\\n\"", "stdin = \"a CLASSIFIED 17\\n\"\nhidden = true"]),
        "cat",
    );
    project.script("p", "sed 's/CLASSIFIED [2-9]/wrong/'");
    let hunt = "hunt s --seed 1 --cases 300";
    project
        .run(hunt)
        .code(1)
        .stdout(contains("only --reveal shows it").and(contains("CLASSIFIED").not()));
    project.run(&format!("{hunt} --reveal --save")).code(1).stdout(contains("CLASSIFIED"));
    assert_says(&project.read("fixtures/s/found.toml"), &["hidden = true"]);
    project.run("s").code(1).stdout(contains("CLASSIFIED").not());
}

#[test]
fn any_failing_test_is_shrunk_by_lines_words_and_characters() {
    let text = "\"one line\\nthe quick zebra jumps\\nlast line\\n\"";
    for (settings, test, name) in [
        ("", format!("[[test]]\nid = 1\nstdin = {text}"), "1"),
        (
            "stdin = '{text}'\ngenerate.text = { one_of = ['a', 'b'] }",
            format!("[[test]]\nid = 1\ntext = {text}"),
            "1",
        ),
        (
            "",
            "[[corpus]]\nglob = 'long.txt'\nargs = ['in']\nfiles.in = { file = '{path}' }".into(),
            "long",
        ),
    ] {
        let project = Project::new(&format!("reference = 'model'\n{settings}"), &test);
        project.write("fixtures/s/long.txt", "one line\nthe quick zebra jumps\nlast line\n");
        project
            .script("fixtures/s/model", "cat $1")
            .script("p", "cat $1 | tr z Z")
            .run("record s")
            .success();
        let said = project.output(&format!("hunt s --from {name} --save"), 1);
        assert_says(&said, &["z Expected Actual z Z", "Saved as test"]);
        assert_says(&project.output("s", 1), &["0 tests passed 2 tests failed"]);
    }
}

#[test]
fn calls_are_varied_and_an_input_that_the_reference_refuses_is_dropped() {
    let call = |(call, value)| format!("call = '{call}'\nexpect.stdout = \"{value}\\n\"");
    let project = Project::new(
        "reference = 'model.py'",
        &tests([("place(4, [1, 5, 9])", 1), ("place(8, [2, 7])", 2)].map(call)),
    );
    let right = "def place(x, items):\n    assert items == sorted(items)\n    return sum(item < x for item in items)\n";
    project
        .write("fixtures/s/model.py", right)
        .write("p.py", "import bisect\ndef place(x, items): return bisect.bisect_left(items, x)");
    assert_says(&project.output("hunt s --seed 1 --cases 100", 0), &["more were dropped"]);
    project.edit("p.py", |old| old.replace("_left", "_right"));
    let found = project.output("hunt s --seed 1 --cases 100 --save", 1);
    assert!(regex::Regex::new(r">>> place\(\d, \[\d\]\)").unwrap().is_match(&found), "{found}");
    assert_says(&project.output("s", 1), &["2 tests passed 1 tests failed"]);
}

#[test]
fn an_input_on_which_the_reference_overflows_accuses_nobody() {
    let square = |kind: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ {kind} n; int read; scanf(\"%d\", &read); n = read; printf(\"%ld\", (long)(n * n)); }}"
        )
    };
    let project = Project::new("reference = 'model.c'", &tests(["stdin = '3'", "stdin = '40000'"]));
    project
        .write("fixtures/s/model.c", square("int"))
        .write("p.c", square("long"))
        .run("record s")
        .success();
    if has_sanitizers() {
        assert_says(&project.output("hunt s --seed 1 --cases 200", 0), &["more were dropped"]);
    }
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn a_grown_suite_has_every_order_and_tie_and_names_that_tell_nothing() {
    let generated = "stdin = '{a} {b} {c}'\n[generate]\na = { min = -900, max = 900 }\nb = { like = 'a' }\nc = { like = 'a' }";
    let with_generator = Project::new(&format!("reference = 'model.c'\n{generated}"), "");
    with_generator.write("fixtures/s/model.c", largest(RIGHT));
    for project in [corpus(PAIRS), with_generator] {
        project.run("strength s --seed 1 --save").success();
        let grown = project.read("fixtures/s/found.toml");
        let names = Vec::from_iter(grown.lines().filter(|line| line.starts_with("name")));
        assert!(
            names.iter().zip(0..).all(|(name, id)| *name == format!("name = \"grown {id}\"")),
            "{grown}"
        );
        for tie in [
            "a == b && b < c",
            "a == b && b > c",
            "a == c && b > c",
            "b == c && a < b",
            "a == b && b == c",
        ] {
            project.write("p.c", largest(&format!("{tie} ? 12345 : {RIGHT}"))).run("s").code(1);
        }
        project.write("p.c", largest(RIGHT)).run("s").success();
    }
}

#[test]
fn a_suite_with_nothing_to_vary_says_what_to_add() {
    let project = Project::recorded("", &tests([""]), "echo a");
    project.run("hunt s").code(2).stderr(contains("whose input could be varied"));
}

#[test]
fn like_draws_a_text_afresh_and_numbers_may_have_decimal_places() {
    let generators = "stdin = '{all}'\n[generate]\nwhole = { min = 0, max = 99 }\npart = { min = -0.5, max = 9.5, places = 2 }\n\
                      pair = '{whole}:{part}'\nall = { sequence = { like = 'pair' }, length = 2, separator = \"\\n\" }";
    let project = Project::new(&format!("reference = 'model'\n{generators}"), "");
    project.script("fixtures/s/model", "echo 1").script("p", "sort -u | wc -l | tr -d ' '");
    assert_says(&project.output("hunt s --seed 1 --cases 5", 1), &["0:0.00", "0:0.01"]);
    project.edit("fixtures/s/suite.toml", |old| old.replace(", places = 2", ""));
    project.run("hunt s").code(2).stderr(contains("places = 2"));
}

#[test]
fn no_mistake_is_planted_in_code_that_is_not_built() {
    let sources = [
        (
            "c",
            "#include <stdio.h>\nint main(void) {\n#ifdef _WIN32\n puts(\"dead\");\n#else\n if (getchar() > 0) puts(\"alive\");\n#endif\n}",
        ),
        (
            "rs",
            "fn main() { if false { println!(\"alive\"); } }\n#[cfg(test)]\nmod tests { fn dead() -> i32 { 5 } }\n#[test]\nfn dead() { assert!(1 < 2); }",
        ),
    ];
    for (ending, source) in sources {
        if ending == "rs" && !has_tool("rustc") {
            continue;
        }
        let project = Project::new(&format!("reference = 'model.{ending}'"), &tests([""]));
        project.write(&format!("fixtures/s/model.{ending}"), source).run("record s").success();
        project.run("strength s --seed 1 --json found.json").success();
        let survivors = project.json("found.json")["survivors"].to_string();
        assert!(survivors.contains("~alive") && !survivors.contains("dead"), "{survivors}");
    }
}
