//! Suites: what their files mean, and which tests a command selects.

mod document;
mod generators;
mod load;
mod root;
mod scheme;
mod select;
mod settings;
mod steps;
mod test;

pub use generators::{Generator, Grid};
pub use load::SUBCOMMANDS;
pub use root::Root;
pub use scheme::Scheme;
pub use select::{Shard, is_number_or_range};
pub use settings::{DURATION, milliseconds};
pub use steps::Steps;
pub use test::Test;

use crate::invocation::{Delivery, Invocation, Pairs};
use crate::template::Variables;
use settings::Settings;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// The differences that a suite forgives.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ignore {
    pub trailing_space: bool,
    pub blank_lines: bool,
    pub case: bool,
}

/// How a source file becomes a program.
#[derive(Debug, Default)]
pub struct Recipe {
    pub compiler: Option<String>,
    pub flags: Vec<String>,
    pub sources: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Suite {
    pub name: String,
    pub folder: PathBuf,
    pub program: String,
    pub reference: Option<PathBuf>,
    pub recipe: Option<Recipe>,
    pub readable: Vec<PathBuf>,
    pub ignore: Ignore,
    pub steps: Option<Steps>,
    pub scheme: Scheme,
    /// In the order of drawing.
    pub generators: Vec<(String, Arc<Generator>)>,
    /// The suites that this one extends, nearest first.
    pub ancestors: Vec<String>,
    /// In order of id.
    pub tests: Vec<Test>,
    settings: Settings,
    defaults: Variables,
}

/// A test with the suite's templates filled in.
pub struct Case {
    pub invocation: Invocation,
    pub any_exit: bool,
    /// Where each step lies in the input, if that is known.
    pub steps: Option<Vec<Range<usize>>>,
}

impl Suite {
    pub fn case(&self, test: &Test) -> Case {
        let mut case =
            self.fill(test.settings.as_deref().unwrap_or(&self.settings), &test.variables);
        if test.is_screen {
            let keys = case.invocation.delivery == Delivery::Terminal { keys: true };
            let prompt = self.steps.as_ref().and_then(|steps| steps.prompt.clone());
            (case.invocation.delivery, case.steps) = (Delivery::Screen { keys, prompt }, None);
        }
        case
    }

    /// The case that a test with just these variables would be.
    pub fn case_of(&self, variables: &Variables) -> Case {
        self.fill(&self.settings, variables)
    }

    /// What a source file is built with for these variables.
    pub fn define(&self, variables: &Variables) -> Pairs {
        settings::fill_all(&self.settings.define, &self.with_defaults(variables))
    }

    /// The variables that the suite's templates use.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.settings.names()
    }

    pub fn with_defaults(&self, variables: &Variables) -> Variables {
        let mut all = self.defaults.clone();
        all.extend(variables.clone());
        all
    }

    fn fill(&self, settings: &Settings, variables: &Variables) -> Case {
        let variables = self.with_defaults(variables);
        let invocation = settings.fill(&variables);
        let steps = self
            .steps
            .as_ref()
            .and_then(|steps| steps.ranges(&settings.stdin, &variables, &invocation.input));
        Case { invocation, any_exit: settings.any_exit, steps }
    }
}
