//! What all the builds of one suite share: its recipe, the tools, and the proof that those work.

use super::attempts::{self, Loose};
use super::choose::{self, Audience};
use super::custom;
use super::languages::shortcut::Shortcut;
use super::languages::{self, Job};
use super::opener::Opener;
use super::program::{Form, Opened, Program};
use super::sources::Sources;
use super::step::Step;
use super::tools::{self, Tools};
use super::tree::Tree;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::files;
use crate::model::{BuildFault, Language, Recipe};
use crate::parallel::lock;
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

pub struct Workshop {
    pub recipe: Recipe,
    pub(super) tools: Tools,
    pub(super) shortcut: Shortcut,
    /// What no submission may bring into a build.
    secrets: Vec<PathBuf>,
    reference: OnceLock<Option<Program>>,
    /// Answers that hold for a whole command, by a key of the asker's.
    remembered: Mutex<HashMap<String, Result<String>>>,
}

impl Workshop {
    pub fn new(recipe: Recipe, secrets: &[PathBuf]) -> Self {
        let secrets: Vec<PathBuf> = secrets.iter().flat_map(|path| path.canonicalize()).collect();
        let tools = Tools::new(secrets.clone(), languages::quirks);
        Self {
            recipe,
            tools,
            shortcut: Shortcut::default(),
            secrets,
            reference: OnceLock::new(),
            remembered: Mutex::default(),
        }
    }

    /// The same, for a second build of another kind.
    pub fn changed(&self, change: impl FnOnce(&mut Recipe)) -> Self {
        let mut recipe = self.recipe.clone();
        change(&mut recipe);
        Self::new(recipe, &self.secrets)
    }

