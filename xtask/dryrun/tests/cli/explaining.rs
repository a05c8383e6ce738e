//! Failures as a student sees them, on the built-in 2048 suite.

use crate::support::*;

fn student(mistake: (&str, &str)) -> Project {
    let project = Project::empty();
    project.write("2048.c", reference_with(mistake));
    project
}

/// Does `action` in the fortieth move, which in the game that goes round is a `k`.
fn at_move_40(action: &str) -> Project {
    student((
        "int gain = 0;",
        &format!("static int moves; int gain = 0; if (++moves == 40) {{ {action} }}"),
    ))
}

#[test]
fn a_wrong_merge_is_shown_side_by_side_or_stacked() {
    let mut project = student(CHAINED_MERGE);
    let test = "2048 'left: a tile merges once'";
    insta::assert_snapshot!(project.output(test, 1), @"
    Testing 2048.c with suite 2048
    Test 52 (left: a tile merges once per move) - failed (incorrect output)

    === Test 52 (left: a tile merges once per move)
      At move 1 (key h): expected `4`, got `8`
      How it got there: 2048.c
      43 |   if (tile != 0) {                        16 times
      44 |     tiles[count++] = tile;                12 times
      52 |   if (next + 1 < count && tile == tiles[next + 1]) {   8 times
      53 |     tile *= 2;                            4 times
      54 |     gain += tile;                         4 times
      55 |     next++;                               4 times
      57 |   if (placed > 0 && result[placed - 1] == tile && tiles[next] == tile &…   8 times
      62 |   if (*target != result[depth]) {         16 times
      63 |     changed = 1;                          13 times
      65 |   *target = result[depth];                16 times
      68 | return changed ? gain : ILLEGAL_MOVE;
      72 | return move(board, LEFT);
      Input                         The screen before
      $ GAME2048_SIZE=4 ./2048 53   +------------------------+
       2  2  4  0                   |    2     2     4     . |
       4  4  0  8                   |                        |
       0  8  8 16                   |    4     4     .     8 |
      16  0 16 32                   |                        |
      h                             |    .     8     8    16 |
                                    |                        |
                                    |   16     .    16    32 |
                                    +------------------------+
                                    Your score is 0.
                                    >
      Expected                     Actual
      +------------------------+   +------------------------+
      |    4     4     .     . |   |    8     .     .     . |
           ^     ^                      ^     ^
      |                        |   |                        |
      |    8     8     .     . |   |   16     .     .     . |
           ^     ^                     ^^     ^
      |                        |   |                        |
      |   16    16     .     . |   |   32     .     .     . |
          ^^    ^^                     ^^     ^
      |                        |   |                        |
      |   32    32     2     . |   |   64     .     2     . |
          ^^    ^^                     ^^     ^
      +------------------------+   +------------------------+
      Your score is 60.            Your score is 180.
                    ^^                           ^^^
      >                            >
      To repeat it: dryrun 2048 52

    0 tests passed 1 tests failed
    ");
    project.env.push(("COLUMNS", "40".into()));
    let narrow = project.output(test, 1);
    assert!(narrow.contains("\n  Expected\n") && narrow.contains("\n  Actual\n"), "{narrow}");
}

#[test]
fn the_first_wrong_move_is_named_within_a_screen() {
    let output = at_move_40("gain = 2;").output("2048 'going round'", 1);
    assert_says(&output, &["At move 40 (key k): expected"]);
    assert!(output.lines().count() <= 50, "{output}");
}

#[test]
fn a_whole_line_after_the_prompt_is_named_as_a_line() {
    let output = at_move_40("return ILLEGAL_MOVE;").output("2048 'going round'", 1);
    assert_says(&output, &["an extra line: `k is not a legal move"]);
    let output = student(("return first != second;", "return 0;")).output("2048 0", 1);
    assert_says(&output, &["expected `Your score is 0.`, got `Game over"]);
}

#[test]
fn a_crash_or_a_hang_is_placed_at_its_move() {
    for (action, words) in
        [("abort();", "the program crashed"), ("for (;;) {}", "the program did not finish")]
    {
        let output = at_move_40(action).output("2048 'going round'", 1);
        assert_says(
            &output,
            &[&format!("At move 40 (key k): {words}"), "The screen before", "Your score is"],
        );
    }
    assert_says(
        &student(("int count = 0;\n    while", "int count = 0; abort(); while"))
            .output("2048 0", 1),
        &["Before the first move"],
    );
    assert_says(
        &student(("isspace(key)", "isspace(key) || key == EOF")).output("2048 0", 1),
        &["At the end of the input"],
    );
}

#[test]
fn without_steps_a_crash_is_placed_at_its_line_of_input() {
    let project = Project::recorded("", &tests([r#"stdin = "a\nb\nc\n""#]), "cat");
    project.script("p", "while read line; do [ $line = b ] && kill -SEGV $$; echo $line; done");
    assert_says(&project.output("s", 1), &["At input line 2 (`b`): the program crashed"]);
}

#[test]
fn a_failed_assert_is_shown_once_and_no_other_cause_is_guessed() {
    let project = Project::new("", &tests(["stdin = \"3\\n\"\nexpect.stdout = \"3\\n\""]));
    let body = "int n; puts(\"Number?\"); scanf(\"%d\", &n); assert(n > 5);";
    project.write(
        "p.c",
        format!("#include <assert.h>\n#include <stdio.h>\nint main(void) {{\n{body}\n}}\n"),
    );
    let output = project.output("s --program p.c", 1);
    assert_says(&output, &["The screen before", "Number?", "On stderr"]);
    assert_eq!(output.matches("Assertion").count(), 1, "{output}");
    if has_sanitizers() {
        assert_says(&output, &["The program aborted at p.c:4"]);
        assert!(!output.contains("array"), "{output}");
    }
}

#[test]
fn one_missing_space_is_told_once() {
    let project = student(("printf(\"> \")", "printf(\">\")"));
    let output = project.output("2048", 1);
    assert_says(&output, &["a space is missing after `>`", ">·Good bye", "The same happens in"]);
    assert_eq!(output.matches("===").count(), 1, "{output}");
    assert!(output.lines().filter(|line| !line.starts_with("Test ")).count() < 80);
    assert_eq!(project.output("2048 0-2 --verbose", 1).matches("===").count(), 3);
}

#[test]
fn escapes_in_output_are_shown_not_sent() {
    let project = Project::recorded("", &tests([r#"name = "\u001b[2J""#]), "echo a");
    let output = project
        .script("p", r"printf '\033[31ma\r\342\200\256\n'; printf '\033]0;x\a' >&2")
        .output("s", 1);
    assert!(!output.contains(['\x1b', '\r', '\x07', '\u{202e}']), "{output}");
    assert_says(&output, &[r"\x1b[31ma\r\u{202e}"]);
}

/// The runner under test is itself run in a terminal by another.
#[test]
fn colour_appears_only_on_a_terminal_and_not_under_no_color() {
    let inner = Project::recorded("", &tests([""]), "");
    let settings = format!(
        "terminal = true\nargs = ['s', '--root', {:?}, '--program', {:?}]",
        inner.root,
        inner.path("p")
    );
    let outer = Project::new(&settings, &tests(["", "env.NO_COLOR = '1'"]));
    outer.run(&format!("record s --no-sandbox --reference '{}'", binary().display())).success();
    assert!(outer.read("golden/s/000.transcript").contains(r"\x1b[32mpassed"));
    assert!(outer.read("golden/s/001.transcript").contains(" - passed"));
}
