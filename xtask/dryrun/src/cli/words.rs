//! What has to be read from the command line before clap can.

use super::args::Cli;
use crate::suite::SUBCOMMANDS;
use clap::CommandFactory;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Suites could bear these names before they were subcommands, and still run by them. Each comes
/// with how many words follow it as a subcommand, the first of which is a suite.
const LATER_SUBCOMMANDS: [(&str, usize); 3] = [("show", 2), ("pack", 1), ("strength", 1)];

/// Moves a subcommand in front of the flags that precede it, where clap needs it to be.
/// `suite_names` gets the root that was named, if one was.
pub fn subcommand_first(
    mut args: Vec<OsString>,
    suite_names: impl FnOnce(Option<&Path>) -> Vec<String>,
) -> Vec<OsString> {
    let plain = plain_positions(&args);
    let Some(&first) = plain.first() else { return args };
    let is_among = |at: usize, names: &[&str]| names.iter().any(|name| args[at] == *name);
    if let Some((_, operands)) = LATER_SUBCOMMANDS.iter().find(|(name, _)| args[first] == *name) {
        let suites = suite_names(value_of("--root", &args).as_deref());
        let suites = Vec::from_iter(suites.iter().map(String::as_str));
        let has_operands = plain.len() == 1 + operands && is_among(plain[1], &suites);
        if is_among(first, &suites) && !has_operands {
            args.insert(0, "run".into());
            return args;
        }
    } else if !is_among(first, &SUBCOMMANDS) {
        return args;
    }
    args[..=first].rotate_right(1);
    args
}

/// For a flag that matters even when the command line is wrong.
pub fn value_of(flag: &str, args: &[OsString]) -> Option<PathBuf> {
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
