//! A suite for students to test their own work with.

use super::archive;
use super::contents::Contents;
use super::request::{Packed, Request};
use super::runner::Runner;
use crate::error::Result;
use crate::project::{Project, run_words};

pub fn for_students(project: &Project<'_>, request: &Request) -> Result<Packed> {
    let assignment = project.assignment(&request.suite)?;
    archive::check_output(request, &assignment)?;
    let contents = Contents::gather(project, &assignment, false)?;
    let Runner { bytes, flag, .. } = Runner::read(project, request.runner.as_deref())?;
    let mut programs = Vec::from_iter(assignment.suites.iter().map(|suite| &*suite.recipe.program));
    programs.dedup();
    let (name, program) = (run_words(&assignment.name), programs.join(", "));
    let test =
        if assignment.is_a_lab() { "a part's name and a test's number" } else { "a test's number" };
    let more = if contents.withheld > 0 {
        "Your work will also be marked on tests that are not here.\n"
    } else {
        ""
    };
    let readme = format!(
        "Tests for {program}\n\nPut your work in this folder, and run\n\n    ./dryrun {name}\n\n\
         Add {test} to have it explained in full, or --watch to run the tests on each save.\n\
         For work that lies elsewhere, add --program PATH.\n{more}\n\
         If ./dryrun does not start on your system, ask your course for one that does.\n"
    );
    let script = format!("#!/bin/sh\nexec \"$(dirname \"$0\")/.dryrun-runner\"{flag} \"$@\"\n");
    let mut files = vec![("README.txt", readme.as_bytes(), false)];
    if flag.is_empty() {
        files.push(("dryrun", &bytes, true));
    } else {
        files.push((".dryrun-runner", &bytes, true));
        files.push(("dryrun", script.as_bytes(), true));
    }
    archive::write(&project.root, request, &assignment, &files, &contents)
}
