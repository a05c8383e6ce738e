//! A root with its suites, and the way from one of them to an engine.

use super::commands::{Commands, Selection, path_flag};
use super::secrets::Secrets;
use crate::engine::{AnswerKey, Engine};
use crate::error::{Error, Result};
use crate::exec::{self, Executor, Isolation};
use crate::golden::Recording;
use crate::model::{Key, Lab};
use crate::parallel::lock;
use crate::submission::{self, Audience, Form, InProject, Opened, Opener, Program};
use crate::suite::{self, Assignment, Embedded, Root, Suite};
use crate::{cache, explain, files, text};
use std::collections::BTreeSet;
use std::fs::File;
use std::iter::once;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Each job holds a few descriptors, of which a process commonly has 1,024 or fewer.
const MOST_JOBS: usize = 100;

/// The first argument that makes any binary that embeds the runner a plain `dryrun`.
pub const AS_PLAIN_RUNNER: &str = "--as-plain-dryrun";

/// What a suite that was handed out calls the reference that it lacks.
pub const WITHHELD: &str = "withheld";

/// What the binary that embeds the runner brings.
pub struct Host {
    /// How users start it.
    pub command: String,
    pub builtin: Embedded,
    pub build_programs: Option<fn() -> std::io::Result<PathBuf>>,
}

#[derive(clap::Args)]
pub struct Options {
    /// Holds fixtures/ and golden/ [default: DRYRUN_ROOT, the nearest one upward or its tests/, the built-in suites]
    #[arg(long, global = true, help_heading = "For every command", value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// How many programs to run at once [default: one for each processor, three in a search]
    #[arg(short, long, global = true, help_heading = "For every command", value_name = "N")]
    pub jobs: Option<NonZeroU16>,
    /// Let programs reach your files and the network; the limits still hold
    #[arg(long, global = true, help_heading = "For every command")]
    pub no_sandbox: bool,
}

/// Something that the user should hear of at once, although the work goes on.
pub enum Notice<'a> {
    Warning(String),
    WaitingFor(&'a Path),
}

pub type Notify = Arc<dyn Fn(Notice<'_>) + Send + Sync>;

pub struct Project<'a> {
    pub root: Root,
    pub jobs: usize,
    /// A search's runs are so short that a job spends much of its time being woken.
    pub search_jobs: usize,
    pub commands: Commands,
    sandbox: bool,
    pub host: &'a Host,
    notify: Notify,
    built_programs: Mutex<Option<Result<PathBuf>>>,
}

/// What the words of a command line name.
pub struct Selected {
    pub suites: Vec<Suite>,
    /// Those that pick tests from the suites.
    pub words: Vec<String>,
    /// If the suites are all the parts of one.
    pub lab: Option<Lab>,
}

pub fn named_root(flag: Option<&Path>) -> Option<PathBuf> {
    let variable = std::env::var_os("DRYRUN_ROOT").filter(|root| !root.is_empty());
    flag.map(PathBuf::from).or(variable.map(PathBuf::from))
}

impl<'a> Project<'a> {
    pub fn open(host: &'a Host, options: &Options, notify: Notify) -> Result<Self> {
        let named = named_root(options.root.as_deref());
        let root = match named.as_deref().map(Root::at).transpose()?.or_else(Root::nearest) {
            Some(root) => root,
            None if host.builtin.is_empty() => {
                return Err(Error::Usage("no fixtures/ or tests/fixtures/ is here or above; use --root DIR, or start a suite with `init NAME --run COMMAND`".into()));
            }
            None => builtin_root(host.builtin)?,
        };
        let asked = options.jobs.map(|jobs| usize::from(jobs.get()));
        if let Some(asked) = asked.filter(|&asked| asked > MOST_JOBS) {
            notify(Notice::Warning(format!(
                "--jobs {asked} is more than the limit, so {MOST_JOBS} will run at once"
            )));
        }
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = |each: usize| asked.unwrap_or(each * processors).min(MOST_JOBS);
        let shared_flags = path_flag("--root", named.as_deref())
            + if options.no_sandbox { " --no-sandbox" } else { "" };
        let runner = host.command.clone();
        Ok(Self {
            root,
            jobs: jobs(1),
            search_jobs: jobs(3),
            commands: Commands { runner, shared_flags, run_flags: String::new() },
            sandbox: !options.no_sandbox,
            host,
            notify,
            built_programs: Mutex::default(),
        })
    }

