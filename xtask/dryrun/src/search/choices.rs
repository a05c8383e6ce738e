//! The choices that made a generated value. Whatever is done to them, drawing from them again
//! gives something that the generator could have given.

use crate::model::decimal;
use crate::suite::{Generator, Grid, Variables};

/// It has its generator's shape. Where it has not, it counts as the simplest choice.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Choice {
    #[default]
    Simplest,
    Number(i64),
    /// Which of several generators, and the choices within it.
    Pick(usize, Box<Choice>),
    Words(Vec<Choice>),
    Items(Box<Items>),
    Grid(Box<GridChoice>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Items {
    pub length: Choice,
    /// The variable that gave the length, if one did.
    pub length_from: Option<String>,
    pub items: Vec<Choice>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct GridChoice {
    pub cells: Vec<Choice>,
    /// The line, the depth along it, and whether it is a column.
    pub twin: [usize; 3],
    pub planted_at: usize,
    pub planted: Choice,
    pub kept: usize,
}

/// Bounds a search through generators that share helpers, which may have very many paths.
const DEEPEST: usize = 8;

impl Choice {
    /// The earliest choice that gives this text, among numbers and fixed texts.
    pub fn giving(generator: &Generator, text: &str) -> Option<Self> {
        let leaf = |generator: &Generator| match generator {
            Generator::Text(template) if template.names().next().is_none() => {
                (template.fill(&Variables::new()) == text).then_some(Self::Simplest)
            }
            Generator::Number { min, max, places } => {
                let number = decimal::read(text, *places)
                    .filter(|units| decimal::written(*units, *places) == text);
                number.filter(|number| (*min..=*max).contains(number)).map(Self::Number)
            }
            _ => None,
        };
        search(generator, &leaf, DEEPEST)
    }

    /// A choice that gives these cells, of a grid of this size.
    pub fn giving_grid(generator: &Generator, cells: &[String], size: usize) -> Option<Self> {
        [false, true].into_iter().find_map(|distinct| {
            let leaf = |generator: &Generator| match generator {
                Generator::Grid(grid) if grid.distinct == distinct && !grid.twin => {
                    of_grid(grid, cells, size)
                }
                _ => None,
            };
            search(generator, &leaf, DEEPEST)
        })
    }

    /// Its numbers, but for the lengths of sequences.
    pub fn numbers(&mut self) -> Vec<&mut i64> {
        match self {
            Self::Number(number) => vec![number],
            Self::Pick(_, inner) => inner.numbers(),
            Self::Words(parts) => parts.iter_mut().flat_map(Self::numbers).collect(),
            Self::Items(sequence) => sequence.items.iter_mut().flat_map(Self::numbers).collect(),
            Self::Simplest | Self::Grid(_) => Vec::new(),
        }
    }

    /// Calls `change` on every sequence in it.
    pub fn each_sequence(&mut self, change: &mut impl FnMut(&mut Items)) {
        match self {
            Self::Pick(_, inner) => inner.each_sequence(change),
            Self::Words(words) => words.iter_mut().for_each(|word| word.each_sequence(change)),
            Self::Items(sequence) => {
                change(sequence);
                sequence.items.iter_mut().for_each(|item| item.each_sequence(change));
            }
            Self::Simplest | Self::Number(_) | Self::Grid(_) => {}
        }
    }
}

fn search(
    generator: &Generator,
    leaf: &impl Fn(&Generator) -> Option<Choice>,
    depth: usize,
) -> Option<Choice> {
    let Generator::OneOf(choices) = generator else { return leaf(generator) };
    let mut possible =
        choices.iter().enumerate().filter(|(_, (weight, _))| *weight > 0 && depth > 0);
    possible.find_map(|(index, (_, inner))| {
        Some(Choice::Pick(index, search(inner, leaf, depth - 1)?.into()))
    })
}

fn of_grid(grid: &Grid, cells: &[String], size: usize) -> Option<Choice> {
    if grid.short != (cells.len() < size * size) {
        return None;
    }
    let mut found = GridChoice { kept: cells.len(), ..GridChoice::default() };
    let mut chosen = Vec::from_iter(cells.iter().map(|cell| Choice::giving(&grid.cell, cell)));
    if let Some(plant) = &grid.plant {
        let strange = chosen.iter().position(Option::is_none);
        let mut places = strange.map_or(0..cells.len(), |at| at..at + 1);
        (found.planted_at, found.planted) =
            places.find_map(|at| Some((at, Choice::giving(plant, &cells[at])?)))?;
        chosen[found.planted_at].get_or_insert_default();
    }
    found.cells = chosen.into_iter().collect::<Option<_>>()?;
    Some(Choice::Grid(found.into()))
}
