//! Starting a new suite.

use crate::compile::{Builder, Toolchain};
use crate::error::{AtPath, Error, Result};
use crate::exec::{Executor, Isolation};
use crate::guard::{self, Holds};
use crate::model::{BuildFault, Language, Recipe, Remark};
use crate::project::SUBCOMMANDS;
use crate::submission::{InProject, Opener, Program};
use crate::suite::{Root, SHELL_SIGNS, TESTS, is_number_or_range};
use crate::{explain, files};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::Value;

const ABOUT_PROGRAM: &str = "# The program under test: the file of this name in the current folder, unless --program names another.";
const ABOUT_REFERENCE: &str = "\
# The file or folder whose output is right, relative to this file. `dryrun record` runs it.
# With no reference, your own program's output becomes a snapshot for `dryrun review`.";

const OTHER_SETTINGS: &str = r#"# Gives programs HOME, TMPDIR, USER, TERM and LANG, as a desktop does.
environment = "usual"

# What every test is given. Each {word} is filled in from the test's own `word = ...`.
# args = ["{options}"]
# stdin = "{text}\n"
# env = { LC_ALL = "C" }

# exit = "any"                  # do not judge the exit status; a crash still fails
# ignore = ["trailing-space"]   # also "blank-lines" and "case"; the default is every byte

# [limits]
# time = "5s"                   # or by language: { default = "200ms", python = "2s" }
# memory = "512MiB"
"#;

const ATTRIBUTES: &str =
    "# A test's files count byte for byte, so git must not change their line ends.\n* -text\n";
const IGNORED: &str = "# Snapshots that wait for `dryrun review`.\n*.snap.new\n";

const SAMPLE_TESTS: &str = r#"# Any other .toml file in this folder holds tests. A test's id, or else its name, names its golden.

[[test]]
id = 0
name = "three lines of input"
stdin = """
3
1
2
"""

[[test]]
id = 1
name = "no input at all"

# [[test]]
# id = 2
# name = "reads one file and writes another"
# args = ["in.txt", "-o", "out.txt"]
# files = { "in.txt" = "pear\napple\n" }
# outputs = ["out.txt"]

# [[test]]
# id = 3
# name = "prompts before it waits"
# terminal = true
# stdin = "first answer\nsecond answer\n"
"#;

#[derive(clap::Args)]
pub struct Request {
    /// The suite's name, which is also its program's
    pub name: String,
    /// How you start your own program from this folder, such as "python -m todo"
    #[arg(long, value_name = "COMMAND")]
    pub run: Option<String>,
    /// A program whose output is right: a file or a folder
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
}

pub struct Started {
    pub folder: PathBuf,
    /// The reference's.
    pub language: Option<Language>,
    /// Where the reference was copied to, if it was.
    pub copy: Option<PathBuf>,
}

/// With no root named or found, it starts one here, or for a project in `tests`.
pub fn create(named_root: Option<&Path>, request: &Request) -> Result<Started> {
    let (name, reference) = (request.name.as_str(), request.reference.as_deref());
    let root = match named_root {
        Some(path) => Root::at(path).map_or(path.into(), |root| root.path),
        None => {
            let new = if request.run.is_some() { TESTS } else { "" };
            Root::nearest().map_or(new.into(), |root| root.path)
        }
    };
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c));
    if !is_plain || SUBCOMMANDS.contains(&name) || (name.contains('-') && is_number_or_range(name))
    {
        return Err(Error::Usage(format!(
            "`{name}` cannot name a suite; use letters, digits, - and _, and no subcommand's name"
        )));
    }
    let folder = root.join("fixtures").join(name);
    // A project may keep other tests' data there, which is in nobody's way unless it reads as tests.
    let is_in_the_way =
        |path: &PathBuf| request.run.is_none() || path.extension() == Some("toml".as_ref());
    if files::list(&folder)?.iter().any(is_in_the_way) {
        let folder = files::shown(&folder);
        return Err(Error::Usage(format!("{folder} already exists; choose another name")));
    }
    let run =
        request.run.as_deref().map(|command| words_from_the_top(command, &root)).transpose()?;
    let executor = Executor::new(Isolation { sandbox: true, ..Isolation::default() })?;
    let mut recipe = Recipe { program: name.into(), ..Recipe::default() };
    let model = reference.map(|path| recognise(path, &mut recipe, &executor)).transpose()?;
    for (path, text) in [
        (folder.join(".gitattributes"), ATTRIBUTES),
        (root.join("golden").join(name).join(".gitignore"), IGNORED),
    ] {
        if !path.exists() {
            guard::write(&path, Holds::Nothing, text)?;
        }
    }
    let copy = match &model {
        Some(model) => copy_in(model, &root, &folder.join("reference"))?,
        None => None,
    };
    let reference =
        copy.as_deref().or(reference).map(|path| as_seen_from(&folder, &root, path)).transpose()?;
    let reference = reference.map(|path| format!("reference = {}\n", Value::from(path)));
    let settings = if let Some(run) = run {
        let (program, run) = (Value::from(name), Value::from(run));
        format!("program = {program}\n{}\n[project]\nrun = {run}\n", reference.unwrap_or_default())
    } else {
        guard::write(&folder.join("tests.toml"), Holds::Nothing, SAMPLE_TESTS)?;
        let reference = reference.unwrap_or(format!("# reference = \"reference/{name}.c\"\n"));
        commented_settings(recipe, &reference)
    };
    guard::write(&folder.join("suite.toml"), Holds::Nothing, settings)?;
    Ok(Started { folder, language: model.and_then(|model| model.language()), copy })
}

