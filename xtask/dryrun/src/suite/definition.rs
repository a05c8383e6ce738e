//! A loaded suite, and the cases that it makes.

use super::corpus::transcript;
use super::keys::generators::Generator;
use super::keys::settings::{self, Settings};
use super::keys::steps::StepSettings;
use super::keys::{feeding, variables};
use super::syntax::document::{self, Node};
use super::syntax::template::Variables;
use super::syntax::write;
use super::test::{self, Test};
use crate::error::{Error, Result};
use crate::model::{
    Case, Comparison, Dialect, Expectation, ExpectedEnding, Feed, Key, Pairs, Recipe, Sanitize,
    Scheme,
};
use crate::{files, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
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
    /// Those that `skip` leaves out, whose goldens may stay.
    pub skipped: Vec<Key>,
    /// Whether `pack` wrote it.
    pub is_handed_out: bool,
    /// The files that tests are made from, or the folders that hold them. No program may read them.
    pub data: Vec<PathBuf>,
    /// In a lab: the references and the data of its other parts, which are as secret as its own.
    pub of_other_parts: Vec<PathBuf>,
    /// For its author: what looks like a mistake in it, but may be meant.
    pub notes: Vec<String>,
    pub(super) steps: Option<StepSettings>,
    pub(super) settings: Arc<Settings>,
    pub(super) defaults: Variables,
}

impl Suite {
    pub fn case(&self, test: &Test) -> Result<Case> {
        self.make_case(test).map_err(|error| match error {
            // A corpus's line does not say which of its tests is meant.
            Error::Suite(problem) if test.identity.is_from_corpus && !test.is_script() => {
                Error::suite(format!(
                    "{problem} (the test is `{}`)",
                    text::visible(&test.identity.name)
                ))
            }
            other => other,
        })
    }

    fn make_case(&self, test: &Test) -> Result<Case> {
        let variables = self.with_defaults(&test.variables());
        let mut case =
            Case { is_hidden: test.identity.hidden, ..self.fill(&test.settings, &variables)? };
        if let Some(expect) = &test.settings.expect {
            case.rules = test.settings.rules();
            case.stated = Some(expect.fill(&variables, &case.rules)?);
            feeding::fit_to_expectation(&mut case, expect.states_exit());
        } else if case.rules.interactor.is_some() {
            let ending = if case.rules.any_exit {
                ExpectedEnding::AnyStatus(0)
            } else {
                ExpectedEnding::Status(0)
            };
            case.stated = Some(Expectation { ending: Some(ending), ..Expectation::default() });
        }
        if let Some(dialect) = test.settings.dialect {
            case.rules = test.settings.rules();
            transcript::fill(
                &mut case,
                dialect,
                &test.identity.file,
                &self.recipe.program,
                &self.folder,
            )?;
        }
        if test.is_screen {
            case.invocation.terminal_size = test.settings.terminal_size();
            feeding::make_a_paste(&mut case, &test.settings.rules);
        }
        Ok(case)
    }

    /// The case that a test with these variables would be, if it had a golden. It has the settings
    /// of the test that it is `like`, or else the suite's.
    pub fn case_of(&self, like: Option<&Test>, variables: &Variables) -> Result<Case> {
        self.fill(
            like.map_or(&self.settings, |test| &test.settings),
            &self.with_defaults(variables),
        )
    }

    /// The test that a `[[test]]` would be, if it stood in that file.
    pub fn read_test(&self, text: &str, file: &Path) -> Result<Test> {
        let file = document::parse(text.into(), file.into())?;
        test::read(&file.require("test", "")?.items()?[0], &self.settings, &self.defaults)
    }

    /// The lines in which a `[[test]]` overrides the suite's settings, but for what it expects.
    pub fn own_settings(&self, test: &Test) -> Result<String> {
        let file = document::read(&test.identity.file)?;
        let tables = file.require("test", "")?.items()?.iter();
        let is_its = |table: &&Node| table.place.line == test.identity.line;
        let variables = Vec::from_iter(self.variable_names());
        let is_setting = |entry: &&Node| {
            settings::KEYS.contains(&&*entry.key)
                && entry.key != "expect"
                && !variables::is_variable(entry, &variables)
        };
        let entries = tables.filter(is_its).flat_map(|table| table.entries().unwrap_or_default());
        Ok(entries.filter(is_setting).map(write::line).collect())
    }

