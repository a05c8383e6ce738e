//! Texts that are smaller than a given one: by lines, by words, by characters, and then by their numbers.

use super::pieces::{self, Level, Pieces};
use crate::search::input::Part;
use crate::search::size::{Size, chunks};

pub const PASSES: usize = 4;
const MOST_TIED: usize = 20;

pub fn smaller<'a>(
    part: &Part,
    text: &'a str,
    pass: usize,
) -> Box<dyn Iterator<Item = String> + 'a> {
    let Pieces { lists, numbers } = Pieces::of(part, text);
    let Some(level) = [Level::Lines, Level::Words, Level::Letters].get(pass).copied() else {
        // Equal numbers go down together first, in case it is their tie that matters.
        let ties = numbers.iter().map(|number| {
            Vec::from_iter(numbers.iter().filter(|other| other.value == number.value).cloned())
        });
        let ties = Vec::from_iter(ties.take(MOST_TIED).filter(|tie| tie.len() > 1));
        return Box::new(
            ties.into_iter().chain(numbers.into_iter().map(|number| vec![number])).flat_map(
                move |alike| {
                    let (value, sign) = (alike[0].value, alike[0].value.signum());
                    let halves =
                        (1..12).map(move |power| value - (value / f64::from(1 << power)).trunc());
                    let values = [
                        0.0,
                        1.0,
                        sign,
                        2.0,
                        2.0 * sign,
                        value.abs(),
                        (value / 10.0).trunc(),
                        value.trunc(),
                    ];
                    values.into_iter().chain(halves).chain([value - sign]).map(move |value| {
                        alike.iter().rfold(text.to_owned(), |text, number| {
                            pieces::with(&text, &number.span, &number.spell(value))
                        })
                    })
                },
            ),
        );
    };
    Box::new(lists.into_iter().filter(move |list| list.level == level).flat_map(move |list| {
        chunks(list.items.len()).map(move |gone| {
            let mut items = list.texts(text);
            items.drain(gone);
            list.replaced(text, &items)
        })
    }))
}

pub fn size_of<'a>(texts: impl Iterator<Item = &'a str>) -> Size {
    let mut size = Size::default();
    for text in texts {
        let numbers = pieces::numbers_in(text);
        // A number counts as one character, so that it is shrunk by its value.
        size.items +=
            text.len() + numbers.len() - numbers.iter().map(|one| one.span.len()).sum::<usize>();
        let distance = |value: f64| (2000.0 * value.abs()) as u128 + u128::from(value < 0.0);
        size.numbers += numbers.iter().map(|one| distance(one.value)).sum::<u128>();
    }
    size
}
