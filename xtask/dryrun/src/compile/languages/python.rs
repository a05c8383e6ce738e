//! Python.

use super::language::{BuildJob, LanguageRecipe, as_argument};
use super::mentioned;
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Recipe};
use crate::submission::names::{file_name, folder};
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay, kinds};

/// Without it, a set of strings is in another order on each run.
pub const HASH_SEED: (&str, &str) = ("PYTHONHASHSEED", "0");

pub const QUIRKS: Quirks = Quirks {
    ask: &["-I", "-c", "import sys; print(sys.executable)"],
    locate: |answer, _| Some(answer.into()),
    sized_by: None,
    env: &[HASH_SEED],
};

/// Tells of a syntax error once, as a compiler would, and with no traceback of its own.
const CHECK: &str = "import sys, traceback
try: compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')
except SyntaxError: traceback.print_exc(0); sys.exit(1)";

const DATA: [&str; 3] = [".txt", ".json", ".csv"];

pub struct Python;

impl Needs for Python {
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources =
            mentioned::modules(overlay, entry, recipe, Language::Python, "__init__", &DATA)?;
        sources.units = vec![entry.into()];
        Ok(sources)
    }
}

impl LanguageRecipe for Python {
    fn tool(&self, sources: &Sources, _: &Recipe, tools: &Tools) -> Result<Command> {
        let words = sources.shebang.as_deref().map_or(vec!["python3"], kinds::shebang_words);
        // A student's `#!/usr/local/bin/python3` names where it lies on their own machine.
        let is_any_python = ["python", "python3"].contains(&file_name(words[0]));
        let mut command = tools
            .find(words[0])
            .or_else(|error| if is_any_python { tools.find("python3") } else { Err(error) })?;
        command.args.extend(words[1..].iter().map(Into::into));
        Ok(command)
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        // With -c the working directory is searched first, and a student's module could be imported.
        let code =
            format!("import sys; sys.path[:] = [folder for folder in sys.path if folder]\n{CHECK}");
        Ok(vec![Step::new(
            job.tool(self)?,
            vec!["-c".into(), code, as_argument(&job.sources.units[0])],
        )])
    }

    fn command(&self, job: &BuildJob<'_>) -> Result<Command> {
        let mut command = job.tool(self)?;
        let start = &job.sources.start;
        command.args.push(format!("{BUILT}/{start}").into());
        // Editors put the project's top on the path, so src/main.py may say `from src.calc import`.
        if let Some(top) = folder(start).strip_suffix("src/") {
            command.env.insert("PYTHONPATH".into(), format!("{BUILT}/{top}"));
        }
        Ok(command)
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("control.py", "import os\n")
    }
}
