//! What gets one mark: a suite, or a lab, whose `parts` are other suites.

use super::definition::Suite;
use super::gather::holds_tests;
use super::handout::{self, is_handed_out};
use super::keys::marks;
use super::load::load;
use super::root::Root;
use super::syntax::document::{self, Node, Toml};
use super::syntax::write;
use crate::error::Result;
use crate::model::Scheme;
use crate::{files, text};
use std::path::{Path, PathBuf};

pub struct Assignment {
    pub name: String,
    pub scheme: Scheme,
    /// A lab's parts in their order, or else the suite itself.
    pub suites: Vec<Suite>,
    file: PathBuf,
}

pub fn is_a_lab(root: &Root, name: &str) -> Result<bool> {
    Ok(document::read(&root.suite_file(name))?.get("parts").is_some())
}

impl Assignment {
    pub fn load(root: &Root, name: &str) -> Result<Self> {
        let file = root.suite_file(name);
        let table = document::read(&file)?;
        let Some(parts) = table.get("parts") else {
            let suite = load(root, name)?;
            let scheme = suite.scheme.clone();
            return Ok(Self { name: name.into(), scheme, suites: vec![suite], file });
        };
        check_has_no_tests(&table, parts)?;
        let (mut suites, mut worths) = (Vec::new(), Vec::new());
        let not_parts =
            || parts.must_be("suites and what each is worth, such as { ex01 = 2, ex02 = 3 }");
        for entry in parts.entries().map_err(|_| not_parts())? {
            let mut suite = load_part(root, entry)?;
            if !is_handed_out(root, name) {
                check_can_be_told_apart(entry, &suite, &suites)?;
            }
            suite.scheme = suite.scheme.into_a_part(entry.amount()?);
            worths.push((text::visible(&entry.key), entry.amount()?));
            suites.push(suite);
        }
        let sum: f64 = worths.iter().map(|(_, worth)| worth).sum();
        if sum == 0.0 {
            return Err(not_parts());
        }
        let no_marks = Node { toml: Toml::Table(Vec::new()), ..parts.clone() };
        let marks = table.get("marks").unwrap_or(&no_marks);
        if let Some(stray) = marks
            .entries()?
            .iter()
            .find(|entry| ["topics", "all_or_nothing", "white_space"].contains(&&*entry.key))
        {
            return Err(stray.error(format!(
                "`{}` concerns tests; move it to one of the lab's parts",
                stray.key
            )));
        }
        marks.allow_only(&marks::OF_THE_WHOLE)?;
        introduce_to_each_other(&mut suites);
        let scheme = Scheme { parts: worths, ..marks::scheme(marks, sum)? };
        Ok(Self { name: name.into(), scheme, suites, file })
    }

    pub fn is_a_lab(&self) -> bool {
        !self.scheme.parts.is_empty()
    }

    pub fn is_made_from(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.file.canonicalize().is_ok_and(|own| own == real))
            || self.suites.iter().any(|suite| suite.is_made_from(path))
    }

    /// A lab's own file as it is handed out, with only these of its parts.
    pub fn handout(&self, parts: &[&Suite]) -> Result<(&Path, String)> {
        let mut table = document::read(&self.file)?;
        table.take("default");
        if let Some(mut own) = table.take("parts")
            && let (Toml::Table(all), Toml::Table(entries)) = (&mut own.toml, &mut table.toml)
        {
            all.retain(|entry| parts.iter().any(|suite| suite.name == entry.key));
            entries.insert(0, own);
        }
        Ok((&self.file, format!("default = true\n{}{}", write::document(&table), handout::FOOTER)))
    }
}

fn check_has_no_tests(table: &Node, parts: &Node) -> Result<()> {
    let is_stray = |entry: &&Node| !["parts", "marks", "default"].contains(&&*entry.key);
    if let Some(stray) = table.entries()?.iter().find(is_stray) {
        let key = &stray.key;
        let problem =
            format!("a lab has only `parts` and [marks]; move `{key}` to one of its parts");
        return Err(stray.error(problem));
    }
    if let Some(path) = files::list(&parts.place.beside(""))?.iter().find(|path| holds_tests(path))
    {
        let file = files::name(path);
        let problem = format!("a lab has no tests of its own; move {file} to one of its parts");
        return Err(parts.error(problem));
    }
    Ok(())
}

fn load_part(root: &Root, entry: &Node) -> Result<Suite> {
    root.check_name(&entry.key).map_err(|error| entry.error(error))?;
    if is_a_lab(root, &entry.key)? {
        let problem = format!("`{}` has parts of its own; list those here instead", entry.key);
        return Err(entry.error(problem));
    }
    load(root, &entry.key)
}

/// Two parts may test one program. But if their references differ, they mean two programs by one name.
fn check_can_be_told_apart(entry: &Node, suite: &Suite, earlier: &[Suite]) -> Result<()> {
    let reference = |suite: &Suite| {
        let path = suite.recipe.reference.as_ref()?.canonicalize().ok()?;
        Some(std::fs::read(&path).map_err(|_| path))
    };
    let clashes = |other: &&Suite| {
        other.recipe.program.eq_ignore_ascii_case(&suite.recipe.program)
            && other.recipe.files == suite.recipe.files
            && reference(other).zip(reference(suite)).is_some_and(|(theirs, ours)| theirs != ours)
    };
    let Some(other) = earlier.iter().find(clashes) else { return Ok(()) };
    Err(entry.error(format!(
        "`{}` and `{}` have different references, but both look for `{}`; give each its own `program`",
        other.name, suite.name, suite.recipe.program
    )))
}

/// So that none takes another's file for its own program, or lets a program see another's secrets.
fn introduce_to_each_other(suites: &mut [Suite]) {
    let of_each = |suite: &Suite| {
        let secrets = suite.recipe.reference.iter().chain(&suite.data).cloned();
        (suite.name.clone(), suite.recipe.program.clone(), Vec::from_iter(secrets))
    };
    let all = Vec::from_iter(suites.iter().map(of_each));
    for suite in suites {
        let others = || all.iter().filter(|(name, ..)| *name != suite.name);
        let programs = others().map(|(_, program, _)| program.clone());
        suite.recipe.other_parts =
            Some(programs.filter(|one| !one.eq_ignore_ascii_case(&suite.recipe.program)).collect());
        suite.of_other_parts = others().flat_map(|(.., secrets)| secrets.clone()).collect();
    }
}
