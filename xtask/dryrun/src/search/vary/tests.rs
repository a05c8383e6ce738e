use super::pieces::numbers_in;
use super::*;
use crate::search::dice::Dice;
use crate::search::input::{Part, Texts};
use crate::search::shrink::by_texts::{LEVELS, smaller};

fn varied(part: Part, tests: &[&str], source: &str, bold: bool) -> Vec<String> {
    let tests =
        Vec::from_iter(tests.iter().map(|text| Texts::from([(part.clone(), (*text).into())])));
    let daring = if bold { Daring::Class } else { Daring::OneProgram };
    let variations = Variations::of(tests.iter(), source);
    let one = |case: usize| {
        variations.varied(&tests[case % tests.len()], daring, &mut Dice::for_case(1, case as u64))
    };
    (0..400).map(|case| one(case)[&part].clone()).collect()
}

fn numbers(text: &str) -> Vec<f64> {
    numbers_in(text).iter().map(|number| number.value).collect()
}

#[test]
fn three_numbers_stay_three_and_take_every_order_and_only_a_class_gets_zeros_and_signs() {
    let tests = ["2 6 8\n", "9 1 4\n", "5 7 3\n"];
    let (tame, bold) =
        (varied(Part::Stdin, &tests, "", false), varied(Part::Stdin, &tests, "", true));
    assert!(tame.iter().chain(&bold).all(|text| numbers(text).len() == 3));
    assert!(
        tame.iter().all(|text| text.ends_with('\n') && numbers(text).iter().all(|&one| one > 0.0))
    );
    let order = |text: &String| {
        let all = numbers(text);
        [(0, 1), (0, 2), (1, 2)].map(|(a, b)| all[a].total_cmp(&all[b]))
    };
    assert_eq!(std::collections::BTreeSet::from_iter(tame.iter().map(order)).len(), 13);
    for sign in ["-", " 0 "] {
        assert!(bold.iter().any(|text| text.contains(sign)));
    }
    assert!(bold.iter().any(|text| !text.ends_with('\n')));
}

#[test]
fn a_count_stays_true_and_its_list_takes_other_lengths() {
    for tests in [
        ["3\n1.5 2.0 7.25\n", "2\n4.0 1.0\n"],
        ["3\n5\n6\n7\n", "2\n8\n1\n"],
        ["3 4 9 2\n", "3 8 1 7\n"],
        ["3 1.5 2.7 3", "4 6.8 2 1 0"],
    ] {
        let all =
            Vec::from_iter(varied(Part::Stdin, &tests, "", false).iter().map(|text| numbers(text)));
        assert!(all.iter().all(|own| own[0] as usize == own.len() - 1), "{tests:?}");
        assert!([1.0, 4.0].iter().all(|count| all.iter().any(|own| own[0] == *count)), "{tests:?}");
    }
}

#[test]
fn commands_keep_their_words_their_fields_and_their_ending() {
    let tests = ["push 1\npush 5\npop\nquit\n", "push 3\nshow\nquit\n"];
    let source = r#"is("push") || is("pop") || is("show") || is("quit")"#;
    for text in varied(Part::Stdin, &tests, source, true) {
        let is_a_command = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
            ["push", number] => number.parse::<i32>().is_ok(),
            [word] => ["pop", "show", "quit"].contains(&word),
            _ => false,
        };
        assert!(text.lines().all(is_a_command) && text.trim_end().ends_with("quit"), "{text}");
    }
}

#[test]
fn a_small_alphabet_is_kept_to_and_prose_gets_long_and_empty_lines_in_a_class() {
    let strands = varied(Part::Stdin, &["GATTACAGATTACA\n", "CCGGTTAACCGGTA\n"], "", false);
    assert!(strands.iter().all(|text| text.trim().chars().all(|letter| "ACGT".contains(letter))));
    let prose = varied(Part::Stdin, &["the quick fox\njumps\n", "over a lazy dog\n"], "", true);
    assert!(prose.iter().any(|text| text.lines().any(str::is_empty)));
    assert!(prose.iter().any(|text| text.lines().any(|line| line.len() > 200)));
}

#[test]
fn a_call_keeps_its_function_its_arguments_and_its_sorted_tuple() {
    let tests = [
        "find(4, (1, 3, 5, 7, 10), 'ab')",
        "find(2, (1, 2, 6, 8, 9), 'c')",
        "find(9, (2, 3, 4, 5, 6), 'de')",
    ];
    let shape = regex::Regex::new(r"^find\(\d+, \((\d+,|\d+(, \d+)+)\), '[a-z ]+'\)$").unwrap();
    let all = varied(Part::Call, &tests, "", false);
    assert!(all.iter().any(|call| call.contains(",)")));
    for call in all {
        assert!(shape.is_match(&call) && numbers(&call)[1..].is_sorted(), "{call}");
    }
}

#[test]
fn a_command_takes_no_other_fields_and_arguments_keep_their_places() {
    let tests =
        ["open ann\npay ann bob 5\n", "open bob\nadd bob 7\nshow bob\n", "open cy\nadd cy 9\n"];
    for text in varied(Part::Stdin, &tests, "'open' 'pay' 'add' 'show'", true) {
        let fields = |line: &str| {
            (line.split_whitespace().next().map(String::from), line.split_whitespace().count())
        };
        assert!(
            text.lines().all(|line| tests.concat().lines().any(|own| fields(own) == fields(line))),
            "{text}"
        );
    }
    let shape = regex::Regex::new(r"^(-[ic]\n)?[^-\n][^\n]*\nin.txt\n$").unwrap();
    let tests = ["cat\nin.txt\n", "-i\ndog\nin.txt\n", "-c\nred\nin.txt\n"];
    for words in varied(Part::Arguments, &tests, "", true) {
        assert!(shape.is_match(&words), "{words}");
    }
}

#[test]
fn short_sorted_lists_in_a_call_stay_sorted() {
    for call in varied(Part::Call, &["merge([1, 4, 9], [2, 5])", "merge([3, 8], [6])"], "", true) {
        assert!(call.split(']').all(|list| numbers(list).is_sorted()), "{call}");
    }
}

#[test]
fn no_text_makes_it_panic() {
    let signs =
        Vec::from_iter("é|-|1|0.5|\n| |(|)|,|'|\\|[|]|\"|<|a|\r|999999999999999".split('|'));
    for case in 0..60 {
        let mut dice = Dice::for_case(7, case);
        let mut text =
            || String::from_iter((0..dice.below(12)).map(|_| signs[dice.below(signs.len())]));
        for part in [Part::Stdin, Part::Call, Part::Arguments, Part::Keys] {
            let tests = [text(), text()].map(|own| Texts::from([(part.clone(), own)]));
            let variations = Variations::of(tests.iter(), "");
            let own =
                &variations.varied(&tests[0], Daring::Class, &mut Dice::for_case(1, case))[&part];
            let mut all = (0..=LEVELS.len()).flat_map(|pass| smaller(&part, own, pass).take(50));
            assert!(all.all(|one| one.len() <= 2 * own.len() + 20));
        }
    }
}
