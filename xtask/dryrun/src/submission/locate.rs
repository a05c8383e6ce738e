//! Finds the program in a tree or a lone file, as something to start or as sources to build.

use super::choose::{self, Audience};
use super::names::{self, file_name};
use super::overlay::Overlay;
use super::program::{Form, Program};
use super::sources::{Obstacle, OrObstacle, settle};
use super::tree::{Chosen, Tree};
use super::{data, declared, kinds, listed, needs, rivals};
use crate::error::AtPath;
use crate::model::{BuildFault, Language, Recipe, Remark};
use crate::{files, text};
use std::path::{Path, PathBuf};

pub(super) struct Locator<'a> {
    pub recipe: &'a Recipe,
    pub secrets: &'a [PathBuf],
    /// Likeliest first.
    pub languages: Vec<Language>,
    pub audience: Audience,
}

impl Locator<'_> {
    /// Where one file is missing and there is just one source in its language, that is the file.
    pub fn of_tree_or_sole_source(&self, tree: &Tree) -> OrObstacle<Program> {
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

    fn of_tree(&self, tree: &Tree) -> OrObstacle<Program> {
        let recipe = self.recipe;
        let mut tree = listed::listed_part(tree, recipe)?;
        if recipe.is_custom() {
            let form = Form::Custom(declared::gather(&tree, recipe)?);
            return Ok(Program::new(text::visible(&recipe.program), form));
        }
        let Chosen { found, name } = choose::choose(&tree, recipe, &self.languages, self.audience)?;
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

    pub fn of_file(&self, path: &Path, label: &str) -> OrObstacle<Form> {
        let (recipe, own) = (self.recipe, files::name(path));
        if recipe.is_custom() && declared::takes(path, recipe) {
            return Ok(self.of_tree(&Tree::of(&[path.with_file_name("")], self.secrets)?)?.form);
        }
        let language = self
            .language_of(&own, path, label)?
            .filter(|&language| language.is_c() || !self.imports_in_place(path));
        let Some(language) = language else {
            return Ok(Form::InPlace(path.canonicalize().at(path)?));
        };
        let top = needs::top_folder(language, path);
        let name = path.strip_prefix(&top).unwrap_or(path).display().to_string();
        let lists_files = !recipe.files.is_empty() || recipe.data.iter().flatten().next().is_some();
        let mut tree = Tree::around(&top, language.is_c() && !lists_files, self.secrets)?;
        listed::drop_unlisted(&mut tree, recipe);
        tree.files.insert(name.clone(), Ok(path.into()));
        self.gather(language, tree, &name, path)
    }

    /// `None` for what is started as it is.
    fn language_of(&self, name: &str, path: &Path, label: &str) -> OrObstacle<Option<Language>> {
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

    fn gather(&self, language: Language, tree: Tree, entry: &str, path: &Path) -> OrObstacle<Form> {
        let is_assigned = names::stem(entry) == names::stem(&self.recipe.program);
        let starter = rivals::starter(&tree, entry)
            .filter(|_| is_assigned && self.recipe.provided.is_empty())
            .filter(|main| {
                self.recipe.other_parts.is_none() || names::bears_name(main, &self.recipe.program)
            });
        let entry = starter.as_deref().unwrap_or(entry);
        let overlay = Overlay::new(tree, self.recipe, names::folder(entry))?;
        let mut sources = needs::gather(&overlay, language, entry)?;
        data::gather(&overlay, &mut sources)?;
        sources.shebang = if language.is_c() { None } else { kinds::shebang(path) };
        Ok(Form::Sources(language, sources))
    }
}
