//! C and C++.

use super::includes::{Includer, SUITE_FOLDER, is_c_text};
use super::language::{BuildJob, LanguageRecipe, OUTPUT, as_argument};
use super::preprocessor;
use super::spares::{self, has_main};
use crate::compile::step::{Files, Step};
use crate::compile::tools::Tools;
use crate::compile::variants::LINE_TABLES;
use crate::error::{Error, Result};
use crate::files;
use crate::model::{Command, Language, Pairs, Recipe, Variant};
use crate::submission::names::{file_name, folder};
use crate::submission::sources::{self, Gathered, Origin, Sources, is_header};
use crate::submission::{Needs, Overlay, Program};
use std::path::PathBuf;

pub struct Dialect {
    language: Language,
    variable: &'static str,
    compiler: &'static str,
    empty_file: &'static str,
}

pub const C: Dialect =
    Dialect { language: Language::C, variable: "CC", compiler: "cc", empty_file: "control.c" };
pub const CPP: Dialect = Dialect {
    language: Language::Cpp,
    variable: "CXX",
    compiler: "c++",
    empty_file: "control.cpp",
};

impl Needs for Dialect {
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources = Sources::default();
        let is_unit = |name: &&str| Language::of(name) == Some(self.language);
        let mut units: Vec<String> = [entry]
            .into_iter()
            .chain(
                overlay
                    .provided
                    .iter()
                    .map(String::as_str)
                    .filter(|name| is_unit(name) && *name != entry),
            )
            .map(String::from)
            .collect();
        units
            .iter()
            .chain(&overlay.provided)
            .try_for_each(|name| overlay.bring(name, &mut sources))?;
        for path in &recipe.sources {
            let name = format!("{SUITE_FOLDER}{}", files::name(path));
            sources.add(
                &name,
                sources::read(&name, path)?,
                Origin { path: path.clone(), is_staff: true },
            )?;
            units.extend((!is_header(&name)).then_some(name));
        }
        let includer = Includer { overlay, recipe, home: folder(entry) };
        // What the suite's own files include comes first, as only that may lie among the reference's.
        let (staffs, own) = units.iter().cloned().partition(|unit| sources.staff.contains(unit));
        let mut included = includer.bring_all(staffs, &mut sources)?;
        included.extend(includer.bring_all(own, &mut sources)?);
        (sources.start, sources.units) = (entry.into(), units);
        spares::gather(&includer, self.language, included, &mut sources)?;
        Ok(sources)
    }
}

impl LanguageRecipe for Dialect {
    fn tool(&self, _: &Sources, recipe: &Recipe, tools: &Tools) -> Result<Command> {
        let from_variable =
            std::env::var(self.variable).ok().and_then(|words| shlex::split(&words));
        let named = [recipe.compiler.clone(), from_variable.unwrap_or_default()]
            .into_iter()
            .find(|words| !words.is_empty());
        let words = named.unwrap_or(vec![self.compiler.into()]);
        let mut command = tools.find(&words[0]).map_err(|error| {
            Error::machine(format!(
                "the compiler {error}; install it, or name another in {} or the suite's [build]",
                self.variable
            ))
        })?;
        // The suite chose it, so it may lie among the suite's own files.
        command.readable.extend(Some(PathBuf::from(&words[0])).filter(|path| path.is_absolute()));
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        let (tool, sources) = (job.tool(self)?, job.sources);
        let flags = self.flags(&tool, job)?;
        let is_ours = job.recipe.compiler.is_empty();
        // Only the linker can tell which spares belong. Otherwise warnings need no program.
        if matches!(job.variant, Variant::Warnings { .. }) && sources.spares.is_empty() && is_ours {
            let own = sources.units.iter().filter(|unit| !sources.staff.contains(*unit));
            let args = own.map(|unit| as_argument(unit)).chain(flags).chain(["-S".into()]);
            return Ok(vec![Step::new(tool, args.collect())]);
        }
        let (mut units, mut objects) = (Vec::new(), Files::new());
        for unit in &sources.units {
            let needs = if is_ours { only_staffs(job, unit) } else { None };
            let compile = |needs: Files| {
                job.objects.get(&tool, (unit, &needs), &flags, job.recipe, job.executor)
            };
            match needs.map(compile).transpose()?.flatten() {
                Some(object) => {
                    units.push(format!("{unit}.o"));
                    objects.insert(format!("{unit}.o"), object);
                }
                None => units.push(unit.clone()),
            }
        }
        let attempt = |spares: &[String]| {
            let mut args = vec!["-o".into(), OUTPUT.into()];
            args.extend(units.iter().chain(spares).map(|unit| as_argument(unit)));
            // Flags come last, where the linker wants its libraries.
            args.extend(flags.iter().cloned());
            if is_ours && flags.last().is_none_or(|last| last != "-lm") {
                args.push("-lm".into());
            }
            let mut step = Step::new(tool.clone(), args).making(OUTPUT);
            step.more_files = objects.clone();
            step
        };
        let with_spares = (!sources.spares.is_empty()).then(|| attempt(&sources.spares));
        Ok([attempt(&[])].into_iter().chain(with_spares).collect())
    }

