//! `dryrun show`: one test's input and expectation, and a folder in which to repeat it by hand.

use crate::error::{AtPath, Error, Result};
use crate::exec::BUILT;
use crate::guard::{self, Holds, Ledger};
use crate::model::{
    Case, CaseKind, Command, Comparison, Entry, Expectation, Feed, IN_HOME, Invocation,
    PROGRAM_PATH, Variant,
};
use crate::project::Project;
use crate::results::{self, Failure};
use crate::submission::{Audience, kinds};
use crate::suite::{Suite, Test};
use crate::text::{self, quote};
use crate::{compile, explain, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const MOST_LINES: usize = 3000;
/// All that is replaced each time that a folder is used again.
const OURS: [&str; 7] = ["build", "src", "files", "run.sh", "input", "expected", "CACHEDIR.TAG"];
const LEDGER: &str = ".dryrun-written";

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// A number, or a name that one test has
    pub test: String,
    /// Leave a debug build, the input and a run.sh that repeats the test
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub into: Option<PathBuf>,
    /// What to build [default: the suite's program, in this folder]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
}

pub struct Shown {
    pub title: String,
    /// Headings, and the lines under each.
    pub sections: Vec<(String, Vec<String>)>,
    /// The script, if a folder was asked for, or why there was no program for it to start.
    pub script: Option<std::result::Result<PathBuf, Box<Failure>>>,
}

pub fn show(project: &Project<'_>, request: &Request) -> Result<Shown> {
    let suite = project.load(&request.suite)?;
    let test = only_test(&suite, &request.test)?;
    let title = results::title(&test.identity);
    let (case, expected) = project.answer_key(&suite)?.case(test)?;
    let mut expected =
        expected.map_err(|problem| Error::suite(explain::golden_summary(&problem)))?;
    if let CaseKind::Script(script) = &case.invocation.kind {
        if request.into.is_some() {
            return Err(Error::Usage(format!(
                "--into is not for a shell transcript; type the commands of {} instead",
                script.label
            )));
        }
        let source = text::as_typed(&script.source).at(&script.path)?;
        let section =
            (text::visible(&script.label), text::visible_within(&source, MOST_LINES, 2000));
        return Ok(Shown { title, sections: vec![section], script: None });
    }
    let input = explain::describe_input(&case.invocation, MOST_LINES, 2000);
    let mut sections = vec![("Input".into(), input)];
    let define = &case.invocation.define;
    if !define.is_empty() {
        let lines = define.iter().map(|(name, value)| format!("#define {name} {value}"));
        sections.push(("C is built with".into(), lines.map(text::visible).collect()));
    }
    expected.stdout.take_if(|_| case.rules.interactor.is_some());
    sections.extend(explain::describe_expected(&expected, MOST_LINES));
    if case.rules.interactor.is_some() {
        sections.push(("An interactor talks with it, and must accept it".into(), Vec::new()));
    } else if !matches!(case.rules.comparison, Comparison::Bytes | Comparison::Value)
        || case.rules.tolerance.is_some()
        || case.rules.checker.is_some()
    {
        sections.push(("The suite also accepts some other outputs".into(), Vec::new()));
    }
    let into = |folder: &Path| {
        lay_out(project, &suite, request.program.as_deref(), &case, &expected, folder)
    };
    let script = request.into.as_deref().map(into).transpose()?;
    Ok(Shown { title, sections, script })
}

fn only_test<'a>(suite: &'a Suite, word: &String) -> Result<&'a Test> {
    match suite.select(std::slice::from_ref(word))?[..] {
        [test] if test.identity.hidden => {
            Err(Error::Usage(format!("test {} is hidden, so it is not shown", test.identity.id)))
        }
        [test] => Ok(test),
        ref several => {
            let ids = text::ranges(&Vec::from_iter(several.iter().map(|test| test.identity.id)));
            let ids = text::shorten(&ids, 200);
            Err(Error::Usage(format!("`{word}` matches tests {ids}; give one number")))
        }
    }
}

