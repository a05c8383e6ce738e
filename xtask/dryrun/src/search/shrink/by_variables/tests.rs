use super::*;
use crate::search::generate::Generators;
use crate::search::shrink::by_choices::tests::{Fails, LIST, numbers, suite_with};

const GRID: &str = "n = { one_of = [2, 3, 4] }\nx = { grid = { one_of = [0, 2, 4, 8] }, size = '{n}' }\n[env]\nN = '{n}'";

fn shrunk(suite: &Suite, start: &Variables, jobs: usize, fails: fn(&[i64]) -> bool) -> Variables {
    let input = Input { variables: start.clone(), ..Input::default() };
    let start = Failing { drawn: Drawn { input, ..Drawn::default() }, expected: Vec::new() };
    let still_fails = |input: &Input| Ok(fails(&numbers(&input.variables)).then(Vec::new));
    let shrinker = Shrinker { jobs, still_fails: &still_fails };
    by_variables(suite, start, &shrinker).unwrap().pop().unwrap().variables
}

fn failing_cases(suite: &Suite, fails: fn(&[i64]) -> bool) -> impl Iterator<Item = Variables> {
    let generators = Generators::of(suite);
    let cases = (0..).map(move |case| generators.random(1, case, false).unwrap().input.variables);
    cases.filter(move |variables| fails(&numbers(variables))).take(10)
}

#[test]
fn each_kind_of_input_shrinks_to_its_plainest_failure() {
    let cases: [(_, Fails, &[i64]); 5] = [
        ("x = { min = 0, max = 100000 }", |x| x[0] >= 7, &[7]),
        (LIST, |x| x.len() >= 3, &[0, 0, 0]),
        (LIST, |x| x.contains(&42), &[42]),
        (LIST, |_| true, &[]),
        (GRID, |x| x.iter().filter(|&&cell| cell > 0).count() >= 4, &[2, 2, 2, 2]),
    ];
    for (generators, fails, smallest) in cases {
        let suite = suite_with(generators);
        for start in failing_cases(&suite, fails) {
            assert_eq!(numbers(&shrunk(&suite, &start, 1, fails)), smallest, "{start:?}");
        }
    }
}

#[test]
fn the_result_still_fails_is_no_longer_and_does_not_depend_on_the_jobs() {
    let fails: fn(&[i64]) -> bool = |x| x.iter().sum::<i64>() % 7 == 4;
    for suite in [LIST, GRID].map(suite_with) {
        for start in failing_cases(&suite, fails) {
            let smallest = shrunk(&suite, &start, 1, fails);
            assert!(
                fails(&numbers(&smallest)) && numbers(&smallest).len() <= numbers(&start).len()
            );
            assert_eq!(shrunk(&suite, &start, 3, fails), smallest);
        }
    }
}
