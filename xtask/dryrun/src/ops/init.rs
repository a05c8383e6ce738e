//! Starting a new suite.

use crate::error::{Error, Result};
use crate::files;
use crate::suite::{Root, SUBCOMMANDS, is_number_or_range};
use std::path::{Path, PathBuf};

const SUITE: &str = r#"# The program under test: NAME.c or NAME in the current folder, unless --program names another.
program = "NAME"

# The program whose output is right, relative to this file. `dryrun record` runs it.
# With no reference, your own program's output becomes a snapshot for `dryrun review`.
# reference = "reference/NAME.c"

# What every test is given. Each {word} is filled in from the test's own `word = ...`.
# args = ["{options}"]
# stdin = "{text}\n"
# env = { LC_ALL = "C" }

# exit = "any"                  # do not judge the exit status; a crash still fails
# ignore = ["trailing-space"]   # also "blank-lines" and "case"; the default is every byte

# [limits]
# time = "5s"
# memory = "512MiB"
"#;

const TESTS: &str = r#"# Any other .toml file in this folder holds tests. An id names its golden, so never renumber.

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

/// Returns the suite's folder. With no root named or found, it starts one here.
pub fn create(named_root: Option<&Path>, name: &str) -> Result<PathBuf> {
    let root =
        named_root.map(PathBuf::from).or_else(|| Some(Root::nearest()?.path)).unwrap_or_default();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c));
    if !is_plain || SUBCOMMANDS.contains(&name) || (name.contains('-') && is_number_or_range(name))
    {
        return Err(Error::Usage(format!(
            "`{name}` cannot name a suite; use letters, digits, - and _, and no subcommand's name"
        )));
    }
    let folder = root.join("fixtures").join(name);
    if !files::list(&folder)?.is_empty() {
        return Err(Error::Usage(format!(
            "{} already exists; choose another name",
            files::shown(&folder)
        )));
    }
    files::write(&folder.join("tests.toml"), TESTS)?;
    files::write(&folder.join("suite.toml"), SUITE.replace("NAME", name))?;
    Ok(folder)
}
