//! What a variable's generator says about its text.

use crate::model::decimal;
use crate::suite::{Generator, Suite, Value, Variables};
use crate::text::is_plain_number;
use std::collections::BTreeSet;

/// With the name of each variable.
pub type Shapes<'a> = Vec<(&'a str, Shape)>;

pub enum Shape {
    /// Holds its simplest values, simplest first.
    Scalar(Vec<Value>),
    Sequence {
        separator: String,
        simple: Vec<String>,
    },
    Grid(GridShape),
}

pub struct GridShape {
    pub size: String,
    pub blank: String,
    /// Whether a grid that was printed can take its place.
    pub restarts: bool,
    pub sizes: BTreeSet<usize>,
    pub numbers: BTreeSet<i64>,
}

pub fn shapes(suite: &Suite) -> Shapes<'_> {
    let all = Vec::from_iter(suite.generators.iter().flat_map(|(_, one)| alternatives(one)));
    // A grid's size changes only together with the grid.
    let is_a_size = |name: &str| {
        all.iter().any(|one| matches!(one, Generator::Grid(grid) if grid.size == name))
    };
    let is_used = |name: &str| suite.variable_names().any(|used| used == name);
    let used = suite.generators.iter().filter(|(name, _)| is_used(name) && !is_a_size(name));
    used.map(|(name, generator)| (name.as_str(), shape(suite, name, generator))).collect()
}

fn shape(suite: &Suite, name: &str, generator: &Generator) -> Shape {
    let all = alternatives(generator);
    let parts = all.iter().flat_map(|alternative| match alternative {
        Generator::Grid(grid) => [Some(&grid.cell), grid.plant.as_ref()],
        Generator::Sequence { item, .. } => [Some(item), None],
        _ => [None, None],
    });
    let values = parts.flatten().flat_map(|part| simple_values(part));
    let mut simple = Vec::from_iter(values.map(|value| value.text()));
    for alternative in all {
        if let Generator::Sequence { separator, .. } = alternative {
            return Shape::Sequence { separator: separator.clone().unwrap_or(" ".into()), simple };
        }
        if let Generator::Grid(grid) = alternative {
            let of_size = suite.generators.iter().filter(|(name, _)| *name == grid.size);
            let sizes = of_size.flat_map(|(_, size)| simple_values(size));
            // An odd spelling is there to find mistakes with, not to be shrunk towards.
            simple.retain(|cell| *cell != grid.blank && is_plain_number(cell));
            return Shape::Grid(GridShape {
                size: grid.size.clone(),
                blank: grid.blank.clone(),
                restarts: suite.restart_variable() == Some(name),
                sizes: sizes.filter_map(|size| size.text().parse().ok()).collect(),
                numbers: simple.iter().filter_map(|cell| cell.parse().ok()).collect(),
            });
        }
    }
    Shape::Scalar(simple_values(generator))
}

/// The generators that a choice may come down to, each once.
fn alternatives(generator: &Generator) -> Vec<&Generator> {
    let (mut pending, mut seen) = (vec![generator], Vec::<&Generator>::new());
    while let Some(next) = pending.pop() {
        if seen.iter().any(|known| std::ptr::eq(*known, next)) {
            continue;
        }
        seen.push(next);
        if let Generator::OneOf(choices) = next {
            let possible = choices.iter().filter(|(weight, _)| *weight > 0);
            pending.extend(possible.rev().map(|(_, choice)| &**choice));
        }
    }
    seen
}

/// Earlier choices count as simpler, and so do numbers nearer to zero.
fn simple_values(generator: &Generator) -> Vec<Value> {
    let values = alternatives(generator).into_iter().flat_map(|alternative| match alternative {
        Generator::Text(template) if template.names().next().is_none() => {
            vec![Value::Text(template.fill(&Variables::new()))]
        }
        Generator::Words(words) => {
            let firsts = words.iter().filter_map(|word| Some(simple_values(word).first()?.text()));
            vec![Value::List(firsts.collect())]
        }
        Generator::Number { min, max, places } => (0.clamp(*min, *max)..=*max)
            .take(10)
            .map(|number| Value::Text(decimal::written(number, *places)))
            .collect(),
        _ => Vec::new(),
    });
    values.collect()
}
