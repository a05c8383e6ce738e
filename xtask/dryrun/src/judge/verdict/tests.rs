use super::*;
use crate::judge::View;
use crate::judge::bytes::first_difference;
use crate::model::{Ending, Ignore, Limit, Masks, Tolerance};
use rand_chacha::rand_core::{Rng, SeedableRng};

const EXACT: Ignore = Ignore { trailing_space: false, blank_lines: false, case: false };
const SPACE: Ignore = Ignore { trailing_space: true, ..EXACT };
const BLANKS: Ignore = Ignore { blank_lines: true, ..EXACT };
const CASE: Ignore = Ignore { case: true, ..EXACT };

fn printing(stdout: impl Into<Vec<u8>>) -> Transcript {
    Transcript { stdout: stdout.into(), ..Transcript::empty(Ending::Exit(0)) }
}

fn judged(golden: &Transcript, actual: &Transcript, rules: &Rules) -> Option<Fault> {
    fault(&Expectation::recorded(golden.clone(), rules), actual, rules)
}

#[test]
fn a_difference_is_placed_in_both_outputs_as_printed() {
    let cases = [
        (EXACT, "ab\ncd\n", "ab\ncd\n", None),
        (EXACT, "ab\ncd\n", "ab\ncx y\n", Some((4..5, 4..7))),
        (EXACT, "ab\n", "ab", Some((2..2, 2..2))),
        (EXACT, "", "a", Some((0..0, 0..1))),
        (SPACE, "a \nb\n\n", "a\r\nb", None),
        (SPACE, "a  \nb\n", "a\nc\n", Some((4..5, 2..3))),
        (SPACE, "a\n", " a\n", Some((0..1, 0..2))),
        (BLANKS, "\na\n \nb\n", "a\nb\n\n", None),
        (BLANKS, "a\n\n\nb\n", "\na\nc\n", Some((4..5, 3..4))),
        (BLANKS, "a\n", "a \n", Some((1..1, 1..2))),
        (CASE, "Ab É\n", "aB é\n", None),
        (CASE, "\u{212a}\nAb\n", "k\nac\n", Some((5..6, 3..4))),
    ];
    for (ignore, expected, actual, spans) in cases {
        let found = first_difference(expected.as_bytes(), actual.as_bytes(), ignore);
        assert_eq!(found, spans.map(Into::into), "{expected:?} and {actual:?}");
    }
}

#[test]
fn the_first_fault_is_the_ending_then_each_stream_then_the_status() {
    let file = |name: &str, contents: &str| (name.to_owned(), contents.as_bytes().to_vec());
    let golden = Transcript { files: vec![file("a", "1")], ..printing("x") };
    let differs = |stream| {
        Some(Fault::Differs(Difference {
            stream,
            expected: 0..1,
            actual: 0..1,
            mismatch: Mismatch::Bytes,
        }))
    };
    let cases: [(fn(&mut Transcript), _); 8] = [
        (|_| {}, None),
        (|it| it.ending = Ending::Signal(6), Some(Fault::Crashed { signal: 6 })),
        (
            |it| (it.stdout, it.ending) = (Vec::new(), Ending::Stopped(Limit::Time)),
            Some(Fault::Stopped(Limit::Time)),
        ),
        (|it| (it.stdout, it.stderr) = (b"y".into(), b"e".into()), differs(Stream::Stdout)),
        (|it| it.files[0].1 = b"2".into(), differs(Stream::File("a".into()))),
        (|it| it.files.clear(), Some(Fault::FileMissing("a".into()))),
        (|it| it.files.push(("b".into(), Vec::new())), Some(Fault::FileUnwanted("b".into()))),
        (|it| it.ending = Ending::Exit(1), Some(Fault::WrongEnding(Ending::Exit(1)))),
    ];
    for (change, expected) in cases {
        let mut actual = golden.clone();
        change(&mut actual);
        assert_eq!(judged(&golden, &actual, &Rules::default()), expected);
    }
}