/// Gives the script, or why there was no program for it to start.
fn lay_out(
    project: &Project<'_>,
    suite: &Suite,
    given: Option<&Path>,
    case: &Case,
    expected: &Expectation,
    folder: &Path,
) -> Result<std::result::Result<PathBuf, Box<Failure>>> {
    let (ledger, invocation) = (Ledger::open(folder.join(LEDGER), folder, ""), &case.invocation);
    replaceable(folder, &ledger)?;
    let engine = project.engine(suite, &[folder.into()])?;
    let session =
        engine.session(project.program(suite, engine.opener(), given, Audience::Author)?);
    let command = match session.builder().get(Variant::Debugging, &invocation.define)? {
        Ok(command) => command,
        Err(fault) => return Ok(Err(explain::build_failure(&fault, true).into())),
    };
    let (mut command, mut invocation) = (Command::clone(&command), invocation.clone());
    session.builder().make_a_call(&mut command, &mut invocation)?;
    for old in replaceable(folder, &ledger)? {
        if old.is_dir() {
            std::fs::remove_dir(&old).at(&old)?;
        } else {
            guard::remove(&old, Holds::Own)?;
        }
    }
    let put = |name: &Path, contents: &[u8]| {
        let path = folder.join(name);
        ledger.replace(&path, || guard::write(&path, Holds::Nothing, contents)).map(|()| path)
    };
    let script = put("run.sh".as_ref(), run_script(&command, &invocation).as_bytes())?;
    files::make_executable(&script)?;
    // Keeps the copies from being taken for the submission itself.
    put("CACHEDIR.TAG".as_ref(), b"Signature: 8a477f597d28d172789f06886806bc55\n")?;
    let is_pasted = matches!(invocation.feed(), Feed::Paste { .. });
    put("input".as_ref(), if is_pasted { &[] } else { &invocation.input })?;
    put("expected".as_ref(), expected.stdout())?;
    std::fs::create_dir_all(folder.join("files")).at(folder)?;
    let mut working = session.program().data();
    working.retain(|name, _| !invocation.outputs.contains(name));
    working.extend(BTreeMap::clone(&invocation.program_files));
    working.extend(invocation.files.clone());
    let sources = compile::own_files(session.program(), &invocation.define);
    for (inner, all) in [("src", sources), ("files", working)] {
        for (name, contents) in all {
            // The script makes the working folder its HOME too.
            let name_inside = Path::new(inner).join(name.trim_start_matches(IN_HOME));
            if name.ends_with('/') {
                std::fs::create_dir_all(folder.join(name_inside)).at(folder)?;
            } else {
                let path = put(&name_inside, &contents)?;
                if invocation.executables.contains(&name) {
                    files::make_executable(&path)?;
                }
            }
        }
    }
    // Links are left behind: the build made them, and they could lead to a golden.
    for entry in command.built.iter().flat_map(WalkDir::new) {
        let entry = entry.at(folder)?;
        if entry.file_type().is_file() {
            let contents = std::fs::read(entry.path()).at(entry.path())?;
            let copy = put(&Path::new("build").join(entry.relative_path()), &contents)?;
            if kinds::is_executable(entry.path()) {
                files::make_executable(&copy)?;
            }
        }
    }
    Ok(Ok(script))
}

/// What an earlier `show` left, with each folder after what it holds. It is refused if any of that
/// has been changed or added to.
fn replaceable(folder: &Path, ledger: &Ledger) -> Result<Vec<PathBuf>> {
    let is_foreign = !folder.join(LEDGER).exists();
    if is_foreign && folder.exists() && std::fs::read_dir(folder).at(folder)?.next().is_some() {
        return Err(Error::Guarded(format!(
            "{} already holds other files; give --into a new folder",
            files::shown(folder)
        )));
    }
    let mut all = Vec::new();
    let tops = OURS.map(|name| folder.join(name));
    for top in tops.iter().filter(|top| top.symlink_metadata().is_ok()) {
        for entry in WalkDir::new(top).follow_root_links(false).contents_first(true) {
            let entry = entry.at(top)?;
            let is_cache = entry.relative_path().iter().any(|part| part == "__pycache__");
            if !entry.file_type().is_dir() && !is_cache && !ledger.lists(entry.path()) {
                return Err(Error::Guarded(format!(
                    "{} is not one that dryrun wrote, so it is left alone; move it away, or give --into a new folder",
                    files::shown(entry.path())
                )));
            }
            if !is_cache {
                ledger.check(entry.path())?;
            }
            all.push(entry.into_path());
        }
    }
    Ok(all)
}

