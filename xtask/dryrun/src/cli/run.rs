//! `dryrun [run]`.

use super::{Context, Verdict, args, report};
use crate::build::{Builder, Program};
use crate::error::{Error, Result};
use crate::files::Digest;
use crate::report::console::Look;
use crate::report::github;
use crate::results::Run;
use crate::run::{Commands, Options, Tester};
use crate::suite::{Shard, Suite, Test};
use crate::{files, review, text};

struct Part<'a> {
    suite: &'a Suite,
    program: Program,
    tests: Vec<&'a Test>,
}

pub fn run(context: &Context<'_>, args: &args::Run) -> Verdict {
    let output = context.output;
    args.reports.remove_stale()?;
    // One program can hardly be every suite's, so it goes with the default suite if there is one.
    let default = if args.program.is_some() && args.selection.suite.is_none() {
        context.root.declared_default()?
    } else {
        None
    };
    let (suites, words) = match default {
        Some(name) => (vec![context.load(&name)?], Vec::new()),
        None => context.select(&args.selection)?,
    };
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    let (parts, plan) = plan(context, &suites, &words, args)?;
    let total: usize = parts.iter().map(|part| part.tests.len()).sum();
    let look =
        Look { in_full: args.verbose || (total == 1 && shard == Shard::WHOLE), ..output.look };
    let options = Options {
        jobs: context.jobs,
        fail_fast: args.fail_fast,
        in_full: look.in_full,
        for_reports: args.reports.any() || github::is_active(),
        reveal_hidden: args.reveal,
        writes_pending: !context.root.is_builtin,
        bounds_hangs: false,
    };
    let commands = Commands {
        program: args.program.as_ref().map(|path| path.to_string_lossy().into()),
        ..context.commands.clone()
    };
    let executor = context.executor(&suites.iter().collect::<Vec<_>>(), &[])?;
    let (mut results, mut done) = (Vec::new(), 0);
    for Part { suite, program, tests } in &parts {
        let part = if shard == Shard::WHOLE {
            String::new()
        } else {
            format!(", shard {}/{}", shard.index, shard.count)
        };
        output.line(format!(
            "Testing {} with suite {}{part}",
            program.label,
            text::visible(&suite.name)
        ))?;
        let (builder, goldens) = (Builder::new(suite, program, &executor)?, context.goldens(suite));
        let tester = Tester {
            root: &context.root,
            builder: &builder,
            goldens: &goldens,
            commands: &commands,
            options,
        };
        let mut result = tester.run(tests, |outcome| {
            done += 1;
            output.progress(done, total, || format!("{done} of {total} tests"));
            if args.quiet && outcome.failure.is_none() {
                Ok(())
            } else {
                output.line(look.test_line(outcome))
            }
        })?;
        output.end_progress();
        let orphans: Vec<String> = review::orphans(suite, &goldens)
            .iter()
            .map(|path| context.root.relative(path))
            .collect();
        if !orphans.is_empty() {
            let (list, command) = (
                text::shorten(&orphans.join(", "), 300),
                commands.subcommand("review", &suite.name, ""),
            );
            result.notes.push(text::visible(format!(
                "no test uses {list}; to remove goldens whose test is gone: {command}"
            )));
        }
        output.lines(if args.quiet { look.notes(&result) } else { look.suite(&result) })?;
        let stops = args.fail_fast && result.failures().next().is_some();
        results.push(result);
        if stops {
            break;
        }
    }
    report::finish(
        &Run::new(shard, plan, total - done, results),
        &args.reports,
        Some(&context.root.path),
        output,
    )
}

/// Finds every program before any test runs. The digest identifies the whole selection.
fn plan<'a>(
    context: &Context<'_>,
    suites: &'a [Suite],
    words: &[String],
    args: &args::Run,
) -> Result<(Vec<Part<'a>>, String)> {
    let (mut parts, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
    for suite in suites {
        let mut tests = suite.select(words)?;
        if let Some(shard) = args.shard {
            digest.add(&suite.name);
            for test in &tests {
                digest.add(test.id.to_string()).add(suite.case(test).invocation.hash());
            }
            tests.retain(|_| position.next().is_some_and(|position| shard.holds(position)));
        }
        let program =
            context.program(suite, args.program.as_deref()).map_err(|error| match error {
                Error::Program(problem) if suites.len() > 1 => Error::Program(format!(
                    "{problem}\nWith no suite named, all of them run. To run one: {} {}",
                    context.commands.runner, suites[0].name
                )),
                other => other,
            })?;
        parts.push(Part { suite, program, tests });
    }
    Ok((parts, digest.finish()))
}

impl args::Reports {
    fn of_a_run(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        [&self.json, &self.junit, &self.markdown, &self.html].into_iter().flatten()
    }

    fn any(&self) -> bool {
        self.of_a_run().chain(&self.gradescope).next().is_some()
    }

    /// If this run cannot be made, an earlier one's report must not be taken for it.
    fn remove_stale(&self) -> Result<()> {
        self.of_a_run()
            .filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_file()))
            .try_for_each(|path| files::remove_if_present(path))
    }
}