#[test]
fn any_status_is_not_any_ending() {
    let rules = Rules { any_exit: true, ..Rules::default() };
    let passes = [Ending::Exit(7), Ending::Waiting, Ending::Signal(11)]
        .map(|ending| judged(&printing(""), &Transcript::empty(ending), &rules).is_none());
    assert_eq!(passes, [true, false, false]);
}

#[test]
fn a_pass_means_equal_bytes_and_a_fault_points_at_the_first_that_differs() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut draw = || -> Vec<u8> {
        (0..random.next_u32() % 5).map(|_| b"aA \n\r\xff"[random.next_u32() as usize % 6]).collect()
    };
    for _ in 0..20_000 {
        let start = draw();
        let [expected, actual] = [(); 2].map(|()| [start.clone(), draw()].concat());
        let shared = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
        let starts = first_difference(&expected, &actual, EXACT).map(|[a, b]| (a.start, b.start));
        assert_eq!(starts, (expected != actual).then_some((shared, shared)));
        for ignore in [SPACE, BLANKS, CASE, Ignore { blank_lines: true, case: true, ..SPACE }] {
            let found = first_difference(&expected, &actual, ignore);
            assert_eq!(found.is_some(), first_difference(&actual, &expected, ignore).is_some());
            assert!(found.is_none_or(|[a, b]| expected.get(a).and(actual.get(b)).is_some()));
            let view = View::new(&expected, ignore);
            assert!((0..=view.text.len()).all(|at| view.offset_of(view.printed_offset(at)) == at));
        }
    }
}

fn comparing(comparison: Comparison, tolerance: Option<(f64, f64)>) -> Rules {
    let tolerance = tolerance.map(|(absolute, relative)| Tolerance { absolute, relative });
    Rules { comparison, tolerance, ..Rules::default() }
}

#[track_caller]
fn assert_verdicts(rules: &Rules, cases: &[(&str, &str, bool)]) {
    for &(expected, actual, passes) in cases {
        let fault = judged(&printing(expected), &printing(actual), rules);
        assert_eq!(fault.is_none(), passes, "{expected:?} and {actual:?}: {fault:?}");
    }
}

#[test]
fn tokens_are_exact_text_without_a_tolerance() {
    assert_verdicts(
        &comparing(Comparison::Tokens, None),
        &[
            ("a b\n", "\n a\t\r\nb", true),
            ("", " \n", true),
            ("a b", "ab", false),
            ("a", "a b", false),
            ("a b", "a", false),
            ("1.0", "1", false),
            ("9007199254740993", "9007199254740992", false),
            ("a", "A", false),
        ],
    );
}

#[test]
fn numbers_agree_within_either_tolerance_exactly() {
    assert_verdicts(
        &comparing(Comparison::Tokens, Some((0.1, 0.0))),
        &[
            ("1.0", "1.1", true),
            ("1.0", "1.1000000000000000001", false),
            ("100", "1e2", true),
            ("0", "-.05", true),
            ("5", "+5.", true),
            ("123456789012345678901234567890", "123456789012345678901234567891", false),
            ("1e400", "2e400", false),
            ("1", "1e999999999", false),
            ("nan", "-NaN", true),
            ("nan", "1", false),
            ("1", "nan", false),
            ("inf", "+Infinity", true),
            ("inf", "-inf", false),
            ("inf", "1e400", false),
            ("10", "1_0", false),
            ("16", "0x10", false),
            ("x=1.0", "x=1.01", false),
        ],
    );
    let relative = [
        ("1000", "1010", true),
        ("1000", "989", false),
        ("0", "0.001", false),
        ("-100", "-101", true),
    ];
    assert_verdicts(&comparing(Comparison::Tokens, Some((0.0, 0.01))), &relative);
}

#[test]
fn unordered_lines_must_come_equally_often() {
    let mut rules = comparing(Comparison::Unordered, None);
    assert_verdicts(
        &rules,
        &[
            ("a\nb\n", "b\na", true),
            ("a\na\nb\n", "a\nb\nb\n", false),
            ("a\n", "a\n\n", false),
            ("a\n", "a \n", false),
            ("", "\n", false),
        ],
    );
    rules.ignore = Ignore { blank_lines: true, case: true, ..SPACE };
    assert_verdicts(&rules, &[("a\nb\n", "\nB \n\nA\n", true), ("a\n", " a\n", false)]);
}

