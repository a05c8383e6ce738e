use super::*;
use crate::suite::{self, Root, Suite};

pub type Fails = fn(&[i64]) -> bool;

pub const LIST: &str =
    "x = { sequence = { min = 0, max = 99 }, length = { min = 0, max = 30 }, separator = ' ' }";
const LARGE: &str = "x = { list = { min = 100, max = 999 }, length = { min = 3, max = 30 } }";
const COUNTED: &str = "n = { min = 1, max = 20 }\nrow = { list = { min = -50, max = 50 }, length = '{n}' }\nx = '{n} {row}'";
const PAIRS: &str = "x = { list = [7, { one_of = [1, 2, { min = 10, max = 99 }] }], length = { min = 1, max = 9 } }";
const GRID: &str =
    "n = { one_of = [2, 3, 4] }\nx = { grid = { one_of = [0, 2, 4, 8] }, size = '{n}' }";
const FULL: &str = "n = { one_of = [2, 3, 4] }\nx = { grid = { min = 1, max = 9 }, size = '{n}', distinct = true }";

pub fn suite_with(generators: &str) -> Suite {
    let folder = tempfile::tempdir().unwrap();
    let settings = format!("program = 'p'\nstdin = '{{x}}'\n[generate]\n{generators}");
    crate::guard::write(
        &folder.path().join("fixtures/s/suite.toml"),
        crate::guard::Holds::Own,
        settings,
    )
    .unwrap();
    suite::load(&Root::at(folder.path()).unwrap(), "s").unwrap()
}

pub fn numbers(variables: &Variables) -> Vec<i64> {
    variables["x"].text().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The first few failing cases, shrunk. Every case that is tried must be `allowed`.
fn shrunk(generators: &str, jobs: usize, fails: Fails, allowed: Fails) -> Vec<Vec<i64>> {
    let suite = suite_with(generators);
    let generators = Generators::of(&suite);
    let still_fails = |Input { variables, .. }: &Input| {
        assert!(allowed(&numbers(variables)), "{variables:?}");
        Ok(fails(&numbers(variables)).then(Vec::new))
    };
    let cases = (0..).map(|case| generators.random(1, case, false).unwrap());
    let failing = cases.filter(|drawn| fails(&numbers(&drawn.input.variables))).take(8);
    let shrinker = Shrinker { jobs, still_fails: &still_fails };
    failing
        .map(|drawn| by_choices(&generators, Failing { drawn, expected: Vec::new() }, &shrinker))
        .map(|way| numbers(&way.unwrap().pop().unwrap().variables))
        .collect()
}

#[test]
fn each_kind_of_input_shrinks_to_its_plainest_failure_and_never_leaves_its_generator() {
    let cases: [(_, Fails, Fails, &[i64]); 9] = [
        ("x = { min = 0, max = 100000 }", |x| x[0] >= 4321, |_| true, &[4321]),
        (LIST, |x| x.len() >= 3, |_| true, &[0, 0, 0]),
        (LIST, |x| x.contains(&42), |_| true, &[42]),
        (LIST, |_| true, |_| true, &[]),
        (
            LARGE,
            |_| true,
            |x| x.len() >= 3 && x.iter().all(|n| (100..=999).contains(n)),
            &[100, 100, 100],
        ),
        (COUNTED, |x| x.iter().any(|&n| n < -30), |x| x[0] as usize + 1 == x.len(), &[1, -31]),
        (PAIRS, |x| x.iter().any(|&n| n > 50), |x| x.chunks(2).all(|pair| pair[0] == 7), &[7, 51]),
        (GRID, |x| x.iter().filter(|&&cell| cell > 0).count() >= 4, |_| true, &[2, 2, 2, 2]),
        (FULL, |x| x[0] == 1, |x| !x.contains(&0) && x[0] != x[1], &[1, 2, 2, 1]),
    ];
    for (generators, fails, allowed, smallest) in cases {
        shrunk(generators, 1, fails, allowed)
            .iter()
            .for_each(|found| assert_eq!(found, smallest, "{generators}"));
    }
}

#[test]
fn the_result_still_fails_and_does_not_depend_on_the_jobs() {
    let fails: Fails = |x| x.iter().sum::<i64>() % 7 == 4;
    for generators in [LIST, COUNTED, GRID] {
        let found = shrunk(generators, 1, fails, |_| true);
        assert!(found.iter().all(|smallest| fails(smallest)));
        assert_eq!(shrunk(generators, 3, fails, |_| true), found);
    }
}

#[test]
fn recorded_choices_give_the_same_case_again() {
    let root = Root::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref());
    let bundled = root
        .iter()
        .flat_map(|root| ["2048", "digits"].map(|name| suite::load(root, name).unwrap()));
    for suite in [COUNTED, PAIRS, FULL].map(suite_with).into_iter().chain(bundled) {
        let generators = Generators::of(&suite);
        for drawn in (0..100).map(|case| generators.random(2, case, case % 2 == 0).unwrap()) {
            assert_eq!(generators.again(&drawn.choices).unwrap().input, drawn.input);
        }
    }
}
