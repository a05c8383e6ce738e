//! A run as the tests of `cargo test` and cargo-nextest.

use super::args::{Cli, Command};
use super::output::{Output, Status};
use crate::error::{Error, Result};
use crate::ops::run::harness::{self, HarnessTest, leak};
use crate::project::{Host, Project};
use crate::report::console::Console;
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::sync::atomic::{AtomicUsize, Ordering};

pub fn test(host: Host, cli: Cli, output: &'static Output) -> Result<Status> {
    let Command::Run(args) = leak(cli.command.unwrap_or(Command::Run(cli.run))) else {
        let problem = "a test harness takes the words of a run, and no other subcommand";
        return Err(Error::Usage(problem.into()));
    };
    let has_reports = !args.reports.of_run().is_empty();
    if has_reports || args.shard.is_some() || args.watch || args.failed || args.update_baseline {
        return Err(Error::Usage("of a run's flags, a test harness takes --program, --baseline, --repeat, --sanitize, --root and --no-sandbox".into()));
    }
    super::output::start_log()?;
    let project = leak(Project::open(leak(host), &cli.shared, output.notify())?);
    let entries = harness::entries(project, args)?;
    let (total, skipped) = (entries.len(), leak(AtomicUsize::new(0)));
    let trials = entries.into_iter().map(|entry| trial(entry, skipped)).collect();
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    if skipped.load(Ordering::Relaxed) == total {
        return Err(Error::suite("nothing was tested, as every test was skipped"));
    }
    Ok(Status::of(!conclusion.has_failed()))
}

fn trial(HarnessTest { name, run }: HarnessTest, skipped: &'static AtomicUsize) -> Trial {
    Trial::ignorable_test(name, || {
        let outcome = run()?;
        skipped.fetch_add(outcome.is_skipped.into(), Ordering::Relaxed);
        match &outcome.failure {
            _ if outcome.is_known() || outcome.is_skipped => {
                Ok(Completion::ignored_with(outcome.verdict()))
            }
            Some(failure) => {
                Err(Failed::from(Console::PLAIN.failure(&outcome.title(), failure).join("\n")))
            }
            None if outcome.is_fixed() => Err(outcome.verdict().into()),
            None => Ok(Completion::Completed),
        }
    })
}
