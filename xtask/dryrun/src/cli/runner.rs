//! From a command line to the subcommand that it names.

use super::args::{self, Cli, Command};
use super::output::{self, Output, Status};
use super::{harness, mark, record, report, review, run, search, suites};
use crate::error::{Error, Result};
use crate::exec;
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
        let cli = self.parse(args.into_iter().map(Into::into));
        let cli = cli.map_err(|usage| Error::Usage(usage.to_string()));
        let status = cli.and_then(|cli| harness::test(self.host, cli, output));
        let status = status.unwrap_or_else(|error| {
            output.complain("dryrun", &error.to_string());
            Status::CouldNotRun
        });
        exec::remove_scratch();
        ExitCode::from(status as u8)
    }

    fn parse(&self, args: impl IntoIterator<Item = OsString>) -> clap::error::Result<Cli> {
        Cli::try_parse_from([OsString::from(&self.host.command)].into_iter().chain(args))
    }

    fn status(self, args: impl IntoIterator<Item = OsString>) -> u8 {
        let args = args::subcommand_first(args.into_iter().collect());
        let output = Output::for_the_process();
        let results_json = args::value_of("--gradescope", &args);
        let tell_gradescope = |problem: &str, score: Option<f64>| {
            if let Some(path) = &results_json {
                let _ = gradescope::write_error(path, problem, score);
            }
        };
        let cli = match self.parse(args) {
            Ok(cli) => cli,
            Err(usage) => {
                let _ = usage.print();
                if usage.use_stderr() {
                    tell_gradescope(&usage.to_string(), None);
                }
                return usage.exit_code() as u8;
            }
        };
        // A file that is there already may be an input, which only the command can tell.
        let new = results_json.as_deref().filter(|path| !path.exists());
        let begun = new.map_or(Ok(()), gradescope::write_unfinished);
        let status = begun.and_then(|()| self.dispatch(cli, output));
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
                let score = matches!(error, Error::NoWork(_)).then_some(0.0);
                tell_gradescope(error.to_string().lines().next().unwrap_or_default(), score);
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
        match cli.command.unwrap_or(Command::Run(cli.run)) {
            Command::Run(request) if request.watch => run::watch(&project()?, &request, output),
            Command::Run(request) => Ok(Status::of_run(&run::once(&project()?, &request, output)?)),
            Command::Show(request) => suites::show(&project()?, &request, output),
            Command::List(selection) => suites::list(&project()?, &selection, output),
            Command::Record(request) => record::record(&project()?, &request, output),
            Command::Review(request) => review::review(&project()?, &request, output),
            Command::Hunt(request) => search::hunt(&project()?, &request, output),
            Command::Strength(request) => search::strength(&project()?, &request, output),
            Command::Mark(request) => mark::mark(&project()?, &request, output),
            Command::Pack(request) => suites::pack(&project()?, &request, output),
            Command::Report(request) => report::report(&request, output),
            Command::Init(request) => {
                suites::init(&request, cli.shared.root.as_deref(), &self.host.command, output)
            }
            Command::Add(request) => suites::add(&project()?, &request, output),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "dryrun", &mut script);
                output.verbatim(String::from_utf8_lossy(&script).trim_end())?;
                Ok(Status::Success)
            }
        }
    }
}
