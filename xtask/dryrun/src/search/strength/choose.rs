//! Which generated cases become tests.
//!
//! The fewest cases that catch every mutant make a weak suite, since people's mistakes are narrower
//! than a mutant: they show in one direction, or at one size. So beyond those, a case is worth what
//! it does that few cases do, and doing a thing again still has some worth.

use super::fate::Catches;
use crate::search::cover::cover;
use crate::search::pool::Pool;
use std::collections::BTreeMap;

const MOST_TESTS: usize = 50;
/// What is left of a goal's worth each time that a test meets it.
const LEFT: f64 = 0.75;
/// The worth of taking a branch of the generator, where catching a mutant has 1.
const BRANCH: f64 = 2.0;

/// Positions in the pool, of no more cases than there are holes.
pub fn choose(pool: &Pool, holes: &[&Catches]) -> Vec<usize> {
    let count = pool.samples.len();
    let mut holes_by_case = vec![Vec::new(); count];
    for (hole, catches) in holes.iter().enumerate() {
        catches.by.iter().for_each(|&case| holes_by_case[case].push(hole));
    }
    let (mut worth, mut goals_by_case) = (Vec::new(), vec![Vec::new(); count]);
    for (weight, cases) in goals(pool, holes) {
        cases.iter().for_each(|&case| goals_by_case[case].push(worth.len()));
        worth.push(weight / (cases.len() as f64).sqrt());
    }
    let most = MOST_TESTS.min(holes.len()).min(count);
    let (mut chosen, mut open) = (Vec::new(), holes_by_case);
    loop {
        // Room is kept for the cases that the holes which are still open will need.
        let needed = cover(&open);
        if chosen.len() + needed.len() >= most {
            return [chosen, needed].concat();
        }
        let gain = |case: &usize| goals_by_case[*case].iter().map(|&goal| worth[goal]).sum::<f64>();
        let candidates = (0..count).rev().filter(|case| !chosen.contains(case));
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
    for (case, drawn) in pool.drawn.iter().enumerate() {
        drawn.branches.iter().for_each(|branch| by_branch.entry(branch).or_default().push(case));
    }
    // Branches go by address, so they are put in an order that is the same on every run.
    let mut branches = Vec::from_iter(by_branch.into_values());
    branches.sort();
    goals.extend(branches.into_iter().map(|cases| (BRANCH, cases)));
    goals
}
