//! The folder that holds fixtures/ and golden/.

use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds};
use crate::{files, text};
use std::fs;
use std::path::{Path, PathBuf};

/// Each file's path from the root, and its contents.
pub type Embedded = &'static [(&'static str, &'static [u8])];

/// Where a project keeps its root.
pub const TESTS: &str = "tests";

pub struct Root {
    pub path: PathBuf,
    /// A copy of the suites inside the binary, which is not to be changed.
    pub is_builtin: bool,
    embedded: Embedded,
}

impl Root {
    /// The folder itself, or else its `tests`.
    pub fn at(path: &Path) -> Result<Self> {
        let mut root =
            Self { path: path.canonicalize().at(path)?, is_builtin: false, embedded: &[] };
        if root.suite_names()?.is_empty() {
            root.path = root.path.join(TESTS).canonicalize().unwrap_or(root.path);
        }
        if root.suite_names()?.is_empty() {
            return Err(Error::Usage(format!(
                "{} holds no fixtures/NAME/suite.toml; start one with `init NAME`",
                path.display()
            )));
        }
        Ok(root)
    }

    pub fn nearest() -> Option<Self> {
        std::env::current_dir().ok()?.ancestors().find_map(|folder| Self::at(folder).ok())
    }

    /// A folder may be used again and again, since only what it lacks is written.
    pub fn unpacked(embedded: Embedded, folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("golden")).at(folder)?;
        let root = Self { path: folder.canonicalize().at(folder)?, is_builtin: true, embedded };
        root.unpack("fixtures/").map(|()| root)
    }

    /// Makes sure of the built-in files whose names start so. A cache may have lost or spoilt some.
    pub fn unpack(&self, start: &str) -> Result<()> {
        for (name, contents) in self.embedded.iter().filter(|(name, _)| name.starts_with(start)) {
            let path = self.path.join(name);
            if !fs::read(&path).is_ok_and(|found| found == *contents) {
                guard::write(&path, Holds::Own, contents)?;
            }
        }
        Ok(())
    }

    /// The top of the project whose tests these are.
    pub fn top(&self) -> &Path {
        self.path.parent().filter(|_| self.path.ends_with(TESTS)).unwrap_or(&self.path)
    }

    pub fn fixtures(&self) -> PathBuf {
        self.path.join("fixtures")
    }

    pub fn golden(&self) -> PathBuf {
        self.path.join("golden")
    }

    pub(super) fn suite_file(&self, name: &str) -> PathBuf {
        self.fixtures().join(name).join("suite.toml")
    }

    pub fn suite_names(&self) -> Result<Vec<String>> {
        let names = files::list(&self.fixtures())?.into_iter().map(|path| files::name(&path));
        Ok(names.filter(|name| self.suite_file(name).is_file()).collect())
    }

    pub fn check_name(&self, name: &str) -> Result<()> {
        let names = self.suite_names()?;
        let known: Vec<&str> = names.iter().map(String::as_str).collect();
        if known.contains(&name) {
            return Ok(());
        }
        Err(Error::Usage(format!("there is no suite `{name}`; {}", text::suggest(name, &known))))
    }

    /// For commands that change suites or goldens.
    pub fn check_writable(&self) -> Result<()> {
        if self.is_builtin {
            return Err(Error::Usage("the built-in suites cannot be changed; use --root DIR, or start a suite with `init NAME`".into()));
        }
        Ok(())
    }

    /// As [`Self::relative`], with links resolved; `None` for a path that lies outside the root.
    pub fn inside(&self, path: &Path) -> Option<String> {
        Some(path.canonicalize().ok()?.strip_prefix(&self.path).ok()?.display().to_string())
    }

    /// A path as reports show it: from the root, so that it is the same on every machine.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.path).unwrap_or(path).display().to_string()
    }
}
