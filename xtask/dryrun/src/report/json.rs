//! `--json`: results in a versioned envelope, written and read back.

use super::ResultOf;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::results::{Class, Run, SuiteResult};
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

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Saved {
    Run(Run),
    Class(WholeClass<Vec<SuiteResult>>),
}

#[derive(Serialize, Deserialize)]
pub struct WholeClass<R> {
    #[serde(flatten)]
    pub class: Class,
    /// One for each row, in the same order.
    pub results: R,
}

struct OneAtATime<'a>(&'a Class, ResultOf<'a>);

impl Serialize for OneAtATime<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for row in &self.0.rows {
            list.serialize_element(&self.1(row).map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}

pub fn write_run(path: &Path, run: &Run) -> Result<()> {
    write(path, "run", run)
}

pub fn write_class(path: &Path, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
    write(path, "class", WholeClass { class: class.clone(), results: OneAtATime(class, result_of) })
}

fn write(path: &Path, kind: &str, contents: impl Serialize) -> Result<()> {
    files::write_with(path, |output| {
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
    let bytes = crate::text::unix_bytes(files::read(path, 4096 * files::MIB)?);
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
    serde_json::from_slice(&bytes).map_err(damaged)
}
