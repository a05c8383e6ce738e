//! The command line, as clap reads it. Most commands' flags are the fields of the request that their room takes.

use crate::class::{self, pack};
use crate::ops::{add, init, record, run, show};
use crate::project::{Options, SUBCOMMANDS, Selection};
use crate::report::Outputs;
use crate::search::{hunt, strength};
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  dryrun init todo --run \"python -m todo\"   start a suite for your own project
  dryrun add todo empty-list -- list        save a run as a test
  dryrun                                    run the tests
  dryrun review                             accept or reject what changed
  dryrun 2048                               test 2048.c, or 2048, in this folder
  dryrun 2048 41                            one test, explained in full
  dryrun 2048 3-7 merge                     a range, and each test with \"merge\" in its name
  dryrun 2048 moveLeft --watch              one topic, again on each save
  dryrun show 2048 41 --into debug          one test, ready for gdb
  dryrun 2048 --program mine.c              test another source file or executable
  dryrun hunt 2048 --reference PATH         search for a mistake that the tests miss

Exit status: 0 all passed; 1 a test failed; 2 the run could not be made.
The manual starts at README.md, in the repository or in share/doc/dryrun of an archive or a wheel.";

/// Checks a console program against its recorded output, in a sandbox.
#[derive(Parser)]
#[command(name = "dryrun", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: run::Request,
    #[command(flatten)]
    pub shared: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run tests (the default)
    #[command(after_help = EXAMPLES)]
    Run(run::Request),
    /// Show the suites, or one suite's tests
    #[command(after_help = "Examples:\n  dryrun list\n  dryrun list 2048 merge")]
    List(Selection),
    /// Print one test's input and what it expects
    #[command(
        after_help = "Examples:\n  dryrun show 2048 41\n  dryrun show 2048 41 --into debug && debug/run.sh gdb"
    )]
    Show(show::Request),
    /// Record transcripts from the reference program
    #[command(
        after_help = "Examples:\n  dryrun record sort 41\n  dryrun record sort --reference /usr/bin/sort\n  dryrun record sort --check"
    )]
    Record(record::Request),
    /// Accept or reject changed snapshots
    #[command(after_help = "Examples:\n  dryrun review\n  dryrun review cowbull --accept")]
    Review(Review),
    /// Search for an input on which the program differs from the reference
    #[command(
        after_help = "Examples:\n  dryrun hunt sort --program mine.c --save\n  dryrun hunt sort --from 30\n  dryrun hunt sort --class class.zip\n  dryrun hunt 2048 --reference ~/.local/bin/2048"
    )]
    Hunt(hunt::Request),
    /// Plant small mistakes in the reference, and count those that the suite catches
    #[command(
        after_help = "Examples:\n  dryrun strength sort --time 60s\n  dryrun strength sort --save"
    )]
    Strength(strength::Request),
    /// Mark a class, from its download to the sheet to upload
    #[command(
        after_help = "Examples:\n  dryrun mark 2048 submissions --csv marks.csv --roster tutors.csv --html class.html\n  dryrun mark 2048 moodle.zip --csv marks.csv --gradebook sheet.csv --upload filled.csv --feedback feedback.zip"
    )]
    Mark(class::Request),
    /// Zip a suite to hand out, without its secrets, or for Gradescope
    #[command(
        after_help = "Examples:\n  dryrun pack 2048 --for students --out tests.zip\n  dryrun pack 2048 --for gradescope --out autograder.zip"
    )]
    Pack(pack::Request),
    /// Merge the JSON of shards into any report
    #[command(after_help = "Example:\n  dryrun report 1.json 2.json --junit all.xml")]
    Report(Report),
    /// Start a suite
    #[command(
        after_help = "Examples:\n  dryrun init todo --run \"python -m todo\"\n  dryrun init wordcount --reference model.py"
    )]
    Init(init::Request),
    /// Run the program once, and save that as a test
    #[command(
        after_help = "Examples:\n  dryrun add todo empty-list -- list\n  echo milk | dryrun add todo piped -- add --from items.txt\n  dryrun add 2048 short-game --terminal -- 7"
    )]
    Add(add::Request),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example, as a line of ~/.bashrc:\n  eval \"$(dryrun completions bash)\""
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub selection: Selection,
    /// Accept every pending snapshot without asking
    #[arg(long, conflicts_with = "reject")]
    pub accept: bool,
    /// Reject every pending snapshot without asking
    #[arg(long)]
    pub reject: bool,
}

#[derive(Args)]
pub struct Report {
    /// What --json wrote, for every shard
    #[arg(required = true, value_name = "JSON")]
    pub parts: Vec<PathBuf>,
    /// Write the gradebook of a marked class
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub reports: Outputs,
}

/// Moves a subcommand in front of the flags that precede it, where clap needs it to be.
pub fn subcommand_first(mut args: Vec<OsString>) -> Vec<OsString> {
    if let Some(first) = first_plain_word(&args)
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

/// The position of the first word that is neither a flag nor a flag's value.
fn first_plain_word(args: &[OsString]) -> Option<usize> {
    let cli = Cli::command();
    let all =
        cli.get_subcommands().flat_map(clap::Command::get_arguments).chain(cli.get_arguments());
    let mut with_value = Vec::<OsString>::new();
    for flag in all.filter(|flag| flag.get_action().takes_values()) {
        with_value.extend(flag.get_long().map(|long| format!("--{long}").into()));
        with_value.extend(flag.get_short().map(|short| format!("-{short}").into()));
    }
    let is_value = |at: usize| at > 0 && with_value.contains(&args[at - 1]);
    (0..args.len()).find(|&at| !is_flag(&args[at]) && !is_value(at))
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