#[test]
fn json_goes_by_value() {
    let deep = |core: &str| format!("{}{core}{}", "[".repeat(5000), "]".repeat(5000));
    assert_verdicts(
        &comparing(Comparison::Json, None),
        &[
            (r#"{"a": 1, "b": [true, null]}"#, "{\"b\":[true,null],\n\"a\":1.0}\n", true),
            ("1 2\n", "1\n2", true),
            (r#""é""#, r#""\u00e9""#, true),
            ("[1, 2]", "[2, 1]", false),
            ("9007199254740993", "9007199254740992", false),
            ("1", "\"1\"", false),
            ("{}", r#"{"a": null}"#, false),
            ("null", "0", false),
            ("1", "1 1", false),
            ("1", "", false),
            ("[1]", "[1] x", false),
            ("not json", "not  json", false),
            (&deep("1"), &deep("2"), false),
        ],
    );
    assert_verdicts(
        &comparing(Comparison::Json, Some((0.01, 0.0))),
        &[("[1]", "[1.01]", true), ("[1]", "[1.02]", false), ("\"1\"", "\"1.0\"", false)],
    );
}

#[test]
fn wildcards_stand_for_text_and_for_lines() {
    let many = "a\n".repeat(50_000);
    assert_verdicts(
        &comparing(Comparison::Wildcards, None),
        &[
            ("took [..] ms\n", "took 12 ms\n", true),
            ("took [..] ms\n", "took 1\n2 ms\n", false),
            ("a[..]b[..]a\n", "aba\n", true),
            ("ab[..]ba\n", "aba\n", false),
            ("[..]\n", "x", false),
            ("[..]\n", "", false),
            ("a\n...\nz\n", "a\nz\n", true),
            ("a\n...\nz\n", "a\nz\nb\nz\n", true),
            ("a\n...\nz\n", "a\nz\nb\n", false),
            ("a\n...\na\n", "a\n", false),
            ("...\nb\nc\n...\n", "b\nx\nb\nc\ny", true),
            ("...\n...\nb[..]\n...\n", "a\nbc\n", true),
            ("...\nb\n...\na\n...\n", "a\nb\n", false),
            ("...\n", "", true),
            ("wait...\n", "wait for it\n", false),
            (&format!("...\n{many}b\n...\n"), &many.repeat(3), false),
        ],
    );
}

#[test]
fn wildcards_agree_with_a_regular_expression() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    let mut draw = |lines: &[&str]| -> String {
        (0..random.next_u32() % 6)
            .map(|_| format!("{}\n", lines[random.next_u32() as usize % lines.len()]))
            .collect()
    };
    for _ in 0..150 {
        let pattern = draw(&["a", "ab", "...", "...", "[..]b", "[..]a[..]"]);
        let regex = regex::Regex::new(&format!(
            "^{}$",
            pattern.replace("...\n", "(?:.*\n)*").replace("[..]", ".*")
        ))
        .unwrap();
        for _ in 0..30 {
            let actual = draw(&["a", "ab", "b"]);
            assert_verdicts(
                &comparing(Comparison::Wildcards, None),
                &[(&pattern, &actual, regex.is_match(&actual))],
            );
        }
    }
}

#[test]
fn a_mask_reaches_what_an_output_must_contain_or_lack() {
    let masks = Masks([(regex::bytes::Regex::new("[0-9]+ ms").unwrap(), "[T]".into())].into());
    let case = Case { rules: Rules { masks, ..Rules::default() }, ..Case::default() };
    let passes = [Demand::Contains, Demand::Lacks].map(|demand| {
        let patterns =
            vec![Pattern { stream: Stream::Stdout, demand: demand(b"took 7 ms".into()) }];
        verdict(
            &case,
            Ok(&mut Expectation { patterns, ..Expectation::default() }),
            &printing("took [T]"),
        ) == Verdict::Passed
    });
    assert_eq!(passes, [true, false]);
}