    fn points_to_the_next_attempt(&self, messages: &str) -> bool {
        messages.to_lowercase().contains("undefined ")
    }

    fn without_linking(&self, job: &BuildJob<'_>) -> Result<Option<Step>> {
        let tool = job.tool(self)?;
        let units = job.sources.units.iter().map(|unit| as_argument(unit));
        let args = units.chain(self.flags(&tool, job)?).chain(["-c".into()]);
        Ok(Some(Step::new(tool, args.collect())))
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        (self.empty_file, "int main(void) { return 0; }\n")
    }
}

impl Dialect {
    /// The suite's follow our own, and so win.
    fn flags(&self, compiler: &Command, job: &BuildJob<'_>) -> Result<Vec<String>> {
        let mut first = Vec::new();
        // A suite's own compiler may be for another language.
        if Language::of(&job.sources.start).is_some_and(Language::is_c) {
            first.extend(job.fill_flags(compiler)?);
        }
        if self.language == Language::Cpp && job.traits.optimises {
            first.push("-O2");
        }
        // A table of lines changes no code, and saves a build when a failure is traced.
        if self.language == Language::C
            && job.variant == Variant::Judged
            && job.recipe.compiler.is_empty()
        {
            first.extend([LINE_TABLES, "-g1"]);
        }
        // One suite may take both languages, and clang refuses the other one's standard.
        let is_ours = |flag: &&str| {
            !flag.starts_with("-std=")
                || flag.contains("++") == (self.language == Language::Cpp)
                || !job.recipe.compiler.is_empty()
        };
        let all = first.into_iter().chain(job.flags.iter().map(String::as_str).filter(is_ours));
        Ok(all.chain(job.traits.last_flags()).map(String::from).collect())
    }
}

/// All that a unit is compiled from, if every file of that is the suite's.
fn only_staffs(job: &BuildJob<'_>, unit: &str) -> Option<Files> {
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

/// Whether no C file has a `#define` of this name.
pub fn lacks_define(sources: &Sources, name: &str) -> bool {
    let mut own =
        sources.files.iter().filter(|(file, _)| is_c_text(file) || **file == sources.start);
    !own.any(|(_, text)| preprocessor::has_define(text, name))
}

/// The files that the student wrote, as a build with this `define` gets them.
pub fn own_files(program: &Program, define: &Pairs) -> Files {
    let mut files = program.sources().map(|own| with_defines(own, define)).unwrap_or_default();
    let own = program.own_files();
    files.retain(|name, _| own.contains_key(name));
    files
}

pub fn with_defines(sources: &Sources, define: &Pairs) -> Files {
    let rewritten = |(name, text): (&String, &Vec<u8>)| {
        // The suite's own sources have the values that their author gave them; its headers are shared.
        let is_rewritten = (is_c_text(name) || *name == sources.start)
            && (is_header(name) || !name.starts_with(SUITE_FOLDER));
        (
            name.clone(),
            if is_rewritten { preprocessor::with_defines(text, define) } else { text.clone() },
        )
    };
    sources.files.iter().map(rewritten).collect()
}

/// A `main` that the suite provides wins over any that the student left in.
/// No line of any file changes its number, and no flag is needed, so this holds under a Makefile too.
pub fn with_staffs_main(sources: &Sources, mut files: Files) -> Files {
    let is_c = |name: &str| Language::of(name).is_some_and(Language::is_c);
    let staffs =
        Vec::from_iter(sources.files.iter().filter(|(name, _)| sources.staff.contains(*name)));
    if !staffs.iter().any(|(name, text)| is_c(name) && has_main(text)) {
        return files;
    }
    let included = Vec::from_iter(staffs.iter().flat_map(|(_, text)| preprocessor::includes(text)));
    for (name, text) in &mut files {
        if sources.staff.contains(name) || !is_c(name) || !has_main(text) {
            continue;
        }
        *text = if included.iter().any(|wanted| file_name(wanted) == file_name(name)) {
            // Within one unit, two functions cannot have one name.
            [b"#define main main_of_the_submission\n#line 1\n", &text[..], b"\n\n#undef main\n"]
                .concat()
        } else {
            [&text[..], b"\n\n#pragma weak main\n"].concat()
        };
    }
    files
}
