//! The page for a class: what to check, and then what to teach.

use super::lessons::{self, Lessons};
use super::parts::{END, causes, explanation, gauge, heaviest, preformatted, start, table};
use crate::error::{AtPath, Result};
use crate::report::console::capitalised;
use crate::report::markup::{escape, with_code};
use crate::report::{gradebook, kinds};
use crate::results::{Class, ClassRow, Group, ResultOf, SuiteResult};
use crate::{guard, text};
use std::path::Path;

const BINS: usize = 10;
const MOST_CAUSES_EACH: usize = 8;
const MOST_GROUPS: usize = 20;
/// A longer list starts folded, so that it does not bury the rest of the page.
const MOST_UNFOLDED: usize = 12;

pub fn write_class(path: &Path, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
    let parts = &class.scheme.parts;
    let mut lessons = Vec::from_iter((0..parts.len().max(1)).map(|_| Lessons::default()));
    for (index, row) in class.rows.iter().enumerate() {
        for (part, result) in result_of(row)?.iter().enumerate() {
            let is_judged = row.parts.get(part).map_or(row.score.is_ok(), Option::is_some);
            if is_judged {
                lessons[part].add(index, result);
            }
        }
    }
    let mut top = start(&format!("Marks for {}", class.suite));
    top.extend([overview(class), to_check(class), spread(class)]);
    top += &match parts[..] {
        [] => lessons[0].topics(class.scheme.out_of),
        _ => lessons::parts(class, &lessons),
    };
    for (part, Lessons { groups, tested, .. }) in lessons.into_iter().enumerate() {
        let place = parts.get(part).map(|(name, _)| format!(" in {}", escape(name)));
        top += &format!("<h2>What went wrong{}</h2>\n", place.unwrap_or_default());
        top += &mistakes(class, &groups.ranked(), tested);
    }
    guard::write_with(path, kinds::CLASS_HTML, |output| {
        writeln!(output, "{top}{}<h2>Each submission</h2>", marks(class)).at(path)?;
        for (index, row) in class.rows.iter().enumerate() {
            writeln!(output, "{}", submission(class, index, &result_of(row)?)).at(path)?;
        }
        output.write_all(END.as_bytes()).at(path)
    })
}

fn submission(class: &Class, index: usize, results: &[SuiteResult]) -> String {
    let row = &class.rows[index];
    let mut mark = row.automarks().map_or("not marked".into(), text::mark);
    mark.extend(row.staffs_mark.map(|given| format!(", overridden with {}", text::mark(given))));
    let mut body = row.feedback.as_deref().map(preformatted).unwrap_or_default();
    for result in results {
        if !class.scheme.parts.is_empty() {
            if result.failures().next().is_none() {
                continue;
            }
            body += &format!("<h3>Part {}</h3>\n", escape(&result.suite));
        }
        let account = result.how_the_mark_came_about().join("\n");
        if !account.is_empty() && row.score.is_ok() {
            body += &preformatted(&account);
        }
        body.extend([heaviest(result), causes(result, MOST_CAUSES_EACH)]);
    }
    let (name, note) = (escape(&row.submission), with_code(&row.note));
    // A link to something inside <details> opens it.
    format!(
        "<details><summary><b>{name}</b>: {mark}</summary><p id=\"s{index}\">{note}</p>\n{body}</details>"
    )
}

fn link(class: &Class, index: usize) -> String {
    format!("<a href=\"#s{index}\">{}</a>", escape(&class.rows[index].submission))
}

fn overview(class: &Class) -> String {
    let mut marks = Vec::from_iter(class.rows.iter().filter_map(ClassRow::automarks));
    marks.sort_by(f64::total_cmp);
    let middle = |index: usize| marks.get(index / 2).copied().unwrap_or(0.0);
    format!(
        "<p>{}. Automarks out of {}: mean {}, median {}.</p>\n",
        text::count(class.rows.len(), "submission"),
        text::mark(class.scheme.out_of),
        text::mark(marks.iter().sum::<f64>() / marks.len().max(1) as f64),
        text::mark((middle(marks.len().saturating_sub(1)) + middle(marks.len())) / 2.0),
    ) + &String::from_iter(gradebook::said_once(class).map(|note| format!("<p>{note}.</p>\n")))
}

