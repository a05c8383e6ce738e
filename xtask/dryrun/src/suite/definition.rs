//! A loaded suite, and the cases that it makes.

use super::generators::Generator;
use super::settings::{self, Settings};
use super::steps::StepSettings;
use super::template::Variables;
use super::test::Test;
use crate::model::{Case, Delivery, Limits, Pairs, Recipe, Scheme};
use std::path::PathBuf;
use std::sync::Arc;

pub struct Suite {
    pub name: String,
    pub folder: PathBuf,
    pub recipe: Recipe,
    pub scheme: Scheme,
    /// In the order of drawing.
    pub generators: Vec<(String, Arc<Generator>)>,
    /// The suites that this one extends, nearest first.
    pub ancestors: Vec<String>,
    /// In order of id.
    pub tests: Vec<Test>,
    pub(super) steps: Option<StepSettings>,
    pub(super) settings: Settings,
    pub(super) defaults: Variables,
}

impl Suite {
    pub fn case(&self, test: &Test) -> Case {
        let mut case =
            self.fill(test.settings.as_deref().unwrap_or(&self.settings), &test.variables);
        if test.is_screen {
            let keys = case.invocation.delivery == Delivery::Terminal { keys: true };
            let prompt = case.steps.as_ref().and_then(|steps| steps.prompt.clone());
            case.invocation.delivery = Delivery::Screen { keys, prompt };
            case.rules.ignore.trailing_space = true;
            case.steps.iter_mut().for_each(|steps| steps.inputs = None);
        }
        case
    }

    /// The case that a test with just these variables would be.
    pub fn case_of(&self, variables: &Variables) -> Case {
        self.fill(&self.settings, variables)
    }

    /// Whether programs are promised all that a desktop has.
    pub fn is_usual(&self) -> bool {
        self.settings.is_usual
    }

    pub fn limits(&self, test: &Test) -> Limits {
        test.settings.as_deref().unwrap_or(&self.settings).limits
    }

    pub fn test(&self, id: u32) -> Option<&Test> {
        let position = self.tests.binary_search_by_key(&id, |test| test.identity.id);
        position.ok().map(|position| &self.tests[position])
    }

    /// What a source file is built with for these variables.
    pub fn define(&self, variables: &Variables) -> Pairs {
        settings::fill_all(&self.settings.define, &self.with_defaults(variables))
    }

    /// The variables that the suite's templates use.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.settings.names()
    }

    /// The variable that holds the steps, if one does.
    pub fn steps_variable(&self) -> Option<&str> {
        self.steps.as_ref()?.variable.as_deref()
    }

    /// Whether a test is more than values for the suite's templates.
    pub fn has_own_input(&self, test: &Test) -> bool {
        test.settings.as_ref().is_some_and(|own| own.names().ne(self.settings.names()))
    }

    pub fn with_defaults(&self, variables: &Variables) -> Variables {
        let mut all = self.defaults.clone();
        all.extend(variables.clone());
        all
    }

    fn fill(&self, settings: &Settings, variables: &Variables) -> Case {
        let variables = self.with_defaults(variables);
        let invocation = settings.fill(&variables);
        let steps = (self.steps.as_ref())
            .map(|steps| steps.fill(&settings.stdin, &variables, &invocation.input));
        Case { invocation, rules: settings.rules.clone(), steps }
    }
}
