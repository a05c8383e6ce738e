//! Looks for the program beside a submission's archives, and failing that inside them, a level at a
//! time. So an archive that is no more than an extra is never in the way.

use super::archive::Unpacker;
use super::choose::Audience;
use super::locate::Locator;
use super::names::{is_archive, is_of_another_part};
use super::program::Program;
use super::sources::{Obstacle, OrObstacle, settle};
use super::tree::Tree;
use crate::exec;
use crate::model::{ArchiveProblem, BuildFault, Language, Remark};
use std::sync::Arc;
use tempfile::TempDir;

const DEEPEST: usize = 3;
const MOST_TOLD: usize = 3;

pub fn program(locator: &Locator<'_>, tree: &Tree) -> OrObstacle<Program> {
    let mut search = Search { locator, unpacker: Unpacker::default(), folders: Vec::new() };
    let program = search.at_depth(tree, 0)?;
    Ok(Program { _unpacked: Arc::new(search.folders), ..program })
}

struct Search<'a> {
    locator: &'a Locator<'a>,
    unpacker: Unpacker,
    folders: Vec<TempDir>,
}

impl Search<'_> {
    fn at_depth(&mut self, tree: &Tree, depth: usize) -> OrObstacle<Program> {
        let archives = archives_in(tree);
        if archives.is_empty() {
            return match self.locator.of_tree_or_sole_source(tree) {
                // The program may be in what could not be read.
                Err(Obstacle::Fault(missing @ BuildFault::Missing { .. })) => {
                    let unread = tree.files.values().find_map(|file| file.clone().err());
                    Err(unread.unwrap_or(missing).into())
                }
                found => found,
            };
        }
        let has_sources = tree.names().any(|name| Language::of(name).is_some());
        // For the suite's own commands, any files at all would pass for the program.
        if (has_sources || !self.locator.recipe.is_custom())
            && let Ok(program) = settle(self.locator.of_tree_or_sole_source(tree))?
        {
            return self.beside_archives(program, tree, depth);
        }
        let mut opened = tree.clone();
        let faults = self.open_all(&mut opened, depth)?;
        let mut program = self.at_depth(&opened, depth + 1)?;
        program.remarks.extend(faults.into_iter().take(MOST_TOLD).map(Remark::LeftOut));
        program.was_packed = true;
        Ok(program)
    }

    /// The archives are most likely backups, but one may hold the work that was meant.
    fn beside_archives(
        &mut self,
        mut program: Program,
        tree: &Tree,
        depth: usize,
    ) -> OrObstacle<Program> {
        let misnamed = Vec::from_iter(program.misnamed().cloned());
        if self.locator.audience == Audience::Author && misnamed.is_empty() {
            return Ok(program);
        }
        let (archives, mut inside) = (archives_in(tree), tree.clone());
        inside.retain(is_archive);
        self.open_all(&mut inside, depth)?;
        let may_hold_the_work = match settle(self.at_depth(&inside, depth + 1))? {
            Ok(rival) if rival.own_files().values().eq(program.own_files().values()) => false,
            Ok(_) if !misnamed.is_empty() => {
                return Err(BuildFault::SeveralCandidates([misnamed, archives].concat()).into());
            }
            Ok(_) => true,
            Err(fault) => fault.is_unread(),
        };
        let is_used_elsewhere =
            |name: &String| !may_hold_the_work && is_of_another_part(name, self.locator.recipe);
        let told = archives.into_iter().filter(|name| !is_used_elsewhere(name)).take(MOST_TOLD);
        program.remarks.extend(told.map(|file| Remark::NotOpened { file, may_hold_the_work }));
        Ok(program)
    }

    /// Puts a folder in the place of each archive. Gives the faults of those that could not be opened.
    fn open_all(&mut self, tree: &mut Tree, depth: usize) -> OrObstacle<Vec<BuildFault>> {
        let mut faults = Vec::new();
        for name in archives_in(tree) {
            match settle(self.open(tree, &name, depth))? {
                Ok(inside) => tree.graft(&name, inside),
                Err(fault) => {
                    tree.files.insert(name, Err(fault.clone()));
                    faults.push(fault);
                }
            }
        }
        Ok(faults)
    }

    fn open(&mut self, tree: &Tree, name: &str, depth: usize) -> OrObstacle<Tree> {
        if depth == DEEPEST {
            let problem = ArchiveProblem::TooDeep { most: DEEPEST };
            return Err(BuildFault::BadArchive { file: name.into(), problem }.into());
        }
        let folder = exec::new_folder()?;
        let top = folder.path().to_owned();
        self.folders.push(folder);
        self.unpacker.start(name.into(), top.clone())?;
        self.unpacker.unpack(&tree.file(name)?)?;
        Tree::of(&[top], &[])
    }
}

fn archives_in(tree: &Tree) -> Vec<String> {
    let present = tree.names().filter(|name| is_archive(name) && tree.path(name).is_some());
    present.map(String::from).collect()
}
