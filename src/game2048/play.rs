//! The console game.

use super::options::{self, Dialect, Options, Request};
use super::{Board, GlibcRandom, c_input};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::process::ExitCode;

/// The `2048` program, on this process's arguments and standard streams.
pub fn main() -> ExitCode {
    let result = match options::parse(std::env::args_os()) {
        Ok(Request::Play(options)) => {
            let output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            let mut console = BufReader::new(Console { output, input_ended: false });
            play(options, &mut console).and_then(|()| console.get_mut().output.flush())
        }
        Ok(Request::Print(text)) => io::stdout().write_all(text.as_bytes()),
        Err(message) => return crate::exit::usage("2048", &message),
    };
    crate::exit::after("2048", result)
}

/// Flushes only before a read that may wait, so a person sees each prompt and a pipe stays fast.
struct Console<W> {
    output: W,
    /// A terminal can be read again after Ctrl-D, but in C the end of input is final.
    input_ended: bool,
}

impl<W: Write> Read for Console<W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.input_ended {
            return Ok(0);
        }
        self.output.flush()?;
        let count = io::stdin().read(buffer)?;
        self.input_ended = count == 0;
        Ok(count)
    }
}

fn play(options: Options, console: &mut BufReader<Console<impl Write>>) -> io::Result<()> {
    let Options { mut board, dialect, seed, command } = options;
    let help = match dialect {
        Dialect::Handout => "Enter h for left, j for down, k for up, l for right, q to quit",
        Dialect::Starter => {
            "Enter h or a for left, j or s for down, k or w for up, l or d for right, q to quit"
        }
    };
    ask_for_board(&mut board, console)?;
    let mut output = &mut console.get_mut().output;
    output.write_all(b"Repeat game by running: ")?;
    output.write_all(&command)?;
    writeln!(output, " {seed}\n{help}")?;

    let newline_after_key = dialect == Dialect::Starter || keys_arrive_without_enter();
    let mut random = GlibcRandom::new(seed);
    let (mut score, mut won) = (0_i64, false);
    while !board.game_over() {
        if dialect == Dialect::Starter {
            writeln!(output)?;
        }
        board.print_board(output)?;
        writeln!(output, "Your score is {score}.")?;
        if !won && board.contains_2048() {
            won = true;
            writeln!(
                output,
                "Congratulations you've won the game - q to quit or you can keep going"
            )?;
        }
        output.write_all(b"> ")?;
        let key = c_input::scan_key(console)?.map_or(b'q', |key| key.to_ascii_lowercase());
        output = &mut console.get_mut().output;
        if newline_after_key {
            writeln!(output)?;
        }
        let gain = match (key, dialect) {
            (b'q', _) => return writeln!(output, "Good bye - your final score was {score}."),
            (b'h', _) | (b'a', Dialect::Starter) => board.move_left(),
            (b'j', _) | (b's', Dialect::Starter) => board.move_down(),
            (b'k', _) | (b'w', Dialect::Starter) => board.move_up(),
            (b'l', _) | (b'd', Dialect::Starter) => board.move_right(),
            _ => {
                writeln!(output, "{help}")?;
                continue;
            }
        };
        if let Some(gain) = gain {
            board.add_tile(&mut random);
            score += gain;
        } else {
            writeln!(output, "{} is not a legal move in the current position.", char::from(key))?;
        }
    }
    board.print_board(output)?;
    writeln!(output, "Game over - your final score was {score}.")
}

fn ask_for_board(
    board: &mut Board,
    console: &mut BufReader<Console<impl Write>>,
) -> io::Result<()> {
    let squares = board.tiles().len();
    writeln!(console.get_mut().output, "Enter {squares} numbers making up initial board:")?;
    let count = board.read_board(console)?;
    if count < squares {
        writeln!(console.get_mut().output, "Warning readBoard read only {count} numbers")?;
    }
    Ok(())
}

/// Under `stty -icanon` no Enter is echoed, so the game must start the next line itself.
#[cfg(unix)]
fn keys_arrive_without_enter() -> bool {
    use rustix::termios::{LocalModes, tcgetattr};
    tcgetattr(io::stdin()).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}

#[cfg(not(unix))]
fn keys_arrive_without_enter() -> bool {
    false
}
