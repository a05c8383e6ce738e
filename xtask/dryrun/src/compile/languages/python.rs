//! Python.

use super::language::{BuildJob, LanguageRecipe, as_argument};
use super::mentioned::Modules;
use crate::compile::step::Step;
use crate::compile::tools::{Quirks, Tools};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Language, Recipe, Variant};
use crate::submission::names::{file_name, folder, stem};
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay, kinds};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

pub const ENV: [(&str, &str); 2] = [
    // Without it, a set of strings is in another order on each run.
    ("PYTHONHASHSEED", "0"),
    // It is shown once, as a compiler's warning is, and is no part of what the program prints.
    ("PYTHONWARNINGS", "ignore::SyntaxWarning"),
];

pub const QUIRKS: Quirks = Quirks {
    ask: &["-I", "-c", "import sys; print(sys.executable)"],
    locate: |answer, _| Some(answer.into()),
    sized_by: None,
    on_full_heap: None,
    env: &ENV,
};

/// Tells of a syntax error once, as a compiler would, and with no traceback of its own.
const CHECK: &str = "import sys, traceback
try: compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')
except SyntaxError: traceback.print_exc(0); sys.exit(1)";

/// Prints the warnings as a C compiler would.
const WARN: &str = "import sys, warnings
for name in sys.argv[1:]:
    text = open(name, 'rb').read()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter('always')
        try: compile(text, name, 'exec')
        except (SyntaxError, ValueError): pass
    for one in caught:
        line = b''.join(text.splitlines()[one.lineno - 1:one.lineno]).decode('utf-8', 'replace')
        print('%s:%d: warning: %s\\n%5d | %s' % (name, one.lineno, one.message, one.lineno, line))";

const MODULES: Modules = Modules {
    language: Language::Python,
    index: "__init__",
    data: &[".txt", ".json", ".csv"],
    import: r"(?m)(^|[;:])[ \t]*(from[ \t]+[\w.]+[ \t]+)?import[ \t]+(\([^)]*\)|[\w., \t]+|\*)",
};
/// The file in which a package starts.
const MAIN: &str = "__main__.py";

pub struct Python;

impl Needs for Python {
    fn top_folder(&self, file: &Path) -> PathBuf {
        let here = file.with_file_name("");
        if file.ends_with(MAIN) { here.parent().unwrap_or(&here).into() } else { here }
    }

    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        let mut sources = MODULES.gather(overlay, entry, recipe)?;
        // A relative import runs this without naming it.
        let package = format!("{}__init__.py", folder(entry));
        let is_in_package = file_name(entry) == MAIN || imports_relatively(&sources.files[entry]);
        if is_in_package && overlay.tree.path(&package).is_some() {
            for name in MODULES.gather(overlay, &package, recipe)?.files.keys() {
                overlay.bring(name, &mut sources)?;
            }
        }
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
        let is_python = |name: &&String| Language::of(name) == Some(Language::Python);
        let (code, checked) = match job.variant {
            Variant::Warnings { .. } => (WARN, Vec::from_iter(job.files.keys().filter(is_python))),
            _ => (CHECK, vec![&job.sources.units[0]]),
        };
        // With -c the working directory is searched first, and a student's module could be imported.
        let code =
            format!("import sys; sys.path[:] = [folder for folder in sys.path if folder]\n{code}");
        let args =
            ["-c".into(), code].into_iter().chain(checked.iter().map(|name| as_argument(name)));
        Ok(vec![Step::new(job.tool(self)?, args.collect())])
    }

    fn command(&self, job: &BuildJob<'_>) -> Result<Command> {
        let mut command = job.tool(self)?;
        let (start, home) = (&job.sources.start, folder(&job.sources.start).trim_end_matches('/'));
        let is_module = !home.is_empty() && imports_relatively(&job.files[start]);
        let is_package = is_module || file_name(start) == MAIN && !home.is_empty();
        // Editors put the project's top on the path, so src/main.py may say `from src.calc import`.
        if is_package || file_name(home) == "src" {
            command.env.insert("PYTHONPATH".into(), format!("{BUILT}/{}", folder(home)));
        }
        if is_module {
            let module = format!("{}.{}", file_name(home), stem(start));
            command.args.extend(["-m".into(), module.into()]);
        } else {
            command.args.push(format!("{BUILT}/{start}").into());
        }
        Ok(command)
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("control.py", "import os\n")
    }
}

fn imports_relatively(source: &[u8]) -> bool {
    source.lines_with_terminator().any(|line| line.trim_ascii_start().starts_with(b"from ."))
}
