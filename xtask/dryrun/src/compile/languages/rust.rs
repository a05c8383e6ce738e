//! Rust, by rustc alone. A project with dependencies needs its own `command`.

use crate::compile::job::{Job, as_argument};
use crate::compile::step::{OUTPUT, Step};
use crate::model::{Command, Variant};

pub fn attempts(rustc: &Command, job: &Job<'_>) -> Vec<Step> {
    let attempt = |edition: &[&str]| {
        // The checks stay on, as in the `cargo run` that students try their work with.
        let mut args = vec!["--crate-name=program", "-Copt-level=1", "-Cdebug-assertions=on"];
        args.extend(["-o", OUTPUT].iter().chain(edition));
        if job.variant == Variant::Debugging {
            args.extend(["-g", "-Copt-level=0"]);
        }
        let mut step = job.step(rustc, &args).making(OUTPUT);
        step.args.push(as_argument(&job.sources.start));
        step.args.extend_from_slice(job.suites_flags());
        step
    };
    if job.suites_flags().iter().any(|flag| flag.starts_with("--edition")) {
        vec![attempt(&[])]
    } else {
        vec![attempt(&["--edition=2021"]), attempt(&["--edition=2024"])]
    }
}
