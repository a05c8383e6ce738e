//! A loaded suite, and the cases that it makes.

use super::generators::Generator;
use super::settings::{self, Settings};
use super::steps::StepSettings;
use super::template::Variables;
use super::test::Test;
use crate::error::Result;
use crate::model::{Case, Comparison, Delivery, Expectation, Limits, Pairs, Recipe, Rules, Scheme};
use std::collections::BTreeSet;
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
    /// The topics to work on first, in that order.
    pub topic_order: Vec<String>,
    /// In order of id.
    pub tests: Vec<Test>,
    /// The files that tests are made from, or the folders that hold them. No program may read them.
    pub data: Vec<PathBuf>,
    pub(super) steps: Option<StepSettings>,
    pub(super) settings: Arc<Settings>,
    pub(super) defaults: Variables,
}

impl Suite {
    pub fn case(&self, test: &Test) -> Result<Case> {
        let variables = self.with_defaults(&test.variables());
        let mut case = self.fill(&test.settings, &variables)?;
        if let Some(expect) = &test.settings.expect {
            case.rules = test.settings.rules.clone();
            case.stated = Some(expect.fill(&variables, &case.rules)?);
        }
        if test.is_screen {
            case.stated = Some(Expectation::screen(case.invocation.input.clone()));
            case.rules = Rules { ignore: case.rules.ignore, ..Rules::default() };
            let keys = case.invocation.delivery == Delivery::Terminal { keys: true };
            let prompt = case.steps.as_ref().and_then(|steps| steps.prompt.clone());
            case.invocation.delivery = Delivery::Screen { keys, prompt };
            case.rules.ignore.trailing_space = true;
            case.steps.iter_mut().for_each(|steps| steps.inputs = None);
        }
        Ok(case)
    }

    /// The case that a test with just these variables would be, if it had a golden.
    pub fn case_of(&self, variables: &Variables) -> Result<Case> {
        self.fill(&self.settings, &self.with_defaults(variables))
    }

    /// The programs that judge its tests' output.
    pub fn checkers(&self) -> BTreeSet<&PathBuf> {
        let settings = self.tests.iter().map(|test| &test.settings).chain([&self.settings]);
        settings.filter_map(|settings| Some(&settings.rules.checker.as_ref()?.program)).collect()
    }

    /// Whether every test must say what it expects, so that none can have a golden.
    pub fn states_all(&self) -> bool {
        self.settings.expect.is_some()
    }

    /// Whether programs are promised all that a desktop has.
    pub fn is_usual(&self) -> bool {
        self.settings.is_usual
    }

    pub fn limits(&self, test: &Test) -> Limits {
        test.settings.limits
    }

    pub fn define_of(&self, test: &Test) -> Pairs {
        if self.settings.define.is_empty() { Pairs::new() } else { self.define(&test.variables()) }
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
        test.identity.is_from_corpus || test.settings.names().ne(self.settings.names())
    }

    pub fn with_defaults(&self, variables: &Variables) -> Variables {
        let mut all = self.defaults.clone();
        all.extend(variables.clone());
        all
    }

    fn fill(&self, settings: &Settings, variables: &Variables) -> Result<Case> {
        let invocation = settings.fill(variables)?;
        let steps = (self.steps.as_ref())
            .map(|steps| steps.fill(settings.stdin.text(), variables, &invocation.input));
        let mut rules = settings.rules.clone();
        // Nothing in a golden is a pattern.
        if rules.comparison == Comparison::Wildcards {
            rules.comparison = Comparison::Bytes;
        }
        Ok(Case { invocation, rules, steps, stated: None })
    }
}
