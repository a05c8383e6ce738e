//! A suite's strength, as text and as JSON.

use crate::results::{Strength, Survivor};
use crate::text;
use serde_json::json;

pub fn lines(strength: &Strength) -> Vec<String> {
    let (holes, others): (Vec<_>, Vec<_>) =
        strength.survivors.iter().partition(|one| one.input.is_some());
    let kind = if strength.is_varied { "varied case" } else { "generated case" };
    let title = match strength.cases {
        Some(cases) => format!("Changes that may make no difference, as {} found none:", text::count(cases, kind)),
        None => "Survivors; with tests that have input, or [generate], dryrun could tell which are real holes:".into(),
    };
    let mut lines = section(&title, &others);
    lines.extend(section("Real holes, each with an input that shows it:", &holes));
    lines.push(String::new());
    if !strength.redundant.is_empty() {
        let (count, ids) =
            (text::count(strength.redundant.len(), "test"), text::ranges(&strength.redundant));
        lines.push(format!("{count} caught nothing that the others do not: {ids}"));
    }
    lines.extend(strength.notes.iter().map(|note| format!("Note: {note}")));
    if strength.tried < strength.planned {
        lines.push(format!(
            "The time ran out after {} of {} mistakes, taken at random; --time gives more",
            strength.tried, strength.planned
        ));
    }
    let (holes, others) = (text::count(holes.len(), "real hole"), others.len());
    let rest = match strength.cases {
        Some(_) => format!("{holes}, {others} that may make no difference"),
        None => format!("{others} survived"),
    };
    lines.push(format!(
        "Caught {} of {}; {rest}; {} more did not compile",
        strength.caught,
        text::count(strength.mutants(), "mutant"),
        strength.not_compiled
    ));
    lines
}

fn section(title: &str, survivors: &[&Survivor]) -> Vec<String> {
    let mut lines =
        if survivors.is_empty() { Vec::new() } else { vec![String::new(), title.into()] };
    for Survivor { file, line, change, source, mutated, input } in survivors {
        lines.push(format!("  {file}:{line}: {change}"));
        lines.push(format!("    - {source}"));
        lines.push(format!("    + {mutated}"));
        lines.extend(input.iter().flatten().map(|line| format!("      {line}")));
    }
    lines
}

/// Other people's scripts read these names, so none may be renamed or removed.
pub fn json(strength: &Strength) -> String {
    let mut document = json!(strength);
    document["format"] = json!(1);
    document["kind"] = json!("strength");
    document["mutants"] = json!(strength.mutants());
    format!("{document:#}\n")
}
