//! Arguments, printing and exit codes.

mod args;
mod context;
mod hunt;
mod mark;
mod output;
mod record;
mod report;
mod review;
mod run;
mod suites;

use crate::error::{Error, Result};
use crate::report::gradescope;
use crate::{exec, files};
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use context::Context;
use output::Output;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const COULD_NOT_RUN: u8 = 2;
/// What a shell reports for a program that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

/// Whether all was well (exit 0) or something failed or differed (exit 1).
type Verdict = Result<bool>;

/// The `dryrun` command, for a binary to embed.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     dryrun::Runner::new("cargo xtask").main(std::env::args_os().skip(1))
/// }
/// ```
pub struct Runner {
    command: String,
    builtin: &'static [(&'static str, &'static [u8])],
    build_programs: Option<fn() -> std::io::Result<PathBuf>>,
}

impl Runner {
    /// `command` is how users start this runner, for the commands that it suggests.
    ///
    /// Call this first in `main`. The runner starts copies of its own executable to supervise
    /// tests, and in those this never returns.
    pub fn new(command: &str) -> Self {
        exec::serve_if_asked();
        Self { command: command.into(), builtin: &[], build_programs: None }
    }

    /// The suites to use when no root is found: each file's path from the root, and its contents.
    pub fn builtin(self, files: &'static [(&'static str, &'static [u8])]) -> Self {
        Self { builtin: files, ..self }
    }

    /// When no `--program` is given, calls `build`, and looks in the folder that it returns before
    /// the current one.
    pub fn build_programs(self, build: fn() -> std::io::Result<PathBuf>) -> Self {
        Self { build_programs: Some(build), ..self }
    }

    /// Runs one command line, without the program's name. It handles Ctrl-C for the whole process.
    pub fn main(self, args: impl IntoIterator<Item = OsString>) -> ExitCode {
        let args = args::subcommand_first(args.into_iter().collect());
        let (output, results_json) = (Output::new(), args::gradescope_path(&args));
        let explain_to_gradescope = |problem: &str| {
            results_json
                .iter()
                .try_for_each(|path| files::write(path, gradescope::render_error(problem)))
        };
        let verdict =
            match Cli::try_parse_from([OsString::from(&self.command)].into_iter().chain(args)) {
                Ok(cli) => explain_to_gradescope("the runner was stopped before it finished")
                    .and_then(|()| self.dispatch(cli, &output)),
                Err(usage) => {
                    let _ = (
                        usage.print(),
                        usage.use_stderr().then(|| explain_to_gradescope(&usage.to_string())),
                    );
                    return ExitCode::from(usage.exit_code() as u8);
                }
            };
        output.end_progress();
        let status = match (verdict, exec::interrupted()) {
            // The thread that caught the signal exits, once it has cleaned up.
            (_, Some(_)) => loop {
                std::thread::park();
            },
            (Ok(all_is_well), _) => u8::from(!all_is_well),
            (Err(Error::ClosedPipe), _) => CLOSED_PIPE,
            (Err(error), _) => {
                let _ = explain_to_gradescope(&error.to_string());
                output.complain("dryrun", &error.to_string());
                COULD_NOT_RUN
            }
        };
        exec::remove_scratch();
        ExitCode::from(status)
    }

    fn dispatch(&self, cli: Cli, output: &Output) -> Verdict {
        exec::leave_cleanly_on_signals().map_err(Error::Supervisor)?;
        let context = || Context::new(self, &cli.shared, output);
        let root: Option<&Path> = cli.shared.root.as_deref();
        match &cli.command {
            None => run::run(&context()?, &cli.run),
            Some(Command::Run(args)) => run::run(&context()?, args),
            Some(Command::List(selection)) => suites::list(&context()?, selection),
            Some(Command::Record(args)) => record::record(&context()?, args),
            Some(Command::Review(args)) => review::review(&context()?, args),
            Some(Command::Hunt(args)) => hunt::hunt(&context()?, args),
            Some(Command::Mark(args)) => mark::mark(&context()?, args),
            Some(Command::Report(args)) => report::report(args, output),
            Some(Command::Init { name }) => suites::init(name, root, &self.command, output),
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "dryrun", &mut script);
                output.verbatim(String::from_utf8_lossy(&script).trim_end()).map(|()| true)
            }
        }
    }
}