    pub fn load(&self, name: &str) -> Result<Suite> {
        self.root.check_name(name)?;
        suite::load(&self.root, name)
    }

    pub fn assignment(&self, name: &str) -> Result<Assignment> {
        self.root.check_name(name)?;
        Assignment::load(&self.root, name)
    }

    /// A lab's parts are among them as the suites that they are, and so the lab itself is only checked.
    pub fn load_all(&self) -> Result<Vec<Suite>> {
        let all =
            self.root.suite_names()?.into_iter().map(|name| Assignment::load(&self.root, &name));
        let all = all.collect::<Result<Vec<_>>>()?;
        Ok(all.into_iter().filter(|one| !one.is_a_lab()).flat_map(|one| one.suites).collect())
    }

    pub fn select(&self, Selection { suite, tests }: &Selection) -> Result<Selected> {
        let Some(first) = suite else {
            return Ok(Selected { suites: self.load_all()?, words: Vec::new(), lab: None });
        };
        let names = self.root.suite_names()?;
        if names.contains(first) || !suite::is_number_or_range(first) {
            return self.select_in(first, tests.clone());
        }
        let default = suite::declared_default(&self.root)?.or(names.into_iter().next());
        self.select_in(&default.unwrap_or_default(), once(first).chain(tests).cloned().collect())
    }

    /// In a lab, the first of the words names a part.
    pub fn select_in(&self, name: &str, mut words: Vec<String>) -> Result<Selected> {
        let Assignment { name, scheme, mut suites, .. } = self.assignment(name)?;
        if scheme.parts.is_empty() {
            return Ok(Selected { suites, words, lab: None });
        }
        if words.is_empty() {
            let lab = Some(Lab { name: text::visible(name), scheme });
            return Ok(Selected { suites, words, lab });
        }
        let part = words.remove(0);
        suites.retain(|suite| suite.name == part);
        if suites.is_empty() {
            let parts = Vec::from_iter(scheme.parts.iter().map(|(name, _)| &**name)).join(", ");
            return Err(Error::Usage(format!(
                "`{part}` is no part of {name}; before any test, name one of: {parts}"
            )));
        }
        Ok(Selected { suites, words, lab: None })
    }

    pub fn answer_key<'s>(&'s self, suite: &'s Suite) -> Result<AnswerKey<'s>> {
        AnswerKey::open(&self.root, suite)
    }

    /// For commands that change suites or goldens, which take turns. Read them only after this.
    pub fn lock_for_writing(&self) -> Result<File> {
        self.root.check_writable()?;
        self.lock(&self.root.fixtures())
    }

    pub fn lock(&self, folder: &Path) -> Result<File> {
        files::lock_folder(folder, || (self.notify)(Notice::WaitingFor(folder)))
    }

    /// `more_secrets` are beyond those of the root and the suite.
    pub fn opener(&self, suite: &Suite, more_secrets: &[PathBuf]) -> Opener {
        Opener::new(suite.recipe.clone(), &self.closed_places(suite, more_secrets))
    }

