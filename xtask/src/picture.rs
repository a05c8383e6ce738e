//! The README's picture: a real run, on a 2048 that merges a tile twice when it moves right.

use crate::cargo;
use std::io;
use std::process::Command;

const MERGE: &str = "result[placed++] = tile;";
const MERGE_TWICE: &str = "if (towards == RIGHT && placed && result[placed - 1] == tile) {
                result[placed - 1] *= 2;
                continue;
            }
            result[placed++] = tile;";

/// Prints it as SVG.
pub fn print() -> io::Result<()> {
    let (root, folder) = (cargo::workspace(), tempfile::tempdir()?);
    let reference = std::fs::read_to_string(root.join("fixtures/2048/reference/2048.c"))?;
    std::fs::write(folder.path().join("2048.c"), reference.replace(MERGE, MERGE_TWICE))?;
    let run = Command::new(cargo::build_runner()?.join("dryrun"))
        .arg("2048")
        .current_dir(&folder)
        .envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", ""), ("COLUMNS", "100"), ("DRYRUN_ROOT", "")])
        .env("XDG_CACHE_HOME", folder.path().join(".cache"))
        .env_remove("GITHUB_ACTIONS")
        .output()?;
    let printed = String::from_utf8_lossy(&run.stdout);
    let start = printed.find("Passed by topic").ok_or_else(|| {
        io::Error::other(format!(
            "the run has no scoreboard: {}",
            String::from_utf8_lossy(&run.stderr)
        ))
    })?;
    print!(
        "{}",
        anstyle_svg::Term::new().render_svg(&format!("$ dryrun 2048\n…\n{}", &printed[start..]))
    );
    Ok(())
}
