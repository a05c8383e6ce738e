//! C and C++.

use super::language::{Job, LanguageRecipe, OUTPUT, as_argument};
use super::preprocessor;
use crate::build::flags;
use crate::build::names::{self, file_name, folder, stem};
use crate::build::offer::Offer;
use crate::build::sources::{self, Gathered, Sources, is_header};
use crate::build::step::Step;
use crate::error::{Error, Result};
use crate::files;
use crate::model::{Aid, Command, Language, Pairs, Recipe};
use regex::bytes::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::LazyLock;

/// Keeps the suite's sources from clashing with the user's.
const SUITE_FOLDER: &str = ".dryrun-suite/";

pub struct Dialect {
    language: Language,
    variable: &'static str,
    compiler: &'static str,
    control: &'static str,
}

pub const C: Dialect =
    Dialect { language: Language::C, variable: "CC", compiler: "cc", control: "control.c" };
pub const CPP: Dialect =
    Dialect { language: Language::Cpp, variable: "CXX", compiler: "c++", control: "control.cpp" };

impl LanguageRecipe for Dialect {
    fn gather(&self, offer: &Offer, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources = Sources::default();
        let is_unit = |name: &&str| Language::of(name) == Some(self.language);
        let mut units: Vec<String> = [entry]
            .into_iter()
            .chain(
                offer
                    .provided
                    .iter()
                    .map(String::as_str)
                    .filter(|name| is_unit(name) && *name != entry),
            )
            .map(String::from)
            .collect();
        units.iter().chain(&offer.provided).try_for_each(|name| offer.bring(name, &mut sources))?;
        for path in &recipe.sources {
            let name = format!("{SUITE_FOLDER}{}", files::name(path));
            sources.add(&name, sources::read(&name, path)?, true)?;
            units.extend((!is_header(&name)).then_some(name));
        }
        let includer = Includer { offer, recipe, home: folder(entry) };
        let mut included = includer.bring_all(units.clone(), &mut sources)?;

        // A program has one main, so other files that have one are other programs.
        let is_near = |name: &&str| !recipe.files.is_empty() || folder(name) == folder(entry);
        let beside_headers: Vec<String> = included
            .iter()
            .flat_map(|header| {
                let endings = self.language.endings().iter();
                endings.map(move |ending| format!("{}{}.{ending}", folder(header), stem(header)))
            })
            .filter(|name| offer.tree.path(name).is_some())
            .collect();
        let near = offer.tree.names().filter(|name| is_unit(name) && is_near(name));
        let near: BTreeSet<&str> = near.chain(beside_headers.iter().map(String::as_str)).collect();
        let mut others: Vec<(&str, Vec<u8>)> = Vec::new();
        for name in near.into_iter().filter(|name| !sources.files.contains_key(*name)) {
            others.extend(offer.read_if_fit(name)?.map(|text| (name, text)));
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

    fn tool(&self, job: &Job<'_>) -> Result<Command> {
        let from_variable =
            std::env::var(self.variable).ok().and_then(|words| shlex::split(&words));
        let named = [job.recipe.compiler.clone(), from_variable.unwrap_or_default()]
            .into_iter()
            .find(|words| !words.is_empty());
        let words = named.unwrap_or(vec![self.compiler.into()]);
        let mut command = job.tools.find(&words[0]).map_err(|error| {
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

    fn attempts(&self, job: &Job<'_>) -> Result<Vec<Step>> {
        let (tool, sources) = (self.tool(job)?, job.sources);
        let added = flags::added(job.recipe);
        // Only the linker can tell which spares belong. Otherwise warnings need no program.
        if job.recipe.aid == Some(Aid::Warnings)
            && sources.spares.is_empty()
            && job.recipe.compiler.is_empty()
        {
            let own = sources.units.iter().filter(|unit| !sources.staff.contains(*unit));
            let flags = job.flags.iter().cloned().chain(added.iter().map(|&flag| flag.into()));
            let args = own.map(|unit| as_argument(unit)).chain(flags).chain(["-S".into()]);
            return Ok(vec![Step::new(tool, args.collect())]);
        }
        let attempt = |spares: &[String]| {
            let mut args = vec!["-o".into(), OUTPUT.into()];
            args.extend(sources.units.iter().chain(spares).map(|unit| as_argument(unit)));
            // Flags come last, where the linker wants its libraries.
            args.extend(job.flags.iter().cloned().chain(added.iter().map(|&flag| flag.into())));
            args.extend(job.recipe.compiler.is_empty().then(|| "-lm".into()));
            Step::new(tool.clone(), args).making(OUTPUT)
        };
        Ok([&Vec::new()].into_iter().chain(&sources.spares).map(|spares| attempt(spares)).collect())
    }

    fn may_need_more(&self, messages: &str) -> bool {
        ["undefined reference", "undefined symbol", "Undefined symbols"]
            .iter()
            .any(|words| messages.contains(words))
    }

    fn control(&self) -> (&'static str, &'static str) {
        (self.control, "int main(void) { return 0; }\n")
    }
}

fn has_main(text: &[u8]) -> bool {
    static MAIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m-u)(^|\b(int|void|auto)\s+)main\s*\(").ok());
    memchr::memmem::find(text, b"main").is_some()
        && MAIN.as_ref().is_some_and(|main| main.is_match(&preprocessor::without_comments(text)))
}

fn is_c_text(name: &str) -> bool {
    is_header(name) || Language::of(name).is_some_and(Language::is_c)
}

/// Whether no C file has a `#define` of this name.
pub fn lacks_define(sources: &Sources, name: &str) -> bool {
    let mut own =
        sources.files.iter().filter(|(file, _)| is_c_text(file) || **file == sources.start);
    !own.any(|(_, text)| preprocessor::has_define(text, name))
}

pub fn with_defines(sources: &Sources, define: &Pairs) -> BTreeMap<String, Vec<u8>> {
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

/// Follows `#include` lines, so that a lone file brings its headers and nothing else of its folder.
struct Includer<'a> {
    offer: &'a Offer,
    recipe: &'a Recipe,
    /// The folder of the program's own file.
    home: &'a str,
}

impl Includer<'_> {
    /// Returns all that was included.
    fn bring_all(&self, mut pending: Vec<String>, sources: &mut Sources) -> Gathered<Vec<String>> {
        let flags = self.recipe.flags.iter().enumerate().filter_map(|(at, flag)| {
            match flag.strip_prefix("-I")? {
                "" => self.recipe.flags.get(at + 1).map(String::as_str),
                searched => Some(searched),
            }
        });
        let searched: Vec<String> = flags
            .filter_map(|searched| names::join("", searched))
            .map(|searched| searched + "/")
            .collect();
        let mut included = Vec::new();
        while let Some(file) = pending.pop() {
            for wanted in preprocessor::includes(&sources.files[&file])
                .iter()
                .filter(|wanted| is_c_text(wanted))
            {
                let folders = [folder(&file)]
                    .into_iter()
                    .chain(searched.iter().map(|folder| folder.trim_start_matches('/')));
                for name in folders.filter_map(|folder| names::join(folder, wanted)) {
                    if !sources.files.contains_key(&name) {
                        let Some((path, is_staff)) = self.find(&name) else { continue };
                        sources.add(&name, sources::read(&name, &path)?, is_staff)?;
                        pending.push(name.clone());
                    }
                    included.push(name);
                    break;
                }
            }
        }
        Ok(included)
    }

    /// A header beside the suite's sources wins over the student's copy of it, and those sources may
    /// in turn include the student's. Also says whether the file is staff's.
    fn find(&self, name: &str) -> Option<(PathBuf, bool)> {
        let from_home = name.strip_prefix(SUITE_FOLDER).or(name.strip_prefix(self.home));
        let own = from_home.map_or(name.into(), |rest| format!("{}{rest}", self.home));
        let is_reference = |path: &PathBuf| {
            self.recipe.reference.as_ref().is_some_and(|reference| path.starts_with(reference))
        };
        let beside = from_home.filter(|name| is_header(name)).into_iter().flat_map(|rest| {
            self.recipe.sources.iter().map(move |source| source.with_file_name(rest))
        });
        let staff = beside
            .filter(|_| !self.offer.provided.contains(&own))
            .find(|path| path.is_file() && !is_reference(path));
        let tree = &self.offer.tree;
        let misnamed = || {
            tree.names().find(|other| {
                folder(other) == folder(&own) && names::is_named(file_name(other), file_name(&own))
            })
        };
        // Projects keep their headers in include/, beside src/ or in place of it.
        let included = || {
            let places = ["include", "../include"]
                .map(|place| format!("{place}/{}", from_home.unwrap_or(name)));
            places.iter().find_map(|place| tree.path(&names::join(self.home, place)?))
        };
        let students = || {
            tree.path(&own)
                .or_else(|| tree.path(misnamed()?))
                .or_else(included)
                .map(|path| (path, self.offer.provided.contains(&own)))
        };
        staff.map(|path| (path, true)).or_else(students)
    }
}
