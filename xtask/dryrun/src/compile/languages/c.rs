//! C and C++.

use super::includes::{Includer, SUITE_FOLDER, is_c_text};
use super::language::{BuildJob, LanguageRecipe, OUTPUT, as_argument};
use super::preprocessor;
use crate::compile::step::{Files, Step};
use crate::compile::tools::Tools;
use crate::error::{Error, Result};
use crate::files;
use crate::model::{Command, Language, Pairs, Recipe, Variant};
use crate::submission::names::{file_name, folder, stem};
use crate::submission::sources::{self, Gathered, Sources, is_header};
use crate::submission::{Needs, Overlay, Program};
use regex::bytes::Regex;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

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
            sources.add(&name, sources::read(&name, path)?, true)?;
            units.extend((!is_header(&name)).then_some(name));
        }
        let includer = Includer { overlay, recipe, home: folder(entry) };
        let mut included = includer.bring_all(units.clone(), &mut sources)?;

        // A program has one main, so other files that have one are other programs.
        let is_near = |name: &&str| !recipe.files.is_empty() || folder(name) == folder(entry);
        let beside_headers: Vec<String> = included
            .iter()
            .flat_map(|header| {
                let endings = self.language.endings().iter();
                endings.map(move |ending| format!("{}{}.{ending}", folder(header), stem(header)))
            })
            .filter(|name| overlay.tree.path(name).is_some())
            .collect();
        let near = overlay.tree.names().filter(|name| is_unit(name) && is_near(name));
        let near: BTreeSet<&str> = near.chain(beside_headers.iter().map(String::as_str)).collect();
        let mut others: Vec<(&str, Vec<u8>)> = Vec::new();
        for name in near.into_iter().filter(|name| !sources.files.contains_key(*name)) {
            others.extend(overlay.read_if_fit(name)?.map(|text| (name, text)));
        }
        // A module may keep a main for its own tests behind an #if.
        let is_module = |name: &str, text: &[u8]| {
            included.iter().any(|header| stem(header) == stem(name))
                && memchr::memmem::find(text, b"#if").is_some()
        };
        let (mains, mut others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(name, text)| has_main(text) && !is_module(name, text));
        if !units.iter().any(|unit| has_main(&sources.files[unit])) {
            let is_only = mains.len() == 1;
            others.extend(mains.into_iter().filter(|(name, _)| is_only || stem(name) == "main"));
        }
        let mut spares = Vec::new();
        for (name, text) in others {
            sources.add(name, text, false)?;
            let is_declared = !recipe.files.is_empty() && folder(name) == folder(entry);
            (if is_declared { &mut units } else { &mut spares }).push(name.to_owned());
        }
        included.extend(includer.bring_all([&units[..], &spares].concat(), &mut sources)?);
        units.retain(|unit| unit == entry || !included.contains(unit));
        spares.retain(|spare| !included.contains(spare));
        // list.c is a likelier companion than list_old.c, if list.h is included.
        let is_likely = |spare: &String| {
            has_main(&sources.files[spare])
                || included.iter().any(|header| stem(header) == stem(spare))
        };
        sources.spares =
            vec![spares.iter().filter(|spare| is_likely(spare)).cloned().collect(), spares];
        sources.spares.retain(|spares| !spares.is_empty());
        sources.spares.dedup();
        (sources.start, sources.units) = (entry.into(), units);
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
        if job.variant == Variant::Warnings && sources.spares.is_empty() && is_ours {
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
        Ok([&Vec::new()].into_iter().chain(&sources.spares).map(|spares| attempt(spares)).collect())
    }

    fn may_need_more(&self, messages: &str) -> bool {
        ["undefined reference", "undefined symbol", "Undefined symbols"]
            .iter()
            .any(|words| messages.contains(words))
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
        let all = first.into_iter().chain(job.flags.iter().map(String::as_str));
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

fn has_main(text: &[u8]) -> bool {
    static MAIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m-u)(^|\b(int|void|auto)\s+)main\s*\(").ok());
    memchr::memmem::find(text, b"main").is_some()
        && MAIN.as_ref().is_some_and(|main| main.is_match(&preprocessor::without_comments(text)))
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
