//! Opening the program to test: a file or a folder, as something to start or as sources to build.

use super::choose::{self, Audience, Chosen};
use super::names::{self, file_name};
use super::offer::{Allowed, Offer};
use super::sources::{Gathered, Obstacle, Sources};
use super::tree::Tree;
use super::{custom, languages, tools};
use crate::digest::{Digest, sha256};
use crate::error::{AtPath, Error, Result};
use crate::model::{BuildFault, Language, Pairs, Recipe};
use crate::{files, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub type Opened = std::result::Result<Program, BuildFault>;

pub struct Program {
    /// The file or folder that was opened.
    pub path: PathBuf,
    /// What messages call it.
    pub label: String,
    pub(super) form: Form,
}

pub(super) enum Form {
    /// An executable or a script, started where it lies.
    InPlace(PathBuf),
    Sources(Language, Sources),
    /// For the suite's own `command` and `run`.
    Custom(Sources),
}

/// What opening a program depends on.
pub(super) struct Opener<'a> {
    pub recipe: &'a Recipe,
    pub secrets: &'a [PathBuf],
    /// Likeliest first.
    pub languages: Vec<Language>,
    pub audience: Audience,
}

impl Opener<'_> {
    pub fn open(&self, path: &Path) -> Result<Opened> {
        let label = text::visible(files::shown(path));
        let path = std::path::absolute(path).ok().filter(|path| path.is_file() || path.is_dir()).ok_or_else(|| {
            Error::Usage(format!("{label} is not a file or a folder; give the path of a program, its source or its folder"))
        })?;
        let form = if path.is_dir() {
            Tree::of(std::slice::from_ref(&path), &[], self.secrets)?
                .map_err(Obstacle::from)
                .and_then(|tree| self.of_tree(&tree))
                .map(|(_, form)| form)
        } else {
            self.of_file(&path, &label)
        };
        Ok(settle(form)?.map(|form| Program { path, label, form }))
    }

    pub fn open_tree(&self, tree: &Tree) -> Result<Opened> {
        let opened = settle(self.of_tree(tree))?.map(|(label, form)| Program {
            path: PathBuf::new(),
            label: text::visible(label),
            form,
        });
        Ok(opened.and_then(|program| {
            let is_used = |name: &String| {
                program.sources().is_some_and(|sources| {
                    sources.files.contains_key(name) && !sources.staff.contains(name)
                })
            };
            let is_module = |name: &String| {
                is_used(name) && Language::of(name).is_some_and(|language| !language.is_c())
            };
            match tree.sent_again.iter().find(|(original, _)| is_module(original)) {
                Some(pair) => {
                    Err(BuildFault::SeveralCandidates(<[String; 2]>::from(pair.clone()).into()))
                }
                None => Ok(program),
            }
        }))
    }

    /// Also returns a name for it.
    fn of_tree(&self, tree: &Tree) -> Gathered<(String, Form)> {
        let recipe = self.recipe;
        let is_provided = |name: &str| recipe.provided.iter().any(|path| files::name(path) == name);
        let mut tree = Allowed::new(recipe).apply(tree, is_provided)?;
        if recipe.is_custom() {
            return Ok((recipe.program.clone(), Form::Custom(custom::gather(&tree, recipe)?)));
        }
        let Chosen { found, name } =
            choose::choose(&tree, recipe, &self.languages, self.audience)??;
        let path = tree.path(&found).ok_or(BuildFault::LinkLeadsOutside { file: found.clone() })?;
        let label = file_name(&name).to_owned();
        let Some(language) = self.language_of(&name, &path, &label)? else {
            return Ok((label, Form::InPlace(path)));
        };
        tree.rename(&found, &name);
        Ok((label, self.gather(language, tree, &name, &path)?))
    }

    fn of_file(&self, path: &Path, label: &str) -> Gathered<Form> {
        let (recipe, own) = (self.recipe, files::name(path));
        let allowed = Allowed::new(recipe);
        let here = path.with_file_name("");
        if recipe.is_custom() && custom::takes(path, recipe, &allowed) {
            return Ok(self.of_tree(&Tree::of(&[here], &[], self.secrets)??)?.1);
        }
        let language = self
            .language_of(&own, path, label)?
            .filter(|&language| language.is_c() || !self.imports_in_place(path));
        let Some(language) = language else {
            return Ok(Form::InPlace(path.canonicalize().at(path)?));
        };
        let top = languages::recipe_for(language).top_folder(path);
        let name = path.strip_prefix(&top).unwrap_or(path).display().to_string();
        let mut tree =
            Tree::around(&top, language.is_c() && recipe.files.is_empty(), self.secrets)?;
        if !recipe.files.is_empty() {
            tree.retain(|name| allowed.matches(name));
        }
        tree.files.insert(name.clone(), Some(path.into()));
        self.gather(language, tree, &name, path)
    }

    /// `None` for what is started as it is.
    fn language_of(&self, name: &str, path: &Path, label: &str) -> Gathered<Option<Language>> {
        let (by_ending, shebang) = (Language::of(name), tools::shebang(path));
        let has_own_compiler = !self.recipe.compiler.is_empty() && self.recipe.languages.is_empty();
        Ok(match (by_ending, shebang) {
            (Some(language), _) if language.is_c() => Some(language),
            (_, Some(line)) => languages::of_shebang(&line),
            _ if tools::is_binary(path) && tools::is_executable(path) => None,
            // It is run as a C compiler is, whatever it compiles.
            _ if has_own_compiler && !tools::is_executable(path) => Some(Language::C),
            (Some(language), _) => Some(language),
            _ if tools::is_executable(path) => None,
            _ => return Err(BuildFault::UnknownLanguage { file: label.into() }.into()),
        })
    }

    /// A script whose suite opens the folders around it may import from them by its own path.
    fn imports_in_place(&self, script: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        let folder = real(&script.with_file_name(""));
        let mut readable = self.recipe.readable.iter().map(|path| real(path));
        let is_near = |path: PathBuf| {
            folder.starts_with(&path) || path.starts_with(folder.parent().unwrap_or(&folder))
        };
        tools::shebang(script).is_some() && readable.any(is_near)
    }

    fn gather(&self, language: Language, tree: Tree, entry: &str, path: &Path) -> Gathered<Form> {
        let offer = Offer::new(tree, self.recipe, names::folder(entry))?;
        let mut sources = languages::recipe_for(language).gather(&offer, entry, self.recipe)?;
        sources.shebang = tools::shebang(path).filter(|_| !language.is_c());
        Ok(Form::Sources(language, sources))
    }
}

