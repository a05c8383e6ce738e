//! Joins the shards of a run, or of a class.

use crate::error::{Error, Result};
use crate::files;
use crate::model::Shard;
use crate::report::json::{self, Saved};
use crate::results::{Class, ClassRow, Run, SuiteResult};
use std::path::PathBuf;

pub fn merge(paths: &[PathBuf]) -> Result<Saved> {
    let parts = paths.iter().map(|path| json::read(path)).collect::<Result<Vec<_>>>()?;
    check_complete(paths, &parts)?;
    let merged = parts.into_iter().reduce(|whole, part| match (whole, part) {
        (Saved::Run(whole), Saved::Run(part)) => Saved::Run(join_runs(whole, part)),
        (Saved::Class(whole, results), Saved::Class(part, more)) => {
            join_classes(whole, results, part, more)
        }
        // Their plans differ, which was refused above.
        (whole, _) => whole,
    });
    merged.ok_or_else(|| Error::Usage("name at least one JSON file".into()))
}

fn check_complete(paths: &[PathBuf], parts: &[Saved]) -> Result<()> {
    let describe = |part: &Saved| match part {
        Saved::Run(run) => (run.shard.index, (true, run.plan.clone(), run.shard.count)),
        Saved::Class(class, _) => {
            (class.shard.index, (false, class.plan.clone(), class.shard.count))
        }
    };
    let shards: Vec<(u16, (bool, String, u16))> = parts.iter().map(describe).collect();
    let Some((_, plan @ (.., count))) = shards.first() else { return Ok(()) };
    let name = |at: usize| files::shown(&paths[at]);
    for (at, (index, own_plan)) in shards.iter().enumerate() {
        if own_plan != plan {
            return Err(Error::Usage(format!(
                "{} and {} are not shards of one run: their tests or shard counts differ",
                name(0),
                name(at)
            )));
        }
        if let Some(earlier) = shards[..at].iter().position(|(other, _)| other == index) {
            return Err(Error::Usage(format!(
                "shard {index}/{count} is repeated, in {} and {}; give each once",
                name(earlier),
                name(at)
            )));
        }
    }
    let missing: Vec<u32> = (1..=*count)
        .filter(|wanted| shards.iter().all(|(index, _)| index != wanted))
        .map(u32::from)
        .collect();
    if !missing.is_empty() {
        return Err(Error::Usage(format!(
            "shard {} of {count} is missing; give the JSON of every shard",
            crate::text::ranges(&missing)
        )));
    }
    Ok(())
}

fn join_runs(mut whole: Run, part: Run) -> Run {
    let mut seen: Vec<String> = Vec::new();
    for result in part.suites {
        // A suite comes once for each --program, and in the same order in every shard.
        let earlier = seen.iter().filter(|suite| **suite == result.suite).count();
        seen.push(result.suite.clone());
        let Some(ours) =
            whole.suites.iter_mut().filter(|ours| ours.suite == result.suite).nth(earlier)
        else {
            whole.suites.push(result);
            continue;
        };
        ours.join(result);
    }
    let suites = std::mem::take(&mut whole.suites);
    Run { shard: Shard::WHOLE, not_run: whole.not_run + part.not_run, ..whole }.with(suites)
}

fn join_classes(
    mut class: Class,
    results: Vec<Vec<SuiteResult>>,
    part: Class,
    more: Vec<Vec<SuiteResult>>,
) -> Saved {
    let mut pairs: Vec<_> =
        class.rows.drain(..).zip(results).chain(part.rows.into_iter().zip(more)).collect();
    pairs.sort_by(|(a, _), (b, _)| a.submission.cmp(&b.submission));
    let (rows, results) = pairs.into_iter().unzip();
    (class.rows, class.shard) = (rows, Shard::WHOLE);
    let new = Vec::from_iter(part.warnings.into_iter().filter(|one| !class.warnings.contains(one)));
    class.warnings.extend(new);
    Saved::Class(class, results)
}

pub fn result_of(
    row: &ClassRow,
    class: &Class,
    results: &[Vec<SuiteResult>],
) -> Result<Vec<SuiteResult>> {
    let found =
        class.rows.iter().zip(results).find(|(other, _)| other.submission == row.submission);
    found
        .map(|(_, result)| result.clone())
        .ok_or_else(|| Error::Usage(format!("the JSON has no results for {}", row.submission)))
}
