//! A new test's file, and the files that lie beside it.

use crate::error::{AtPath, Error, Result};
use crate::exec;
use crate::files::{self, MIB};
use crate::guard::{self, Holds};
use crate::model::{Case, Transcript};
use crate::suite::{Suite, Test, write};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;

/// A text up to this size stands in the test itself, where a reviewer sees it.
const LONGEST_INLINE: usize = 4 << 10;
const MOST_BYTES: u64 = 16 * MIB;
const MOST_FILES: usize = 1000;

#[derive(Default)]
pub struct Draft {
    name: String,
    pub args: Vec<String>,
    /// The lines of TOML that say how it is fed.
    input: String,
    /// By their names in the working folder. An empty folder's ends in `/`.
    files: BTreeMap<String, Vec<u8>>,
    pub outputs: Vec<String>,
    /// What is too large or not text, by its path from the suite's folder.
    beside: BTreeMap<String, Vec<u8>>,
    pub notes: Vec<String>,
}

impl Draft {
    /// It takes along the files that the arguments name. Until it has been run, any name may be an output.
    pub fn new(name: &str, args: &[String]) -> Result<Self> {
        let mut draft = Self { name: name.into(), ..Self::default() };
        for arg in args {
            let start =
                if arg.starts_with('-') { arg.find('=').map_or(arg.len(), |at| at + 1) } else { 0 };
            let (flag, value) = arg.split_at(start);
            let value = draft.take_along(value)?;
            draft.args.push(format!("{flag}{value}"));
        }
        Ok(draft)
    }

    /// Gives the word as the test is to have it.
    fn take_along(&mut self, word: &str) -> Result<String> {
        let path = Path::new(word);
        let parts = path.components().filter(|part| *part != Component::CurDir);
        let is_inside =
            parts.clone().all(|part| matches!(part, Component::Normal(name) if name.len() < 256));
        let mut of_the_machine =
            ["/dev", "/proc"].map(PathBuf::from).into_iter().chain(exec::system_folders());
        if of_the_machine.any(|top| path.starts_with(top)) {
            return Ok(word.into());
        }
        // A word such as `list` or `test` is more likely a command than the folder of that name.
        let is_named = path.is_file() || path.is_dir() && word.contains('/');
        let name = if is_inside {
            PathBuf::from_iter(parts).display().to_string()
        } else {
            files::name(path)
        };
        if name.is_empty() || word.len() > 1000 || !(is_inside || is_named) {
            if path.is_dir() {
                self.notes.push(format!(
                    "`{word}` is the test's own folder, which has only the files that are named"
                ));
            } else if path.is_absolute() && path.parent().is_some_and(Path::is_dir) {
                self.notes.push(format!(
                    "what is written to {word} is not compared; for that, give it as {name}"
                ));
            }
            return Ok(word.into());
        }
        if is_named {
            self.copy(path, &name)?;
        } else if path.is_dir() {
            self.notes.push(format!(
                "the folder {word} is not copied; to give it to the test, write {word}/"
            ));
        } else if let Some(folder) = path.parent().filter(|up| up.is_dir() && name.contains('/')) {
            // The program may be about to write there.
            let folder = format!("{}/", files::tidy(folder).display());
            self.files.entry(folder.trim_start_matches("./").into()).or_default();
        }
        if !self.outputs.contains(&name) {
            self.outputs.push(name.clone());
        }
        if !is_inside {
            self.notes.push(format!("{word} is copied into the test as {name}"));
        }
        Ok(if is_inside { word.into() } else { name })
    }

