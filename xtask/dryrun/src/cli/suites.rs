//! `dryrun list` and `dryrun init`.

use super::args::Selection;
use super::output::Output;
use super::{Context, Verdict, context};
use crate::suite::Root;
use crate::{files, init, text};
use std::path::Path;

pub fn list(context: &Context<'_>, selection: &Selection) -> Verdict {
    let (suites, words) = context.select(selection)?;
    for suite in &suites {
        context.output.line(text::visible(format!(
            "Suite {}: {} of {}",
            suite.name,
            text::count(suite.tests.len(), "test"),
            suite.program
        )))?;
        if selection.suite.is_some() {
            let tests = suite.select(&words)?.into_iter();
            context.output.lines(tests.map(|test| {
                format!("{}{}", test.title(), if test.hidden { " - hidden" } else { "" })
            }))?;
        }
    }
    Ok(true)
}

pub fn init(name: &str, root: Option<&Path>, runner: &str, output: &Output) -> Verdict {
    let named = context::named_root(root);
    let flag = context::root_flag(named.as_deref());
    let root = named.or_else(|| Root::nearest().map(|root| root.path)).unwrap_or_default();
    let tests = files::shown(&init::create(&root, name)?.join("tests.toml"));
    output.lines([
        text::visible(format!("Started suite {name}. Write your tests in {tests}, then:")),
        format!(
            "  {runner} record {name} --reference PATH{flag}    (a program whose output is right)"
        ),
        format!("  {runner} {name} --program PATH{flag}"),
    ])?;
    Ok(true)
}
