//! What gets one mark: a suite, or a lab, whose `parts` are other suites.

use super::scheme;
use crate::error::Result;
use crate::model::Scheme;
use crate::suite::definition::Suite;
use crate::suite::gather::holds_tests;
use crate::suite::handout::{self, is_handed_out};
use crate::suite::load::load;
use crate::suite::root::Root;
use crate::suite::syntax::document::{self, Content, Node};
use crate::suite::syntax::write;
use crate::{files, text};
use std::path::{Path, PathBuf};

/// The keys of `[marks]` that concern a whole lab. The others concern tests, and belong in its parts.
const MARKS_OF_A_LAB: [&str; 6] = ["out_of", "curve", "other", "late_caps", "due", "late_penalty"];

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
            return Ok(Self {
                name: name.into(),
                scheme: suite.scheme.clone(),
                suites: vec![suite],
                file,
            });
        };
        check_has_no_tests(&table, parts)?;
        let (mut suites, mut worths) = (Vec::new(), Vec::new());
        for entry in parts.entries()? {
            let mut suite = load_part(root, entry)?;
            if !is_handed_out(root, name) {
                check_can_be_told_apart(entry, &suite, &suites)?;
            }
            suite.scheme = suite.scheme.as_a_part(entry.amount()?);
            worths.push((text::visible(&entry.key), entry.amount()?));
            suites.push(suite);
        }
        let sum: f64 = worths.iter().map(|(_, worth)| worth).sum();
        if sum == 0.0 {
            return Err(
                parts.must_be("suites and what each is worth, such as { ex01 = 2, ex02 = 3 }")
            );
        }
        let no_marks = Node { content: Content::Table(Vec::new()), ..parts.clone() };
        let marks = table.get("marks").unwrap_or(&no_marks);
        marks.allow_only(&MARKS_OF_A_LAB)?;
        introduce_to_each_other(&mut suites);
        Ok(Self {
            name: name.into(),
            scheme: Scheme { parts: worths, ..scheme::read(marks, sum)? },
            suites,
            file,
        })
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
            && let (Content::Table(all), Content::Table(entries)) =
                (&mut own.content, &mut table.content)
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
        return Err(stray.place.error(format!(
            "a lab has only `parts` and [marks]; move `{}` to one of its parts",
            stray.key
        )));
    }
    match files::list(&parts.place.file.with_file_name(""))?.iter().find(|path| holds_tests(path)) {
        Some(path) => Err(parts.place.error(format!(
            "a lab has no tests of its own; move {} to one of its parts",
            files::name(path)
        ))),
        None => Ok(()),
    }
}

fn load_part(root: &Root, entry: &Node) -> Result<Suite> {
    root.check_name(&entry.key).map_err(|error| entry.place.error(error))?;
    if is_a_lab(root, &entry.key)? {
        return Err(entry
            .place
            .error(format!("`{}` has parts of its own; list those here instead", entry.key)));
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
    match earlier.iter().find(clashes) {
        Some(other) => Err(entry.place.error(format!(
            "`{}` and `{}` have different references, but both look for `{}`; give each its own `program`",
            other.name, suite.name, suite.recipe.program
        ))),
        None => Ok(()),
    }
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
