//! From a command line to the subcommand that it names.

use super::args::{Cli, Command};
use super::output::{self, Output, Status};
use super::{
    add, harness, hunt, mark, pack, record, report, review, run, show, strength, suites, watch,
    words,
};
use crate::error::{Error, Result};
use crate::exec;
use crate::ops::run::Request;
use crate::project::{self, Host, Project};
use crate::report::gradescope;
use clap::{CommandFactory, Parser};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

/// The `dryrun` command, for a binary to embed.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     dryrun::Runner::new("cargo xtask").main(std::env::args_os().skip(1))
/// }
/// ```
pub struct Runner {
    host: Host,
}

impl Runner {
    /// `command` is how users start this runner, for the commands that it suggests.
    ///
    /// Call this first in `main`. The runner starts copies of its own executable to supervise
    /// tests, and `pack` hands one out; in those this never returns.
    pub fn new(command: &str) -> Self {
        exec::serve_if_asked();
        let named = |command: &str| Self {
            host: Host { command: command.into(), builtin: &[], build_programs: None },
        };
        let mut args = std::env::args_os().skip(1);
        if args.next().is_some_and(|first| first == project::AS_PLAIN_RUNNER) {
            std::process::exit(named("./dryrun").status(args).into());
        }
        named(command)
    }

    /// The suites to use when no root is found: each file's path from the root, and its contents.
    /// `pack` hands them out with the runner, so none may be secret.
    #[doc(hidden)]
    pub fn builtin(self, files: &'static [(&'static str, &'static [u8])]) -> Self {
        Self { host: Host { builtin: files, ..self.host } }
    }

    /// The whole command line, from which completions and man pages are made.
    #[doc(hidden)]
    pub fn command() -> clap::Command {
        Cli::command()
    }

    /// When no `--program` is given, calls `build`, and looks in the folder that it returns before
    /// the current one.
    pub fn build_programs(self, build: fn() -> std::io::Result<PathBuf>) -> Self {
        Self { host: Host { build_programs: Some(build), ..self.host } }
    }

    /// Runs one command line, without the program's name. It handles Ctrl-C for the whole process.
    pub fn main(self, args: impl IntoIterator<Item = OsString>) -> ExitCode {
        self.status(args).into()
    }

    /// The `main` of a test target with `harness = false`. Each test that `args` would run becomes
    /// one of `cargo test` and cargo-nextest, whose own arguments are read from the process.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     dryrun::Runner::new("dryrun").test(["sort", "--program", "target/debug/sort"])
    /// }
    /// ```
    pub fn test(self, args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        exec::leave_cleanly_on_signals();
        let output = Output::for_the_process();
        let line = [OsString::from(&self.host.command)]
            .into_iter()
            .chain(args.into_iter().map(Into::into));
        let cli = Cli::try_parse_from(line).map_err(|usage| Error::Usage(usage.to_string()));
        let status =
            cli.and_then(|cli| harness::test(self.host, cli, output)).unwrap_or_else(|error| {
                output.complain("dryrun", &error.to_string());
                Status::CouldNotRun
            });
        exec::remove_scratch();
        ExitCode::from(status as u8)
    }

    fn status(self, args: impl IntoIterator<Item = OsString>) -> u8 {
        let args = words::subcommand_first(args.into_iter().collect());
        let (output, results_json) =
            (Output::for_the_process(), words::value_of("--gradescope", &args));
        let tell_gradescope = |problem: &str, score: Option<f64>| {
            results_json.iter().try_for_each(|path| gradescope::write_error(path, problem, score))
        };
        let status =
            match Cli::try_parse_from([OsString::from(&self.host.command)].into_iter().chain(args))
            {
                // A file that is there already may be an input, which only the command can tell.
                Ok(cli) => (results_json.iter().filter(|path| !path.exists()))
                    .try_for_each(|path| gradescope::write_unfinished(path))
                    .and_then(|()| self.dispatch(cli, output)),
                Err(usage) => {
                    let _ = (
                        usage.print(),
                        usage.use_stderr().then(|| tell_gradescope(&usage.to_string(), None)),
                    );
                    return usage.exit_code() as u8;
                }
            };
        output.end_progress();
        while exec::interrupted().is_some() {
            // The thread that caught the signal exits, once it has cleaned up.
            std::thread::park();
        }
        let status = status.unwrap_or_else(|error| {
            if matches!(error, Error::ClosedPipe) {
                return Status::ClosedPipe;
            }
            if !matches!(error, Error::Guarded(_)) {
                // The lines after the first may quote the reference or a checker, and students read this.
                let (problem, score) =
                    (error.to_string(), matches!(error, Error::NoWork(_)).then_some(0.0));
                let _ = tell_gradescope(problem.lines().next().unwrap_or_default(), score);
            }
            output.complain("dryrun", &error.to_string());
            Status::CouldNotRun
        });
        exec::remove_scratch();
        status as u8
    }

    fn dispatch(&self, cli: Cli, output: &'static Output) -> Result<Status> {
        exec::leave_cleanly_on_signals();
        output::start_log()?;
        let project = || Project::open(&self.host, &cli.shared, output.notify());
        let run = |args: &Request| {
            if args.watch {
                return watch::watch(&project()?, args, output);
            }
            Ok(Status::of_run(&run::once(&project()?, args, output)?))
        };
        match &cli.command {
            None => run(&cli.run),
            Some(Command::Run(args)) => run(args),
            Some(Command::Show(args)) => show::show(&project()?, args, output),
            Some(Command::List(selection)) => suites::list(&project()?, selection, output),
            Some(Command::Record(args)) => record::record(&project()?, args, output),
            Some(Command::Review(args)) => review::review(&project()?, args, output),
            Some(Command::Hunt(args)) => hunt::hunt(&project()?, args, output),
            Some(Command::Strength(args)) => strength::strength(&project()?, args, output),
            Some(Command::Mark(args)) => mark::mark(&project()?, args, output),
            Some(Command::Pack(args)) => pack::pack(&project()?, args, output),
            Some(Command::Report(args)) => report::report(args, output),
            Some(Command::Init(request)) => {
                suites::init(request, cli.shared.root.as_deref(), &self.host.command, output)
            }
            Some(Command::Add(request)) => add::add(&project()?, request, output),
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "dryrun", &mut script);
                output
                    .verbatim(String::from_utf8_lossy(&script).trim_end())
                    .map(|()| Status::Success)
            }
        }
    }
}
