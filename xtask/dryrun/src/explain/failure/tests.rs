use super::*;
use crate::model::{
    Case, Comparison, Diagnosis, Expectation, Ignore, Rules, Steps, Tolerance, Transcript,
};
use rand_chacha::rand_core::{Rng, SeedableRng};

fn explained(case: &Case, expected: &str, actual: &str) -> Option<Failure> {
    let printing =
        |stdout: &str| Transcript { stdout: stdout.into(), ..Transcript::empty(Ending::Exit(0)) };
    let (expected, actual) =
        (Expectation::recorded(printing(expected), &case.rules), printing(actual));
    let fault = judge::fault(&expected, &actual, &case.rules)?;
    let (expected, actual, diagnosis) = (&expected, &actual, &Diagnosis::default());
    Some(Evidence { case, expected, actual, run: None, diagnosis, in_full: false }.explain(&fault))
}

fn ignoring(trailing_space: bool, blank_lines: bool, case: bool) -> Case {
    let ignore = Ignore { trailing_space, blank_lines, case };
    Case { rules: Rules { ignore, ..Rules::default() }, ..Case::default() }
}

#[test]
fn each_near_miss_has_its_words() {
    for (printed, words) in [
        ("Saved in a/b \nDone\n", "a line ends in an extra trailing space"),
        ("Saved in a/b\nDone", "the final newline is missing"),
        ("\nSaved in a/b\nDone\n", "there is an extra blank line"),
        ("Saved in a/b\nDone\n\n", "there is an extra blank line"),
        ("Saved in a/b\n Done\n", "a line starts with an extra space"),
        (" Saved in a/b\nDone\n", "there is an extra space at the start"),
        (
            "Saved in a/b\r\nDone\r\n",
            r"a line ends in CRLF (\r\n, as on Windows) instead of a plain newline",
        ),
        ("Saved in a\\b\nDone\n", r"there is a backslash (\) where a slash (/) belongs"),
        ("Savedin a/b\nDone\n", "a space is missing after `Saved`"),
        ("Saved  in a/b\nDone\n", "there is an extra space after `Saved`"),
        ("Saved\tin a/b\nDone\n", "there is a tab where a space belongs"),
        ("Saved in a/b Done\n", "there is a space where a newline belongs"),
        ("Saved in a/b\ndone\n", "the letter case differs: expected `Done`, got `done`"),
        ("Saved in a/b\n", "the output stops early, before `Done`"),
        ("Saved in a/b\nDone\nBye\n", "the output goes on too long, with `Bye`"),
        ("Done\n", "a line is missing: `Saved in a/b`"),
        ("Done\nSaved in a/b\n", "lines are in the wrong order; first should come `Saved in a/b`"),
        ("Saved in a/b!\nDone\n", "expected the end of the line, got `!`"),
        ("Saved in a/b\nDebug\nDone\n", "there is an extra line: `Debug`"),
        ("Saved in a/c\nDone\n", "expected `b`, got `c`"),
        ("No such file\nDone\n", "expected `Saved in a/b`, got `No such file`"),
        ("", "nothing was printed"),
    ] {
        let failure = explained(&Case::default(), "Saved in a/b\nDone\n", printed).unwrap();
        assert_eq!(failure.summary, words, "{printed:?}");
    }
}

#[test]
fn one_mistake_has_one_cause_whatever_the_values() {
    let cause = |(expected, actual)| explained(&Case::default(), expected, actual).unwrap().cause;
    for (first, second, is_same) in [
        (("Sum 1\n", "Sum 2\n"), ("Sum 30\n", "Sum 7\n"), true),
        (("Sum 1\n", "Sum 2\n"), ("Mean 1\n", "Mean 2\n"), false),
        (("a\n", "a \n"), ("bc\n", "bc \n"), true),
        (("a\n", "a \n"), ("a \n", "a\n"), false),
        (("Got 1\nEnd\n", "End\n"), ("Got 22\nEnd\n", "End\n"), true),
    ] {
        assert_eq!(cause(first) == cause(second), is_same, "{first:?} and {second:?}");
    }
}

#[test]
fn lines_keep_their_numbers_when_blank_ones_are_ignored() {
    let failure =
        explained(&ignoring(false, true, false), "a\n\nb\n\nc\n\nd\n", "a\nb\nc\nx\n").unwrap();
    let lines = failure.detail.rows.iter().map(|row| (row.line, row.is_changed()));
    assert_eq!(Vec::from_iter(lines), [(1, false), (3, false), (5, false), (7, true)]);
}

#[test]
fn steps_keep_their_numbers_when_a_prompts_space_is_ignored() {
    let steps =
        Steps { name: "move".into(), prompt: Some("> ".into()), inputs: None, are_keys: false };
    let case = Case { steps: Some(steps), ..ignoring(true, false, false) };
    let failure = explained(&case, "> \n1\n> \n2\n> ", "> \n1\n> \n3\n> ").unwrap();
    assert_eq!(failure.headline(), "at move 2: expected `2`, got `3`");
}

