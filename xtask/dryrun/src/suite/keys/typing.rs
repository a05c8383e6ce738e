//! Reading `terminal`, `terminal_size` and `keys`.

use crate::error::Result;
use crate::model::{Feed, Keys, Keystroke, NAMED_KEYS, TerminalSize};
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Braces, Template, Variables};
use crate::text;

pub const SCREEN: Feed = Feed::Screen { last_only: false, has_styles: false };

/// One entry of `keys`.
#[derive(Debug, Clone)]
pub struct Item {
    pub text: Template,
    is_a_wait: bool,
}

impl Item {
    /// As a part of the test's input.
    pub fn written(&self, variables: &Variables) -> String {
        let text = self.text.fill_arguments(variables).concat();
        if self.is_a_wait { Keys::written_wait(&text) } else { text }
    }
}

pub fn feed(node: &Node) -> Result<Feed> {
    node.choice(&[
        ("true", Feed::Terminal { keys: false }),
        ("false", Feed::Pipe),
        ("keys", Feed::Terminal { keys: true }),
        ("waiting", Feed::Unended),
        ("screen", SCREEN),
    ])
}

pub fn terminal_size(node: &Node) -> Result<TerminalSize> {
    let number =
        |digits: &str| digits.trim().parse().ok().filter(|count| (2..=500).contains(count));
    let (columns, rows) =
        node.text().unwrap_or_default().split_once(['x', 'X', '×']).unwrap_or_default();
    match (number(columns), number(rows)) {
        (Some(columns), Some(rows)) => Ok(TerminalSize { columns, rows }),
        _ => Err(node.must_be("columns and rows, each from 2 to 500, such as \"100x30\"")),
    }
}

pub fn items(node: &Node, braces: Braces) -> Result<Vec<Item>> {
    let item = |node: &Node| {
        let is_a_wait = node.is_table();
        let text = if is_a_wait { awaited(node)? } else { checked_keys(node)? };
        Ok(Item { text: braces.template(text), is_a_wait })
    };
    if node.text().is_ok() { Ok(vec![item(node)?]) } else { node.list_of(item) }
}

fn awaited(table: &Node) -> Result<&str> {
    table.allow_only(&["wait"])?;
    let node = table.require("wait", "\"Sure?\"")?;
    let text = node.text()?;
    if text.trim().is_empty() || text.contains(char::is_control) {
        return Err(node.must_be("some text that one row of the screen will show"));
    }
    Ok(text)
}

/// What looks like one key's name, and is none, would otherwise be typed letter by letter.
fn checked_keys(node: &Node) -> Result<&str> {
    let written = node.text()?;
    let name = written.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let is_a_name =
        |name: &str| name.len() > 1 && name.chars().all(|one| one.is_alphanumeric() || one == '-');
    if let Some(name) = name.filter(|name| is_a_name(name) && Keystroke::named(name).is_none()) {
        let known = Vec::from_iter(NAMED_KEYS.iter().map(|(name, _)| *name).chain(["Ctrl-C"]));
        let advice = text::suggest(name, &known);
        return Err(
            node.error(format!("`{written}` is no key; {advice}. To type a `<`, write <lt>"))
        );
    }
    Ok(written)
}
