//! A quicker way to the same C or C++ program: the suite's own sources compiled only once, a faster
//! linker, and for C a static program, which starts sooner. At any doubt it gives up, and the plain
//! build is made instead.

use super::language::{Job, LanguageRecipe, OUTPUT, as_argument};
use super::linker::{Files, StaticLinker};
use super::{c, preprocessor};
use crate::build::names::file_name;
use crate::build::step::Step;
use crate::build::tools::{self, C_COMPILERS};
use crate::digest::Digest;
use crate::error::Result;
use crate::exec::{self, Executor};
use crate::files;
use crate::model::{Command, Language, Sanitize};
use crate::parallel::{self, lock};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

/// `None` if it did not compile.
type Object = Arc<OnceLock<Option<Vec<u8>>>>;

/// Objects pass through the runner's memory, so a larger one is left to the plain build.
const LARGEST_OBJECT: u64 = 4 * files::MIB;

/// A static program's addresses fit an `int`, which would hide these mistakes. So they fail here, and
/// get the plain build.
const LOSING_AN_ADDRESS: [&str; 4] = [
    "-Werror=implicit-function-declaration",
    "-Werror=int-conversion",
    "-Werror=int-to-pointer-cast",
    "-Werror=pointer-to-int-cast",
];

/// What the builds of one suite share.
#[derive(Default)]
pub struct Shortcut {
    objects: Mutex<HashMap<String, Object>>,
    linker: OnceLock<Option<StaticLinker>>,
    has_gold: OnceLock<bool>,
}

pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub language: Language,
    pub compiler: Command,
    /// With their `#define`s in place.
    pub files: &'a Files,
    pub executor: &'a Executor,
}

pub struct Made {
    /// It has the fork server in it.
    pub can_serve: bool,
}

impl Shortcut {
    pub fn build(&self, attempt: &Attempt<'_>, destination: &Path) -> Result<Option<Made>> {
        let Attempt { job, compiler, executor, .. } = attempt;
        let is_known =
            compiler.args.is_empty() && C_COMPILERS.contains(&&*files::name(&compiler.path));
        let is_plain = job.recipe.compiler.is_empty()
            && job.recipe.aid.is_none()
            && job.recipe.sanitize == Sanitize::Off;
        if !cfg!(target_os = "linux") || !is_known || !is_plain {
            return Ok(None);
        }
        let has_gold = *self
            .has_gold
            .get_or_init(|| cfg!(target_arch = "x86_64") && tools::on_path("ld.gold").is_some());
        let object = |unit: &String| match needs_of(attempt, unit) {
            Some(needs) => self.shared_object(attempt, unit, needs),
            None => compile(attempt, unit, attempt.files),
        };
        let objects = || job.sources.units.iter().map(object).collect::<Option<Vec<_>>>();
        let make_linker = || StaticLinker::new(compiler, has_gold, job, executor);
        let linker = || self.linker.get_or_init(make_linker).as_ref();
        let (linker, objects) = match attempt.language {
            Language::C if self.linker.get().is_none() => {
                let shared =
                    job.sources.units.iter().filter(|unit| needs_of(attempt, unit).is_some());
                let all_that_is_shared = || {
                    shared.clone().for_each(|unit| _ = object(unit));
                    linker()
                };
                parallel::both(all_that_is_shared, objects)
            }
            Language::C => (linker(), objects()),
            _ => (None, objects()),
        };
        let Some(objects) = objects else { return Ok(None) };

        for spares in [&Vec::new()].into_iter().chain(&job.sources.spares) {
            let Some(more) = spares.iter().map(object).collect::<Option<Vec<_>>>() else { break };
            let (mut files, mut names) = (attempt.files.clone(), Vec::new());
            files.retain(|name, _| !job.sources.units.contains(name));
            for object in objects.iter().cloned().chain(more) {
                let name = format!(".dryrun-{}.o", names.len());
                files.insert(name.clone(), object);
                names.push(name);
            }
            if let Some(linker) = linker
                && linker.link((&files, &names), &[], job, executor, destination)?
            {
                return Ok(Some(Made { can_serve: true }));
            }
            // The linkers disagree on a tentative definition in C that a shared library has too.
            let is_gold = has_gold && attempt.language == Language::Cpp;
            let gold = Vec::from_iter(is_gold.then(|| "-fuse-ld=gold".into()));
            let args =
                [&["-o".into(), OUTPUT.into()], &names[..], &gold, job.flags, &["-lm".into()]];
            let step = Step::new(compiler.clone(), args.concat()).making(OUTPUT);
            let said = step.run(&files, job.recipe, executor, destination)?;
            if said.succeeded || !c::C.may_need_more(&String::from_utf8_lossy(&said.messages)) {
                return Ok(said.succeeded.then_some(Made { can_serve: false }));
            }
        }
        Ok(None)
    }

    fn shared_object(&self, attempt: &Attempt<'_>, unit: &str, files: Files) -> Option<Vec<u8>> {
        let key = Digest::default()
            .add_fields(&(unit, &files, attempt.job.flags))
            .add(attempt.compiler.path.as_os_str().as_encoded_bytes())
            .finish();
        let slot = lock(&self.objects).entry(key).or_default().clone();
        slot.get_or_init(|| compile(attempt, unit, &files)).clone()
    }
}

fn compile(attempt: &Attempt<'_>, unit: &str, files: &Files) -> Option<Vec<u8>> {
    let mut args = Vec::from(["-pipe", "-c", "-o", OUTPUT, &as_argument(unit)].map(String::from));
    if attempt.language == Language::C {
        args.extend(LOSING_AN_ADDRESS.map(String::from));
        // gcc would read a thousand links, only to shorten the names of headers in its messages.
        let is_gcc = files::name(&attempt.compiler.path.canonicalize().ok()?).contains("gcc");
        args.extend(is_gcc.then(|| "-fno-canonical-system-headers".into()));
    }
    args.extend_from_slice(attempt.job.flags);
    let step = Step::new(attempt.compiler.clone(), args).making(OUTPUT);
    let folder = exec::new_folder().ok()?;
    step.run(files, attempt.job.recipe, attempt.executor, folder.path()).ok()?;
    files::read(&folder.path().join(OUTPUT), LARGEST_OBJECT).ok()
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
