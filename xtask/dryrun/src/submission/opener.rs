//! Opens programs for one suite.

use super::choose::{self, Audience};
use super::locate::Locator;
use super::program::{Opened, Program};
use super::resent::{self, Loose};
use super::sources::settle;
use super::tree::Tree;
use super::{names, packed};
use crate::error::{Error, Result};
use crate::model::{BuildFault, Language, Recipe};
use crate::{files, text};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Opener {
    pub recipe: Recipe,
    /// What no submission may bring into a build.
    pub secrets: Vec<PathBuf>,
    reference: OnceLock<Option<Program>>,
}

impl Opener {
    pub fn new(recipe: Recipe, secrets: &[PathBuf]) -> Self {
        let secrets = secrets.iter().flat_map(|path| path.canonicalize()).collect();
        Self { recipe, secrets, reference: OnceLock::new() }
    }

    /// A file, a folder or an archive that its author names.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        self.open_for(Audience::Author, path)
    }

    pub fn open_for(&self, audience: Audience, path: &Path) -> Result<Opened> {
        let languages = self.languages(audience);
        let opened = self.open_in(languages.clone(), audience, path)?;
        let is_lacking = match &opened {
            Ok(program) => program.misnamed().is_some(),
            Err(fault) => matches!(fault, BuildFault::Missing { .. }),
        };
        // A folder's tree leaves out the reference, which its author may yet test where it lies.
        let reference = self.recipe.reference.as_ref().and_then(|path| path.canonicalize().ok());
        let mut files =
            choose::file_names(&self.recipe, &languages).into_iter().map(|name| path.join(name));
        match files
            .find(|file| is_lacking && reference.is_some() && file.canonicalize().ok() == reference)
        {
            Some(file) => self.open_in(languages, audience, &file),
            None => Ok(opened),
        }
    }

    fn open_in(&self, languages: Vec<Language>, audience: Audience, path: &Path) -> Result<Opened> {
        let locator = Locator { recipe: &self.recipe, secrets: &self.secrets, languages, audience };
        let label = text::visible(files::shown(path));
        let path = std::path::absolute(path).unwrap_or_default();
        let opened = if path.is_dir() {
            let tree = Tree::of(std::slice::from_ref(&path), &self.secrets);
            tree.and_then(|tree| packed::program(&locator, &tree))
        } else if !path.is_file() {
            return Err(Error::Usage(format!(
                "{label} is not a file or a folder; give the path of a program, its source or its folder"
            )));
        } else if names::is_archive(&files::name(&path)) {
            let mut tree = Tree::default();
            tree.files.insert(files::name(&path), Ok(path.clone()));
            packed::program(&locator, &tree)
        } else {
            locator.of_file(&path, &label).map(|form| Program::new(String::new(), form))
        };
        Ok(settle(opened)?.map(|program| Program { path, label, ..program }))
    }

    /// One student's folders, laid over each other, and their files from a flat export.
    pub fn open_submission(&self, folders: &[PathBuf], loose: &[Loose]) -> Result<Opened> {
        if folders.iter().any(|folder| folder.is_symlink()) {
            return Ok(Err(BuildFault::SubmissionIsLink));
        }
        let (audience, languages) = (Audience::Marker, self.languages(Audience::Marker));
        let locator = Locator { recipe: &self.recipe, secrets: &self.secrets, languages, audience };
        settle(Tree::of(folders, &[]).and_then(|tree| resent::program(&locator, tree, loose)))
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
                    !name.contains('/')
                        || name.starts_with("src/")
                        || name.ends_with(".java")
                        || name.ends_with("/__main__.py")
                });
            }
            match settle(choose::choose(&tree, &self.recipe, &languages, Audience::Author))? {
                // As `mark` would take it, with the folders beside its own.
                Ok(chosen) if chosen.found.contains('/') && self.open(folder)?.is_ok() => {
                    return Ok(Some(folder.into()));
                }
                Ok(chosen) => return Ok(Some(folder.join(chosen.found))),
                Err(BuildFault::SeveralCandidates(files)) => {
                    return Err(Error::Usage(text::visible(format!(
                        "more than one file could be the program ({}); keep one, or name it with --program {}",
                        text::shorten(&files.join(", "), 200),
                        text::quote(&files[0])
                    ))));
                }
                Err(_) => {}
            }
        }
        // The trees leave out the reference, which its author may yet test where it lies.
        let names = choose::file_names(&self.recipe, &languages);
        Ok(names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file()))
    }

    /// The languages to look for, likeliest first.
    pub fn languages(&self, audience: Audience) -> Vec<Language> {
        let (mut wanted, of_reference) = (self.recipe.languages.clone(), self.reference_language());
        let is_unknown = wanted.is_empty() && of_reference.is_none();
        if wanted.is_empty() {
            wanted.extend(of_reference.into_iter().chain([Language::C, Language::Cpp]));
        }
        if audience == Audience::Author || is_unknown {
            wanted.extend(Language::ALL);
        }
        let mut seen = HashSet::new();
        wanted.retain(|&language| seen.insert(language));
        wanted
    }

    pub fn reference_language(&self) -> Option<Language> {
        let path = self.recipe.reference.as_ref()?;
        // A file's ending says it, even where the file is kept from students.
        Language::of(&files::name(path)).or_else(|| self.reference()?.language())
    }

    /// The suite's own, if it can be opened.
    pub fn reference(&self) -> Option<&Program> {
        let path = self.recipe.reference.as_ref()?;
        let open = || self.open_in(Language::ALL.into(), Audience::Author, path).ok()?.ok();
        self.reference.get_or_init(open).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_c_project_is_found_whole_in_each_usual_layout() {
        let tested_alone = "#ifdef TEST\nint main(void) { return 0; }\n#endif\n";
        for (main, included, header, module, text) in [
            ("main.c", "list.h", "list.h", "list.c", tested_alone),
            ("src/main.c", "list.h", "include/list.h", "src/list.c", ""),
            ("main.c", "lib/list.h", "lib/list.h", "lib/list.c", ""),
            ("lab/main.c", "list.h", "lab/list.h", "lab/list.c", ""),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let source = format!("#include \"{included}\"\nint main(void) {{}}");
            for (name, text) in [(main, &*source), (header, ""), (module, text)] {
                let path = folder.path().join(name);
                std::fs::create_dir_all(path.with_file_name("")).unwrap();
                std::fs::write(path, text).unwrap();
            }
            let opener = Opener::new(Recipe { program: "p".into(), ..Recipe::default() }, &[]);
            let found = opener.find_in(folder.path()).unwrap().unwrap();
            let program = opener.open(&found).unwrap().unwrap();
            let sources = program.sources().unwrap();
            assert_eq!(sources.units, [main]);
            assert_eq!(sources.spares, [module]);
            assert!(sources.files.contains_key(&format!("{}{included}", names::folder(main))));
        }
    }
}
