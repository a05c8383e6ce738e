//! `contains`, `lacks` and `matches`, and signals as endings.

use crate::support::*;
use predicates::str::contains;

fn verdict(settings: &str, printed: &str, code: i32) -> String {
    let project = Project::new("", &tests([format!("{settings}\nstdin = {printed:?}")]));
    project.script("p", "cat");
    project.output("s", code)
}

#[test]
fn each_is_explained_in_its_own_terms() {
    let median = "expect.stdout = { contains = ['median is 4', 'Enter'], lacks = 'error', matches = '^the .* [0-9]$' }";
    verdict(median, "Enter:\nthe median is 4\n", 0);
    for (printed, words) in [
        ("Enter:\nthe median is 5\n", "should contain `median is 4`; line 2 comes nearest"),
        ("Enter:\nthe Median is 4\n", "has it only in another letter case"),
        ("Enter:\nthe median  is 4\n", "has it only with other white space"),
        ("the median is 4\n", "should contain `Enter`, but does not"),
        ("", "but nothing was printed"),
        ("Enter:\nthe median is 4\nan error\n", "should not contain `error`, but line 3 does"),
        (
            "Enter: the median is 4\n",
            "match the regular expression `^the .* [0-9]$`, but no part of it does",
        ),
    ] {
        assert_says(&verdict(median, printed, 1), &[words]);
    }
}

#[test]
fn ignore_is_set_for_a_test_and_never_widens_a_text() {
    let lenient = "ignore = ['case', 'trailing-space']\nexpect.stdout = ";
    verdict(
        &format!("{lenient}{{ contains = \"is 4\\n\", matches = '^it is 4$' }}"),
        "It IS 4  ",
        0,
    );
    verdict(&format!("{lenient}{{ contains = \"is 4\\n\" }}"), "it is 42\n", 1);
    verdict(&format!("{lenient}{{ lacks = 'error' }}"), "ERROR", 1);
    verdict(&format!("{lenient}'abc'"), "ABC \n", 0);
}

#[test]
fn files_and_stderr_take_them_and_a_variable_is_text_in_a_regular_expression() {
    let project = Project::new(
        "args = ['{word}']\nexpect.stderr.matches = '^{word}$'\nexpect.files.'{word}.txt'.contains = '{word}'",
        &tests(["word = 'a.c'"]),
    );
    project.script("p", r#"echo "$1" >&2; echo "is $1" > "$1.txt""#).run("s").success();
    project.script("p", r#"echo abc >&2; echo "is $1" > "$1.txt""#);
    assert_says(&project.output("s", 1), &["On stderr, the output should match"]);
    project.script("p", r#"echo "$1" >&2"#);
    assert_says(&project.output("s", 1), &["did not write a.c.txt"]);
    assert_says(&project.output("show s 0", 0), &["The file a.c.txt should contain `a.c`"]);
}

/// The other mistakes are rows in `suite/tests.rs`.
#[test]
fn a_pattern_that_says_nothing_is_refused() {
    let project = Project::new("", &tests(["expect.stdout.contains = ''"]));
    project.script("p", "").run("s").code(2).stderr(contains("tests.toml:3: `contains` is empty"));
}

#[test]
fn an_expected_signal_passes_and_no_other_ending_does() {
    let project = Project::new("", &tests(["expect = { exit = 'SIGABRT', stdout = \"a\\n\" }"]));
    project.script("p", "echo a; kill -ABRT $$").run("s").success();
    for (script, words) in [
        ("echo a; exit 134", "exited with status 134, but should have ended with SIGABRT"),
        ("echo a; kill -SEGV $$", "crashed: segmentation fault"),
        ("echo b; kill -ABRT $$", "incorrect output"),
    ] {
        assert_says(&project.script("p", script).output("s", 1), &[words]);
    }
}
