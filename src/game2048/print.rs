//! The board as text. Drawing is most of a piped game's time, so it avoids `format!`.

const NUMBER_WIDTH: usize = 5;
const SQUARE_WIDTH: usize = NUMBER_WIDTH + 1;

pub(super) fn draw(tiles: &[i64], size: usize) -> Vec<u8> {
    let width = size * SQUARE_WIDTH;
    let mut text = Vec::with_capacity((width + 3) * (2 * size + 1));
    push_rule(&mut text, b'+', b'-', width);
    for (index, row) in tiles.chunks(size).enumerate() {
        if index > 0 {
            push_rule(&mut text, b'|', b' ', width);
        }
        text.push(b'|');
        for &tile in row {
            push_square(&mut text, tile);
        }
        text.extend_from_slice(b"|\n");
    }
    push_rule(&mut text, b'+', b'-', width);
    text
}

fn push_rule(text: &mut Vec<u8>, end: u8, fill: u8, width: usize) {
    text.push(end);
    text.resize(text.len() + width, fill);
    text.extend_from_slice(&[end, b'\n']);
}

fn push_square(text: &mut Vec<u8>, tile: i64) {
    if !(0..100_000).contains(&tile) {
        return text.extend_from_slice(format!("{tile:>NUMBER_WIDTH$} ").as_bytes());
    }
    let mut square = *b"    . ";
    let (mut rest, mut column) = (tile, NUMBER_WIDTH);
    while rest > 0 {
        column -= 1;
        square[column] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    text.extend_from_slice(&square);
}
