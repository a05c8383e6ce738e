//! Whole inputs, varied from those of some tests.

use super::change::Changer;
use super::novelty::{Daring, Novelty, Precedents};
use super::pieces::{Level, Pieces, numbers_in};
use super::survey::{Order, Survey};
use crate::search::dice::Dice;
use crate::search::input::{Part, Texts};
use std::collections::{BTreeMap, BTreeSet};

/// Many changes have nothing to work on, or give a text that is unfit.
const MOST_TRIES: usize = 200;

pub struct Variations {
    /// Calls of one function are surveyed together.
    precedents: BTreeMap<(Part, String), Precedents>,
    /// Parts that are the same in every test, while others are not.
    fixed: BTreeSet<Part>,
    constants: Vec<f64>,
}

fn key(part: &Part, text: &str) -> (Part, String) {
    let function = if *part == Part::Call { text.split('(').next() } else { None };
    (part.clone(), function.unwrap_or_default().into())
}

impl Variations {
    /// `source` is the reference's, or empty.
    pub fn of<'a>(tests: impl Iterator<Item = &'a Texts>, source: &str) -> Self {
        let (mut texts, mut distinct) = (BTreeMap::<_, BTreeSet<&str>>::new(), BTreeSet::new());
        for own in tests {
            distinct.insert(own);
            for (part, text) in own {
                texts.entry(key(part, text)).or_default().insert(text);
            }
        }
        let is_fixed = |part: &&Part| {
            distinct.len() > 1
                && BTreeSet::from_iter(distinct.iter().map(|own| own.get(*part))).len() == 1
        };
        let fixed = texts.keys().map(|(part, _)| part).filter(is_fixed).cloned().collect();
        // Only a string of one word is likely to be held against the input.
        let strings =
            source.split(['"', '\'']).filter(|piece| !piece.contains(char::is_whitespace));
        let quoted = BTreeSet::from_iter(strings.map(String::from));
        let data =
            texts.iter().filter(|((part, _), _)| matches!(part, Part::Stdin | Part::File(_)));
        let letters = data.flat_map(|(_, all)| all).flat_map(|text| text.chars());
        let letters = BTreeSet::from_iter(letters.filter(|one| one.is_alphabetic()));
        let survey = |(key, texts): ((Part, String), _)| {
            let mut survey = Survey::of(key.0.clone(), texts, &quoted);
            // What is looked for in a text may have any letter that the text has.
            if key.0 == Part::Arguments && !survey.words.is_empty() {
                letters.iter().for_each(|&letter| _ = survey.letters.entry(letter).or_insert(1));
            }
            (key, Precedents::of(survey))
        };
        let mut constants = Vec::from_iter(numbers_in(source).iter().map(|number| number.value));
        constants.sort_by(f64::total_cmp);
        constants.dedup();
        Self { precedents: texts.into_iter().map(survey).collect(), fixed, constants }
    }

    /// Whether a change could make anything of it.
    pub fn can_vary(&self, texts: &Texts) -> bool {
        !self.parts_to_vary(texts).is_empty()
    }

    fn parts_to_vary<'a>(&self, texts: &'a Texts) -> Vec<&'a Part> {
        let has_pieces = |part: &Part, text: &str| {
            let pieces = Pieces::of(part, text);
            !pieces.numbers.is_empty() || pieces.at(Level::Words).next().is_some()
        };
        let free = texts.iter().filter(|(part, _)| !self.fixed.contains(part));
        free.filter(|(part, text)| has_pieces(part, text)).map(|(part, _)| part).collect()
    }

    /// With a few changes.
    pub fn varied(&self, texts: &Texts, daring: Daring, dice: &mut Dice) -> Texts {
        let (parts, mut varied) = (self.parts_to_vary(texts), texts.clone());
        let keeps_order = daring == Daring::Tests || dice.one_in(2);
        let mut wanted = [1, 1, 2, 2, 3, 5][dice.below(6)];
        for _ in 0..MOST_TRIES {
            let Some(&part) = dice.pick(&parts).filter(|_| wanted > 0) else { break };
            let Some(precedents) = self.precedents.get(&key(part, &texts[part])) else { continue };
            let survey = &precedents.survey;
            let mut changer = Changer { survey, constants: &self.constants, dice };
            let Some(mut changed) = changer.changed(&varied[part]) else { continue };
            if survey.order == Order::Sorted || survey.order == Order::PerhapsSorted && keeps_order
            {
                changed = survey.sorted(&changed);
            }
            let changed = survey.recounted(changed);
            if changed != varied[part]
                && changed.len() <= 4 * texts[part].len() + 4096
                && precedents.novelties(&changed).iter().all(|one| one.is_tried(daring))
            {
                varied.insert(part.clone(), changed);
                wanted -= 1;
            }
        }
        varied
    }

    pub fn is_fixed(&self, part: &Part) -> bool {
        self.fixed.contains(part)
    }

    pub fn recounted(&self, part: &Part, text: String) -> String {
        match self.precedents.get(&key(part, &text)) {
            Some(precedents) => precedents.survey.recounted(text),
            None => text,
        }
    }

    /// Whether a change leaves the keywords whole, and empties no argument.
    pub fn keeps_names(&self, part: &Part, old: &str, new: &str) -> bool {
        let Some(Precedents { survey, .. }) = self.precedents.get(&key(part, old)) else {
            return true;
        };
        let is_free = |word: &&str| !survey.keywords.contains(*word);
        let others = |text: &str| Pieces::of(part, text).words(text).filter(is_free).count();
        let has_empty = |text: &str| text.lines().any(str::is_empty);
        if *part == Part::Arguments && has_empty(new) && !has_empty(old) {
            return false;
        }
        survey.keywords.is_empty() || others(new) <= others(old)
    }

    pub fn novelties(&self, texts: &Texts) -> BTreeSet<Novelty> {
        let of_part = |(part, text): (&Part, &String)| match self.precedents.get(&key(part, text)) {
            Some(known) if known.survey.texts.binary_search(text).is_ok() => BTreeSet::new(),
            Some(known) => known.novelties(text),
            None => [Novelty::Malformed].into(),
        };
        texts.iter().flat_map(of_part).collect()
    }
}
