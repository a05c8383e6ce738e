//! How a suite's input and output divide into steps, such as the moves of a game.

use crate::error::Result;
use crate::model::Steps;
use crate::suite::syntax::content::Content;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Template, Variables};
use std::ops::Range;

#[derive(Debug, Clone, Copy)]
enum Unit {
    Key,
    Word,
    Line,
}

pub struct StepSettings {
    name: String,
    prompt: Option<String>,
    /// The variable that holds the steps. Without one, the whole input does.
    pub variable: Option<String>,
    /// The variable for which a grid that was printed along the way can stand in.
    pub restart: Option<String>,
    unit: Unit,
}

impl StepSettings {
    pub fn read(table: &Node, stdin: Option<&Content>) -> Result<Self> {
        table.allow_only(&["name", "prompt", "input", "each", "restart"])?;
        let variable = |node: &Node| {
            let name = node.text().unwrap_or_default().trim_matches(['{', '}']);
            if !stdin.is_some_and(|stdin| stdin.template.names().any(|used| used == name)) {
                return Err(node.must_be("the name of a variable in the suite's `stdin`"));
            }
            Ok(name.to_owned())
        };
        let prompt = table.optional("prompt", Node::text)?;
        let units = [("key", Unit::Key), ("word", Unit::Word), ("line", Unit::Line)];
        Ok(Self {
            name: table.optional("name", Node::text)?.unwrap_or("step").into(),
            prompt: prompt.filter(|prompt| !prompt.is_empty()).map(String::from),
            variable: table.optional("input", variable)?,
            restart: table.optional("restart", variable)?,
            unit: table.optional("each", |node| node.choice(&units))?.unwrap_or(Unit::Line),
        })
    }

    pub fn fill(&self, stdin: Option<&Template>, variables: &Variables, input: &[u8]) -> Steps {
        let inputs = self.ranges(stdin, variables, input);
        let are_keys = matches!(self.unit, Unit::Key);
        Steps { name: self.name.clone(), prompt: self.prompt.clone(), inputs, are_keys }
    }

    fn ranges(
        &self,
        stdin: Option<&Template>,
        variables: &Variables,
        input: &[u8],
    ) -> Option<Vec<Range<usize>>> {
        let (mut start, length) = match &self.variable {
            Some(name) => (stdin?.offset_of(name, variables)?, variables.get(name)?.bytes().len()),
            None => (0, input.len()),
        };
        let is_space = |byte: &u8| matches!(byte, b' ' | b'\t'..=b'\r');
        let ends_step = |byte: &u8| match self.unit {
            Unit::Key => true,
            Unit::Word => is_space(byte),
            Unit::Line => *byte == b'\n',
        };
        // A blank line draws a new prompt, but from a program without prompts it draws nothing.
        let counts_blanks = matches!(self.unit, Unit::Line) && self.prompt.is_some();
        let pieces = input.get(start..start + length)?.split_inclusive(ends_step);
        let ranges = pieces.filter_map(|piece| {
            start += piece.len();
            (counts_blanks || !piece.iter().all(is_space)).then_some(start - piece.len()..start)
        });
        Some(ranges.collect())
    }
}
