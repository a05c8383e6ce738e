//! Lists the bundled suites for the binary to embed. `fixtures` and `golden` here are links.

use std::{env, error::Error, fs, path::Path};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut table = String::from("&[\n");
    let package = env::var("CARGO_MANIFEST_DIR")?;
    let embeds = env::var_os("CARGO_FEATURE_BUILTIN").is_some();
    for folder in ["fixtures", "golden"].into_iter().filter(|_| embeds) {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(Path::new(&package).join(folder)).sort_by_file_name() {
            let entry = entry?;
            let name = entry.path().strip_prefix(&package)?.to_string_lossy();
            let is_litter =
                name.ends_with(".snap.new") || name.contains("__pycache__") || name.contains("/.");
            if entry.file_type().is_file() && !is_litter {
                table += &format!("({name:?}, include_bytes!({:?})),\n", entry.path());
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("builtin.rs"), table + "]")?;
    Ok(())
}
