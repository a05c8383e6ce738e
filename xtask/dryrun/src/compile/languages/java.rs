//! Java.

use crate::compile::job::{Job, as_argument};
use crate::compile::step::{OUTPUT, Step};
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::Command;
use crate::submission::names::folder;
use crate::submission::needs::java::Outline;

pub fn compile(javac: &Command, job: &Job<'_>) -> Step {
    let mut step = job.step(javac, &["-encoding", "UTF-8", "-proc:none", "-d", OUTPUT]);
    step.args.extend_from_slice(job.suites_flags());
    step.args.extend(job.sources.units.iter().map(as_argument));
    // A resource is looked for beside its class, or from the top of the class path.
    for (name, own) in &job.sources.resources {
        let name = name.rsplit("resources/").next().unwrap_or(name);
        for package in ["", folder(&job.sources.start)] {
            step.files.insert(format!("{OUTPUT}/{package}{name}"), job.files[own].clone());
        }
    }
    step.making(OUTPUT)
}

pub fn command(javac: Command, job: &Job<'_>) -> Result<Command> {
    let (start, tools) = (&job.sources.start, &job.toolchain.tools);
    let outline = Outline::of(job.sources.files.get(start).map_or(&[], Vec::as_slice));
    // The runtime that lies beside the compiler can read its classes; another may be older.
    let beside = javac.path.canonicalize().unwrap_or(javac.path).with_file_name("java");
    let mut command = tools.find(&beside.to_string_lossy()).or_else(|_| tools.find("java"))?;
    let args = ["-cp".into(), format!("{BUILT}/{OUTPUT}"), outline.main_class(start)];
    command.args.extend(args.map(Into::into));
    Ok(command)
}
