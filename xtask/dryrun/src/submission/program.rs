//! A program that has been opened, and can be built or started.

use super::in_project::InProject;
use super::kinds;
use super::names::{self, is_work};
use super::sources::{Files, Sources};
use crate::digest::{Digest, sha256};
use crate::error::{AtPath, Result};
use crate::files;
use crate::model::{BuildFault, Language, Remark};
use bstr::ByteSlice;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::TempDir;

pub type Opened = std::result::Result<Program, BuildFault>;

#[derive(Clone)]
pub struct Program {
    /// The file or folder that was opened.
    pub path: PathBuf,
    /// What messages call it.
    pub label: String,
    /// What had to be decided in order to find it.
    pub remarks: Vec<Remark>,
    pub form: Form,
    /// It was changed on purpose, so a failure to build needs no second opinion.
    pub is_mutant: bool,
    /// Holds what its archives held, for as long as it may be started from there.
    pub _unpacked: Arc<Vec<TempDir>>,
    /// Whether it was found by opening archives.
    pub was_packed: bool,
}

#[derive(Clone)]
pub enum Form {
    /// An executable or a script, started where it lies.
    InPlace(PathBuf),
    InProject(InProject),
    Sources(Language, Sources),
    /// For the suite's own `command` and `run`.
    Custom(Sources),
}

impl Program {
    pub fn new(label: String, form: Form) -> Self {
        let left_out = match &form {
            Form::InPlace(_) | Form::InProject(_) => Vec::new(),
            Form::Sources(_, sources) | Form::Custom(sources) => sources.left_out.clone(),
        };
        Self {
            path: PathBuf::new(),
            label,
            remarks: left_out.into_iter().take(3).map(Remark::LeftOut).collect(),
            form,
            is_mutant: false,
            _unpacked: Arc::default(),
            was_packed: false,
        }
    }

    /// The same program with other contents in one of its own files.
    pub fn mutated(&self, name: &str, contents: Vec<u8>) -> Self {
        let mut form = self.form.clone();
        if let Form::Sources(_, sources) | Form::Custom(sources) = &mut form {
            sources.files.insert(name.into(), contents);
            // An interpreter checks only the first unit, and that has to be the one that changed.
            if matches!(self.form, Form::Sources(Language::Python | Language::JavaScript, _)) {
                sources.units = vec![name.into()];
            }
        }
        Self { is_mutant: true, ..Self::new(self.label.clone(), form) }
    }

    /// The file that was taken for a missing one, as the only source that could be it.
    pub(super) fn misnamed(&self) -> Option<&String> {
        self.remarks.iter().find_map(|remark| match remark {
            Remark::SoleSource { file, .. } => Some(file),
            _ => None,
        })
    }

    pub fn sources(&self) -> Option<&Sources> {
        match &self.form {
            Form::InPlace(_) | Form::InProject(_) => None,
            Form::Sources(_, sources) | Form::Custom(sources) => Some(sources),
        }
    }

    /// For the suite's own commands, that of most of the files.
    pub fn language(&self) -> Option<Language> {
        match &self.form {
            Form::InPlace(_) | Form::InProject(_) => None,
            Form::Sources(language, _) => Some(*language),
            Form::Custom(sources) => {
                let all =
                    Vec::from_iter(sources.files.keys().filter_map(|name| Language::of(name)));
                let count = |language: &Language| all.iter().filter(|one| *one == language).count();
                Language::ALL.into_iter().rev().filter(|one| all.contains(one)).max_by_key(count)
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

    /// The language whose time limit it gets.
    pub fn written_in(&self) -> Option<Language> {
        match &self.form {
            Form::InPlace(path) => kinds::language_of_shebang(&kinds::shebang(path)?),
            Form::InProject(project) => project.language(),
            _ if self.is_for_another_compiler() => None,
            _ => self.language(),
        }
    }

    /// A suite's own `compiler` is run as a C compiler is, whatever language it compiles.
    pub fn is_for_another_compiler(&self) -> bool {
        let Form::Sources(language, sources) = &self.form else { return false };
        language.is_c() && !names::is_c(&sources.start)
    }

    /// The files that the student wrote.
    pub fn own_files(&self) -> Files {
        let Some(sources) = self.sources() else { return Files::new() };
        let mut files = sources.files.clone();
        files.retain(|name, _| sources.is_own(name) && !name.ends_with('/'));
        files
    }

    /// What the student wrote of it, less any data, by the names from the folder that holds all that.
    /// The spare sources of a C program are in it only if they are wanted.
    pub fn source_files(&self, with_spares: bool) -> Files {
        let Some(sources) = self.sources() else {
            let Form::InPlace(path) = &self.form else { return Files::new() };
            let script = kinds::shebang(path).and_then(|_| files::read(path, files::MAX_TEXT).ok());
            return Files::from_iter(script.map(|text| (files::name(path), text)));
        };
        let mut own = self.own_files();
        own.retain(|name, _| {
            (is_work(name) || *name == sources.start)
                && (with_spares || !sources.spares.contains(name))
        });
        let first = own.keys().next().cloned().unwrap_or_default();
        let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
        let top =
            folders.find(|top| own.keys().all(|name| name.starts_with(top))).unwrap_or_default();
        own.into_iter().map(|(name, text)| (name[top.len()..].into(), text)).collect()
    }

    /// The declared files for its working folder, by their names there.
    pub fn data(&self) -> Files {
        let Some(sources) = self.sources() else { return Files::new() };
        let contents = |own: &String| sources.files.get(own).cloned().unwrap_or_default();
        sources.data.iter().map(|(name, own)| (name.clone(), contents(own))).collect()
    }

    /// The files that it brought and was not given, although it names them in quotes or has `looked_for`
    /// them or their folder.
    pub fn undeclared_data(&self, looked_for: &BTreeSet<String>) -> Vec<String> {
        let was_looked_for = |name: &str| {
            Path::new(name).ancestors().any(|path| looked_for.contains(&*path.to_string_lossy()))
        };
        let all = self.sources().into_iter().flat_map(|sources| &sources.undeclared);
        all.filter(|(name, is_quoted)| **is_quoted || was_looked_for(name))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// Whether it is in Python, or is a script that may start Python.
    pub fn may_use_python(&self) -> bool {
        let speaks_of_it = |text: &[u8]| text.starts_with(b"#!") && text.contains_str(b"python");
        match &self.form {
            Form::InPlace(path) => speaks_of_it(&files::read(path, files::MIB).unwrap_or_default()),
            Form::InProject(_) => true,
            Form::Sources(language, _) => *language == Language::Python,
            Form::Custom(sources) => sources.files.iter().any(|(name, text)| {
                Language::of(name) == Some(Language::Python) || speaks_of_it(text)
            }),
        }
    }

    pub fn is_in_project(&self) -> bool {
        matches!(self.form, Form::InProject(_))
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
                .add([u8::from(kinds::is_executable(path))]),
            Form::InProject(project) => digest.add_fields(&project.words),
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
                let own = sources.files.iter().filter(|(name, _)| sources.is_own(name));
                sha256(&own.flat_map(|(_, contents)| contents).copied().collect::<Vec<_>>())
            }
            (Form::InPlace(path), _) => sha256(&files::read(path, 1 << 30).at(path)?),
            _ => sha256(&files::read(&self.path, 1 << 30).at(&self.path)?),
        })
    }
}