fn settle<T>(gathered: Gathered<T>) -> Result<std::result::Result<T, BuildFault>> {
    match gathered {
        Ok(value) => Ok(Ok(value)),
        Err(Obstacle::Fault(fault)) => Ok(Err(fault)),
        Err(Obstacle::Trouble(error)) => Err(error),
    }
}

impl Program {
    pub(super) fn sources(&self) -> Option<&Sources> {
        match &self.form {
            Form::InPlace(_) => None,
            Form::Sources(_, sources) | Form::Custom(sources) => Some(sources),
        }
    }

    /// For the suite's own commands, that of most of the files.
    pub fn language(&self) -> Option<Language> {
        match &self.form {
            Form::InPlace(_) => None,
            Form::Sources(language, _) => Some(*language),
            Form::Custom(sources) => {
                let count = |language: &Language| {
                    sources
                        .files
                        .keys()
                        .filter(|name| Language::of(name) == Some(*language))
                        .count()
                };
                Language::ALL
                    .into_iter()
                    .rev()
                    .filter(|language| count(language) > 0)
                    .max_by_key(count)
            }
        }
    }

    /// Whether it is built from C or C++, and so can take `define`s and sanitizers.
    pub fn is_c(&self) -> bool {
        self.language().is_some_and(Language::is_c)
    }

    /// The name, without its ending, of the file in which it starts.
    pub fn main_file(&self) -> Option<&str> {
        self.sources().map(|sources| names::stem(&sources.start)).filter(|stem| !stem.is_empty())
    }

    /// The files that the student wrote, as a build with this `define` gets them.
    pub fn own_files(&self, define: &Pairs) -> BTreeMap<String, Vec<u8>> {
        let Some(sources) = self.sources() else { return BTreeMap::new() };
        let mut files = languages::with_defines(sources, define);
        files.retain(|name, _| !sources.staff.contains(name) && !name.ends_with('/'));
        files
    }

    pub fn is_built(&self) -> bool {
        self.sources().is_some()
    }

    /// Changes with any file that goes into it.
    pub fn digest(&self) -> Result<String> {
        let mut digest = Digest::default();
        match &self.form {
            Form::InPlace(path) => digest
                .add(files::read(path, 1 << 30).at(path)?)
                .add([u8::from(tools::is_executable(path))]),
            Form::Sources(language, sources) => digest.add_fields(&(language, sources)),
            Form::Custom(sources) => digest.add_fields(sources),
        };
        Ok(digest.add(files::name(self.label.as_ref())).finish())
    }

    /// What `sha256sum` prints for a file. For a folder, the same of the files that were taken from it,
    /// one after another.
    pub fn sha256(&self) -> Result<String> {
        Ok(match (&self.form, self.sources()) {
            (_, Some(sources)) if self.path.is_dir() => {
                let own = sources.files.iter().filter(|(name, _)| !sources.staff.contains(*name));
                sha256(&own.flat_map(|(_, contents)| contents).copied().collect::<Vec<_>>())
            }
            (Form::InPlace(path), _) => sha256(&files::read(path, 1 << 30).at(path)?),
            _ => sha256(&files::read(&self.path, 1 << 30).at(&self.path)?),
        })
    }
}
