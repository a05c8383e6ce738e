//! Which file of a submission is the program. Where that is unclear, nothing is guessed.

use super::export::Submission;
use crate::build::Program;
use crate::error::{AtPath, Result};
use crate::model::{BuildFault, Recipe};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const DEEPEST: usize = 8;
const MOST_ENTRIES: usize = 10_000;

pub struct Chosen {
    pub path: PathBuf,
    /// As the suite spells it.
    pub name: String,
    /// By the names that the program would include them with.
    pub headers: BTreeMap<String, PathBuf>,
}

struct File {
    name: String,
    /// With links resolved; `None` if that leads outside the submission.
    path: Option<PathBuf>,
}

pub fn choose(
    submission: &Submission,
    recipe: &Recipe,
) -> Result<std::result::Result<Chosen, BuildFault>> {
    Ok(list(submission)?.and_then(|files| choose_among(&files, recipe)))
}

fn choose_among(files: &[File], recipe: &Recipe) -> std::result::Result<Chosen, BuildFault> {
    let names = Program::file_names(recipe);
    // Where a suite builds its programs, something already built is no answer to it.
    let (sources, executables): (Vec<&String>, Vec<&String>) =
        names.iter().partition(|name| **name != recipe.program || names.len() == 1);
    let matching = |wanted: &[&String]| -> Vec<(&File, String)> {
        files
            .iter()
            .filter_map(|file| {
                Some((file, wanted.iter().find(|name| is_named(&file.name, name))?.to_string()))
            })
            .collect()
    };
    let mut candidates = matching(&sources);
    if candidates.is_empty() && !recipe.is_declared {
        candidates = matching(&executables);
    }
    candidates.sort_by_key(|(file, _)| &file.path);
    candidates.dedup_by_key(|(file, _)| &file.path);
    match &candidates[..] {
        [] => Err(BuildFault::Missing {
            wanted: names[0].clone(),
            found: files.iter().map(|file| file.name.clone()).collect(),
        }),
        [(File { path: None, name }, _)] => {
            Err(BuildFault::LinkLeadsOutside { file: name.clone() })
        }
        [(File { path: Some(path), name: found }, name)] => {
            Ok(Chosen { path: path.clone(), name: name.clone(), headers: headers(files, found) })
        }
        several => Err(BuildFault::SeveralCandidates(
            several.iter().map(|(file, _)| file.name.clone()).collect(),
        )),
    }
}

fn list(submission: &Submission) -> Result<std::result::Result<Vec<File>, BuildFault>> {
    let flat = submission.files.iter().map(|(name, path)| File {
        name: name.clone(),
        path: Some(path.clone()).filter(|path| !path.is_symlink()),
    });
    let mut files: Vec<File> = flat.collect();
    for folder in &submission.folders {
        if folder.is_symlink() {
            return Ok(Err(BuildFault::SubmissionIsLink));
        }
        let walk =
            WalkDir::new(folder).min_depth(1).max_depth(DEEPEST).sort_by_file_name().into_iter();
        for (count, entry) in walk
            .filter_entry(|entry| !entry.is_hidden() && entry.file_name() != "__MACOSX")
            .enumerate()
        {
            let entry = entry.at(folder)?;
            if count == MOST_ENTRIES {
                return Ok(Err(BuildFault::TooManyFiles { most: MOST_ENTRIES }));
            }
            if !entry.file_type().is_dir() {
                let path =
                    entry.path().canonicalize().ok().filter(|target| target.starts_with(folder));
                files.push(File { name: entry.relative_path().to_string_lossy().into(), path });
            }
        }
    }
    Ok(Ok(files))
}

fn is_named(path: &str, wanted: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.eq_ignore_ascii_case(wanted) || without_copy_number(name).eq_ignore_ascii_case(wanted)
}

/// Canvas calls a resubmission `2048-1.c`, and browsers call a second download `2048 (1).c`.
fn without_copy_number(name: &str) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let split =
        stem.strip_suffix(')').map_or_else(|| stem.rsplit_once('-'), |stem| stem.rsplit_once('('));
    let original = split
        .filter(|(_, number)| number.parse::<u16>().is_ok())
        .map_or(stem, |(original, _)| original.trim_end());
    format!("{original}{extension}")
}

fn headers(files: &[File], program: &str) -> BTreeMap<String, PathBuf> {
    let folder = Path::new(program).with_file_name("");
    let mut headers = BTreeMap::new();
    for file in files.iter().filter(|file| file.name.ends_with(".h") || file.name.ends_with(".hpp"))
    {
        if let (Ok(name), Some(path)) = (Path::new(&file.name).strip_prefix(&folder), &file.path) {
            let name = name.to_string_lossy();
            headers.entry(without_copy_number(&name)).or_insert_with(|| path.clone());
            headers.insert(name.into(), path.clone());
        }
    }
    headers
}
