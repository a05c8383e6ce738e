//! Counting bulls and cows.

use crate::digits::{DigitWord, DigitWordAnalysis, Error};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Animal {
    Bull,
    Cow,
    Neither,
}

pub(super) struct Score {
    pub digits: Vec<(DigitWordAnalysis, Animal)>,
}

impl Score {
    /// The original makes a cow of every misplaced digit that the secret holds. Under `classic`
    /// a secret digit is used up, by its bull or else by the leftmost cow.
    pub fn new(secret: &DigitWord, guess: &DigitWord, classic: bool) -> Result<Self, Error> {
        let analyses = secret.compare(guess)?;
        let mut unused = secret.counts();
        for bull in analyses.iter().filter(|analysis| analysis.matched) {
            unused[usize::from(bull.digit.value())] -= 1;
        }
        let judge = |analysis: DigitWordAnalysis| {
            let unused = &mut unused[usize::from(analysis.digit.value())];
            let animal = if analysis.matched {
                Animal::Bull
            } else if analysis.in_word && (!classic || *unused > 0) {
                *unused = unused.saturating_sub(1);
                Animal::Cow
            } else {
                Animal::Neither
            };
            (analysis, animal)
        };
        Ok(Self { digits: analyses.into_iter().map(judge).collect() })
    }

    pub fn count(&self, animal: Animal) -> usize {
        self.digits.iter().filter(|(_, found)| *found == animal).count()
    }
}
