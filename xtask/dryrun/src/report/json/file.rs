//! The versioned envelope around a run or a class.

use super::format1::{Row, Suite, all};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::guard::{self, Holds};
use crate::report::kinds;
use crate::results::{Class, ClassRow, ResultOf, Run, SuiteResult};
use serde::ser::{Error as _, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};
use std::path::Path;

const FORMAT: u64 = 1;

#[derive(Serialize)]
struct Envelope<'a, T> {
    format: u64,
    kind: &'a str,
    #[serde(flatten)]
    contents: T,
}

#[derive(Serialize, Deserialize)]
struct WholeRun<R> {
    #[serde(flatten)]
    run: R,
    suites: Vec<Suite>,
}

#[derive(Serialize, Deserialize)]
struct WholeClass<C, S> {
    #[serde(flatten)]
    class: C,
    rows: Vec<Row>,
    /// A suite for each row, in the same order. In a lab, one for each part of each row.
    results: S,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Contents {
    Run(WholeRun<Run>),
    Class(WholeClass<Class, Vec<Suite>>),
}

pub enum Saved {
    Run(Run),
    /// With the results of each row.
    Class(Class, Vec<Vec<SuiteResult>>),
}

struct OneAtATime<'a>(&'a Class, ResultOf<'a>);

impl Serialize for OneAtATime<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for row in &self.0.rows {
            for result in self.1(row).map_err(S::Error::custom)? {
                list.serialize_element(&Suite::from(result))?;
            }
        }
        list.end()
    }
}

pub fn write_run(path: &Path, run: &Run) -> Result<()> {
    write(path, ("run", kinds::RUN_JSON), WholeRun { run, suites: all(run.suites.clone()) })
}

pub fn write_class(path: &Path, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
    let (rows, results) = (all(class.rows.clone()), OneAtATime(class, result_of));
    write(path, ("class", kinds::CLASS_JSON), WholeClass { class, rows, results })
}

fn write(path: &Path, (kind, holds): (&str, Holds<'_>), contents: impl Serialize) -> Result<()> {
    guard::write_with(path, holds, |output| {
        serde_json::to_writer(&mut *output, &Envelope { format: FORMAT, kind, contents })
            .at(path)?;
        output.write_all(b"\n").at(path)
    })
}

pub fn read(path: &Path) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = files::read_saved(path, 4096 * files::MIB).at(path)?;
    let damaged = |error: serde_json::Error| {
        Error::input(
            files::shown(path),
            error.line().max(1),
            format!("{error}; give a whole file that --json wrote"),
        )
    };
    let Version { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if format != FORMAT {
        return Err(Error::input(
            files::shown(path),
            1,
            format!("this is format {format}, but this dryrun reads {FORMAT}; install a newer one"),
        ));
    }
    Ok(match serde_json::from_slice(&bytes).map_err(damaged)? {
        Contents::Run(WholeRun { run, suites }) => Saved::Run(run.with(all(suites))),
        Contents::Class(WholeClass { class, rows, results }) => {
            let (mut rows, mut flat) = (all::<_, ClassRow>(rows), results.into_iter());
            let of_a_row =
                |_| all::<_, SuiteResult>(flat.by_ref().take(class.scheme.parts.len().max(1)));
            let results = Vec::from_iter((0..rows.len()).map(of_a_row));
            for (row, own) in rows.iter_mut().zip(&results) {
                row.score
                    .iter_mut()
                    .for_each(|score| score.has_run = !own.iter().all(SuiteResult::never_built));
            }
            Saved::Class(Class { rows, ..class }, results)
        }
    })
}
