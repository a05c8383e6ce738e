//! Loading a file of dryrun's into a program's runtime before the program starts.

use super::builder::Builder;
use super::step::Step;
use super::toolchain::Loadable;
use crate::error::{AtPath, Result};
use crate::exec::WORK;
use crate::files;
use crate::model::{Command, Invocation, Language};
use crate::submission::Sources;
use std::io::{Cursor, Write};
use std::sync::Arc;

/// In the working folder.
pub const FOLDER: &str = ".dryrun-hook";

/// What the hooks in this folder make a runtime exit with when an exception is not caught. Left to
/// itself it would exit with 1, which from a testlib checker is a rejection.
pub const UNCAUGHT: i32 = 70;

/// Its source in each language.
pub struct Hook {
    pub name: &'static str,
    pub c: Option<&'static str>,
    pub python: &'static str,
    pub javascript: &'static str,
    /// The name of a class with a `premain`, and its source.
    pub java: (&'static str, &'static str),
}

const FOR_UNCAUGHT: Hook = Hook {
    name: "uncaught",
    c: None,
    python: include_str!("uncaught.py"),
    javascript: include_str!("uncaught.js"),
    java: ("DryrunUncaught", include_str!("DryrunUncaught.java")),
};

impl Builder {
    /// So that a crash cannot pass for an answer, or an answer for a crash. Says whether the program will.
    pub fn tell_of_uncaught_exceptions(
        &self,
        command: &mut Command,
        invocation: &mut Invocation,
    ) -> Result<bool> {
        let Some(language) = self.program.written_in() else { return Ok(false) };
        self.load(&FOR_UNCAUGHT, language, command, invocation)
    }

    /// Says whether this program can load the hook.
    pub(super) fn load(
        &self,
        hook: &Hook,
        language: Language,
        command: &mut Command,
        invocation: &mut Invocation,
    ) -> Result<bool> {
        let Some(file) =
            self.toolchain.hooks.get((hook.name, language), || self.loadable(hook, language))?
        else {
            return Ok(false);
        };
        let ((name, contents), env) = (&*file, &mut command.env);
        let folder = format!("{WORK}/{FOLDER}");
        let path = format!("{folder}/{name}");
        match language {
            Language::C | Language::Cpp => _ = env.insert("LD_PRELOAD".into(), path),
            Language::JavaScript => _ = env.insert("NODE_OPTIONS".into(), format!("-r \"{path}\"")),
            Language::Python => {
                let others = env.remove("PYTHONPATH").map(|others| format!(":{others}"));
                env.insert("PYTHONPATH".into(), folder + &others.unwrap_or_default());
            }
            _ if command.path.ends_with("java") => {
                command.args.insert(0, format!("-javaagent:{path}").into())
            }
            _ => return Ok(false),
        }
        Arc::make_mut(&mut invocation.program_files)
            .insert(format!("{FOLDER}/{name}"), contents.clone());
        Ok(true)
    }

    fn loadable(&self, hook: &Hook, language: Language) -> Result<Option<Loadable>> {
        let (name, contents) = match (language, hook.c) {
            (Language::Python, _) => ("sitecustomize.py", Some(hook.python.into())),
            (Language::JavaScript, _) => ("hook.cjs", Some(hook.javascript.into())),
            (Language::Java, _) => ("hook.jar", self.java_agent(hook.java)?),
            (Language::C | Language::Cpp, Some(source)) => {
                let built = self.toolchain.shared_library(source, &self.executor)?;
                ("hook.so", built.map(|path| std::fs::read(&path).at(&path)).transpose()?)
            }
            _ => return Ok(None),
        };
        Ok(contents.map(|contents| Arc::new((name, contents))))
    }

    fn java_agent(&self, (class, source): (&str, &str)) -> Result<Option<Vec<u8>>> {
        let file = format!("{class}.java");
        let sources = Sources::lone(&file, source.as_bytes());
        let javac = self.toolchain.tool(Language::Java, &sources)?;
        let result = Step::new(javac, &[file], sources.files)
            .run(self.toolchain.recipe(), &self.executor)?;
        let Some(folder) = result.made.as_ref().map(|made| made.path()) else { return Ok(None) };
        let mut members =
            vec![("META-INF/MANIFEST.MF".into(), format!("Premain-Class: {class}\n").into_bytes())];
        for path in files::list(folder)?.iter().filter(|path| path.is_file()) {
            members.push((files::name(path), std::fs::read(path).at(path)?));
        }
        let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, contents) in members {
            jar.start_file::<String, ()>(name, Default::default()).at(folder)?;
            jar.write_all(&contents).at(folder)?;
        }
        Ok(Some(jar.finish().at(folder)?.into_inner()))
    }
}
