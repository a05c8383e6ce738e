use super::*;
use crate::model::{Ending, Limit};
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
        assert_eq!(found, spans, "{expected:?} and {actual:?}");
    }
}

#[test]
fn the_first_fault_is_the_ending_then_each_stream_then_the_status() {
    let file = |name: &str, contents: &str| (name.to_owned(), contents.as_bytes().to_vec());
    let golden = Transcript { files: vec![file("a", "1")], ..printing("x") };
    let differs =
        |stream| Some(Fault::Differs(Difference { stream, expected: 0..1, actual: 0..1 }));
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
        let starts = first_difference(&expected, &actual, EXACT).map(|(a, b)| (a.start, b.start));
        assert_eq!(starts, (expected != actual).then_some((shared, shared)));
        for ignore in [SPACE, BLANKS, CASE, Ignore { blank_lines: true, case: true, ..SPACE }] {
            let found = first_difference(&expected, &actual, ignore);
            assert_eq!(found.is_some(), first_difference(&actual, &expected, ignore).is_some());
            assert!(found.is_none_or(|(a, b)| expected.get(a).and(actual.get(b)).is_some()));
            let view = View::new(&expected, ignore);
            assert!((0..=view.text.len()).all(|at| view.offset_of(view.printed_offset(at)) == at));
        }
    }
}
