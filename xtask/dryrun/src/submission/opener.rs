//! Opens programs for one suite.

use super::choose::{self, Audience};
use super::locate::{Locator, NeedsOf};
use super::names;
use super::program::{Opened, Program};
use super::resent::{self, Loose};
use super::tree::Tree;
use crate::error::{Error, Result};
use crate::model::{BuildFault, Language, Recipe};
use crate::{files, text};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Opener {
    pub recipe: Recipe,
    /// What no submission may bring into a build.
    pub secrets: Vec<PathBuf>,
    needs_of: NeedsOf,
    reference: OnceLock<Option<Program>>,
}

impl Opener {
    pub fn new(recipe: Recipe, secrets: &[PathBuf], needs_of: NeedsOf) -> Self {
        let secrets = secrets.iter().flat_map(|path| path.canonicalize()).collect();
        Self { recipe, secrets, needs_of, reference: OnceLock::new() }
    }

    /// A file, a folder or an archive that its author names.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        self.open_for(Audience::Author, path)
    }

    pub fn open_for(&self, audience: Audience, path: &Path) -> Result<Opened> {
        self.locator(self.languages(audience), audience).open(path)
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
        let remarks = resent::lay_into(&mut tree, loose, &self.recipe);
        let mut opened =
            self.locator(self.languages(Audience::Marker), Audience::Marker).open_tree(&tree)?;
        if let Ok(program) = &mut opened {
            program.remarks.splice(..0, remarks);
            let own =
                loose.iter().filter(|file| !names::is_of_another_part(&file.name, &self.recipe));
            program.remarks.extend(resent::unused_later(own, program));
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
                    !name.contains('/')
                        || name.starts_with("src/")
                        || name.ends_with(".java")
                        || name.ends_with("/__main__.py")
                });
            }
            match choose::choose(&tree, &self.recipe, &languages, Audience::Author)? {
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

    /// Likeliest first.
    pub fn languages(&self, audience: Audience) -> Vec<Language> {
        choose::languages(&self.recipe, self.reference_language(), audience)
    }

    fn locator(&self, languages: Vec<Language>, audience: Audience) -> Locator<'_> {
        let Self { recipe, secrets, needs_of, .. } = self;
        Locator { recipe, secrets, languages, audience, needs_of: *needs_of }
    }

    pub fn reference_language(&self) -> Option<Language> {
        let path = self.recipe.reference.as_ref()?;
        // A file's ending says it, even where the file is kept from students.
        Language::of(&files::name(path)).or_else(|| self.reference()?.language())
    }

    /// The suite's own, if it can be opened.
    pub fn reference(&self) -> Option<&Program> {
        let open = || {
            self.locator(Language::ALL.into(), Audience::Author)
                .open(self.recipe.reference.as_ref()?)
                .ok()?
                .ok()
        };
        self.reference.get_or_init(open).as_ref()
    }
}
