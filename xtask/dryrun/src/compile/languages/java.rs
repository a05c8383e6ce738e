//! Java.

use super::java_outline::{Outline, bare_code};
use super::language::{BuildJob, LanguageRecipe, OUTPUT, as_argument};
use super::{mentioned, preprocessor};
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Limits, Recipe};
use crate::submission::names::{file_name, folder};
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay};
use crate::{files, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A JVM otherwise sizes its heap and its threads by the machine, and writes to /tmp.
const SMALL: [&str; 3] = ["-XX:+UseSerialGC", "-XX:ActiveProcessorCount=2", "-XX:-UsePerfData"];
/// What a JVM may need beside its heap, in MiB. A small program needs about 40.
const OVERHEAD: u64 = 64;

pub const JAVA: Quirks = Quirks {
    ask: &["-XshowSettings:properties", "-version"],
    locate: |settings, name| {
        let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
        Some(Path::new(home).join("bin").join(name))
    },
    sized_by: Some(runtime_flags),
    on_full_heap: Some(|path| {
        // The JVM would announce the command on stdout, even to a program that catches the error.
        let quiet = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-DisplayVMOutput"].map(String::from);
        quiet.into_iter().chain([format!("-XX:OnOutOfMemoryError=: >'{path}'")]).collect()
    }),
    // The locale decides how arguments and file names are read.
    env: &[("LC_ALL", "C.UTF-8")],
};

pub const JAVAC: Quirks = Quirks {
    ask: &["-J-XshowSettings:properties", "-J-version"],
    sized_by: Some(|limits| {
        let flags = runtime_flags(limits).into_iter().chain(["-XX:TieredStopAtLevel=1".into()]);
        flags.map(|flag| format!("-J{flag}")).collect()
    }),
    on_full_heap: None,
    ..JAVA
};

fn runtime_flags(limits: &Limits) -> Vec<String> {
    let memory = limits.memory >> 20;
    let heap = memory.saturating_sub(OVERHEAD + memory / 64).max(memory * 3 / 8).max(8);
    // One array must fit in the old generation, which gets what the young one leaves.
    let young = (heap / 16).clamp(2, 64);
    let encodings = ["file", "stdout", "stderr"].map(|stream| format!("-D{stream}.encoding=UTF-8"));
    let sizes = [
        format!("-Xmx{heap}m"),
        format!("-Xms{}m", heap.min(3 * young)),
        format!("-Xmn{young}m"),
        format!("-Xss{}k", (limits.stack >> 10).clamp(256, 1 << 20)),
    ];
    SMALL.map(String::from).into_iter().chain(encodings).chain(sizes).collect()
}

pub struct Java;

impl Needs for Java {
    fn top_folder(&self, file: &Path) -> PathBuf {
        let package =
            Outline::of(&files::read_saved(file, files::MAX_TEXT).unwrap_or_default()).package;
        let (here, below) =
            (file.with_file_name(""), package.unwrap_or_default().replace('.', "/"));
        let depth = if here.ends_with(&below) { Path::new(&below).components().count() } else { 0 };
        here.ancestors().nth(depth).unwrap_or(&here).into()
    }

    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        // Of two files for one class, staff's wins, and then the one nearest to the program.
        let mut names: Vec<&str> = overlay
            .tree
            .names()
            .filter(|name| Language::of(name) == Some(Language::Java))
            .collect();
        names.sort_by_key(|name| {
            (
                !overlay.provided.contains(*name),
                *name != entry,
                folder(name) != folder(entry),
                name.len(),
            )
        });
        let mut classes: BTreeMap<String, (Outline, &str)> = BTreeMap::new();
        for name in names {
            let text = if name == entry {
                Some(overlay.read(name)?)
            } else {
                overlay.read_if_fit(name)?
            };
            let Some(outline) = text.map(|text| Outline::of(&text)) else { continue };
            let proper = outline.proper_name(name);
            // What is handed out takes no class from a folder in which javac would not look.
            if !recipe.is_handed_out || !recipe.files.is_empty() || name == entry || proper == name
            {
                classes.entry(proper).or_insert((outline, name));
            }
        }
        let with_main = || classes.iter().filter(|(_, (outline, _))| outline.has_main());
        let start = (with_main().find(|(_, (_, name))| overlay.provided.contains(*name)))
            .or_else(|| with_main().find(|(_, (_, name))| *name == entry))
            .or_else(|| with_main().min_by_key(|(proper, _)| file_name(proper) != "Main.java"));
        let is_wanted = |name: &str| {
            name == entry || overlay.provided.contains(name) || !recipe.files.is_empty()
        };
        let wanted = classes.iter().filter(|(_, (_, name))| is_wanted(name)).chain(start);
        let named =
            classes.iter().map(|(proper, (outline, _))| (proper.as_str(), outline.types.clone()));
        let mut sources = Sources::default();
        mentioned::closure(wanted.map(|(proper, _)| proper.as_str()).collect(), named, |proper| {
            let name = classes[proper].1;
            let text = text::decode(&overlay.read(name)?).as_bytes().to_vec();
            sources.add(proper, text.clone(), overlay.origin(name)?)?;
            // A class may also be loaded by a name in quotes.
            Ok(if recipe.is_handed_out {
                bare_code(&text)
            } else {
                preprocessor::without_comments(&text)
            })
        })?;
        sources.units = sources.files.keys().cloned().collect();
        sources.start = start
            .map_or(sources.units.first().unwrap_or(&entry.into()), |(proper, _)| proper)
            .clone();
        Ok(sources)
    }
}

impl LanguageRecipe for Java {
    fn tool(&self, _: &Sources, _: &Recipe, tools: &Tools) -> Result<Command> {
        tools.find("javac")
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        let fixed = ["-encoding", "UTF-8", "-proc:none", "-d", OUTPUT].map(String::from);
        let args = fixed
            .into_iter()
            .chain(job.flags.iter().cloned())
            .chain(job.sources.units.iter().map(|unit| as_argument(unit)));
        let mut step = Step::new(job.tool(self)?, args.collect()).making(OUTPUT);
        // A resource is looked for beside its class, or from the top of the class path.
        for (name, own) in &job.sources.resources {
            let name = name.rsplit("resources/").next().unwrap_or(name);
            for package in ["", folder(&job.sources.start)] {
                step.more_files.insert(format!("{OUTPUT}/{package}{name}"), job.files[own].clone());
            }
        }
        Ok(vec![step])
    }

    fn command(&self, job: &BuildJob<'_>) -> Result<Command> {
        let start = &job.sources.start;
        let outline = Outline::of(job.sources.files.get(start).map_or(&[], Vec::as_slice));
        // The runtime that lies beside the compiler can read its classes; another may be older.
        let compiler = job.tool(self)?.path;
        let beside = compiler.canonicalize().unwrap_or(compiler).with_file_name("java");
        let mut command =
            job.tools.find(&beside.to_string_lossy()).or_else(|_| job.tools.find("java"))?;
        command.args.extend(
            ["-cp".into(), format!("{BUILT}/{OUTPUT}"), outline.main_class(start)].map(Into::into),
        );
        Ok(command)
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("Control.java", "class Control { public static void main(String[] args) {} }\n")
    }
}
