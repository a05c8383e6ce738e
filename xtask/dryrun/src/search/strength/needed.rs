//! The tests that between them catch every caught mutant, and of which none could go.

use super::fate::Catches;
use crate::error::Result;
use crate::search::cover::cover;
use std::collections::BTreeSet;

/// Most mutants have been put to only some of the tests. So a test is kept only once `put_to_all`
/// has shown a mutant that no other kept test catches. Returns positions, in order.
pub fn needed(
    tests: usize,
    mutants: &[&Catches],
    put_to_all: impl Fn(&[usize]) -> Result<Vec<Vec<usize>>>,
) -> Result<Vec<usize>> {
    let mut caught_by =
        Vec::from_iter(mutants.iter().map(|one| BTreeSet::from_iter(one.by.clone())));
    let mut is_whole = Vec::from_iter(mutants.iter().map(|one| one.tried == tests));
    let mut kept = Vec::from_iter(0..tests);
    loop {
        let catches = |test: &usize| {
            Vec::from_iter((0..mutants.len()).filter(|&at| caught_by[at].contains(test)))
        };
        let sets = Vec::from_iter(kept.iter().map(catches));
        let chosen = cover(&sets);
        kept = chosen.iter().map(|&at| kept[at]).collect();
        let is_caught_once =
            |at: &usize| kept.iter().filter(|test| caught_by[*at].contains(test)).count() == 1;
        let unproven = |&at: &usize| {
            let mut own = sets[at].iter().copied().filter(is_caught_once);
            own.clone().next().filter(|_| !own.any(|mutant| is_whole[mutant]))
        };
        let open = Vec::from_iter(chosen.iter().filter_map(unproven));
        if open.is_empty() {
            return Ok(kept);
        }
        for (&at, by) in open.iter().zip(put_to_all(&open)?) {
            caught_by[at].extend(by);
            is_whole[at] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    #[test]
    fn all_that_is_caught_stays_caught_and_each_kept_test_has_a_mutant_of_its_own() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..200 {
            let row = |_| Vec::from_iter((0..12).filter(|_| random.next_u32() % 4 == 0));
            let truth = Vec::from_iter((0..15).map(row).filter(|by| !by.is_empty()));
            // As far as the first group of four tests that catches it.
            let glimpse = |by: &Vec<usize>| {
                let tried = by[0] / 4 * 4 + 4;
                Catches { by: by.iter().copied().filter(|&test| test < tried).collect(), tried }
            };
            let seen = Vec::from_iter(truth.iter().map(glimpse));
            let put_to_all =
                |open: &[usize]| Ok(open.iter().map(|&at| truth[at].clone()).collect());
            let kept = needed(12, &Vec::from_iter(&seen), put_to_all).ok().unwrap();
            let keepers = |by: &Vec<usize>| {
                Vec::from_iter(by.iter().copied().filter(|test| kept.contains(test)))
            };
            assert!(truth.iter().all(|by| !keepers(by).is_empty()));
            assert!(kept.iter().all(|&test| truth.iter().any(|by| keepers(by) == [test])));
        }
    }
}
