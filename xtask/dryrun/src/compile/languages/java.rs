//! Java.

use super::language::{BuildJob, LanguageRecipe, OUTPUT, as_argument};
use super::{mentioned, preprocessor};
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Limits, Recipe};
use crate::submission::names::{file_name, folder, stem};
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay};
use crate::{files, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A JVM otherwise sizes its heap and its threads by the machine, and writes to /tmp.
const SMALL: [&str; 3] = ["-XX:+UseSerialGC", "-XX:ActiveProcessorCount=2", "-XX:-UsePerfData"];
/// What a JVM needs beside its heap, in MiB.
const OVERHEAD: u64 = 64;

pub const JAVA: Quirks = Quirks {
    ask: &["-XshowSettings:properties", "-version"],
    locate: |settings, name| {
        let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
        Some(Path::new(home).join("bin").join(name))
    },
    sized_by: Some(runtime_flags),
    // The locale decides how arguments and file names are read.
    env: &[("LC_ALL", "C.UTF-8")],
};

pub const JAVAC: Quirks = Quirks {
    ask: &["-J-XshowSettings:properties", "-J-version"],
    sized_by: Some(|limits| {
        let flags = runtime_flags(limits).into_iter().chain(["-XX:TieredStopAtLevel=1".into()]);
        flags.map(|flag| format!("-J{flag}")).collect()
    }),
    ..JAVA
};

fn runtime_flags(limits: &Limits) -> Vec<String> {
    let heap = ((limits.memory >> 20).saturating_sub(OVERHEAD) * 7 / 8).max(8);
    let encodings = ["file", "stdout", "stderr"].map(|stream| format!("-D{stream}.encoding=UTF-8"));
    let sizes =
        [format!("-Xmx{heap}m"), format!("-Xss{}k", (limits.stack >> 10).clamp(256, 1 << 20))];
    SMALL.map(String::from).into_iter().chain(encodings).chain(sizes).collect()
}

/// What a file declares.
#[derive(Default)]
struct Outline {
    package: Option<String>,
    /// Those at the top level.
    types: Vec<String>,
    public_type: Option<String>,
    main_type: Option<String>,
}

impl Outline {
    fn of(text: &[u8]) -> Self {
        let code = String::from_utf8_lossy(&preprocessor::without_comments(text)).into_owned();
        let (mut outline, mut depth) = (Self::default(), 0_usize);
        let mut recent: Vec<&str> = Vec::new();
        for token in tokens(&code) {
            match (recent.last().copied(), token) {
                (_, "{") => depth += 1,
                (_, "}") => depth = depth.saturating_sub(1),
                (Some("package"), name) if depth == 0 => outline.package = Some(name.into()),
                (Some("class" | "interface" | "enum" | "record"), name) if depth == 0 => {
                    outline.types.push(name.into());
                    outline.public_type =
                        outline.public_type.or(recent.contains(&"public").then(|| name.into()));
                }
                (Some("void"), "main") => {
                    outline.main_type = outline.main_type.or(outline.types.last().cloned())
                }
                _ => {}
            }
            if ["{", "}", ";"].contains(&token) { recent.clear() } else { recent.push(token) }
        }
        outline
    }

    /// Where javac wants the file, whatever the student called it and wherever they put it.
    fn proper_name(&self, name: &str) -> String {
        let folder =
            self.package.as_ref().map_or(String::new(), |package| package.replace('.', "/") + "/");
        format!(
            "{}{}.java",
            folder.trim_start_matches('/'),
            self.public_type.as_deref().unwrap_or(stem(name))
        )
    }
}

/// Dotted names and single signs, without what stands in quotes.
fn tokens(mut code: &str) -> impl Iterator<Item = &str> {
    let is_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    std::iter::from_fn(move || {
        code = code.trim_start();
        let first = code.chars().next()?;
        let mut is_escaped = false;
        let closes = |(_, next): &(usize, char)| {
            let closes = !is_escaped && (*next == first || *next == '\n');
            is_escaped = !is_escaped && *next == '\\';
            closes
        };
        let length = match first {
            '"' | '\'' => {
                code.char_indices().skip(1).find(closes).map_or(code.len(), |(at, _)| at + 1)
            }
            _ if is_word(first) => code.find(|next| !is_word(next)).unwrap_or(code.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, code) = code.split_at(length);
        Some(token)
    })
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
            if let Some(outline) = text.map(|text| Outline::of(&text)) {
                classes.entry(outline.proper_name(name)).or_insert((outline, name));
            }
        }
        let with_main = || classes.iter().filter(|(_, (outline, _))| outline.main_type.is_some());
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
            sources.add(proper, text.clone(), overlay.provided.contains(name))?;
            Ok(preprocessor::without_comments(&text))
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
        Ok(vec![Step::new(job.tool(self)?, args.collect()).making(OUTPUT)])
    }

    fn command(&self, job: &BuildJob<'_>) -> Result<Command> {
        let start = &job.sources.start;
        let outline = Outline::of(job.sources.files.get(start).map_or(&[], Vec::as_slice));
        let class =
            outline.package.into_iter().chain([outline.main_type.unwrap_or(stem(start).into())]);
        // The runtime that lies beside the compiler can read its classes; another may be older.
        let compiler = job.tool(self)?.path;
        let beside = compiler.canonicalize().unwrap_or(compiler).with_file_name("java");
        let mut command =
            job.tools.find(&beside.to_string_lossy()).or_else(|_| job.tools.find("java"))?;
        command.args.extend(
            ["-cp".into(), format!("{BUILT}/{OUTPUT}"), class.collect::<Vec<_>>().join(".")]
                .map(Into::into),
        );
        Ok(command)
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("Control.java", "class Control { public static void main(String[] args) {} }\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_class_is_found_past_comments_strings_and_inner_classes() {
        let text = "// class No\npackage a.b;\nclass First { char c = '}'; String s = \"} class No {\\\"\"; }\n\
                    public final class Tool { static class Inner {} public static void main(String[] a) {} }";
        let outline = Outline::of(text.as_bytes());
        assert_eq!(
            (outline.proper_name("x/tool-1.java"), outline.main_type.unwrap()),
            ("a/b/Tool.java".into(), "Tool".into())
        );
        assert_eq!(outline.types, ["First", "Tool"]);
    }
}
