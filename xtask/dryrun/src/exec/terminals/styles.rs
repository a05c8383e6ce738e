//! A screen's styles as text: below each row, a line for each style in it.

use crate::model::Frames;
use vt100::{Cell, Color};

const COLOURS: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

pub fn lines_below(screen: &vt100::Screen, row: u16) -> String {
    let cells = Vec::from_iter((0..).map_while(|column| screen.cell(row, column)));
    let style_at = |at: usize| {
        let is_second_half = cells[at].is_wide_continuation();
        style(cells[at.saturating_sub(usize::from(is_second_half))])
    };
    let styles = Vec::from_iter((0..cells.len()).map(style_at));
    let is_first_use =
        |(at, style): &(usize, &String)| !style.is_empty() && !styles[..*at].contains(style);
    let line = |(_, style): (usize, &String)| {
        Frames::style_line(&Vec::from_iter(styles.iter().map(|other| other == style)), style)
    };
    styles.iter().enumerate().filter(is_first_use).map(line).collect()
}

/// Only what can be seen of it, since programs differ in how they paint a blank.
fn style(cell: &Cell) -> String {
    let has_ink = !cell.contents().trim().is_empty();
    let flags = [
        (cell.inverse(), "reverse"),
        (cell.bold() && has_ink, "bold"),
        (cell.dim() && has_ink, "dim"),
        // For `TERM=screen`, this is the code with which curses makes text stand out.
        (cell.italic() && has_ink, "italic"),
        (cell.underline(), "underline"),
    ];
    // curses paints a whole screen white on black unless it is told to use the terminal's own colours.
    let ink = colour(cell.fgcolor())
        .filter(|name| name != "white")
        .filter(|_| has_ink || cell.inverse() || cell.underline());
    let paper =
        colour(cell.bgcolor()).filter(|name| name != "black").map(|name| format!("on {name}"));
    let names = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name.to_owned());
    Vec::from_iter(names.chain(ink).chain(paper)).join(", ")
}

fn colour(colour: Color) -> Option<String> {
    match colour {
        Color::Default => None,
        Color::Idx(number @ ..8) => Some(COLOURS[usize::from(number)].into()),
        Color::Idx(number @ 8..16) => Some(format!("bright {}", COLOURS[usize::from(number - 8)])),
        Color::Idx(number) => Some(format!("colour {number}")),
        Color::Rgb(red, green, blue) => Some(format!("#{red:02x}{green:02x}{blue:02x}")),
    }
}
