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
    let notes = result
        .notes
        .iter()
        .chain(&left_out)
        .map(|note| format!("<p>Note: {}</p>\n", with_code(note)));
    let warnings = (!result.warnings.is_empty()).then(|| {
        let (count, lines) =
            (text::count(result.warnings.len(), "warning"), result.warnings.concat());
        format!("<h3>{count} from the compiler</h3>\n<pre>\n{}</pre>\n", escape(&lines.join("\n")))
    });
    all.iter().take(most).map(cause).chain(warnings).chain(notes).collect()
}

/// A test's time and its peak memory, or nothing if it never ran.
pub fn usage(test: &Outcome) -> [String; 2] {
    let Some(bytes) = test.peak_memory else { return Default::default() };
    [
        format!("{:.3}&nbsp;s", test.seconds),
        format!("{:.1}&nbsp;MiB", bytes as f64 / f64::from(1 << 20)),
    ]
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

fn cause(cause: &Cause<'_>) -> String {
    let failure = cause.failure;
    let mut html = format!("<h3>{}</h3>\n{}", escape(&cause.example.title()), explanation(failure));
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
        html += &format!(
            "<p>{}</p><pre class=\"source\">\n{}</pre>\n",
            escape(title),
            escape(&rest.join("\n"))
        );
    }
    html.extend(
        failure
            .hint
            .iter()
            .map(|hint| format!("<p class=\"hint\">Hint: {}</p>\n", with_code(hint))),
    );
    html + &screens(&failure.detail)
}

fn screens(detail: &Detail) -> String {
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
    let input = plain("Input", &detail.input);
    let (first, last) = if detail.has_long_input() { ("", &*input) } else { (&*input, "") };
    let mut html = first.to_owned()
        + &plain("Before", &detail.before)
        + &plain("Exchanges", &detail.exchanges);
    if !detail.rows.is_empty() {
        let (expected, actual) = (
            panel("Expected", side("ins", |row| &row.expected)),
            panel("Actual", side("del", |row| &row.actual)),
        );
        html += &format!("<div class=\"pair\">{expected}{actual}</div>");
    }
    format!(
        "<div class=\"screens\">{html}{last}{}</div>\n",
        plain("It printed", &detail.output) + &plain("Messages", &detail.messages)
    )
}

pub fn gauge(class: &str, share: f64) -> String {
    format!("<span class=\"gauge {class}\"><i style=\"width:{:.1}%\"></i></span>", 100.0 * share)
}