#[test]
fn every_difference_is_shown_in_some_row() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let pieces = ["\n", "\n", "> ", " ", "\r", "ab", "AB", "7", "é", "É", "\u{212a}", "k"];
    let mut draw = |most: u32| -> String {
        (0..random.next_u32() % most)
            .map(|_| pieces[random.next_u32() as usize % pieces.len()])
            .collect()
    };
    for round in 0..8000 {
        let (start, end) = (draw(6), draw(4));
        let [expected, actual] = [(); 2].map(|()| format!("{start}{}{end}", draw(3)));
        let mut case = ignoring(round & 1 > 0, round & 2 > 0, round & 4 > 0);
        let prompt = (round & 8 > 0).then(|| "> ".into());
        case.steps = (round & 16 > 0).then(|| Steps {
            name: "step".into(),
            prompt,
            inputs: None,
            are_keys: false,
        });
        if let Some(failure) = explained(&case, &expected, &actual) {
            let is_shown = failure.detail.rows.iter().any(|row| row.is_changed());
            assert!(is_shown, "{expected:?} and {actual:?} under {case:?}");
        }
    }
}

/// The summary, and then each row with its marked parts in guillemets.
fn told(case: &Case, expected: &str, actual: &str) -> String {
    let failure = explained(case, expected, actual).unwrap();
    let span = |span: &crate::results::Span| {
        if span.changed { format!("«{}»", span.text) } else { span.text.clone() }
    };
    let side = |side: &Option<Vec<_>>| side.iter().flatten().map(span).collect::<String>();
    let rows = failure.detail.rows.iter().filter(|row| row.is_changed());
    rows.fold(failure.summary.clone(), |text, row| {
        format!("{text}\n    {} / {}", side(&row.expected), side(&row.actual))
    }) + "\n"
}

#[test]
fn each_way_of_comparing_explains_in_its_own_terms_and_marks_nothing_forgiven() {
    use Comparison::*;
    let cases = [
        (Tokens, "x 1.0 2.0\n", "x\n1.00001   2.5\n"),
        (Tokens, "a b\n", "a\n"),
        (Tokens, "a\n", "a b\n"),
        (Unordered, "a\nb\nc\n", "c\na\n"),
        (Unordered, "a\na\nb\n", "x\nb\na\n"),
        (Json, r#"{"a": [1, {"b c": 2}], "d": 1}"#, r#"{"d":1.0,"a":[1,{"b c":3}]}"#),
        (Json, r#"{"a": 1, "b": 2}"#, r#"{"a": 1}"#),
        (Json, "1\n[]\n", "1\n[true]\n"),
        (Json, "[1]", "[1,\n]"),
        (Wildcards, "took [..] ms\n", "took 12 s\n"),
        (Wildcards, "took [..] ms\n", "look 12 ms\n"),
        (Wildcards, "...\ndone\n...\n", "a\nb\n"),
        (Bytes, "Ab É one Z\n", "aB é two z\n"),
    ];
    let all = cases.map(|(comparison, expected, actual)| {
        let mut case = ignoring(false, false, comparison == Bytes);
        (case.rules.comparison, case.rules.tolerance) =
            (comparison, Some(Tolerance { absolute: 1e-3, relative: 0.0 }));
        told(&case, expected, actual)
    });
    insta::assert_snapshot!(all.concat(), @r#"
    at word 3, on line 2: expected `2.0`, got `2.5`, which is off by 0.5; the tolerance is 0.001
        x 1.0 «2.0» / 1.00001   «2.5»
    the output stops early, before word 2, `b`
        a «b» / a
    the output goes on too long, with word 2, `b`
         / a «b»
    in any order, a line is missing: `b`
        «b» / 
    in any order, `a` should come 2 times, not 1; there is an extra line: `x`
        «a» / «x»
    at $.a[1]["b c"] in the JSON: expected `2`, got `3`, which is off by 1; the tolerance is 0.001
        {"a": [1, {"b c": «2»}], "d": 1} / {"d":1.0,"a":[1,{"b c":«3»}]}
    the JSON has no $.b, which should be `2`
        {"a": 1, "b": «2»} / 
    the JSON has an extra $[1][0], which is `true`
         / [«true»]
    the output is not JSON: expected value on line 2
         / «]»
    `took 12 s` does not match `took [..] ms`
        took [..]« ms» / took 12 s
    `look 12 ms` does not match `took [..] ms`
        «took »[..] ms / «look »12 ms
    no line is left that matches `done`
        «done» / 
    expected `one`, got `two`
        Ab É «one» Z / Ab É «two» z
    "#);
}

#[test]
fn no_way_of_comparing_can_fail_to_explain() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    let pieces = ["\n", "...\n", "[..]", " ", "1", "[", "]", ",", "\"é\"", "{}", "a"];
    let mut draw = || -> String {
        (0..random.next_u32() % 6)
            .map(|_| pieces[random.next_u32() as usize % pieces.len()])
            .collect()
    };
    for round in 0..8000 {
        let mut case = ignoring(round & 4 > 0, round & 8 > 0, round & 16 > 0);
        case.rules.comparison =
            [Comparison::Tokens, Comparison::Unordered, Comparison::Json, Comparison::Wildcards]
                [round % 4];
        let (expected, actual) = (draw(), draw());
        assert!(explained(&case, &expected, &expected).is_none());
        assert!(
            explained(&case, &expected, &actual).is_none_or(|failure| !failure.summary.is_empty())
        );
    }
}
