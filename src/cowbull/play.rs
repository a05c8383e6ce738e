//! The turns of a game.

use super::guess::{self, Entry};
use super::options::{Game, Options};
use super::score::{Animal, Score};
use super::view::{self, Event};
use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

/// The `cowbull` program, on this process's arguments and standard streams.
pub fn main() -> ExitCode {
    let options = Options::parse();
    let describe = if options.json { view::json } else { view::console };
    match options.game() {
        Ok(game) => crate::exit::after("cowbull", play(&game, describe)),
        Err(message) => crate::exit::usage("cowbull", &message),
    }
}

fn play(game: &Game, describe: fn(Event<'_>, &Game) -> String) -> io::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut show = |event: Event<'_>| {
        output.write_all(describe(event, game).as_bytes())?;
        output.flush()
    };
    show(Event::Start)?;
    let mut turn = 1;
    while turn <= game.guesses {
        show(Event::Prompt { turn })?;
        match guess::read(&mut input, &game.secret)? {
            Entry::Blank => {}
            Entry::Quit => return show(Event::Quit),
            Entry::Mistake(mistake) => show(Event::Mistake(&mistake))?,
            Entry::Guess(guess) => {
                let score =
                    Score::new(&game.secret, &guess, game.classic).map_err(io::Error::other)?;
                show(Event::Scored { score: &score, turn })?;
                if score.count(Animal::Bull) == game.secret.len() {
                    return show(Event::Won { turn });
                }
                turn += 1;
            }
        }
    }
    show(Event::Lost)
}