fn commented_settings(recipe: Recipe, reference: &str) -> String {
    let program = Value::from(&*recipe.program);
    let mut text = format!(
        "{ABOUT_PROGRAM}\nprogram = {program}\n\n{ABOUT_REFERENCE}\n{reference}\n{OTHER_SETTINGS}"
    );
    if recipe.is_custom() {
        let (command, run) = (Value::from(recipe.command), Value::from(recipe.run));
        text += &format!("\n[build]\ncommand = {command}\nrun = {run}\n");
    }
    text
}

/// The words of a command that was typed here, with its paths as seen from the project's top.
fn words_from_the_top(command: &str, root: &Path) -> Result<Vec<String>> {
    let is_plain = |words: &Vec<String>| {
        words.first().is_some_and(|first| !first.contains('='))
            && !words.iter().any(|word| SHELL_SIGNS.contains(&&**word))
    };
    let words = shlex::split(command).filter(is_plain).ok_or_else(|| {
        Error::Usage("--run takes a program and its first arguments, such as \"python -m todo\"; no shell reads it, so set variables in the suite's `env`".into())
    })?;
    let here = std::env::current_dir().at(".".as_ref())?;
    let root = files::tidy(&here.join(root));
    let top = if root.ends_with(TESTS) { root.with_file_name("") } else { root };
    let from_top = |(typed, whole): (&String, &String)| match Path::new(whole).strip_prefix(&top) {
        Ok(inside) if here != top || typed.starts_with('/') => format!("./{}", inside.display()),
        _ => typed.clone(),
    };
    Ok(words.iter().zip(&InProject::new(&here, &words).words).map(from_top).collect())
}

/// Makes the recipe fit the reference, and opens that.
fn recognise(path: &Path, recipe: &mut Recipe, executor: &Executor) -> Result<Program> {
    // What merely lies beside a lone file is no part of it.
    recipe.is_handed_out = path.is_file() && Language::of(&files::name(path)).is_some();
    let has_makefile =
        ["Makefile", "makefile", "GNUmakefile"].iter().any(|name| path.join(name).is_file());
    if has_makefile {
        (recipe.command, recipe.run) = (vec!["make".into()], vec![format!("./{}", recipe.program)]);
    }
    let open = |recipe: &Recipe| Opener::new(recipe.clone(), &[]).open(path);
    let mut opened = open(recipe)?;
    let is_misnamed = opened.as_ref().is_ok_and(|program| {
        program.remarks.iter().any(|remark| matches!(remark, Remark::SoleSource { .. }))
    });
    if is_misnamed || matches!(opened, Err(BuildFault::Missing { .. })) {
        // Nothing in the folder bears the suite's name, so the program takes its main file's.
        let any_source = Recipe { files: vec!["*".into()], ..recipe.clone() };
        if let Some(start) = open(&any_source)?.ok().as_ref().and_then(Program::main_file) {
            recipe.program = start.into();
            opened = open(recipe)?;
        }
    }
    let program = opened.map_err(|fault| {
        let problem = explain::build_summary(&fault);
        Error::Usage(format!(
            "{problem}; for another language, run `init` without --reference, and give the suite `reference` and a [build] with `run`"
        ))
    })?;
    if has_makefile {
        let toolchain = Toolchain::new(Opener::new(recipe.clone(), &[]), Arc::new(|_| {}));
        let builder = Builder::new(toolchain.into(), program.clone(), executor.successor());
        if let Some(BuildFault::NotMade { made, .. }) = builder.fault()?.as_deref()
            && let Some(first) = made.first()
        {
            recipe.run = vec![format!("./{first}")];
        }
    }
    Ok(program)
}

/// Sources from outside the root would be missing on any other machine. Gives the path of their copy.
fn copy_in(reference: &Program, root: &Path, folder: &Path) -> Result<Option<PathBuf>> {
    let Some(sources) = reference.sources() else { return Ok(None) };
    if real(&reference.path)?.starts_with(real(&Path::new(".").join(root))?) {
        return Ok(None);
    }
    for (name, contents) in reference.own_files() {
        let copy = folder.join(&name);
        guard::write(&copy, Holds::Nothing, contents)?;
        if let Some(original) = sources.origins.get(&name).and_then(|path| path.metadata().ok()) {
            fs::set_permissions(&copy, original.permissions()).at(&copy)?;
        }
    }
    let is_lone = reference.path.is_file() && !reference.was_packed;
    Ok(Some(if is_lone { folder.join(&sources.start) } else { folder.into() }))
}

/// Relative if it lies in the root, so that the suite moves with it.
fn as_seen_from(folder: &Path, root: &Path, path: &Path) -> Result<String> {
    let (path, root) = (real(path)?, real(&Path::new(".").join(root))?);
    let in_suite = path.strip_prefix(real(folder)?).map(PathBuf::from);
    let in_root = path.strip_prefix(root).map(|rest| Path::new("../..").join(rest));
    Ok(in_suite.or(in_root).unwrap_or(path).display().to_string())
}

fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().at(path)
}
