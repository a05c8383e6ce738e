//! What all the builds of one suite share: its recipe, and the tools that were found for it.

use super::fill::{self, Fill, Flags};
use super::step::{INHERITED, OUTPUT, Step};
use super::tools::Tools;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::exec::Executor;
use crate::model::{Command, Language, Recipe};
use crate::parallel::Memo;
use crate::submission::{Files, Form, Opener, Program, Sources, kinds, names};
use crate::text;
use bstr::ByteSlice;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A hook's file as a runtime loads it: its name and its contents.
pub type Loadable = Arc<(&'static str, Vec<u8>)>;

/// Is told of a compiler that cannot fill unset variables.
pub type OnUnfilled = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Toolchain {
    pub opener: Opener,
    pub(super) tools: Tools,
    pub(super) on_unfilled: OnUnfilled,
    /// The flags that each compiler was found to take.
    fills: Memo<(String, Fill), Flags>,
    pub(super) hooks: Memo<(&'static str, Language), Option<Loadable>>,
    /// The suite's own C sources, compiled once for all submissions.
    pub(super) objects: Memo<String, Option<Vec<u8>>>,
    crash_watch: Memo<(), Option<PathBuf>>,
}

impl Toolchain {
    pub fn new(opener: Opener, on_unfilled: OnUnfilled) -> Self {
        let tools = Tools::new(opener.secrets.clone());
        let (fills, hooks, objects, crash_watch) = Default::default();
        Self { opener, tools, on_unfilled, fills, hooks, objects, crash_watch }
    }

    pub fn recipe(&self) -> &Recipe {
        &self.opener.recipe
    }

    /// Changes with the choice of tools for this program, and with the variables that they are given.
    pub fn identity(&self, program: &Program) -> Result<String> {
        let mut digest = Digest::default();
        for tool in self.tools_of(program)? {
            digest.add(tool.words());
        }
        for path in self.readable(program)? {
            digest.add(path.as_os_str().as_encoded_bytes());
        }
        for name in INHERITED.into_iter().chain(self.recipe().pass_env.iter().map(String::as_str)) {
            digest.add_fields(&std::env::var_os(name).map(|value| value.into_encoded_bytes()));
        }
        Ok(digest.finish())
    }

    /// All that the program or its build can read beyond the system.
    pub fn readable(&self, program: &Program) -> Result<Vec<PathBuf>> {
        let mut all = self.recipe().readable.clone();
        all.extend(self.tools_of(program)?.into_iter().flat_map(|tool| tool.readable));
        if matches!(program.form, Form::Custom(_)) {
            all.extend(self.tools.in_home_folders().1);
        }
        Ok(all)
    }

    fn tools_of(&self, program: &Program) -> Result<Vec<Command>> {
        let recipe = self.recipe();
        Ok(match &program.form {
            Form::InPlace(path) => self.interpreter_of(path, program)?.into_iter().collect(),
            Form::InProject(_) => Vec::new(),
            Form::Sources(language, sources) => vec![self.tool(*language, sources)?],
            Form::Custom(_) => {
                let firsts = [recipe.command.first(), recipe.run.first()].into_iter().flatten();
                let usual =
                    program.language().and_then(|one| self.tool(one, &Sources::default()).ok());
                firsts.flat_map(|name| self.tools.find(name)).chain(usual).collect()
            }
        })
    }

    /// Compiles C of dryrun's own, and gives the library's path if that went well.
    pub fn shared_library(&self, source: &str, executor: &Executor) -> Result<Option<PathBuf>> {
        self.library_by(self.tool(Language::C, &Sources::default())?, source, executor)
    }

    fn library_by(
        &self,
        compiler: Command,
        source: &str,
        executor: &Executor,
    ) -> Result<Option<PathBuf>> {
        let files = Files::from([("library.c".into(), source.into())]);
        let args = ["-shared", "-fPIC", "-nostartfiles", "-o", OUTPUT, "library.c", "-ldl"];
        let result =
            Step::new(compiler, &args, files).making(OUTPUT).run(self.recipe(), executor)?;
        // It goes with the rest of the scratch folder, when the command ends.
        Ok(result.made.map(|folder| folder.keep().join(OUTPUT)))
    }

    /// The library for a shell line. There is none without a C compiler, or on another system than Linux.
    pub fn crash_watch(&self, executor: &Executor) -> Result<Option<PathBuf>> {
        self.crash_watch.get((), || match self.tools.find("cc") {
            Ok(cc) if cfg!(target_os = "linux") => {
                let library = self.library_by(cc, include_str!("crash_watch.c"), executor)?;
                library.map(Some).ok_or_else(|| Error::machine("`cc` cannot build the library that watches a test's `shell` for crashes; install the C library's headers"))
            }
            _ => Ok(None),
        })
    }

    /// The reference, if it is built as this program is and is not this program.
    pub(super) fn reference_like(&self, program: &Program) -> Option<&Program> {
        let reference = self.opener.reference()?;
        let is_built_alike = match (&reference.form, &program.form) {
            (Form::Sources(ours, _), Form::Sources(theirs, _)) => ours == theirs,
            (ours, theirs) => matches!((ours, theirs), (Form::Custom(_), Form::Custom(_))),
        };
        let is_itself = reference.path.canonicalize().ok() == program.path.canonicalize().ok();
        (is_built_alike && !is_itself).then_some(reference)
    }

    /// None, if the compiler cannot fill variables.
    pub(super) fn fill_flags(
        &self,
        fill: Fill,
        compiler: &Command,
        executor: &Executor,
    ) -> Result<Flags> {
        self.fills.get((compiler.words(), fill), || {
            for &flags in fill.spellings() {
                if self.takes(compiler, flags, executor)? {
                    return Ok(flags);
                }
            }
            Ok(&[])
        })
    }

    fn takes(&self, compiler: &Command, flags: Flags, executor: &Executor) -> Result<bool> {
        let compile = |more: &[&str]| {
            let files = Files::from([("empty.c".into(), b"int main(void) { return 0; }\n".into())]);
            let args = [&["-o", "empty.out", "empty.c"], more].concat();
            Step::new(compiler.clone(), &args, files).run(self.recipe(), executor)
        };
        // tcc passes over options that it does not know, but it has no -S either.
        let result = compile(&[&["-S"], flags].concat())?;
        if result.made.is_some() {
            return Ok(!result.messages.contains_str(fill::OPTION));
        }
        // A passing want of processes or memory must not leave a whole class with unfilled builds.
        let control = compile(&["-c"])?;
        if result.overran || control.made.is_none() {
            return Err(Error::machine(format!(
                "{} fails here even on an empty program; check its installation, `ulimit -a` and TMPDIR\n{}",
                compiler.words(),
                text::visible_lines(&control.messages, 20).join("\n")
            )));
        }
        Ok(false)
    }

    /// A language's compiler or interpreter.
    pub(super) fn tool(&self, language: Language, sources: &Sources) -> Result<Command> {
        match language {
            Language::C => self.c_compiler("CC", "cc"),
            Language::Cpp => self.c_compiler("CXX", "c++"),
            Language::Python => self.interpreter(sources, "python3"),
            Language::Java => self.tools.find("javac"),
            Language::Rust => self.tools.find("rustc"),
            Language::JavaScript => self.interpreter(sources, "node"),
        }
    }

    fn c_compiler(&self, variable: &str, usual: &str) -> Result<Command> {
        let from_variable = std::env::var(variable).ok().and_then(|words| shlex::split(&words));
        let named = [self.recipe().compiler.clone(), from_variable.unwrap_or_default()];
        let words = named.into_iter().find(|words| !words.is_empty()).unwrap_or(vec![usual.into()]);
        let mut command = self.tools.find(&words[0]).map_err(|error| {
            Error::machine(format!(
                "the compiler {error}; install it, or name another in {variable} or the suite's [build]"
            ))
        })?;
        // The suite chose it, so it may lie among the suite's own files.
        command.readable.extend(Some(PathBuf::from(&words[0])).filter(|path| path.is_absolute()));
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    fn interpreter(&self, sources: &Sources, usual: &str) -> Result<Command> {
        let words = sources.shebang.as_deref().map_or(vec![usual], kinds::shebang_words);
        // A student's `#!/usr/local/bin/python3` names where it lies on their own machine.
        let any_will_do =
            usual == "node" || ["python", "python3"].contains(&names::file_name(words[0]));
        let mut command = match self.tools.find(words[0]) {
            Err(_) if any_will_do => self.tools.find(usual)?,
            found => found?,
        };
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    /// For a script that is started where it lies.
    pub(super) fn interpreter_of(&self, path: &Path, program: &Program) -> Result<Option<Command>> {
        let Some(line) = kinds::shebang(path) else { return Ok(None) };
        let found = self.tools.find(kinds::shebang_words(&line)[0]).map_err(|error| {
            let line = text::visible(&line);
            Error::machine(format!("{} starts with #!{line}, but {error}", program.label))
        });
        found.map(Some)
    }
}
