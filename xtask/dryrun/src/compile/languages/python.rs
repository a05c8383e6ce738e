//! Python.

use crate::compile::job::{Job, as_argument};
use crate::compile::step::Step;
use crate::exec::BUILT;
use crate::model::{Command, Language, Variant};
use crate::submission::names::{file_name, folder, stem};
use crate::submission::needs::modules::{PACKAGE_MAIN, imports_relatively};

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

pub fn check(python: &Command, job: &Job<'_>) -> Step {
    let is_python = |name: &&String| Language::of(name) == Some(Language::Python);
    let (code, checked) = match job.variant {
        Variant::Warnings { .. } => (WARN, Vec::from_iter(job.files.keys().filter(is_python))),
        _ => (CHECK, vec![&job.sources.units[0]]),
    };
    // With -c the working directory is searched first, and a student's module could be imported.
    let code =
        format!("import sys; sys.path[:] = [folder for folder in sys.path if folder]\n{code}");
    let mut step = job.step(python, &["-c", &code]);
    step.args.extend(checked.iter().map(as_argument));
    step
}

pub fn command(mut command: Command, job: &Job<'_>) -> Command {
    let (start, home) = (&job.sources.start, folder(&job.sources.start).trim_end_matches('/'));
    let is_module = !home.is_empty() && imports_relatively(&job.files[start]);
    let is_package = is_module || file_name(start) == PACKAGE_MAIN && !home.is_empty();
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
    command
}
