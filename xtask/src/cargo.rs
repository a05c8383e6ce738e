//! Calling the cargo that started us.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub fn succeed(command: &mut Command) -> io::Result<()> {
    let status = command.status()?;
    if status.success() {
        Ok(())
    } else {
        Err(io::Error::other(format!("{command:?} ended with {status}")))
    }
}

/// Builds a package for release, and returns the folder that holds its binaries.
pub fn build(package: &str) -> io::Result<PathBuf> {
    build_with(&["--release", "--package", package])
}

/// Builds the games as xtask itself was built. Naming xtask too gives the crates that they share
/// the same features, so that none is built twice.
pub fn build_games() -> io::Result<PathBuf> {
    build_with(&["--profile", "quick", "--package", "dryrun-games", "--package", "xtask"])
}

pub fn build_with(args: &[&str]) -> io::Result<PathBuf> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(workspace())
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(args)
        .stderr(Stdio::inherit())
        .output()?;
    // Only cargo knows where its target folder is.
    let messages = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .flatten();
    let folder = messages
        .filter_map(|message| Some(Path::new(message["executable"].as_str()?).parent()?.to_owned()))
        .last();
    folder
        .filter(|_| output.status.success())
        .ok_or_else(|| io::Error::other(format!("cargo build {} failed", args.join(" "))))
}
