//! The page for a class.

use super::parts::{END, causes, start, table};
use crate::error::{AtPath, Result};
use crate::report::gradebook;
use crate::report::markup::escape;
use crate::results::{Class, ResultOf};
use crate::{files, text};
use std::collections::HashMap;
use std::path::Path;

const BINS: usize = 10;
const MOST_RANKED: usize = 10;
const MOST_CAUSES_EACH: usize = 8;

pub fn write_class(path: &Path, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
    let mut top = start(&format!("Marks for {}", class.suite));
    top.extend(
        class.warnings.iter().map(|warning| format!("<p>Warning: {}</p>\n", escape(warning))),
    );
    top += &(spread(class) + &rankings(class, result_of)? + &marks(class));
    files::write_with(path, |output| {
        writeln!(output, "{top}<h2>Each submission</h2>").at(path)?;
        for (index, row) in class.rows.iter().enumerate() {
            let (name, mark, note) = (
                escape(&row.submission),
                row.automarks().map_or("not marked".into(), text::mark),
                escape(&row.note),
            );
            let body = causes(&result_of(row)?, MOST_CAUSES_EACH);
            // A link to something inside <details> opens it.
            writeln!(output, "<details><summary><b>{name}</b>: {mark}</summary><p id=\"s{index}\">{note}</p>\n{body}</details>").at(path)?;
        }
        output.write_all(END.as_bytes()).at(path)
    })
}

fn spread(class: &Class) -> String {
    let out_of = class.scheme.out_of;
    let mut marks: Vec<f64> = class.rows.iter().filter_map(|row| row.automarks()).collect();
    marks.sort_by(f64::total_cmp);
    let mut bins = [0_usize; BINS];
    for mark in &marks {
        bins[((mark * BINS as f64 / out_of) as usize).min(BINS - 1)] += 1;
    }
    let tallest = bins.into_iter().max().unwrap_or(0).max(1);
    let edge = |bin: usize| text::mark(out_of * bin as f64 / BINS as f64);
    let bar = |(bin, count): (usize, usize)| {
        format!(
            "<div>{count}<div class=\"bar\" style=\"height:{}px\"></div>{}–{}</div>",
            120 * count / tallest,
            edge(bin),
            edge(bin + 1)
        )
    };
    let middle = |index: usize| marks.get(index / 2).copied().unwrap_or(0.0);
    format!(
        "<p>{}. Automarks out of {}: mean {}, median {}.</p>\n<h2>The spread of marks</h2>\n<div class=\"spread\">{}</div>\n",
        text::count(marks.len(), "submission"),
        text::mark(out_of),
        text::mark(marks.iter().sum::<f64>() / marks.len().max(1) as f64),
        text::mark((middle(marks.len().saturating_sub(1)) + middle(marks.len())) / 2.0),
        bins.into_iter().enumerate().map(bar).collect::<String>(),
    )
}

fn rankings(class: &Class, result_of: ResultOf<'_>) -> Result<String> {
    // Each holds the number of submissions, the order of first sight, and what to show.
    let (mut tests, mut causes) = (HashMap::new(), HashMap::new());
    let mut topics: Vec<(String, usize, usize)> = Vec::new();
    for row in &class.rows {
        let result = result_of(row)?;
        for (at, topic) in result.topics().iter().enumerate() {
            topics.extend((at == topics.len()).then(|| (topic.name.into(), 0, 0)));
            (topics[at].1, topics[at].2) =
                (topics[at].1 + topic.passed, topics[at].2 + topic.total);
        }
        for (test, _) in result.failures() {
            tests.entry(test.id).or_insert_with(|| (0, test.id as usize, test.title())).0 += 1;
        }
        for cause in result.causes() {
            let (order, failure) = (causes.len(), cause.failure);
            causes
                .entry(failure.cause.clone())
                .or_insert_with(|| {
                    (0, order, format!("{}, {}", cause.example.title(), failure.headline()))
                })
                .0 += 1;
        }
    }
    let ranked = |title: &str, mut entries: Vec<(usize, usize, String)>| {
        entries.sort_by_key(|(count, order, _)| (std::cmp::Reverse(*count), *order));
        let rows = entries.into_iter().take(MOST_RANKED).map(|(count, _, what)| {
            vec![
                escape(&what),
                format!(
                    "<meter value=\"{count}\" max=\"{}\"></meter>&nbsp;{count}",
                    class.rows.len()
                ),
            ]
        });
        table(&[title, "Submissions"], rows)
    };
    let (tests, causes) = (
        ranked("Test", tests.into_values().collect()),
        ranked("For example", causes.into_values().collect()),
    );
    let topics = topics
        .iter()
        .map(|(name, passed, total)| vec![escape(name), format!("{}%", 100 * passed / total)]);
    let topics = table(&["Topic", "Tests passed"], topics);
    Ok(format!(
        "<h2>Passes by topic</h2>\n{topics}<h2>The tests that most students fail</h2>\n{tests}<h2>Common causes</h2>\n{causes}"
    ))
}

fn marks(class: &Class) -> String {
    let rows = class.rows.iter().enumerate().map(|(index, row)| {
        let mut cells: Vec<String> =
            gradebook::cells(class, row).iter().map(|cell| escape(cell)).collect();
        cells[0] = format!("<a href=\"#s{index}\">{}</a>", cells[0]);
        cells
    });
    format!(
        "<h2>Marks</h2>\n{}",
        table(&gradebook::header(class).iter().map(String::as_str).collect::<Vec<_>>(), rows)
    )
}
