//! What has to be read from the command line before clap can.

use super::args::Cli;
use crate::project::SUBCOMMANDS;
use clap::CommandFactory;
use std::ffi::OsString;
use std::path::PathBuf;

/// Moves a subcommand in front of the flags that precede it, where clap needs it to be.
pub fn subcommand_first(mut args: Vec<OsString>) -> Vec<OsString> {
    if let Some(&first) = plain_positions(&args).first()
        && SUBCOMMANDS.iter().any(|name| args[first] == *name)
    {
        args[..=first].rotate_right(1);
    }
    args
}

/// For a flag that matters even when the command line is wrong.
pub fn value_of(flag: &str, args: &[OsString]) -> Option<PathBuf> {
    // What follows `--` is for the program under test.
    let args = args.split(|arg| arg == "--").next()?;
    let attached = args.iter().find_map(|arg| arg.to_str()?.strip_prefix(flag)?.strip_prefix('='));
    let apart = || args.windows(2).find(|pair| pair[0] == flag && !is_flag(&pair[1]));
    attached.map(PathBuf::from).or_else(|| Some(PathBuf::from(&apart()?[1])))
}

/// Where the words are that are neither flags nor their values.
fn plain_positions(args: &[OsString]) -> Vec<usize> {
    let cli = Cli::command();
    let flags =
        cli.get_subcommands().flat_map(clap::Command::get_arguments).chain(cli.get_arguments());
    let with_value: Vec<String> = flags
        .filter(|flag| flag.get_action().takes_values())
        .flat_map(|flag| {
            [
                flag.get_long().map(|long| format!("--{long}")),
                flag.get_short().map(|short| format!("-{short}")),
            ]
        })
        .flatten()
        .collect();
    let is_value =
        |at: usize| at > 0 && with_value.iter().any(|flag| args[at - 1] == flag.as_str());
    (0..args.len()).filter(|&at| !is_flag(&args[at]) && !is_value(at)).collect()
}

fn is_flag(word: &OsString) -> bool {
    word.as_encoded_bytes().starts_with(b"-") && word != "--"
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_subcommand_is_known_as_one() {
        let cli = Cli::command();
        let names = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
        assert_eq!(BTreeSet::from_iter(names), BTreeSet::from(SUBCOMMANDS));
    }
}