    /// The program at the `given` path, or else the project's own, or else the one that is found here.
    pub fn program(
        &self,
        suite: &Suite,
        opener: &Opener,
        given: Option<&Path>,
        audience: Audience,
    ) -> Result<Program> {
        let run = &suite.recipe.in_project;
        if given.is_none() && matches!(audience, Audience::Author) && !run.is_empty() {
            let form = Form::InProject(InProject::new(self.root.top(), run));
            return Ok(Program::new(text::visible(run.join(" ")), form));
        }
        let found =
            given.map_or_else(|| self.find_program(suite, opener), |path| Ok(Some(path.into())))?;
        let Some(path) = found else {
            let names = submission::file_names(&suite.recipe, &opener.languages(Audience::Marker));
            let places =
                Vec::from_iter(self.places(suite)?.iter().map(|place| place.display().to_string()));
            return Err(Error::Usage(format!(
                "no program for suite {}: looked for {} in {}; go to its folder, give it one of those names, or say where it is with --program PATH or the suite's [project] `run`",
                suite.name,
                names.join(", "),
                places.join(" and ")
            )));
        };
        opener.open_for(audience, &path)?.map_err(|fault| {
            let kind = if fault.is_unread() { Error::Usage } else { Error::NoWork };
            kind(explain::build_summary(&fault))
        })
    }

    /// For a part of a lab, which may be missing at the cost of only its own marks.
    pub fn program_of_a_part(
        &self,
        suite: &Suite,
        opener: &Opener,
        given: Option<&Path>,
        audience: Audience,
    ) -> Result<Opened> {
        if let Some(file) =
            given.filter(|path| path.is_file() && !submission::is_archive(&files::name(path)))
        {
            return Err(Error::Usage(format!(
                "a lab has several programs, but {} is one; give their folder, or name the part in place of the lab",
                files::shown(file)
            )));
        }
        let path = match given {
            Some(path) => path.into(),
            None => self.find_program(suite, opener)?.unwrap_or(".".into()),
        };
        opener.open_for(audience, &path)
    }

    pub fn reference(
        &self,
        suite: &Suite,
        opener: &Opener,
        given: Option<&Path>,
    ) -> Result<Program> {
        let path = given.or(suite.recipe.reference.as_deref()).ok_or_else(|| {
            Error::Usage(format!("suite {} has no reference; give one with --reference PATH, or as `reference` in its suite.toml", suite.name))
        })?;
        let is_handed_out = self.root.is_builtin || path.file_stem() == Some(WITHHELD.as_ref());
        if given.is_none() && is_handed_out && !path.exists() {
            return Err(Error::Usage(format!(
                "suite {} was handed out without its reference; give one with --reference PATH. For a hunt, any `{}` that is known to be right will do, such as an installed one",
                suite.name, suite.recipe.program
            )));
        }
        let mut reference = opener.open(path)?.map_err(|fault| {
            Error::suite(format!("in the reference, {}", explain::build_summary(&fault)))
        })?;
        if let Some(inside) = self.root.inside(path) {
            reference.label = text::visible(inside);
        }
        Ok(reference)
    }

    /// What SOURCE.toml is to say of these tests.
    pub fn recording(&self, reference: &Program, tests: BTreeSet<Key>) -> Result<Recording> {
        let name =
            self.root.inside(&reference.path).unwrap_or_else(|| files::name(&reference.path));
        Ok(Recording { reference: name, sha256: reference.sha256()?, tests })
    }

    /// Never on PATH, where a system's own tool could pass for the student's.
    pub fn find_program(&self, suite: &Suite, opener: &Opener) -> Result<Option<PathBuf>> {
        self.places(suite)?.iter().find_map(|folder| opener.find_in(folder).transpose()).transpose()
    }

    /// So that the host builds its programs again when one is next looked for.
    pub fn forget_builds(&self) {
        *lock(&self.built_programs) = None;
    }

    fn places(&self, suite: &Suite) -> Result<Vec<PathBuf>> {
        let here = std::env::current_dir().unwrap_or_default();
        let (top, mut places) = (self.root.top(), vec![here.clone()]);
        if here.starts_with(top) && here != top {
            places.push(top.into());
        }
        // What a suite builds with commands of its own is not among the host's programs.
        if let Some(build) = self.host.build_programs.filter(|_| !suite.recipe.is_custom()) {
            let build = || build().map_err(|error| Error::Usage(error.to_string()));
            places.insert(0, lock(&self.built_programs).get_or_insert_with(build).clone()?);
        }
        Ok(places)
    }

