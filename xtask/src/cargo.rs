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

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(workspace()).arg(subcommand);
    command
}

/// Builds the runner and the games as users get them, and returns the folder that holds them.
pub fn build_shipped() -> io::Result<PathBuf> {
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output()?.stdout;
    // macOS has no static system library, and needs none.
    let flags = if cfg!(target_os = "linux") { "-Ctarget-feature=+crt-static" } else { "" };
    executables_of(
        cargo("build")
            .args(["--locked", "--profile", "shipped"])
            .args(["--package", "dryrun", "--package", "dryrun-games"])
            // With a target named, the flags are kept from procedural macros, which cannot be static.
            .args(["--target", String::from_utf8_lossy(&host).trim()])
            .env("CARGO_ENCODED_RUSTFLAGS", flags),
    )
}

pub fn dist() -> io::Result<()> {
    let built = build_shipped()?;
    // That is TARGET/HOST/shipped.
    let out = built.ancestors().nth(2).unwrap_or(&built).join("dist");
    succeed(
        cargo("run").args(["--profile", "quick", "--package", "dist", "--"]).args([&built, &out]),
    )
}

/// Builds the games as xtask itself was built. Naming xtask too gives the crates that they share
/// the same features, so that none is built twice.
pub fn build_games() -> io::Result<PathBuf> {
    build_quickly(&["--package", "dryrun-games", "--package", "xtask"])
}

pub fn build_runner() -> io::Result<PathBuf> {
    build_quickly(&["--package", "dryrun"])
}

fn build_quickly(packages: &[&str]) -> io::Result<PathBuf> {
    if cfg!(debug_assertions) {
        // This is the xtask that `cargo test` built, and every other program was built with it.
        return executables_of(cargo("test").args(["--workspace", "--no-run", "--quiet"]));
    }
    build_with(&[&["--profile", "quick"], packages].concat())
}

pub fn build_with(args: &[&str]) -> io::Result<PathBuf> {
    executables_of(cargo("build").args(args))
}

fn executables_of(build: &mut Command) -> io::Result<PathBuf> {
    let output =
        build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit()).output()?;
    // Only cargo knows where its target folder is.
    let messages = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .flatten();
    let folder = messages
        .filter_map(|message| Some(Path::new(message["executable"].as_str()?).parent()?.to_owned()))
        .find(|folder| !folder.ends_with("deps"));
    folder.filter(|_| output.status.success()).ok_or_else(|| io::Error::other("cargo build failed"))
}
