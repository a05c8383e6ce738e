//! Finds the program in a file, a folder or an archive, as something to start or as sources to build.

use super::choose::{self, Audience};
use super::names::{self, file_name};
use super::overlay::{Allowed, Overlay};
use super::packed::Search;
use super::program::{Form, Opened, Program};
use super::sources::{Gathered, Obstacle, Sources, settle};
use super::tree::{Chosen, Tree};
use super::{data, declared, kinds, rivals};
use crate::error::{AtPath, Error, Result};
use crate::model::{BuildFault, Language, Recipe, Remark};
use crate::{files, text};
use std::path::{Path, PathBuf};

/// What a language knows about which files its programs are made of.
pub trait Needs: Sync {
    /// The folder from which a lone file's companions are named.
    fn top_folder(&self, file: &Path) -> PathBuf {
        file.with_file_name("")
    }

    /// The files that the program in `entry` needs.
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources>;
}

pub type NeedsOf = fn(Language) -> &'static dyn Needs;

pub(super) struct Locator<'a> {
    pub recipe: &'a Recipe,
    pub secrets: &'a [PathBuf],
    /// Likeliest first.
    pub languages: Vec<Language>,
    pub audience: Audience,
    pub needs_of: NeedsOf,
}

impl Locator<'_> {
    pub fn open(&self, path: &Path) -> Result<Opened> {
        let label = text::visible(files::shown(path));
        let path = std::path::absolute(path).ok().filter(|path| path.is_file() || path.is_dir()).ok_or_else(|| {
            Error::Usage(format!("{label} is not a file or a folder; give the path of a program, its source or its folder"))
        })?;
        let opened = if path.is_dir() {
            let tree = Tree::of(std::slice::from_ref(&path), self.secrets)?;
            tree.map_err(Obstacle::from).and_then(|tree| self.of_submission(&tree))
        } else if names::is_archive(&files::name(&path)) {
            let mut tree = Tree::default();
            tree.files.insert(files::name(&path), Ok(path.clone()));
            self.of_submission(&tree)
        } else {
            self.of_file(&path, &label).map(|form| Program::new(String::new(), form))
        };
        Ok(settle(opened)?.map(|program| Program { path, label, ..program }))
    }

    pub fn open_tree(&self, tree: &Tree) -> Result<Opened> {
        Ok(settle(self.of_submission(tree))?.and_then(|program| {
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

    fn of_submission(&self, tree: &Tree) -> Gathered<Program> {
        let find = |tree: &Tree| self.of_tree_or_sole_source(tree);
        Search::new(&find, self.audience, self.recipe.is_custom()).program(tree)
    }

    /// Where one file is missing and there is just one source in its language, that is the file.
    fn of_tree_or_sole_source(&self, tree: &Tree) -> Gathered<Program> {
        let (wanted, found) = match self.of_tree(tree) {
            Err(Obstacle::Fault(BuildFault::Missing { wanted, found })) => (wanted, found),
            opened => return opened,
        };
        let candidates = choose::misnamed(tree, &wanted, self.recipe, &self.languages)?;
        match &rivals::likeliest(tree, candidates)[..] {
            [Chosen { found, name }] => {
                let mut renamed = tree.clone();
                renamed.rename(found, name);
                if let Ok(mut program) = settle(self.of_tree(&renamed))? {
                    let (file, wanted) = (found.clone(), file_name(name).into());
                    program.remarks.push(Remark::SoleSource { file, wanted });
                    return Ok(program);
                }
            }
            several @ [_, _, ..]
                if self.audience == Audience::Marker && self.recipe.files.is_empty() =>
            {
                let names = several.iter().map(|chosen| chosen.found.clone());
                return Err(BuildFault::SeveralCandidates(names.collect()).into());
            }
            _ => {}
        }
        Err(BuildFault::Missing { wanted, found }.into())
    }

    fn of_tree(&self, tree: &Tree) -> Gathered<Program> {
        let recipe = self.recipe;
        let is_provided = |name: &str| recipe.provided.iter().any(|path| files::name(path) == name);
        let mut tree = Allowed::new(&recipe.files).apply(tree, is_provided, may_be_data(recipe))?;
        if recipe.is_custom() {
            let form = Form::Custom(declared::gather(&tree, recipe)?);
            return Ok(Program::new(text::visible(&recipe.program), form));
        }
        let Chosen { found, name } =
            choose::choose(&tree, recipe, &self.languages, self.audience)??;
        let path = tree.file(&found)?;
        let label = text::visible(file_name(&name));
        let Some(language) = self.language_of(&name, &path, &label)? else {
            return Ok(Program::new(label, Form::InPlace(path)));
        };
        tree.rename(&found, &name);
        let is_named = names::stem(&name) == names::stem(&recipe.program);
        let mut program = Program::new(label, self.gather(language, tree.clone(), &name, &path)?);
        if let (Some(sources), Audience::Marker) = (program.sources(), self.audience) {
            program.remarks.extend(rivals::doubts(&tree, sources, is_named, recipe));
        }
        Ok(program)
    }

    fn of_file(&self, path: &Path, label: &str) -> Gathered<Form> {
        let (recipe, own) = (self.recipe, files::name(path));
        let allowed = Allowed::new(&recipe.files);
        let here = path.with_file_name("");
        if recipe.is_custom() && declared::takes(path, recipe, &allowed) {
            return Ok(self.of_tree(&Tree::of(&[here], self.secrets)??)?.form);
        }
        let language = self
            .language_of(&own, path, label)?
            .filter(|&language| language.is_c() || !self.imports_in_place(path));
        let Some(language) = language else {
            return Ok(Form::InPlace(path.canonicalize().at(path)?));
        };
        let top = (self.needs_of)(language).top_folder(path);
        let name = path.strip_prefix(&top).unwrap_or(path).display().to_string();
        let lists_files = !recipe.files.is_empty() || recipe.data.iter().flatten().next().is_some();
        let mut tree = Tree::around(&top, language.is_c() && !lists_files, self.secrets)?;
        if !recipe.files.is_empty() {
            let is_data = may_be_data(recipe);
            tree.retain(|name| allowed.matches(name) || is_data(name));
        }
        tree.files.insert(name.clone(), Ok(path.into()));
        self.gather(language, tree, &name, path)
    }

    /// `None` for what is started as it is.
    fn language_of(&self, name: &str, path: &Path, label: &str) -> Gathered<Option<Language>> {
        let (by_ending, shebang) = (Language::of(name), kinds::shebang(path));
        let has_own_compiler = !self.recipe.compiler.is_empty() && self.recipe.languages.is_empty();
        Ok(match (by_ending, shebang) {
            (Some(language), _) if language.is_c() => Some(language),
            (_, Some(line)) => kinds::language_of_shebang(&line),
            _ if kinds::is_binary(path) && kinds::is_executable(path) => None,
            // It is run as a C compiler is, whatever it compiles.
            _ if has_own_compiler && !kinds::is_executable(path) => Some(Language::C),
            (Some(language), _) => Some(language),
            _ if kinds::is_executable(path) => None,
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
        kinds::shebang(script).is_some() && readable.any(is_near)
    }

    fn gather(&self, language: Language, tree: Tree, entry: &str, path: &Path) -> Gathered<Form> {
        let is_assigned = names::stem(entry) == names::stem(&self.recipe.program);
        let starter = rivals::starter(&tree, entry)
            .filter(|_| is_assigned && self.recipe.provided.is_empty())
            .filter(|main| {
                self.recipe.other_parts.is_none() || names::bears_name(main, &self.recipe.program)
            });
        let entry = starter.as_deref().unwrap_or(entry);
        let overlay = Overlay::new(tree, self.recipe, names::folder(entry))?;
        let mut sources = (self.needs_of)(language).gather(&overlay, entry, self.recipe)?;
        data::gather(&overlay, names::folder(entry), self.recipe, &mut sources)?;
        sources.shebang = if language.is_c() { None } else { kinds::shebang(path) };
        Ok(Form::Sources(language, sources))
    }
}

/// Whether the suite's `data` lists a file, which `files` then need not.
fn may_be_data(recipe: &Recipe) -> impl Fn(&str) -> bool {
    let data = recipe.data.as_deref().filter(|globs| !globs.is_empty()).map(Allowed::new);
    move |name| {
        data.as_ref().is_some_and(|data| data.matches(name) || data.matches(file_name(name)))
    }
}
