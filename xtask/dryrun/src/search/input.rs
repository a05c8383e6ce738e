//! What a search gives a program, and what makes one input smaller than another.

use super::choices::Choice;
use crate::model::{Case, Entry, Feed};
use crate::suite::Variables;
use bstr::ByteSlice;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// The position in the suite of the test whose settings it keeps.
    pub like: Option<usize>,
    /// Those that the suite's templates use.
    pub variables: Variables,
    /// In place of variables: what stands in for those parts of that test.
    pub texts: Texts,
}

pub type Texts = BTreeMap<Part, String>;

/// What can be varied of a test.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    Stdin,
    /// Of a screen test, by their names.
    Keys,
    /// A line each.
    Arguments,
    Call,
    File(String),
}

/// One way through a `one_of`: the address of the generator, and the position of what it picked.
pub type Branch = (usize, usize);

/// An input, with how it came about.
#[derive(Debug, Clone, Default)]
pub struct Drawn {
    pub input: Input,
    pub size: Size,
    /// The rest is for a generator's. These are the variables that no template uses.
    pub helpers: Variables,
    /// One for each of the suite's generators.
    pub choices: Vec<Choice>,
    /// Cells of a `distinct` grid that equal a neighbour all the same.
    pub clashes: usize,
    pub branches: Vec<Branch>,
}

/// The fields are compared in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    steps: usize,
    /// Of all other sequences and lists.
    pub items: usize,
    filled_cells: usize,
    sum_of_cells: u64,
    sides: usize,
    short_grids: usize,
    /// How far down their lists the choices are.
    pub oddness: usize,
    /// How far the numbers are from zero.
    pub numbers: u128,
}

impl Size {
    pub fn add_sequence(&mut self, length: usize, is_steps: bool) {
        if is_steps { self.steps += length } else { self.items += length }
    }

    pub fn add_grid(&mut self, cells: &[String], side: usize, blank: &str) {
        for cell in cells.iter().filter(|cell| *cell != blank) {
            self.filled_cells += 1;
            self.sum_of_cells +=
                cell.parse::<i32>().map_or(1 << 32, |number| number.unsigned_abs().into());
        }
        self.sides += side;
        self.short_grids += usize::from(cells.len() != side * side);
    }
}

/// Those parts of a case that are text of up to `longest` bytes.
pub fn texts_of(case: &Case, longest: usize) -> Texts {
    let invocation = &case.invocation;
    let typed = if let Feed::Screen { .. } = invocation.feed() { Part::Keys } else { Part::Stdin };
    let mut parts = vec![(typed, invocation.input.clone())];
    if !invocation.args.iter().any(|word| word.contains('\n')) {
        let lines = invocation.args.iter().flat_map(|word| [word, "\n"]);
        parts.push((Part::Arguments, String::from_iter(lines).into()));
    }
    if let Entry::Call { text, .. } = &invocation.entry {
        parts.push((Part::Call, text.clone()));
    }
    let is_data = |name: &String| !name.ends_with('/') && !invocation.executables.contains(name);
    // A shell line's tests may share many files, of which each uses few.
    let is_used = |name: &String| match &invocation.entry {
        Entry::Shell { text, .. } => text.contains_str(name),
        _ => true,
    };
    let files = invocation.files.iter().filter(|(name, _)| is_data(name) && is_used(name));
    parts.extend(files.map(|(name, contents)| (Part::File(name.clone()), contents.clone())));
    parts.retain(|(_, bytes)| bytes.len() <= longest);
    let as_text = |(part, bytes)| Some((part, String::from_utf8(bytes).ok()?));
    parts.into_iter().filter_map(as_text).collect()
}

/// The case with these in place of its own.
pub fn with_texts(mut case: Case, texts: &Texts) -> Case {
    let invocation = &mut case.invocation;
    for (part, text) in texts {
        match (part, &mut invocation.entry) {
            (Part::Stdin | Part::Keys, _) => invocation.input = text.clone().into(),
            (Part::Arguments, _) => {
                invocation.args = text.split_terminator('\n').map(String::from).collect()
            }
            (Part::Call, Entry::Call { text: call, .. }) => *call = text.clone().into(),
            (Part::Call, _) => {}
            (Part::File(name), _) => _ = invocation.files.insert(name.clone(), text.clone().into()),
        }
    }
    // The steps' places were in the old input, and say nothing of the new.
    case.steps.iter_mut().for_each(|steps| steps.inputs = None);
    case
}
