//! C and C++.

use crate::compile::job::{Job, as_argument};
use crate::compile::step::{OUTPUT, Step};
use crate::compile::variants::LINE_TABLES;
use crate::digest::Digest;
use crate::error::Result;
use crate::files;
use crate::model::{Command, Language, Variant};
use crate::submission::Files;
use crate::submission::names::{file_name, is_c};
use crate::submission::needs::preprocessor;

const OBJECT: &str = "unit.o";
/// Objects pass through the runner's memory, so a larger one is compiled each time.
const LARGEST_OBJECT: u64 = 4 * files::MIB;

pub fn attempts(compiler: &Command, job: &Job<'_>) -> Result<Vec<Step>> {
    let (sources, mut flags) = (job.sources, flags(compiler, job)?);
    let is_usual = job.recipe().compiler.is_empty();
    // Only the linker can tell which spares belong. Otherwise warnings need no program.
    if matches!(job.variant, Variant::Warnings { .. }) && sources.spares.is_empty() && is_usual {
        let own = sources.units.iter().filter(|unit| !sources.staff.contains(*unit));
        let args = own.map(as_argument).chain(flags).chain(["-S".into()]);
        return Ok(vec![job.step(compiler, &Vec::from_iter(args))]);
    }
    let (mut units, mut objects) = (sources.units.clone(), Files::new());
    for unit in units.iter_mut().filter(|_| is_usual) {
        if let Some(object) = shared_object(compiler, unit, &flags, job)? {
            unit.push_str(".o");
            objects.insert(unit.clone(), object);
        }
    }
    if is_usual && flags.last().is_none_or(|last| last != "-lm") {
        flags.push("-lm".into());
    }
    let attempt = |spares: &[String]| {
        let mut step = job.step(compiler, &["-o", OUTPUT]).making(OUTPUT);
        // Flags come last, where the linker wants its libraries.
        step.args.extend(units.iter().chain(spares).map(as_argument).chain(flags.clone()));
        step.files.extend(objects.clone());
        step
    };
    let with_spares = (!sources.spares.is_empty()).then(|| attempt(&sources.spares));
    Ok([attempt(&[])].into_iter().chain(with_spares).collect())
}

/// Whether the program's own units are right, although they may not link.
pub fn compiles_without_linking(language: Language, job: &Job<'_>) -> Result<bool> {
    let compiler = &job.toolchain.tool(language, job.sources)?;
    let units = job.sources.units.iter().map(as_argument);
    let args = Vec::from_iter(units.chain(flags(compiler, job)?).chain(["-c".into()]));
    Ok(job.step(compiler, &args).run(job.recipe(), job.executor)?.made.is_some())
}

/// The suite's follow our own, and so win.
fn flags(compiler: &Command, job: &Job<'_>) -> Result<Vec<String>> {
    let (is_cpp, is_usual) =
        (job.language == Some(Language::Cpp), job.recipe().compiler.is_empty());
    let mut flags = Vec::new();
    // A suite's own compiler may be for another language.
    if is_c(&job.sources.start) {
        flags.extend(job.fill_flags(compiler)?);
    }
    if is_cpp && job.traits.optimises {
        flags.push("-O2");
    }
    // A table of lines changes no code, and saves a build when a failure is traced.
    if !is_cpp && is_usual && job.variant == Variant::Judged {
        flags.extend([LINE_TABLES, "-g1"]);
    }
    // One suite may take both languages, and clang refuses the other one's standard.
    let fits =
        |flag: &&str| !is_usual || !flag.starts_with("-std=") || flag.contains("++") == is_cpp;
    flags.extend(job.suites_flags().iter().map(String::as_str).filter(fits));
    Ok(flags.into_iter().chain(job.traits.last_flags()).map(String::from).collect())
}

/// A unit of the suite's is compiled once for all submissions. `None` if it includes a student's
/// file, or does not compile by itself.
fn shared_object(
    compiler: &Command,
    unit: &str,
    flags: &[String],
    job: &Job<'_>,
) -> Result<Option<Vec<u8>>> {
    let Some(needs) = only_staffs(job, unit) else { return Ok(None) };
    let key = Digest::default().add_fields(&(compiler.words(), unit, &needs, flags)).finish();
    job.toolchain.objects.get(key, || {
        let mut step = Step::new(compiler.clone(), &["-c", "-o", OBJECT, unit], needs);
        step.args.extend_from_slice(flags);
        let made = step.making(OBJECT).run(job.recipe(), job.executor)?.made;
        Ok(made.and_then(|folder| files::read(&folder.path().join(OBJECT), LARGEST_OBJECT).ok()))
    })
}

/// All that a unit is compiled from, if every file of that is the suite's.
fn only_staffs(job: &Job<'_>, unit: &str) -> Option<Files> {
    let (mut needs, mut pending) = (Files::new(), vec![unit]);
    while let Some(name) = pending.pop() {
        if !job.sources.staff.contains(name) {
            return None;
        }
        let text = job.files.get(name)?;
        if needs.insert(name.into(), text.clone()).is_none() {
            let included = preprocessor::includes(text);
            let is_included =
                |other: &&str| included.iter().any(|wanted| file_name(wanted) == file_name(other));
            pending.extend(job.files.keys().map(String::as_str).filter(is_included));
        }
    }
    Some(needs)
}
