//! `dryrun hunt`.

use super::{Context, Verdict, args, record};
use crate::build::Builder;
use crate::error::{Error, Result};
use crate::hunt::{self, Hunter, Probe};
use crate::results::Failure;
use crate::suite::Suite;
use crate::template::Variables;
use crate::{files, generate, text};
use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

const USUAL_MILLISECONDS: u64 = 10_000;
/// Where there is no bar, progress is a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub fn hunt(context: &Context<'_>, args: &args::Hunt) -> Verdict {
    let output = context.output;
    let suite = context.load(&args.suite)?;
    if args.save {
        context.root.check_writable()?;
    }
    let reference = context.reference(&suite, args.reference.as_deref())?;
    check_generators(&suite, args.from.is_some())?;
    let program = context.program(&suite, args.program.as_deref())?;
    let executor = context.executor(&[&suite], std::slice::from_ref(&reference.path))?;
    let (program, reference) =
        (Builder::new(&suite, &program, &executor)?, Builder::new(&suite, &reference, &executor)?);
    let hunter = Hunter { program: &program, reference: &reference, jobs: context.jobs };
    let pair = format!("{} against {}", program.program.label, reference.program.label);
    let (tried, probe, origin) = if let Some(word) = &args.from {
        output.line(format!("Shrinking test {} of {pair}", text::visible(word)))?;
        (
            1,
            hunter.probe(&variables_of(&suite, word)?, None)?,
            format!("--from {}", text::quote(word)),
        )
    } else {
        let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        output.line(format!("Hunting in {pair}, with seed {seed}"))?;
        let (tried, probe) = search(context, &hunter, seed, args)?;
        (tried, probe, format!("--seed {seed} --cases {tried}"))
    };
    let found = match probe {
        Probe::Same => {
            return output
                .line(format!("No difference in {}", text::count(tried, "case")))
                .map(|()| true);
        }
        Probe::ReferenceFailed(error) => return Err(error),
        Probe::NotBuilt(failure) => {
            return output.lines(output.look.failure("Not built", &failure)).map(|()| false);
        }
        Probe::Differs(found) => found,
    };
    output
        .line(format!("Found a difference after {}; shrinking it", text::count(tried, "case")))?;
    let (variables, Some(mut failure)) = hunter.shrink(*found)? else { return Ok(false) };
    let flags = [("--program", &args.program), ("--reference", &args.reference)].into_iter();
    let flags: String = flags
        .filter_map(|(flag, path)| {
            Some(format!(" {flag} {}", text::quote(&path.as_ref()?.to_string_lossy())))
        })
        .collect();
    failure.repeat =
        Some(context.commands.subcommand("hunt", &suite.name, &format!(" {origin}{flags}")));
    output.lines(output.look.failure("The smallest input found", &failure))?;
    if suite.define(&variables) != suite.define(&Variables::new()) {
        output.lines(program.caveat().map(|caveat| format!("Note: {caveat}")))?;
    }
    if args.save {
        save(context, &suite, &variables, &failure, args)?;
    }
    Ok(false)
}

fn check_generators(suite: &Suite, has_start: bool) -> Result<()> {
    if suite.generators.is_empty() {
        return Err(Error::Usage(format!(
            "suite {} does not describe its inputs; add a [generate] table to its suite.toml",
            suite.name
        )));
    }
    let known = suite.with_defaults(&generate::variables(suite, 0, 0)?);
    match suite.variable_names().find(|&name| !has_start && !known.contains_key(name)) {
        Some(name) => Err(Error::Usage(format!(
            "suite {} has no value for `{name}`; add it to [generate] or [defaults]",
            suite.name
        ))),
        None => Ok(()),
    }
}

fn variables_of(suite: &Suite, word: &str) -> Result<Variables> {
    match suite.select(&[word.into()])?[..] {
        [test] if test.has_own_input(suite) => Err(Error::Usage(format!(
            "test {} gives its input literally, so there are no variables to shrink; choose another",
            test.id
        ))),
        [test] => Ok(suite.with_defaults(&test.variables)),
        _ => Err(Error::Usage(format!(
            "`{word}` matches several tests; give --from one test's number"
        ))),
    }
}

fn search(
    context: &Context<'_>,
    hunter: &Hunter<'_>,
    seed: u64,
    args: &args::Hunt,
) -> Result<(usize, Probe)> {
    let (output, started) = (context.output, Instant::now());
    let time =
        args.time.or(args.cases.is_none().then_some(USUAL_MILLISECONDS)).map(Duration::from_millis);
    let most = args.cases.map_or(usize::MAX, usize::from);
    let next_log = Cell::new(LOG_INTERVAL);
    let found = hunter.search(seed, most, time.map(|time| started + time), move |tried| {
        let (elapsed, message) = (started.elapsed(), || format!("{tried} cases"));
        let (done, total) = time.map_or((tried, most), |time| {
            (elapsed.as_millis() as usize, time.as_millis() as usize)
        });
        output.progress(done, total, message);
        if !output.shows_bar() && elapsed > next_log.get() {
            next_log.set(elapsed + LOG_INTERVAL);
            output.complain("hunting", &message());
        }
    });
    output.end_progress();
    found
}

/// Suites that extend this one gain the test too, so they also need its golden and a free id.
fn save(
    context: &Context<'_>,
    suite: &Suite,
    variables: &Variables,
    failure: &Failure,
    args: &args::Hunt,
) -> Result<()> {
    let all = context.load_all()?;
    let gains_it =
        |other: &&Suite| other.name == suite.name || other.ancestors.contains(&suite.name);
    if let Some(test) = suite.tests.iter().find(|test| test.variables == *variables) {
        return context
            .output
            .line(format!("Not saved: the suite has this input already, as test {}", test.id));
    }
    let family =
        all.iter().filter(|other| gains_it(other) || suite.ancestors.contains(&other.name));
    let last = family.filter_map(|other| other.tests.last()).map(|test| test.id).max();
    let id = last
        .map_or(Some(0), |last| last.checked_add(1))
        .ok_or_else(|| Error::Usage("the suite has used the last test id".into()))?;
    let path = suite.folder.join("found.toml");
    let name = format!(
        "found by hunt: {}",
        failure
            .detail
            .step
            .as_ref()
            .map_or(failure.reason.clone(), |step| format!("{} {}", failure.reason, step.label))
    );
    let before = hunt::append_test(&path, id, &name, variables)?;
    let record_in = |other: &Suite| {
        let reference = args
            .reference
            .clone()
            .filter(|_| other.name == suite.name || other.reference.is_none());
        record::record(
            context,
            &args::Record {
                suite: other.name.clone(),
                tests: vec![id.to_string()],
                reference,
                check: false,
            },
        )
    };
    let recorded = record_in(suite);
    if !matches!(recorded, Ok(true)) {
        before.map_or_else(
            || files::remove_if_present(&path),
            |contents| files::write(&path, contents),
        )?;
        return recorded.and_then(|_| {
            context.output.line("Not saved, because its golden could not be recorded")
        });
    }
    all.iter()
        .filter(gains_it)
        .filter(|other| other.name != suite.name)
        .try_for_each(|other| record_in(other).map(drop))?;
    context.output.line(format!("Saved as test {id} in {}", text::visible(files::shown(&path))))
}
