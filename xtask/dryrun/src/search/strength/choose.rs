//! Which generated cases become tests.
//!
//! The fewest cases that catch every mutant make a weak suite, since people's mistakes are narrower
//! than a mutant: they show in one direction, or at one size. So beyond those, a case is worth what
//! it does that few cases do, and doing a thing again still has some worth.

use super::fate::Catches;
use crate::model::Case;
use crate::search::cover::cover;
use crate::search::input;
use crate::search::pool::Pool;
use crate::search::source::{Sample, Source};
use crate::search::vary::pieces::numbers_in;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

const MOST_TESTS: usize = 50;
/// What is left of a goal's worth each time that a test meets it.
const LEFT: f64 = 0.75;
/// The worth of taking a branch of the generator, where catching a mutant has 1.
const BRANCH: f64 = 2.0;
/// With more, an input is a list or a board, and has some of everything.
const MOST_NUMBERS: usize = 12;
/// Up to this many, each way of ordering them is a case of its own. Three can be ordered in 13.
const MOST_ORDERED: usize = 3;

/// Positions in the pool: no more cases than there are holes, and then one for each edge that no test has.
pub fn choose(
    source: &Source<'_>,
    pool: &Pool,
    tests: &[Sample],
    holes: &[&Catches],
) -> Vec<usize> {
    // A varied case that is unlike the tests may not be allowed, so it is taken only to close a hole.
    let is_safe = Vec::from_iter(
        pool.drawn.iter().map(|(_, drawn)| source.novelties(&drawn.input).is_empty()),
    );
    let mut chosen = for_holes(pool, holes, &is_safe);
    let safe = Vec::from_iter((0..is_safe.len()).filter(|&case| is_safe[case]));
    let numbers = Vec::from_iter(safe.iter().map(|&case| numbers_of(&pool.samples[case].case)));
    let bounds = [f64::min, f64::max]
        .map(|pick| numbers.iter().flatten().copied().reduce(pick).unwrap_or(0.0));
    let had = tests.iter().chain(chosen.iter().map(|&case| &pool.samples[case]));
    let had = HashSet::<Edge>::from_iter(had.flat_map(|one| edges(&numbers_of(&one.case), bounds)));
    let lacking = |own: &Vec<f64>| {
        edges(own, bounds).into_iter().filter(|edge| !had.contains(edge)).collect()
    };
    let for_edges = cover(&Vec::from_iter(numbers.iter().map(lacking)));
    let room = MOST_TESTS.saturating_sub(chosen.len());
    chosen.extend(for_edges.into_iter().map(|at| safe[at]).take(room));
    chosen
}

fn for_holes(pool: &Pool, holes: &[&Catches], is_safe: &[bool]) -> Vec<usize> {
    let count = pool.samples.len();
    // For each case, the holes that it would close and that are still open.
    let mut open = vec![Vec::new(); count];
    for (hole, catches) in holes.iter().enumerate() {
        let has_safe = catches.by.iter().any(|&case| is_safe[case]);
        for &case in catches.by.iter().filter(|&&case| is_safe[case] || !has_safe) {
            open[case].push(hole);
        }
    }
    let (mut worth, mut goals_by_case) = (Vec::new(), vec![Vec::new(); count]);
    for (weight, cases) in goals(pool, holes) {
        cases.iter().for_each(|&case| goals_by_case[case].push(worth.len()));
        worth.push(weight / (cases.len() as f64).sqrt());
    }
    let most = MOST_TESTS.min(holes.len()).min(count);
    let mut chosen = Vec::new();
    loop {
        // Room is kept for the cases that the holes which are still open will need.
        let needed = cover(&open);
        if chosen.len() + needed.len() >= most {
            return [chosen, needed].concat();
        }
        let gain = |case: &usize| goals_by_case[*case].iter().map(|&goal| worth[goal]).sum::<f64>();
        let candidates = (0..count).rev().filter(|case| is_safe[*case] && !chosen.contains(case));
        let Some(best) =
            candidates.max_by(|a, b| gain(a).total_cmp(&gain(b))).filter(|best| gain(best) > 0.0)
        else {
            return [chosen, needed].concat();
        };
        goals_by_case[best].iter().for_each(|&goal| worth[goal] *= LEFT);
        let closed = std::mem::take(&mut open[best]);
        open.iter_mut().for_each(|holes| holes.retain(|hole| closed.binary_search(hole).is_err()));
        chosen.push(best);
    }
}

/// Each has a weight, and the cases that meet it.
fn goals(pool: &Pool, holes: &[&Catches]) -> Vec<(f64, Vec<usize>)> {
    // Of a mutant that was given up on early, most cases are not known.
    let known = holes.iter().filter(|catches| catches.tried == pool.samples.len());
    let mut goals: Vec<_> = known.map(|catches| (1.0, catches.by.clone())).collect();
    let mut by_branch: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (case, (_, drawn)) in pool.drawn.iter().enumerate() {
        drawn.branches.iter().for_each(|branch| by_branch.entry(branch).or_default().push(case));
    }
    // Branches go by address, so they are put in an order that is the same on every run.
    let mut branches = Vec::from_iter(by_branch.into_values());
    branches.sort();
    goals.extend(branches.into_iter().map(|cases| (BRANCH, cases)));
    goals
}

/// Ties, orders and bounds among the numbers of an input. People's mistakes lie there, though a mutant
/// of a good reference may not.
#[derive(PartialEq, Eq, Hash)]
enum Edge {
    Order(Vec<Ordering>),
    /// The numbers at these positions are equal.
    Tie(usize, usize),
    AllEqual,
    Rising,
    Falling,
    Lowest,
    Highest,
    Zero,
    Negative,
    AllNegative,
}

fn numbers_of(case: &Case) -> Vec<f64> {
    let texts = input::texts_of(case, 1000);
    let numbers =
        Vec::from_iter(texts.values().flat_map(|text| numbers_in(text)).map(|number| number.value));
    if numbers.len() > MOST_NUMBERS { Vec::new() } else { numbers }
}

/// `bounds` are the lowest and the highest number of all the cases.
fn edges(numbers: &[f64], bounds: [f64; 2]) -> Vec<Edge> {
    let pairs = |most: usize| {
        (0..numbers.len().min(most)).flat_map(|later| (0..later).map(move |first| (first, later)))
    };
    let is_several = numbers.len() > 1;
    let mut found = Vec::new();
    if numbers.len() > MOST_ORDERED {
        let ties = pairs(MOST_ORDERED + 1).filter(|&(a, b)| numbers[a] == numbers[b]);
        found.extend(ties.map(|(a, b)| Edge::Tie(a, b)));
    } else if is_several {
        let order = pairs(MOST_ORDERED).map(|(a, b)| numbers[a].total_cmp(&numbers[b]));
        found.push(Edge::Order(order.collect()));
    }
    let others = [
        (Edge::AllEqual, is_several && numbers.iter().all(|&one| one == numbers[0])),
        (Edge::Rising, is_several && numbers.is_sorted_by(|a, b| a < b)),
        (Edge::Falling, is_several && numbers.is_sorted_by(|a, b| a > b)),
        (Edge::Lowest, numbers.contains(&bounds[0])),
        (Edge::Highest, numbers.contains(&bounds[1])),
        (Edge::Zero, numbers.contains(&0.0)),
        (Edge::Negative, numbers.iter().any(|&one| one < 0.0)),
        (Edge::AllNegative, is_several && numbers.iter().all(|&one| one < 0.0)),
    ];
    found.extend(others.into_iter().filter(|(_, holds)| *holds).map(|(edge, _)| edge));
    found
}
