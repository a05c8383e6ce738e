//! The cows-and-bulls game.

fn main() -> std::process::ExitCode {
    dryrun_games::cowbull::main()
}