    fn copy(&mut self, top: &Path, name: &str) -> Result<()> {
        for entry in WalkDir::new(top).follow_links(true) {
            let entry = entry.at(top)?;
            let own = Path::new(name).join(entry.relative_path());
            let own = PathBuf::from_iter(own.components()).display().to_string();
            let (own, contents) = match entry.file_type().is_dir() {
                true if entry.path().read_dir().at(top)?.next().is_some() => continue,
                true => (own + "/", Vec::new()),
                false => (own, files::read(entry.path(), MOST_BYTES).at(entry.path())?),
            };
            let earlier = self.files.insert(own.clone(), contents.clone());
            if earlier.is_some_and(|earlier| earlier != contents) {
                return Err(Error::Usage(format!(
                    "two of the files are called {own}; copy them below this folder, and name them there"
                )));
            }
            let bytes: usize = self.files.values().map(Vec::len).sum();
            if self.files.len() > MOST_FILES || bytes as u64 > MOST_BYTES {
                return Err(Error::Usage(format!(
                    "`add` copies {MOST_FILES} files and 16 MiB at most, and {} goes past that; name less, or write the test with `files`",
                    top.display()
                )));
            }
        }
        Ok(())
    }

    pub fn pipe(&mut self, input: &[u8]) {
        if !input.is_empty() {
            self.input = self.stdin(input);
        }
    }

    pub fn type_lines(&mut self, input: &[u8], is_left_waiting: bool) {
        let terminal = if is_left_waiting { "\"waiting\"" } else { "true" };
        self.input = format!("terminal = {terminal}\n{}", self.stdin(input));
    }

    fn stdin(&mut self, input: &[u8]) -> String {
        format!("stdin = {}\n", content(&mut self.beside, format!("{}.stdin", self.name), input))
    }

    pub fn type_keys(&mut self, keys: &[String]) {
        self.input = format!("stdin = \"\"\nkeys = {}\n", write::list(keys));
    }

    /// Keeps as outputs only what the run made or changed.
    pub fn keep_outputs_of(&mut self, run: &Transcript) {
        let is_news = |(name, contents): &&(String, Vec<u8>)| {
            !name.ends_with('/') && self.files.get(name) != Some(contents)
        };
        let changed =
            Vec::from_iter(run.files.iter().filter(is_news).map(|(name, _)| Path::new(name)));
        self.outputs.retain(|output| changed.iter().any(|name| name.starts_with(output)));
        let all = self.outputs.clone();
        self.outputs.retain(|output| {
            !all.iter().any(|other| other != output && Path::new(output).starts_with(other))
        });
    }

    /// By their paths from the suite's folder. The test's own is the last.
    pub fn all_files(&self) -> Vec<(String, Vec<u8>)> {
        let (mut text, mut beside) = ("[[test]]\n".to_owned(), self.beside.clone());
        if !self.args.is_empty() {
            text += &format!("args = {}\n", write::list(&self.args));
        }
        text += &self.input;
        for (name, contents) in &self.files {
            let value = content(&mut beside, format!("{}.files/{name}", self.name), contents);
            text += &format!("files.{} = {value}\n", write::key(name));
        }
        if !self.outputs.is_empty() {
            text += &format!("outputs = {}\n", write::list(&self.outputs));
        }
        beside.into_iter().chain([(format!("{}.toml", self.name), text.into())]).collect()
    }

    /// It is read back from a copy, so that what is run is what is saved.
    pub fn read(&self, suite: &Suite) -> Result<(Test, Case)> {
        let (folder, all) = (exec::new_folder()?, self.all_files());
        for (name, contents) in &all {
            guard::write(&folder.path().join(name), Holds::Own, contents)?;
        }
        let own = format!("{}.toml", self.name);
        let file = folder.path().join(&own);
        let read = |test: Test| Ok((suite.case(&test)?, test));
        let (case, test) = suite.read_test(&files::read_text(&file)?, &file).and_then(read).map_err(|error| {
            let problem = error.to_string().replace(&files::shown(&file), &own);
            Error::Usage(format!("this does not fit the settings of suite {}, so write the test by hand: {problem}", suite.name))
        })?;
        Ok((test, case))
    }
}

/// A value of TOML for these bytes, which go `beside` the test at this `path` unless they are a short text.
fn content(beside: &mut BTreeMap<String, Vec<u8>>, path: String, bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.len() <= LONGEST_INLINE => write::string(text),
        _ => {
            let value = format!("{{ file = {} }}", write::string(&path));
            beside.insert(path, bytes.into());
            value
        }
    }
}
