//! Joins the shards of a run, or of a class.

use crate::error::{Error, Result};
use crate::model::Shard;
use crate::report::json::{self, Saved};
use crate::results::{Class, Run, SuiteResult};
use crate::{files, text};
use std::collections::HashMap;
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
    let shards = Vec::from_iter(parts.iter().map(|part| match part {
        Saved::Run(run) => (run.shard, ("run", &run.plan)),
        Saved::Class(class, _) => (class.shard, ("class", &class.plan)),
    }));
    let Some(&(Shard { count, .. }, plan)) = shards.first() else { return Ok(()) };
    let names = Vec::from_iter(paths.iter().map(|path| files::shown(path)));
    let mut seen = HashMap::new();
    for (&(shard, own_plan), name) in shards.iter().zip(&names) {
        if own_plan != plan || shard.count != count {
            return Err(Error::Usage(format!(
                "{} and {name} are not shards of one run: their tests or shard counts differ",
                names[0]
            )));
        }
        if let Some(earlier) = seen.insert(shard.index, name) {
            return Err(Error::Usage(format!(
                "shard {}/{count} is repeated, in {earlier} and {name}; give each once",
                shard.index
            )));
        }
    }
    let missing = Vec::from_iter((1..=count).filter(|one| !seen.contains_key(one)).map(u32::from));
    if !missing.is_empty() {
        return Err(Error::Usage(format!(
            "shard {} of {count} is missing; give the JSON of every shard",
            text::ranges(&missing)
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
        match whole.suites.iter_mut().filter(|ours| ours.suite == result.suite).nth(earlier) {
            Some(ours) => ours.join(result),
            None => whole.suites.push(result),
        }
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
