//! Finds the test, and lays out its folder.

use super::script::{self, MARK};
use crate::error::{AtPath, Error, Result};
use crate::model::{Case, CaseKind, Comparison, Expectation, Feed, Variant};
use crate::project::Project;
use crate::results::{self, Failure};
use crate::submission::Audience;
use crate::suite::{Suite, Test};
use crate::{compile, explain, files, text};
use std::path::{Path, PathBuf};

const MOST_LINES: usize = 3000;
/// Emptied each time that a folder is used again.
const FOLDERS: [&str; 4] = ["build", "src", "files", "work"];

pub struct Request<'a> {
    pub suite: &'a str,
    pub test: &'a String,
    pub program: Option<&'a Path>,
    pub into: Option<&'a Path>,
}

pub struct Shown {
    pub title: String,
    /// Headings, and the lines under each.
    pub sections: Vec<(String, Vec<String>)>,
    /// The script, if a folder was asked for, or why there was no program for it to start.
    pub script: Option<std::result::Result<PathBuf, Box<Failure>>>,
}

pub fn show(project: &Project<'_>, request: &Request<'_>) -> Result<Shown> {
    let suite = project.load(request.suite)?;
    let test = only_test(&suite, request.test)?;
    let (case, expected) = project.answer_key(&suite)?.case(test)?;
    let expected = expected.map_err(|problem| Error::suite(explain::golden_summary(&problem)))?;
    if let CaseKind::Shell(script) = &case.invocation.kind {
        if request.into.is_some() {
            return Err(Error::Usage(format!(
                "--into is not for a shell transcript; type the commands of {} instead",
                script.label
            )));
        }
        let lines = text::visible_within(
            &text::as_typed(&script.source).at(&script.path)?,
            MOST_LINES,
            2000,
        );
        return Ok(Shown {
            title: results::title(&test.identity),
            sections: vec![(text::visible(&script.label), lines)],
            script: None,
        });
    }
    let defines = case
        .invocation
        .define
        .iter()
        .map(|(name, value)| text::visible(format!("#define {name} {value}")));
    let mut sections =
        vec![("Input".into(), explain::describe_input(&case.invocation, MOST_LINES, 2000))];
    sections.extend(
        Some(Vec::from_iter(defines))
            .filter(|all| !all.is_empty())
            .map(|all| ("C is built with".into(), all)),
    );
    sections.extend(explain::describe_expected(&expected, MOST_LINES));
    if case.rules.comparison != Comparison::Bytes || case.rules.checker.is_some() {
        sections.push(("The suite also accepts some other outputs".into(), Vec::new()));
    }
    let lay_out =
        |folder: &Path| lay_out(project, &suite, request.program, &case, &expected, folder);
    let script = request.into.map(lay_out).transpose()?;
    Ok(Shown { title: results::title(&test.identity), sections, script })
}

fn only_test<'a>(suite: &'a Suite, word: &String) -> Result<&'a Test> {
    match suite.select(std::slice::from_ref(word))?[..] {
        [test] if test.identity.hidden => {
            Err(Error::Usage(format!("test {} is hidden, so it is not shown", test.identity.id)))
        }
        [test] => Ok(test),
        ref several => {
            let ids = text::ranges(&Vec::from_iter(several.iter().map(|test| test.identity.id)));
            Err(Error::Usage(format!(
                "`{word}` matches tests {}; give one number",
                text::shorten(&ids, 200)
            )))
        }
    }
}

fn lay_out(
    project: &Project<'_>,
    suite: &Suite,
    given: Option<&Path>,
    case: &Case,
    expected: &Expectation,
    folder: &Path,
) -> Result<std::result::Result<PathBuf, Box<Failure>>> {
    let (script, invocation) = (folder.join("run.sh"), &case.invocation);
    let is_ours = files::read_text(&script).is_ok_and(|text| text.contains(MARK));
    if !is_ours && folder.exists() && std::fs::read_dir(folder).at(folder)?.next().is_some() {
        return Err(Error::Usage(format!(
            "{} already holds other files; give --into a new folder",
            files::shown(folder)
        )));
    }
    let engine = project.engine(suite, &[folder.into()])?;
    let session =
        engine.session(project.program(suite, engine.opener(), given, Audience::Author)?);
    let command = match session.builder().get(Variant::Debugging, &invocation.define)? {
        Ok(command) => command,
        Err(fault) => return Ok(Err(explain::build_failure(&fault, true).into())),
    };
    for inner in FOLDERS.map(|name| folder.join(name)).iter().filter(|inner| inner.exists()) {
        std::fs::remove_dir_all(inner).at(inner)?;
    }
    files::write(&script, script::text(&command, invocation))?;
    files::make_executable(&script)?;
    // Keeps the copies from being taken for the submission itself.
    files::write(&folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    let is_pasted = matches!(invocation.feed(), Feed::Paste { .. });
    files::write(&folder.join("input"), if is_pasted { &[][..] } else { &invocation.input })?;
    files::write(&folder.join("expected"), expected.stdout())?;
    std::fs::create_dir_all(folder.join("files")).at(folder)?;
    for (inner, contents) in [
        ("src", &compile::own_files(session.program(), &invocation.define)),
        ("files", &invocation.files),
    ] {
        for (name, contents) in contents {
            let path = folder.join(inner).join(name);
            if name.ends_with('/') {
                std::fs::create_dir_all(&path).at(&path)
            } else {
                files::write(&path, contents)
            }?;
        }
    }
    command.built.iter().try_for_each(|built| copy_tree(built, &folder.join("build")))?;
    Ok(Ok(script))
}

/// Links are left behind: the build made them, and they could lead to a golden.
fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry.at(from)?;
        let copy = to.join(entry.relative_path());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(&copy).at(&copy)?;
        } else if entry.file_type().is_file() {
            std::fs::copy(entry.path(), &copy).at(&copy)?;
        }
    }
    Ok(())
}
