//! What all the builds of one suite share: its recipe, and the tools that were found for it.

use super::fill::Fills;
use super::languages::{self, BuildJob, OUTPUT, SharedObjects};
use super::step::{INHERITED, Step};
use super::tools::Tools;
use super::variants::Traits;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::model::{Command, Language, Pairs, Recipe, Variant};
use crate::parallel::Memo;
use crate::submission::{Form, Opener, Program, Sources, kinds};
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
    pub(super) fills: Fills,
    pub(super) hooks: Memo<(&'static str, Language), Option<Loadable>>,
    objects: SharedObjects,
    crash_watch: Memo<(), Option<PathBuf>>,
}

impl Toolchain {
    pub fn new(opener: Opener, on_unfilled: OnUnfilled) -> Self {
        let tools = Tools::new(opener.secrets.clone(), languages::quirks);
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

    /// An empty program in the same language, and for the same interpreter.
    pub fn empty_program_like(&self, program: &Program) -> Option<Program> {
        if program.is_for_another_compiler() {
            return None;
        }
        let language = program.language()?;
        let (name, text) = languages::recipe_for(language).empty_program();
        let mut sources = Sources::lone(name, text.as_bytes());
        sources.shebang = program.sources()?.shebang.clone();
        Some(Program::new(name.into(), Form::Sources(language, sources)))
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
        // It goes with the rest of the scratch folder, when the command ends.
        let folder = &exec::new_folder()?.keep();
        let sources = Sources::lone("library.c", source.as_bytes());
        let args = ["-shared", "-fPIC", "-nostartfiles", "-o", OUTPUT, "library.c", "-ldl"]
            .map(String::from);
        let step = Step::new(compiler, args.into());
        let result = step.making(OUTPUT).run(&sources.files, self.recipe(), executor, folder)?;
        Ok(result.succeeded.then(|| folder.join(OUTPUT)))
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

    pub(super) fn job<'a>(
        &'a self,
        (language, sources): (Option<Language>, &'a Sources),
        (variant, define): (Variant, &Pairs),
        executor: &'a Executor,
    ) -> BuildJob<'a> {
        let recipe = self.recipe();
        // Flags are for one compiler: C's, unless the suite is wholly in Java or in Rust.
        let sole = match recipe.languages[..] {
            [] => self.opener.reference_language(),
            [sole] => Some(sole),
            _ => None,
        };
        let takes_flags = match sole {
            Some(Language::Java | Language::Rust) => sole == language,
            _ => language.is_some_and(Language::is_c),
        };
        BuildJob {
            sources,
            files: languages::with_staffs_main(sources, languages::with_defines(sources, define)),
            variant,
            traits: Traits::of(variant, recipe),
            flags: if takes_flags { &recipe.flags } else { &[] },
            recipe,
            tools: &self.tools,
            fills: &self.fills,
            on_unfilled: &*self.on_unfilled,
            objects: &self.objects,
            executor,
        }
    }

    /// A language's compiler or interpreter.
    pub(super) fn tool(&self, language: Language, sources: &Sources) -> Result<Command> {
        languages::recipe_for(language).tool(sources, self.recipe(), &self.tools)
    }

    /// For a script that is started where it lies.
    pub(super) fn interpreter_of(&self, path: &Path, program: &Program) -> Result<Option<Command>> {
        let Some(line) = kinds::shebang(path) else { return Ok(None) };
        let found = self.tools.find(kinds::shebang_words(&line)[0]).map_err(|error| {
            let line = crate::text::visible(&line);
            Error::machine(format!("{} starts with #!{line}, but {error}", program.label))
        });
        found.map(Some)
    }
}
