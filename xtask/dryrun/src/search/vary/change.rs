//! One random change to a text. Whether the result is fit to try is judged afterwards.

use super::pieces::{self, Level, List, Number, Pieces};
use super::survey::Survey;
use crate::search::dice::Dice;
use crate::search::input::Part;

pub struct Changer<'a> {
    pub survey: &'a Survey,
    /// The numbers in the reference's source, at which its behaviour may well change.
    pub constants: &'a [f64],
    pub dice: &'a mut Dice,
}

impl Changer<'_> {
    /// `None` if the text has nothing for the change that came up.
    pub fn changed(&mut self, text: &str) -> Option<String> {
        let pieces = Pieces::of(&self.survey.part, text);
        match self.dice.below(24) {
            0..5 => self.all_numbers(text),
            5..9 => self.one_number(text),
            9..11 => self.letter(text, &pieces),
            11 | 19..22 => self.word(text, &pieces),
            12 | 22 => self.borrowed_line(text, &pieces),
            13..19 => {
                let level =
                    *self.dice.pick(&[Level::Lines, Level::Words, Level::Words, Level::Letters])?;
                let list = self.list(text, &pieces, level)?;
                Some(self.rearranged(text, list))
            }
            _ => self.white_space(text, &pieces),
        }
    }

    fn one_number(&mut self, text: &str) -> Option<String> {
        let numbers = self.survey.free_numbers(text);
        let position = self.dice.below(numbers.len());
        let number = numbers.get(position)?;
        let other = self.dice.pick(&numbers)?.value;
        let value = match self.dice.below(6) {
            0 => other,
            1 => number.value + number.step(),
            2 => number.value - number.step(),
            _ => self.value(number, position),
        };
        Some(pieces::with(text, &number.span, &number.spell(value)))
    }

    /// Often with few values between them, so that there are ties in every place.
    fn all_numbers(&mut self, text: &str) -> Option<String> {
        let numbers = self.survey.free_numbers(text);
        let (mut changed, mut done, mut values) = (String::new(), 0, Vec::<f64>::new());
        let has_ties = self.dice.one_in(2);
        let is_negative = self.dice.one_in(12);
        // The more numbers there are, the less each may stray.
        let strays = numbers.len() < 4 || self.dice.one_in(4);
        for (position, number) in numbers.iter().enumerate() {
            let (low, high) = self.survey.range(position);
            let earlier = self.dice.pick(&values).copied();
            let earlier = earlier.filter(|value| has_ties && (low..=high).contains(value));
            let value = match earlier {
                Some(value) if !self.dice.one_in(3) => value,
                _ if strays => self.value(number, position),
                _ => self.between(low, high, number),
            };
            values.push(value);
            changed += &text[done..number.span.start];
            changed += &number.spell(if is_negative { -value.abs() } else { value });
            done = number.span.end;
        }
        (done > 0).then(|| changed + &text[done..])
    }

    fn value(&mut self, number: &Number, position: usize) -> f64 {
        let (low, high) = self.survey.range(position);
        let (step, size) = (number.step(), low.abs().max(high.abs()).max(1.0));
        let nudge = [0.0, 0.0, step, -step][self.dice.below(4)];
        // Far beyond the tests, the likeliest difference is an overflow that the assignment rules out.
        let farthest = if size > 1e6 { size } else { 10.0 * size };
        let value = match self.dice.below(20) {
            0 => low + nudge,
            1 => high + nudge,
            2 => 0.0,
            3 => -self.between(step, size, number),
            4 | 5 => self.dice.pick(self.constants).map_or(1.0, |constant| constant + nudge),
            6 => 10_f64.powi(self.dice.below(farthest.log10() as usize + 1) as i32) + nudge,
            7 => self.between(high, farthest, number),
            // Of a wide range, the small numbers are as telling as the large.
            8..11 => {
                let digits = 1 + self.dice.below(size.log10() as usize + 1);
                self.between(step, 10_f64.powi(digits as i32).min(size), number)
            }
            _ => self.between(low, high, number),
        };
        value.clamp(-farthest, farthest)
    }

    fn between(&mut self, low: f64, high: f64, number: &Number) -> f64 {
        let steps = ((high - low) / number.step()).round().clamp(0.0, 1e18) as u128;
        low + self.dice.roll(steps + 1) as f64 * number.step()
    }

    /// The letters of a keyword stay as they are.
    fn list<'p>(&mut self, text: &str, pieces: &'p Pieces, level: Level) -> Option<&'p List> {
        let is_free = |list: &&List| {
            level != Level::Letters || !self.survey.keywords.contains(&text[list.span()])
        };
        self.dice.pick(&Vec::from_iter(pieces.at(level).filter(is_free))).copied()
    }

    fn letter(&mut self, text: &str, pieces: &Pieces) -> Option<String> {
        let list = self.list(text, pieces, Level::Letters)?;
        let span = self.dice.pick(&list.items)?;
        let old = text[span.clone()].chars().next()?;
        // A quotation mark or a backslash would end a call's string.
        let is_safe = |letter: &char| self.survey.part != Part::Call || !"\"'\\".contains(*letter);
        let new = match self.dice.below(8) {
            0..3 => {
                let word = self.dice.pick(&self.survey.words)?;
                *self.dice.pick(&Vec::from_iter(word.chars().filter(is_safe)))?
            }
            3 if old.is_lowercase() => old.to_ascii_uppercase(),
            3 => old.to_ascii_lowercase(),
            4 => *self.dice.pick(&['a', 'z', 'A', 'Z', '.', ',', '-', '!'])?,
            _ => {
                let kinds = ['a'..='z', 'A'..='Z', '0'..='9'];
                let kind = kinds.into_iter().find(|kind| kind.contains(&old))?;
                *self.dice.pick(&Vec::from_iter(kind))?
            }
        };
        Some(pieces::with(text, span, &new.to_string()))
    }

    fn word(&mut self, text: &str, pieces: &Pieces) -> Option<String> {
        let span = self.dice.pick(&Vec::from_iter(pieces.at(Level::Letters)))?.span();
        let is_keyword = |word: &str| self.survey.keywords.contains(word);
        // A name from the same test is the likelier to mean something there.
        let mut words = Vec::from_iter(pieces.words(text));
        if self.dice.one_in(3) {
            words = self.survey.words.iter().map(String::as_str).collect();
        }
        words.retain(|word| is_keyword(word) == is_keyword(&text[span.clone()]));
        Some(pieces::with(text, &span, self.dice.pick(&words)?))
    }

    /// From any test.
    fn borrowed_line(&mut self, text: &str, pieces: &Pieces) -> Option<String> {
        let list = pieces.at(Level::Lines).next()?;
        let theirs = Vec::from_iter(self.dice.pick(&self.survey.texts)?.lines());
        let (mut lines, line) = (list.texts(text), *self.dice.pick(&theirs)?);
        let at = self.dice.below(lines.len() + 1);
        if at < lines.len() && self.dice.one_in(2) {
            lines[at] = line
        } else {
            lines.insert(at, line)
        }
        Some(list.replaced(text, &lines))
    }

    fn rearranged(&mut self, text: &str, list: &List) -> String {
        let mut items = list.texts(text);
        let (at, other) = (self.dice.below(items.len()), self.dice.below(items.len()));
        match self.dice.below(12) {
            0..3 => _ = items.remove(at),
            3..6 => items.insert(other, items[at]),
            6 | 7 => items.swap(at, other),
            8 => items.truncate(at.min(other) + usize::from(!self.dice.one_in(4))),
            9 => items.reverse(),
            10 => items = vec![items[at]; items.len()],
            _ => {
                let length = [2 * items.len(), 2 * items.len(), 20, 101, 300][self.dice.below(5)]
                    .min(300.max(items.len()));
                items = items.iter().copied().cycle().take(length).collect();
            }
        }
        list.replaced(text, &items)
    }

    fn white_space(&mut self, text: &str, pieces: &Pieces) -> Option<String> {
        let lines =
            pieces.at(Level::Lines).next().filter(|_| self.survey.part != Part::Arguments)?;
        let line = self.dice.pick(&lines.items)?;
        let end = line.end - usize::from(text[line.clone()].ends_with('\n'));
        let (span, new) = match self.dice.below(5) {
            0 | 1 => return text.strip_suffix('\n').map(String::from),
            2 => (line.start..line.start, "\n"),
            3 => (line.start..end, ""),
            _ => {
                let gaps = text[line.clone()].match_indices(' ').map(|(at, _)| line.start + at);
                let at = *self.dice.pick(&Vec::from_iter(gaps.chain([line.start, end])))?;
                (at..at, " ")
            }
        };
        Some(pieces::with(text, &span, new))
    }
}
