//! A few sets that hold between them all that many do.

use std::collections::HashSet;
use std::hash::Hash;

/// Positions of sets, in order. Greedy, and then without any that the rest make needless. Of two
/// equals the earlier is kept.
pub fn cover<T: Eq + Hash>(sets: &[Vec<T>]) -> Vec<usize> {
    let (mut covered, mut chosen) = (HashSet::<&T>::new(), Vec::new());
    loop {
        let gain = |at: &usize| sets[*at].iter().filter(|item| !covered.contains(item)).count();
        let Some(best) = (0..sets.len()).rev().max_by_key(gain).filter(|best| gain(best) > 0)
        else {
            break;
        };
        covered.extend(&sets[best]);
        chosen.push(best);
    }
    for candidate in chosen.clone() {
        let others = chosen.iter().filter(|&&at| at != candidate).flat_map(|&at| &sets[at]);
        if others.collect::<HashSet<_>>().len() == covered.len() {
            chosen.retain(|&at| at != candidate);
        }
    }
    chosen.sort_unstable();
    chosen
}

#[cfg(test)]
mod tests {
    use super::cover;

    #[test]
    fn a_set_that_the_others_make_needless_is_dropped() {
        assert_eq!(
            cover(&[vec![1, 2, 3, 4], vec![1, 2, 5], vec![3, 4, 6], vec![3, 4, 6], vec![]]),
            [1, 2]
        );
        assert_eq!(cover::<u8>(&[]), [0; 0]);
    }
}
