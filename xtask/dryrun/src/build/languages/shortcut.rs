//! A quicker way to the same C or C++ program: the suite's own sources compiled only once, a faster
//! linker, and for C a static program, which starts sooner. At any doubt it gives up, and the plain
//! build is made instead.

use super::language::{Job, OUTPUT, as_argument};
use super::preprocessor;
use crate::build::names::file_name;
use crate::build::step::Step;
use crate::build::tools::{self, C_COMPILERS};
use crate::digest::Digest;
use crate::error::Result;
use crate::exec::{self, Executor};
use crate::model::{Command, Language, Sanitize};
use crate::parallel::lock;
use crate::{files, text};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

type Files = BTreeMap<String, Vec<u8>>;
/// `None` if it did not compile.
type Object = Arc<OnceLock<Option<Vec<u8>>>>;

const SERVER: &str = include_str!("server.c");

/// What the builds of one suite share.
#[derive(Default)]
pub struct Shortcut {
    objects: Mutex<HashMap<String, Object>>,
    has_gold: OnceLock<bool>,
    lacks_static_libraries: AtomicBool,
}

pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub language: Language,
    pub compiler: Command,
    /// With their `#define`s in place.
    pub files: &'a Files,
    /// Linking statically takes as long as it saves on some sixty runs.
    pub has_many_runs: bool,
    pub executor: &'a Executor,
}

pub struct Made {
    /// It has the fork server in it.
    pub can_serve: bool,
}

impl Shortcut {
    pub fn build(&self, attempt: &Attempt<'_>, destination: &Path) -> Result<Option<Made>> {
        let Attempt { job, compiler, .. } = attempt;
        let is_known =
            compiler.args.is_empty() && C_COMPILERS.contains(&&*files::name(&compiler.path));
        let is_plain = job.recipe.compiler.is_empty()
            && job.recipe.aid.is_none()
            && job.recipe.sanitize == Sanitize::Off;
        if !cfg!(target_os = "linux") || !is_known || !is_plain {
            return Ok(None);
        }
        let (mut files, mut args) =
            (attempt.files.clone(), Vec::from(["-pipe", "-o", OUTPUT].map(String::from)));
        let mut add = |object: Vec<u8>| {
            let name = format!(".dryrun-{}.o", files.len());
            files.insert(name.clone(), object);
            name
        };
        let is_static = attempt.language == Language::C
            && (attempt.has_many_runs || job.recipe.is_for_search)
            && !self.lacks_static_libraries.load(Relaxed);
        let server = Files::from([("server.c".into(), SERVER.into())]);
        let server = (is_static && job.recipe.is_for_search)
            .then(|| self.object(attempt, "server.c", server, &["-O1".into()]));
        let server = server.flatten().map(&mut add);
        args.extend(server.iter().flat_map(|object| [object.clone(), "-Wl,--wrap=main".into()]));
        for unit in &job.sources.units {
            let object = needs_of(attempt, unit)
                .and_then(|needs| self.object(attempt, unit, needs, job.flags));
            args.push(object.map_or_else(|| as_argument(unit), &mut add));
        }
        let has_gold = self
            .has_gold
            .get_or_init(|| cfg!(target_arch = "x86_64") && tools::on_path("ld.gold").is_some());
        args.extend(has_gold.then(|| "-fuse-ld=gold".into()));
        args.extend(["-static", "-Wl,--cref"].into_iter().filter(|_| is_static).map(String::from));
        args.extend(job.flags.iter().cloned().chain(["-lm".into()]));
        let said = Step::new(compiler.clone(), args).making(OUTPUT).run(
            &files,
            job.recipe,
            attempt.executor,
            destination,
        )?;
        let says = |words: &str| memchr::memmem::find(&said.messages, words.as_bytes()).is_some();
        self.lacks_static_libraries.fetch_or(is_static && says("cannot find -l"), Relaxed);
        // glibc says which of its functions do not work in a static program.
        let is_sound =
            !is_static || !(says("statically linked") || library_calls_program(&said.messages));
        Ok((said.succeeded && is_sound).then_some(Made { can_serve: server.is_some() }))
    }

    fn object(
        &self,
        attempt: &Attempt<'_>,
        unit: &str,
        files: Files,
        flags: &[String],
    ) -> Option<Vec<u8>> {
        let key = Digest::default()
            .add_fields(&(unit, &files, flags))
            .add(attempt.compiler.path.as_os_str().as_encoded_bytes())
            .finish();
        let compile = || {
            let args = ["-pipe", "-c", "-o", OUTPUT]
                .map(String::from)
                .into_iter()
                .chain([as_argument(unit)])
                .chain(flags.iter().cloned());
            let (step, folder) = (
                Step::new(attempt.compiler.clone(), args.collect()).making(OUTPUT),
                exec::new_folder().ok()?,
            );
            step.run(&files, attempt.job.recipe, attempt.executor, folder.path()).ok()?;
            std::fs::read(folder.path().join(OUTPUT)).ok()
        };
        let slot = lock(&self.objects).entry(key).or_default().clone();
        slot.get_or_init(compile).clone()
    }
}

/// All that a unit is compiled from, if every file of that is the suite's.
fn needs_of(attempt: &Attempt<'_>, unit: &str) -> Option<Files> {
    let (mut needs, mut pending) = (Files::new(), vec![unit]);
    while let Some(name) = pending.pop() {
        let text = attempt.files.get(name).filter(|_| attempt.job.sources.staff.contains(name))?;
        if needs.insert(name.into(), text.clone()).is_none() {
            let included = preprocessor::includes(text);
            let is_included =
                |other: &&str| included.iter().any(|wanted| file_name(wanted) == file_name(other));
            pending.extend(attempt.files.keys().map(String::as_str).filter(is_included));
        }
    }
    Some(needs)
}

/// A static C library would call a student's own `strlen`, where a shared one keeps to its own.
/// The linker's table has each symbol with the file that defines it, and under that its users.
fn library_calls_program(messages: &[u8]) -> bool {
    let Some(table) = memchr::memmem::find(messages, b"Cross Reference Table") else { return true };
    let mut is_programs = false;
    text::lines(&messages[table..]).map(<[u8]>::trim_ascii_end).any(|line| {
        let file = line.rsplit(|&byte| byte == b' ').next().unwrap_or_default();
        if !line.starts_with(b" ") {
            is_programs = file.starts_with(b".") && file.ends_with(b".o");
        }
        is_programs && file.ends_with(b")")
    })
}
