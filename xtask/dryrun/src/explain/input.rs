//! What a test gave the program.

use super::excerpt::most_lines;
use crate::model::{Delivery, Invocation};
use crate::text;

pub fn describe_input(invocation: &Invocation, in_full: bool) -> Vec<String> {
    let env = invocation.env.iter().map(|(name, value)| format!("{name}={}", text::quote(value)));
    let words =
        [&invocation.argv0].into_iter().chain(&invocation.args).map(|word| text::quote(word));
    let mut lines = vec![text::shorten(
        &text::visible(format!("$ {}", env.chain(words).collect::<Vec<_>>().join(" "))),
        1000,
    )];
    match invocation.delivery {
        Delivery::Screen { .. } => {
            lines.push("(typed in a terminal, following the pasted screen)".into())
        }
        _ => lines.extend(text::visible_within(
            invocation.input.trim_ascii_end(),
            most_lines(12, in_full),
            if in_full { 2000 } else { 300 },
        )),
    }
    if matches!(invocation.delivery, Delivery::Terminal { .. }) {
        lines.push("(typed in a terminal, each time that the program waits)".into());
    }
    for (name, contents) in &invocation.files {
        lines.push(format!("(and the file {})", text::visible(name)));
        lines.extend(text::visible_lines(contents, most_lines(4, in_full)));
    }
    lines
}