    /// A file, a folder or an archive that its author names.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        self.open_for(Audience::Author, path)
    }

    pub fn open_for(&self, audience: Audience, path: &Path) -> Result<Opened> {
        self.opener(self.languages(audience), audience).open(path)
    }

    /// One student's folders, laid over each other, and their files from a flat export.
    pub fn open_submission(&self, folders: &[PathBuf], loose: &[Loose]) -> Result<Opened> {
        if folders.iter().any(|folder| folder.is_symlink()) {
            return Ok(Err(BuildFault::SubmissionIsLink));
        }
        let mut tree = match Tree::of(folders, &[])? {
            Ok(tree) => tree,
            Err(fault) => return Ok(Err(fault)),
        };
        let remarks = attempts::lay_into(&mut tree, loose, &self.recipe);
        let mut opened =
            self.opener(self.languages(Audience::Marker), Audience::Marker).open_tree(&tree)?;
        if let Ok(program) = &mut opened {
            program.remarks.splice(..0, remarks);
            program.remarks.extend(attempts::unused_later(loose, program));
        }
        Ok(opened)
    }

    /// The program in a folder that holds other things too, such as the current one. Only what lies
    /// at the top, under src/, in a Java package or in a lone wrapping folder counts.
    pub fn find_in(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let languages = self.languages(Audience::Author);
        for is_shallow in [true, false] {
            let mut tree = Tree::around(folder, is_shallow, &self.secrets)?;
            if self.recipe.is_custom() {
                match tree.names().next() {
                    Some(_) => return Ok(Some(folder.into())),
                    None => continue,
                }
            }
            if !tree.is_wrapped() {
                tree.retain(|name| {
                    !name.contains('/') || name.starts_with("src/") || name.ends_with(".java")
                });
            }
            let exact = choose::file_names(&self.recipe, &languages)
                .into_iter()
                .map(|name| folder.join(name))
                .find(|path| path.is_file());
            match choose::choose(&tree, &self.recipe, &languages, Audience::Author)? {
                // As `mark` would take it, with the folders beside its own.
                Ok(chosen) if chosen.found.contains('/') && self.open(folder)?.is_ok() => {
                    return Ok(Some(folder.into()));
                }
                Ok(chosen) if Language::of(&chosen.name).is_some() || exact.is_none() => {
                    return Ok(Some(folder.join(chosen.found)));
                }
                _ if exact.is_some() => return Ok(exact),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Likeliest first.
    pub fn languages(&self, audience: Audience) -> Vec<Language> {
        choose::languages(&self.recipe, self.reference_language(), audience)
    }

    /// Changes whenever the same files might build or run differently.
    pub fn identity(&self, program: &Program, executor: &Executor) -> Result<String> {
        let mut tools = Vec::new();
        match &program.form {
            Form::InPlace(path) => tools.extend(
                tools::shebang(path)
                    .map(|line| self.in_place_interpreter(&line, program))
                    .transpose()?,
            ),
            Form::Sources(language, sources) => {
                tools.push(languages::recipe_for(*language).tool(&self.job(*language, sources))?)
            }
            Form::Custom(_) => {
                let firsts =
                    [self.recipe.command.first(), self.recipe.run.first()].into_iter().flatten();
                tools.extend(firsts.flat_map(|name| self.tools.find(name)));
                let lone = Sources::default();
                tools.extend(program.language().and_then(|language| {
                    languages::recipe_for(language).tool(&self.job(language, &lone)).ok()
                }));
            }
        }
        let mut digest = Digest::default();
        for tool in tools {
            let words: Vec<String> = [tool.path.clone().into()]
                .iter()
                .chain(&tool.args)
                .map(|word| word.to_string_lossy().into())
                .collect();
            let stamps =
                tool.readable.iter().flat_map(std::fs::metadata).filter(|found| found.is_file());
            digest
                .add_fields(&words)
                .add_fields(&stamps.map(|found| (found.len(), found.mtime())).collect::<Vec<_>>());
            // A compiler is often a wrapper, which stays the same when what it calls does not.
            if program.is_c() && !self.recipe.is_custom() {
                digest.add(self.remember(&format!("version {words:?}"), || {
                    let said = Step::new(tool, vec!["--version".into()]).run(
                        &Default::default(),
                        &self.recipe,
                        executor,
                        exec::new_folder()?.path(),
                    )?;
                    Ok(String::from_utf8_lossy(&said.messages).into())
                })?);
            }
        }
        let passed = self
            .recipe
            .pass_env
            .iter()
            .map(|name| std::env::var_os(name).map(|value| value.into_encoded_bytes()));
        Ok(digest.add_fields(&passed.collect::<Vec<_>>()).finish())
    }

    /// Does `work` the first time that `key` is asked for.
    pub fn remember(&self, key: &str, work: impl FnOnce() -> Result<String>) -> Result<String> {
        if let Some(known) = lock(&self.remembered).get(key) {
            return known.clone();
        }
        let answer = work();
        lock(&self.remembered).insert(key.into(), answer.clone());
        answer
    }

    /// An empty program in the same language, and for the same interpreter.
    pub fn control_for(&self, program: &Program) -> Option<Program> {
        let language = program.language()?;
        let (name, text) = languages::recipe_for(language).control();
        // A suite's own compiler may be for any language.
        let is_foreign = matches!(&program.form, Form::Sources(_, sources) if language.is_c() && Language::of(&sources.start).is_none_or(|own| !own.is_c()));
        let mut sources = Sources::lone(name, text.as_bytes());
        sources.shebang = program.sources()?.shebang.clone();
        (!is_foreign).then(|| Program::new(name.into(), Form::Sources(language, sources)))
    }

    /// The reference, if it is built as this program is and is not this program.
    pub(super) fn reference_like(&self, program: &Program) -> Option<&Program> {
        let is_itself = |reference: &Program| {
            reference.path.canonicalize().ok() == program.path.canonicalize().ok()
        };
        self.reference().filter(|reference| {
            !is_itself(reference)
                && match (&reference.form, &program.form) {
                    (Form::Sources(ours, _), Form::Sources(theirs, _)) => ours == theirs,
                    (ours, theirs) => matches!((ours, theirs), (Form::Custom(_), Form::Custom(_))),
                }
        })
    }

    pub(super) fn job<'a>(&'a self, language: Language, sources: &'a Sources) -> Job<'a> {
        // Flags are for one compiler: C's, unless the suite is wholly in Java or in Rust.
        let sole = match self.recipe.languages[..] {
            [] => self.reference_language(),
            [sole] => Some(sole),
            _ => None,
        };
        let is_for_another = matches!(sole, Some(Language::Java | Language::Rust));
        let applies = if is_for_another { sole == Some(language) } else { language.is_c() };
        Job {
            sources,
            recipe: &self.recipe,
            tools: &self.tools,
            flags: if applies { &self.recipe.flags } else { &[] },
        }
    }

    pub(super) fn attempts(&self, program: &Program) -> Result<Vec<Step>> {
        match &program.form {
            Form::InPlace(_) => Ok(Vec::new()),
            Form::Sources(language, sources) => {
                languages::recipe_for(*language).attempts(&self.job(*language, sources))
            }
            Form::Custom(sources) => {
                custom::step(sources, &self.recipe, &self.tools).map(Vec::from_iter)
            }
        }
    }

    pub(super) fn in_place_interpreter(
        &self,
        shebang: &str,
        program: &Program,
    ) -> Result<crate::model::Command> {
        self.tools.find(tools::shebang_words(shebang)[0]).map_err(|error| {
            Error::machine(format!(
                "{} starts with #!{}, but {error}",
                program.label,
                crate::text::visible(shebang)
            ))
        })
    }

    fn opener(&self, languages: Vec<Language>, audience: Audience) -> Opener<'_> {
        Opener { recipe: &self.recipe, secrets: &self.secrets, languages, audience }
    }

    pub fn reference_language(&self) -> Option<Language> {
        let path = self.recipe.reference.as_ref()?;
        // A file's ending says it, even where the file is kept from students.
        Language::of(&files::name(path)).or_else(|| self.reference()?.language())
    }

    fn reference(&self) -> Option<&Program> {
        let open = || {
            self.opener(Language::ALL.into(), Audience::Author)
                .open(self.recipe.reference.as_ref()?)
                .ok()?
                .ok()
        };
        self.reference.get_or_init(open).as_ref()
    }
}