    /// What lies beside these of its shell transcripts for them to use.
    pub fn neighbours<'a>(
        &self,
        tests: impl Iterator<Item = &'a Test>,
    ) -> Result<BTreeSet<PathBuf>> {
        let (mut all, mut of_markdown, mut folders) =
            (BTreeSet::new(), Vec::new(), BTreeSet::new());
        for (file, dialect) in
            tests.filter_map(|test| Some((&test.identity.file, test.settings.dialect?)))
        {
            if dialect == Dialect::Markdown {
                of_markdown.extend(transcript::neighbours(dialect, file, &self.folder)?);
            } else if folders.insert(file.parent()) {
                all.extend(transcript::neighbours(dialect, file, &self.folder)?);
            }
        }
        let suites = ["..", "../../golden"].map(|path| self.folder.join(path));
        let closed = self.data.iter().chain(&self.recipe.reference).chain(&suites);
        let closed = Vec::from_iter(closed.map(|path| files::tidy(path)));
        let is_closed = |path: &PathBuf, closed: &PathBuf| {
            path.starts_with(closed)
                && !folders.iter().flatten().any(|folder| folder.starts_with(closed))
        };
        all.retain(|path| !closed.iter().any(|closed| is_closed(path, closed)));
        all.extend(of_markdown);
        Ok(all)
    }

    /// Whether this file, which exists, is one that a test or a build is made from.
    pub fn is_made_from(&self, file: &Path) -> bool {
        let Ok(real) = file.canonicalize() else { return false };
        let holds_it = |path: &PathBuf| path.canonicalize().is_ok_and(|top| real.starts_with(top));
        let Recipe { reference, provided, sources, .. } = &self.recipe;
        let is_toml = real.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        let is_named = |test: &Test| self.files_of(test).is_ok_and(|all| all.iter().any(holds_it));
        (is_toml && holds_it(&self.folder))
            || reference.iter().chain(provided).chain(sources).any(holds_it)
            // With very many tests, `data` holds only the folders of their files.
            || (self.data.iter().any(holds_it) && self.tests.iter().any(is_named))
    }

    /// The programs that judge its tests: checkers and interactors.
    pub fn checkers(&self) -> BTreeSet<&PathBuf> {
        self.checkers_of(self.tests.iter())
    }

    /// Those of these tests, and the suite's own.
    pub fn checkers_of<'a>(
        &'a self,
        tests: impl Iterator<Item = &'a Test>,
    ) -> BTreeSet<&'a PathBuf> {
        let settings = tests.map(|test| &test.settings).chain([&self.settings]);
        settings.flat_map(|settings| settings.rules.judges()).map(|judge| &judge.program).collect()
    }

    /// Whether every test must say what it expects, so that none can have a golden.
    pub fn states_all(&self) -> bool {
        self.settings.expect.is_some()
    }

    /// As `--sanitize` asks.
    pub fn sanitize(&mut self) {
        self.recipe.sanitize = self.recipe.sanitize.max(Sanitize::Errors);
    }

    /// Whether programs are promised all that a desktop has.
    pub fn is_usual(&self) -> bool {
        self.settings.is_usual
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

    /// The variable for which a printed grid can stand in, if the suite says that one can.
    pub fn restart_variable(&self) -> Option<&str> {
        self.steps.as_ref()?.restart.as_deref()
    }

    /// A value for each variable that the test's own templates use.
    pub fn variables_of(&self, test: &Test) -> Variables {
        let mut all = self.with_defaults(&test.variables());
        all.retain(|name, _| test.settings.names().any(|used| used == name));
        all
    }

    pub fn with_defaults(&self, variables: &Variables) -> Variables {
        let mut all = self.defaults.clone();
        all.extend(variables.clone());
        all
    }

    fn fill(&self, settings: &Settings, variables: &Variables) -> Result<Case> {
        let invocation = settings.fill(variables)?;
        let has_steps = !matches!(invocation.feed(), Feed::Screen { .. } | Feed::Interactor);
        let steps = (self.steps.as_ref().filter(|_| has_steps))
            .map(|steps| steps.fill(settings.stdin.text(), variables, &invocation.input));
        let mut rules = settings.rules();
        // Nothing in a golden is a pattern.
        if rules.comparison == Comparison::Wildcards {
            let is_by_value = rules.has_value && !rules.is_chosen;
            rules.comparison = if is_by_value { Comparison::Value } else { Comparison::Bytes };
        }
        rules.ignores_stderr |= rules.interactor.is_some();
        let time_by_language = settings.time_by_language.clone();
        Ok(Case { invocation, rules, steps, time_by_language, ..Case::default() })
    }
}
