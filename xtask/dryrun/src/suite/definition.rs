//! A loaded suite, and the cases that it makes.

use super::corpus::transcript;
use super::keys::generators::Generator;
use super::keys::settings::{self, Settings};
use super::keys::steps::StepSettings;
use super::keys::{expect, feeding, variables};
use super::syntax::content::Content;
use super::syntax::document::{self, Node};
use super::syntax::template::Variables;
use super::syntax::write;
use super::test::{self, Test};
use crate::error::{Error, Result};
use crate::model::{Case, Comparison, Expectation, Feed, Key, Pairs, Recipe, Sanitize, Scheme};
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
                let name = text::visible(&test.identity.name);
                Error::suite(format!("{problem} (the test is `{name}`)"))
            }
            other => other,
        })
    }

    fn make_case(&self, test: &Test) -> Result<Case> {
        let (settings, variables) = (&test.settings, test.variables_over(&self.defaults));
        let mut case = Case { is_hidden: test.identity.hidden, ..self.fill(settings, &variables)? };
        if let Some(expect) = &settings.expect {
            case.rules = settings.rules();
            case.stated = Some(expect.fill(&variables, &case.rules)?);
            feeding::fit_to_expectation(&mut case, expect.exit.is_some());
        } else if case.rules.interactor.is_some() {
            let ending = Some(expect::usual_ending(&case.rules));
            case.stated = Some(Expectation { ending, ..Expectation::default() });
        }
        if let Some(dialect) = settings.dialect {
            case.rules = settings.rules();
            let file = &test.identity.file;
            transcript::fill(&mut case, dialect, file, &self.recipe.program, &self.folder)?;
        }
        if test.is_screen {
            case.invocation.terminal_size = settings.terminal_size;
            feeding::make_a_paste(&mut case, &settings.rules);
        }
        Ok(case)
    }

    /// The case that a test with these variables would be, if it had a golden. It has the settings
    /// of the test that it is `like`, or else the suite's.
    pub fn case_of(&self, like: Option<&Test>, variables: &Variables) -> Result<Case> {
        let settings = like.map_or(&self.settings, |test| &test.settings);
        self.fill(settings, &self.with_defaults(variables))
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
        let is_setting =
            |entry: &&Node| variables::is_setting(entry, &variables) && entry.key != "expect";
        let entries = tables.filter(is_its).flat_map(|table| table.entries().unwrap_or_default());
        Ok(entries.filter(is_setting).map(write::line).collect())
    }

    /// What lies beside these of its shell transcripts for them to use.
    pub fn neighbours<'a>(
        &self,
        tests: impl Iterator<Item = &'a Test>,
    ) -> Result<BTreeSet<PathBuf>> {
        let (mut all, mut of_markdown) = (BTreeSet::new(), Vec::new());
        let mut folders = BTreeSet::new();
        for test in tests.filter(|test| test.is_script()) {
            let file = &test.identity.file;
            if !test.is_cram() {
                let beside = ["in", "out"].map(|ending| file.with_extension(ending));
                of_markdown.extend(beside.into_iter().filter(|path| path.is_dir()));
            } else if folders.insert(file.parent()) {
                all.extend(transcript::open_to_cram(file, &self.folder));
            }
        }
        let suites = ["..", "../../golden"].map(|path| self.folder.join(path));
        let closed = self.data.iter().chain(&self.recipe.reference).chain(&suites);
        // A folder in which a cram file lies cannot be closed to it.
        let holds_cram = |top: &PathBuf| folders.iter().flatten().any(|one| one.starts_with(top));
        let closed =
            Vec::from_iter(closed.map(|path| files::tidy(path)).filter(|top| !holds_cram(top)));
        all.retain(|path| !closed.iter().any(|top| path.starts_with(top)));
        all.extend(of_markdown);
        Ok(all)
    }

    /// The files and folders that a test is made from or judged with.
    pub fn files_of(&self, test: &Test) -> Result<Vec<PathBuf>> {
        test.named_files(&self.defaults)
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

    /// What a source file is built with for this test.
    pub fn define_of(&self, test: &Test) -> Pairs {
        if self.settings.define.is_empty() {
            return Pairs::new();
        }
        settings::fill_all(&self.settings.define, &test.variables_over(&self.defaults))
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
        let mut all = test.variables_over(&self.defaults);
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
        let stdin = settings.stdin.as_ref().and_then(Content::text);
        let steps = (self.steps.as_ref().filter(|_| has_steps))
            .map(|steps| steps.fill(stdin, variables, &invocation.input));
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
