//! The console 2048.

fn main() -> std::process::ExitCode {
    dryrun_games::game2048::main()
}
