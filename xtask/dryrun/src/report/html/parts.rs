//! What the pages have in common.

use crate::report::markup::escape;
use crate::results::{Cause, Detail, Row, Span, SuiteResult};
use crate::text;

pub const END: &str = "</body></html>\n";

pub fn start(title: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{0}</title>\n<style>\n{1}</style></head><body>\n<h1>{0}</h1>\n",
        escape(title),
        include_str!("style.css")
    )
}

/// The cells are HTML already.
pub fn table(titles: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header: String = titles.iter().map(|title| format!("<th>{}</th>", escape(title))).collect();
    let body: String =
        rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))).collect();
    format!("<div class=\"scroll\"><table><tr>{header}</tr>\n{body}</table></div>\n")
}

/// From rows of plain text, the first of them a heading. A table of nothing else is left out.
pub fn plain_table(rows: &[Vec<String>]) -> String {
    match rows {
        [titles, rest @ ..] if !rest.is_empty() => table(
            &Vec::from_iter(titles.iter().map(String::as_str)),
            rest.iter().map(|row| row.iter().map(|cell| escape(cell)).collect()),
        ),
        _ => String::new(),
    }
}

pub fn causes(result: &SuiteResult, most: usize) -> String {
    let all = result.causes();
    let left_out = (all.len() > most)
        .then(|| format!("{} not shown", text::count(all.len() - most, "other difference")));
    let notes =
        result.notes.iter().chain(&left_out).map(|note| format!("<p>Note: {}</p>\n", escape(note)));
    all.iter().take(most).map(cause).chain(notes).collect()
}

fn cause(cause: &Cause<'_>) -> String {
    let failure = cause.failure;
    let mut html = format!(
        "<h3>{}</h3>\n<p>{}</p>\n{}",
        escape(&cause.example.title()),
        escape(&failure.headline()),
        screens(&failure.detail)
    );
    if !cause.others.is_empty() {
        html += &format!(
            "<p>The same happens in {}: {}</p>\n",
            text::count(cause.others.len(), "other test"),
            text::ranges(&cause.others)
        );
    }
    html.extend(
        failure
            .repeat
            .iter()
            .chain(&failure.mend)
            .map(|command| format!("<p><code>{}</code></p>\n", escape(command))),
    );
    html
}

pub fn screens(detail: &Detail) -> String {
    // A browser drops the first newline in <pre>, so there is always one to drop.
    let panel = |title: &str, html: String| {
        format!("<div class=\"{}\"><h4>{title}</h4><pre>\n{html}</pre></div>", title.to_lowercase())
    };
    let plain = |title: &str, lines: &[String]| {
        if lines.is_empty() { String::new() } else { panel(title, escape(&lines.join("\n"))) }
    };
    let side = |tag: &str, pick: fn(&Row) -> &Option<Vec<Span>>| -> String {
        let span = |span: &Span| {
            if span.changed {
                format!("<{tag}>{}</{tag}>", escape(&span.text))
            } else {
                escape(&span.text)
            }
        };
        detail
            .rows
            .iter()
            .map(|row| pick(row).iter().flatten().map(span).collect::<String>() + "\n")
            .collect()
    };
    let mut html = plain("Source", &detail.source)
        + &plain("Input", &detail.input)
        + &plain("Before", &detail.before);
    if !detail.rows.is_empty() {
        let (expected, actual) = (
            panel("Expected", side("ins", |row| &row.expected)),
            panel("Actual", side("del", |row| &row.actual)),
        );
        html += &format!("<div class=\"pair\">{expected}{actual}</div>");
    }
    format!("<div class=\"screens\">{html}{}</div>\n", plain("Messages", &detail.messages))
}