    /// Where no program has any business, whether or not it holds a secret.
    pub fn closed_places(&self, suite: &Suite, more: &[PathBuf]) -> Vec<PathBuf> {
        let (root, copies) = (&self.root, cache::folder("suites"));
        let mut all = vec![root.fixtures(), root.golden(), root.top().join(".git")];
        all.extend(copies.filter(|copies| !root.path.starts_with(copies)));
        // A suite's folders may be links to elsewhere, so each is named too.
        all.extend([suite.folder.clone(), root.golden().join(&suite.name)]);
        all.extend(suite.recipe.reference.clone());
        all.extend(suite.data.iter().chain(&suite.of_other_parts).chain(more).cloned());
        // Hiding a reference such as /usr/bin/sort would break every script that calls it.
        let of_the_system = ["/usr/bin", "/bin"].map(|folder| Some(Path::new(folder)));
        all.retain(|path| !of_the_system.contains(&path.parent()));
        all
    }

    /// Says what the sandbox lacks here. `more_secrets` are beyond those of the root and the suite.
    pub fn engine(&self, suite: &Suite, more_secrets: &[PathBuf]) -> Result<Engine> {
        let executor = Executor::new(self.isolation(suite, more_secrets)?)?;
        if let Some(missing @ [_, ..]) = executor.missing() {
            let list = Vec::from_iter(missing.iter().map(|one| one.consequence())).join(", and ");
            let warning = format!("the sandbox is incomplete on this system: a program {list}");
            (self.notify)(Notice::Warning(warning));
        }
        let notify = self.notify.clone();
        let on_unfilled = Arc::new(move |compiler: &str| {
            notify(Notice::Warning(format!(
                "{compiler} lacks -ftrivial-auto-var-init, so a program that reads a variable which it never set may pass by luck; gcc 12 and clang 8 have it"
            )));
        });
        Engine::new((&self.root, suite), self.opener(suite, more_secrets), executor, on_unfilled)
    }

    fn isolation(&self, suite: &Suite, more_secrets: &[PathBuf]) -> Result<Isolation> {
        let of_reference = Secrets::of_reference(&self.root, suite)?;
        // The closed places hold all of hidden tests, but a cram file opens the folder that it lies in.
        let opened = suite.neighbours(suite.tests.iter().filter(|test| test.is_cram()))?;
        let of_hidden = if opened.is_empty() {
            Secrets::default()
        } else {
            Secrets::of_hidden_tests(suite, &self.answer_key(suite)?.goldens)?
        };
        let among_opened = |secrets: &Secrets| {
            let held = opened.iter().filter(|path| secrets.hold(path));
            Vec::from_iter(held.flat_map(|path| path.canonicalize()))
        };
        let mut secrets = self.closed_places(suite, more_secrets);
        let reference = suite.recipe.reference.iter().flat_map(|path| path.canonicalize()).next();
        let is_elsewhere =
            |path: &&PathBuf| !reference.as_ref().is_some_and(|top| path.starts_with(top));
        secrets.extend(of_reference.0.iter().filter(is_elsewhere).cloned());
        secrets.extend(among_opened(&of_reference));
        Ok(Isolation {
            sandbox: self.sandbox,
            names_user: suite.is_usual(),
            has_real_shm: suite.tests.iter().any(|test| test.is_script()),
            secrets,
            of_hidden_tests: among_opened(&of_hidden),
        })
    }
}

/// The suites inside this binary, which are unpacked once. Without a cache, it is once a command.
fn builtin_root(embedded: Embedded) -> Result<Root> {
    let kept = || {
        let copy = cache::entry("suites", &std::env::current_exe().ok()?)?;
        Root::unpacked(embedded, &copy).ok()
    };
    kept().map_or_else(|| Root::unpacked(embedded, &exec::new_folder()?.keep()), Ok)
}
