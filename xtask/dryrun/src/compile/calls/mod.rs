//! A test's `call`: a small driver imports the program, and prints the value of the expression.
//!
//! A driver's arguments are `json` or `repr`, the file that holds the call, the module's path, its
//! package, and the test's own. If the call gives no value, or not all of one, it ends stderr with `\x1edryrun KIND\x1f`
//! and the details:
//!
//! | Kind | Details |
//! |---|---|
//! | `invalid` | Why the call cannot be parsed |
//! | `missing` | The function's name, and then those that there are |
//! | `arguments` | Why the function does not take them |
//! | `raised` | The traceback |
//! | `unprintable` | Why its value cannot be printed at all |
//! | `hidden` | The part of its value that is not printed whole |
//! | `unloaded` | Any traceback, of what ended the import |

use super::builder::Builder;
use crate::error::{Error, Result};
use crate::exec::BUILT;
use crate::model::{Command, Entry, Finished, Invocation, Language, Uncalled, Unsettled};
use crate::submission::Form;
use crate::submission::names::{folder, stem};
use memchr::memmem;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// In the working directory, until the driver has read it.
const FILE: &str = ".dryrun-call";
/// Takes the place of `dryrun` in a driver's report, so that no program prints one by accident.
static REPORT_NAME: LazyLock<String> =
    LazyLock::new(|| format!("dryrun-{:08x}", RandomState::new().hash_one(0) as u32));

impl Builder {
    /// Makes the command, which starts the program, one that makes the invocation's call instead.
    pub fn make_a_call(&self, command: &mut Command, invocation: &mut Invocation) -> Result<()> {
        let Entry::Call { text, as_json } = &invocation.entry else { return Ok(()) };
        let language = self.program.written_in();
        let is_one_file = match &self.program.form {
            Form::Sources(..) | Form::InPlace(_) => true,
            Form::InProject(_) => {
                command.args.last().is_some_and(|last| Path::new(last).is_absolute())
            }
            Form::Custom(_) => false,
        };
        let (flag, driver) = match language.filter(|_| is_one_file) {
            Some(Language::Python) => ("-c", include_str!("call.py")),
            Some(Language::JavaScript) => ("-e", include_str!("call.js")),
            _ => {
                return Err(Error::suite(format!(
                    "a test has a `call`, but {} is no module of Python or JavaScript. Under [project], `run` must end in the module's file. For another language, list a main in the suite's [build] `provided`",
                    self.program.label
                )));
            }
        };
        let started = command.args.pop().unwrap_or_default();
        let is_in_package = command.args.pop_if(|word| word == "-m").is_some();
        let (path, package) = match self.module_to_call(language) {
            Some(name) => {
                let home = folder(name).trim_end_matches('/').rsplit('/').next();
                (format!("{BUILT}/{name}").into(), home.filter(|_| is_in_package))
            }
            None => (started, None),
        };
        let driver = &driver.replace("\\x1edryrun ", &format!("\\x1e{} ", *REPORT_NAME));
        let words = [flag, driver, if *as_json { "json" } else { "repr" }, FILE];
        command.args.extend(words.map(OsString::from));
        command.args.extend([path, package.unwrap_or_default().into()]);
        Arc::make_mut(&mut invocation.program_files).insert(FILE.into(), text.clone());
        Ok(())
    }

    /// The file of the program's name, even where a `main` beside it is what gets started.
    fn module_to_call(&self, language: Option<Language>) -> Option<&str> {
        let (sources, wanted) = (self.program.sources()?, stem(&self.toolchain.recipe().program));
        let is_it = |name: &&String| {
            Language::of(name) == language
                && folder(name) == folder(&sources.start)
                && stem(name).eq_ignore_ascii_case(wanted)
        };
        Some(sources.files.keys().find(is_it).unwrap_or(&sources.start))
    }
}

/// Takes a driver's report out of what the program printed.
pub fn take_call_report(run: &mut Finished) {
    let transcript = &mut run.transcript;
    // In a terminal, stderr is part of the screen.
    let said =
        if transcript.stderr.is_empty() { &mut transcript.stdout } else { &mut transcript.stderr };
    let start = format!("\x1e{} ", *REPORT_NAME);
    let Some(at) = memmem::rfind(said, start.as_bytes()) else { return };
    let report = said.split_off(at);
    let report = String::from_utf8_lossy(&report[start.len()..]);
    match report.split_once('\x1f') {
        Some(("invalid", why)) => run.uncalled = Some(Uncalled::Invalid(why.into())),
        Some(("missing", names)) => {
            let mut names = names.split(' ').map(String::from);
            let name = names.next().unwrap_or_default();
            run.uncalled = Some(Uncalled::Missing { name, defined: names.collect() });
        }
        Some(("arguments", why)) => run.uncalled = Some(Uncalled::OtherArguments(why.into())),
        Some(("unprintable", why)) => run.uncalled = Some(Uncalled::Unprintable(why.into())),
        Some(("hidden", part)) => run.unsettled = Some(Unsettled::HiddenPart(part.into())),
        Some((kind, traceback)) => {
            run.uncalled = (kind == "unloaded").then_some(Uncalled::NotImported);
            run.traceback = traceback.into();
        }
        None => {}
    }
}