/// The run.sh that repeats a test outside dryrun. It is for bash, because sh cannot give a program
/// another name.
fn run_script(command: &Command, invocation: &Invocation) -> String {
    let ours = |word: &str| {
        if word.is_empty() {
            return quote(word);
        }
        let quoted = |piece: &str| if piece.is_empty() { String::new() } else { quote(piece) };
        Vec::from_iter(word.split(BUILT).map(quoted)).join("\"$here\"/build")
    };
    let sized = command.sized_by.iter().flat_map(|flags| flags(&invocation.limits));
    let leading = sized.chain(command.args.iter().map(|arg| arg.to_string_lossy().into()));
    let own = invocation.args.iter().map(|word| quote(word));
    let args = Vec::from_iter(leading.map(|word| ours(&word)).chain(own)).join(" ");

    let mut env = vec![format!("PATH={PROGRAM_PATH}")];
    if invocation.is_usual {
        env.push("HOME=\"$PWD\" TMPDIR=/tmp USER=\"$USER\" TERM=xterm LANG=C.UTF-8".into());
    } else if invocation.files.keys().any(|name| name.starts_with(IN_HOME)) {
        env.push("HOME=\"$PWD\"".into());
    }
    env.extend(command.env.iter().map(|(name, value)| ours(&format!("{name}={value}"))));
    let is_plain =
        |name: &&String| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let passed = invocation.pass_env.iter().filter(is_plain);
    env.extend(passed.map(|name| format!("${{{name}+\"{name}=${name}\"}}")));
    env.extend(invocation.env.iter().map(|(name, value)| quote(&format!("{name}={value}"))));
    let env = env.join(" ");

    let program = ours(&command.path.to_string_lossy());
    let name = if command.is_interpreter { program.clone() } else { quote(&invocation.argv0) };
    let (input, remark) = match invocation.feed() {
        Feed::Pipe => ("< ../input", ""),
        Feed::Screen { .. } => ("", "# This is a screen test: type the keys that `input` names.\n"),
        Feed::Interactor => {
            ("", "# Play the interactor's part yourself. What it is given is in `input`.\n")
        }
        Feed::Paste { .. } => {
            ("", "# This test is typed in a terminal: type what `expected` shows.\n")
        }
        _ => (
            "< ../input",
            "# This test is typed in a terminal, so `expected` also shows the input.\n",
        ),
    };
    let is_shell = matches!(invocation.entry, Entry::Shell { .. });
    let gdb = "#   ./run.sh gdb                  set any breakpoints, then type `run`\n";
    let gdb = if is_shell { "" } else { gdb };
    let opening = format!(
        r#"#!/usr/bin/env bash
# Written by `dryrun show`. It has no sandbox and no limits.
#   ./run.sh | diff expected -    repeat the test
{gdb}#   ./run.sh valgrind             or any other command that starts a program
{remark}here=$(cd "$(dirname "$0")" && pwd) || exit
rm -rf "$here/work" && cp -R "$here/files" "$here/work" && cd "$here/work" || exit"#
    );
    if let Entry::Shell { text, program: called } = &invocation.entry {
        let (text, called) = (quote(&String::from_utf8_lossy(text)), quote(called));
        return format!(
            r#"{opening}
start=("$@" {program} {args})
if [ ${{#start[@]}} = 1 ]; then
    ln -s "$start" ./{called}
else
    {{ echo '#!/usr/bin/env bash'; printf 'PATH=%q exec' "$PATH"; printf ' %q' "${{start[@]}}"; echo ' "$@"'; }} > ./{called}
    chmod +x ./{called}
fi
exec env -i {env} SOURCES="$here/src" PATH="$PWD:{PROGRAM_PATH}" /bin/sh -c {text} sh {input}
"#
        );
    }
    format!(
        r#"{opening}
program={program}
args=({args})
variables=({env})
if [ "$1" = gdb ]; then
    shift
    words=; for word in "${{args[@]}}"; do words+=" $(printf %q "$word")"; done
    exec env "${{variables[@]}}" "$(command -v gdb || echo gdb)" -q -d "$here/src" \
        -ex "set args$words {input}" "$@" "$program"
elif [ $# -gt 0 ]; then
    exec env "${{variables[@]}}" PATH="$PATH" "$@" "$program" "${{args[@]}}" {input}
fi
exec env -i "${{variables[@]}}" "$BASH" -c 'exec -a "$0" "$@"' {name} "$program" "${{args[@]}}" {input}
"#
    )
}
