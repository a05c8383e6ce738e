//! `DRYRUN_LOG=debug`, which shows on stderr each command that dryrun runs.

use crate::error::{Error, Result};
use tracing::level_filters::LevelFilter;

pub fn start() -> Result<()> {
    let wanted = std::env::var("DRYRUN_LOG").unwrap_or_default();
    if wanted.is_empty() {
        return Ok(());
    }
    let level: LevelFilter = wanted.parse().map_err(|_| {
        Error::Usage(format!("DRYRUN_LOG is `{wanted}`; set it to `debug`, or leave it unset"))
    })?;
    let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    // A binary that embeds the runner may have a subscriber of its own, which then gets the events.
    let _ = log.with_timer(tracing_subscriber::fmt::time::uptime()).with_target(false).try_init();
    Ok(())
}
