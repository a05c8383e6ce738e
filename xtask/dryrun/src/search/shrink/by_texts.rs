//! Shrinks a test's own input, or one that was varied from it: by lines, by words, by characters, and
//! then by its numbers.

use super::descend::{Candidates, Failing, Passes, Shrinker, chunks};
use crate::error::Result;
use crate::search::input::{Drawn, Input, Part, Size};
use crate::search::vary::pieces::{self, Level, Number, Pieces};
use crate::search::vary::{Novelty, Variations};
use std::collections::BTreeSet;

pub const LEVELS: [Level; 3] = [Level::Lines, Level::Words, Level::Letters];
const MOST_TIED: usize = 20;

struct ByTexts<'a> {
    variations: &'a Variations,
    /// A varied input may depart from the tests in no new way as it shrinks.
    allowed: Option<BTreeSet<Novelty>>,
}

pub fn by_texts(
    variations: &Variations,
    is_varied: bool,
    start: Failing,
    shrinker: &Shrinker<'_>,
) -> Result<Vec<Input>> {
    let allowed = is_varied.then(|| variations.novelties(&start.drawn.input.texts));
    shrinker.descend(&ByTexts { variations, allowed }, start)
}

impl Passes for ByTexts<'_> {
    const COUNT: usize = LEVELS.len() + 1;

    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>> {
        let (input, Self { variations, allowed }) = (&best.drawn.input, self);
        let parts = input.texts.iter().filter(|(part, _)| !variations.is_fixed(part));
        Box::new(parts.flat_map(move |(part, text)| {
            smaller(part, text, pass).map(move |smaller| {
                let mut new = input.clone();
                let keeps_names = variations.keeps_names(part, text, &smaller);
                new.texts.insert(part.clone(), variations.recounted(part, smaller));
                let is_allowed = allowed
                    .as_ref()
                    .is_none_or(|allowed| variations.novelties(&new.texts).is_subset(allowed));
                (keeps_names && is_allowed).then(|| sized_by_texts(new))
            })
        }))
    }
}

/// There is a pass for each of the [`LEVELS`], and a last one for numbers.
pub fn smaller<'a>(part: &Part, text: &'a str, pass: usize) -> Candidates<'a, String> {
    let Pieces { lists, numbers } = Pieces::of(part, text);
    let Some(&level) = LEVELS.get(pass) else { return with_lower_numbers(text, numbers) };
    Box::new(lists.into_iter().filter(move |list| list.level == level).flat_map(move |list| {
        chunks(list.items.len()).map(move |gone| {
            let mut items = list.texts(text);
            items.drain(gone);
            list.replaced(text, &items)
        })
    }))
}

fn with_lower_numbers(text: &str, numbers: Vec<Number>) -> Candidates<'_, String> {
    // Equal numbers go down together first, in case it is their tie that matters.
    let equals = |one: &Number| numbers.iter().filter(|n| n.value == one.value).cloned().collect();
    let mut groups: Vec<Vec<Number>> = numbers.iter().take(MOST_TIED).map(equals).collect();
    groups.retain(|tie| tie.len() > 1);
    groups.extend(numbers.into_iter().map(|number| vec![number]));
    Box::new(groups.into_iter().flat_map(move |group| {
        let (old, sign) = (group[0].value, group[0].value.signum());
        let plain = [0.0, 1.0, sign, 2.0, 2.0 * sign, old.abs(), (old / 10.0).trunc(), old.trunc()];
        let halves = (1..12).map(move |power| old - (old / f64::from(1 << power)).trunc());
        plain.into_iter().chain(halves).chain([old - sign]).map(move |new| {
            let respell = |text: String, n: &Number| pieces::with(&text, &n.span, &n.spell(new));
            group.iter().rfold(text.to_owned(), respell)
        })
    }))
}

pub fn sized_by_texts(input: Input) -> Drawn {
    let mut size = Size::default();
    for text in input.texts.values() {
        size.items += text.len();
        for Number { span, value, .. } in pieces::numbers_in(text) {
            // A number counts as one character, so that it is shrunk by its value.
            size.items -= span.len() - 1;
            size.numbers += (2000.0 * value.abs()) as u128 + u128::from(value < 0.0);
        }
    }
    Drawn { input, size, ..Drawn::default() }
}
