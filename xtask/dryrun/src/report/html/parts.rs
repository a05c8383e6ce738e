//! What the pages have in common.

use crate::report::console::capitalised;
use crate::report::markup::{escape, with_code};
use crate::results::{Cause, Detail, Failure, Outcome, Row, Span, SuiteResult};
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
pub fn table(titles: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header = String::from_iter(titles.iter().map(|title| element("th", title.as_ref())));
    let body: String =
        rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))).collect();
    format!("<div class=\"scroll\"><table><tr>{header}</tr>\n{body}</table></div>\n")
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape(text))
}

/// A browser drops the first newline in <pre>, so there is always one to drop.
pub fn preformatted(text: &str) -> String {
    format!("<pre>\n{}</pre>\n", escape(text))
}

pub fn causes(result: &SuiteResult, most: usize) -> String {
    let all = result.causes();
    let mut html = String::from_iter(all.iter().take(most).map(cause));
    if !result.warnings.is_empty() {
        html += &format!(
            "<h3>{} from the compiler</h3>\n",
            text::count(result.warnings.len(), "warning")
        );
        html += &preformatted(&result.warnings.concat().join("\n"));
    }
    let mut notes = result.notes.clone();
    if all.len() > most {
        notes.push(format!("{} not shown", text::count(all.len() - most, "other difference")));
    }
    html.extend(notes.iter().map(|note| format!("<p>Note: {}</p>\n", with_code(note))));
    html
}

/// A test's time and its peak memory, or nothing if it never ran.
pub fn usage(test: &Outcome) -> [String; 2] {
    let Some(bytes) = test.peak_memory else { return Default::default() };
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    [format!("{:.3}&nbsp;s", test.seconds), format!("{mebibytes:.1}&nbsp;MiB")]
}

/// For a class, in which a row for every test would be too many.
pub fn heaviest(result: &SuiteResult) -> String {
    let ran = || result.tests.iter().filter(|test| test.peak_memory.is_some());
    let slowest = ran().max_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let Some((slowest, largest)) = slowest.zip(ran().max_by_key(|test| test.peak_memory)) else {
        return String::new();
    };
    let ([time, _], [_, memory]) = (usage(slowest), usage(largest));
    format!(
        "<p>Most time: {time}, in test {}. Most memory: {memory}, in test {}.</p>\n",
        slowest.id, largest.id
    )
}

fn cause(Cause { example, failure, others }: &Cause<'_>) -> String {
    let mut html = format!("{}\n{}", element("h3", &example.title()), explanation(failure));
    if !others.is_empty() {
        let count = text::count(others.len(), "other test");
        html += &format!("<p>The same happens in {count}: {}</p>\n", text::ranges(others));
    }
    for command in failure.repeat.iter().chain(&failure.mend) {
        html += &format!("<p>{}</p>\n", element("code", command));
    }
    html
}

/// All that the console says of it, in the same order.
pub fn explanation(failure: &Failure) -> String {
    let line = |line: &String| match line.split_once(" | ") {
        Some((number, code)) if number.parse::<usize>().is_ok() => {
            format!("<pre class=\"source\"><span>{number}</span>{}</pre>\n", escape(code))
        }
        _ => format!("<p>{}</p>\n", with_code(line)),
    };
    let mut html = String::new();
    for (at, sentence) in failure.sentences().iter().enumerate() {
        html += &format!("<p><strong>{}</strong></p>\n", with_code(&capitalised(sentence)));
        html.extend(failure.detail.source.iter().filter(|_| at == 0).map(line));
    }
    html.extend(failure.detail.trace.iter().map(line));
    if let Some((title, rest)) = failure.detail.path.split_first() {
        html += &element("p", title);
        html += &format!("<pre class=\"source\">\n{}</pre>\n", escape(&rest.join("\n")));
    }
    if let Some(hint) = &failure.hint {
        html += &format!("<p class=\"hint\">Hint: {}</p>\n", with_code(hint));
    }
    html + &screens(&failure.detail)
}

fn screens(detail: &Detail) -> String {
    let panel = |title: &str, html: String| {
        format!("<div class=\"{}\"><h4>{title}</h4><pre>\n{html}</pre></div>", title.to_lowercase())
    };
    let plain = |title: &str, lines: &[String]| {
        if lines.is_empty() { String::new() } else { panel(title, escape(&lines.join("\n"))) }
    };
    let side = |tag: &str, pick: fn(&Row) -> &Option<Vec<Span>>| -> String {
        let span =
            |span: &Span| if span.changed { element(tag, &span.text) } else { escape(&span.text) };
        let line = |row: &Row| String::from_iter(pick(row).iter().flatten().map(span)) + "\n";
        detail.rows.iter().map(line).collect()
    };
    let mut html = plain("Before", &detail.before) + &plain("Exchanges", &detail.exchanges);
    if !detail.rows.is_empty() {
        let expected = panel("Expected", side("ins", |row| &row.expected));
        let actual = panel("Actual", side("del", |row| &row.actual));
        html += &format!("<div class=\"pair\">{expected}{actual}</div>");
    }
    let input = plain("Input", &detail.input);
    html = if detail.has_long_input() { html + &input } else { input + &html };
    html += &plain("It printed", &detail.output);
    html += &plain("Messages", &detail.messages);
    format!("<div class=\"screens\">{html}</div>\n")
}

pub fn gauge(class: &str, share: f64) -> String {
    format!("<span class=\"gauge {class}\"><i style=\"width:{:.1}%\"></i></span>", 100.0 * share)
}