fn to_check(class: &Class) -> String {
    let folded = |title: String, items: Vec<String>| {
        let open = if items.len() <= MOST_UNFOLDED { " open" } else { "" };
        let (count, items) = (items.len(), items.join("</li>\n<li>"));
        format!(
            "<details{open}><summary><b>{title}</b>: {count}</summary><ul><li>{items}</li></ul></details>\n"
        )
    };
    let mut html = String::new();
    for group in class.concerns().chunk_by(|a, b| a.0 == b.0) {
        let item = |&(_, at): &(_, usize)| {
            format!("{}: {}", link(class, at), with_code(&class.rows[at].note))
        };
        html += &folded(group[0].0.words().into(), group.iter().map(item).collect());
    }
    if !class.warnings.is_empty() {
        html +=
            &folded("warnings".into(), class.warnings.iter().map(|one| with_code(one)).collect());
    }
    let body = if html.is_empty() { "<p>None.</p>\n" } else { &html };
    format!("<h2>Submissions that need a person</h2>\n<div class=\"check\">{body}</div>\n")
}

fn spread(class: &Class) -> String {
    let out_of = class.scheme.out_of;
    let mut bins = [0_usize; BINS];
    for mark in class.rows.iter().filter_map(ClassRow::automarks) {
        bins[((mark * BINS as f64 / out_of) as usize).min(BINS - 1)] += 1;
    }
    let tallest = bins.into_iter().max().unwrap_or(0).max(1);
    let edge = |bin: usize| text::mark(out_of * bin as f64 / BINS as f64);
    let bar = |(bin, count): (usize, usize)| {
        let (height, from, to) = (120 * count / tallest, edge(bin), edge(bin + 1));
        format!(
            "<div>{count}<div class=\"bar\" style=\"height:{height}px\"></div>{from}<span>–{to}</span></div>"
        )
    };
    let bars: String = bins.into_iter().enumerate().map(bar).collect();
    format!("<h2>The spread of marks</h2>\n<div class=\"spread\">{bars}</div>\n")
}

fn marks(class: &Class) -> String {
    let mut rows = gradebook::table(class);
    // The note is the one wide column, so on a narrow screen the numbers come before it.
    rows.iter_mut().for_each(|row| row[4..].rotate_left(1));
    let header = rows.remove(0);
    let rows = rows.iter().enumerate().map(|(index, row)| {
        let cells = row[1..].iter().map(|cell| with_code(cell));
        [link(class, index)].into_iter().chain(cells).collect()
    });
    let table = table(&header, rows);
    format!("<h2>Marks</h2>\n<div class=\"marks\">{table}</div>\n")
}

/// The commonest first, each with one example. `tested` submissions had a program to run.
fn mistakes(class: &Class, groups: &[Group], tested: usize) -> String {
    let mut html = String::from(if groups.is_empty() { "<p>No test failed.</p>\n" } else { "" });
    for (at, Group { heading, members, example }) in groups.iter().take(MOST_GROUPS).enumerate() {
        let who = Vec::from_iter(members.iter().map(|&index| link(class, index)));
        html += &format!(
            "<details class=\"cause\"{}><summary>{}<b>{}</b>: {}</summary>\n\
             <p>For example, {} in {}:</p>\n{}<p class=\"who\">{}</p></details>\n",
            if at == 0 { " open" } else { "" },
            gauge("failed", who.len() as f64 / tested as f64),
            text::count(who.len(), "submission"),
            with_code(&capitalised(heading)),
            link(class, example.0),
            escape(&example.1.title()),
            example.1.failure.as_deref().map(explanation).unwrap_or_default(),
            who.join(", "),
        );
    }
    if groups.len() > MOST_GROUPS {
        let rest = text::count(groups.len() - MOST_GROUPS, "smaller group");
        html += &format!("<p>And {rest}, under each submission.</p>\n");
    }
    html
}
