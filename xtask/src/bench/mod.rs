//! `cargo xtask bench`. docs/performance.md has the method and the figures.

mod corpus;
mod game;
mod mark;
mod measure;
mod run;
mod workload;

use std::io;
use std::path::Path;

type Part = fn(&Path) -> io::Result<()>;

pub fn run(only: Option<&str>) -> io::Result<()> {
    let parts: [(&str, Part); 4] = [
        ("game", game::bench),
        ("run", run::bench),
        ("corpus", corpus::bench),
        ("mark", mark::bench),
    ];
    if !cfg!(target_os = "linux")
        || only.is_some_and(|only| parts.iter().all(|(name, _)| *name != only))
    {
        return Err(io::Error::other(
            "bench needs Linux, and takes game, run, corpus, mark or nothing",
        ));
    }
    for (_, bench) in parts.into_iter().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
        bench(tempfile::tempdir()?.path())?;
    }
    Ok(())
}
