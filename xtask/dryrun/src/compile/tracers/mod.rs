//! Makes a program say, in its own output, which of its lines prints and reads.
//!
//! A tracer for each language puts marks among the text. Being in the same stream, they stay in place
//! whatever is buffered. A mark is `\x1e`, its fields with `\x1d` between them, and `\x1f`. The fields
//! are its kind, how many bytes of input have been used or -1, any scanf format, and the sites of the
//! calls, innermost first, with `\x1c` between them. A site is `FILE:LINE`, or an address.
//!
//! | Kind | Meaning |
//! |---|---|
//! | `o`, `c` | Before and after what one call prints. `c` has no other field |
//! | `r` | In place of `o`, for the value of a test's call. The site is where its function returned |
//! | `e` | One of the first three reads at the end of the input |
//! | `f` | The first conversion that failed |
//! | `s` | What a read stored, in place of a format |
//! | `n` | At the end, or now and then in a run that has none: how often a line or a block ran, in place of the input used, and any values in place of a format. They come in the order of first runs. Python gives its function as a second site |
//! | `z` | The program has ended. The sites are those of its last read |

mod marks;
mod path;

pub use marks::{Mark, MarkKind, take_marks};

use super::builder::Builder;
use super::hooks::{FOLDER, Hook};
use super::own_lines::{own_line, without_discriminator};
use super::step::LIMITS;
use super::variants::optimises;
use crate::error::Result;
use crate::exec::{BUILT, Mode, WORK};
use crate::model::{Command, Invocation, Language, Pairs, SourceLine, Variant};
use crate::submission::{Form, Sources, kinds};
use std::ops::RangeInclusive;
use std::sync::Arc;

const TRACER: Hook = Hook {
    name: "tracer",
    c: Some(include_str!("tracer.c")),
    python: include_str!("tracer.py"),
    javascript: include_str!("tracer.js"),
    java: ("DryrunTracer", include_str!("DryrunTracer.java")),
};
/// A call is marked if it starts no further than this before the byte of interest.
const LOOK_BACK: usize = 8 << 10;
/// The most that the marks add to the output.
const MARK_BYTES: u64 = 32 << 20;

/// A run that never ends gives its counts after this many steps, and then ever more seldom.
const STEPS_BEFORE_A_COUNT: u32 = 8192;

/// The part of a run in which lines are counted.
pub struct Followed {
    /// How much the traced stream holds meanwhile.
    pub lengths: RangeInclusive<usize>,
    pub is_endless: bool,
}

impl Builder {
    /// The command with its tracer, which marks what is printed near byte `at` of stdout or stderr.
    pub fn traced(
        &self,
        invocation: &mut Invocation,
        (descriptor, at): (i32, usize),
        followed: Option<Followed>,
    ) -> Result<Option<Command>> {
        let language = self.program.language().filter(|_| !self.program.is_for_another_compiler());
        let language = language.map(|one| if one.is_c() { Language::C } else { one });
        let Some(language) = language else { return Ok(None) };
        let Some(mut command) = self.with_lines(&invocation.define, followed.is_some())? else {
            return Ok(None);
        };
        if !self.load(&TRACER, language, &mut command, invocation)? {
            return Ok(None);
        }
        let from = at.saturating_sub(LOOK_BACK);
        command.env.insert("DRYRUN_TRACE".into(), format!("{descriptor} {from} {at}"));
        if let Some(Followed { lengths, is_endless }) = followed {
            let first_count = if is_endless { STEPS_BEFORE_A_COUNT } else { 0 };
            let words = format!("{} {} {first_count}", lengths.start(), lengths.end());
            command.env.insert("DRYRUN_FOLLOW".into(), words);
        }
        if invocation.is_piped() {
            command.env.insert("DRYRUN_TRACE_INPUT".into(), format!("{WORK}/{FOLDER}/input"));
            let input = invocation.input.clone();
            Arc::make_mut(&mut invocation.program_files).insert(format!("{FOLDER}/input"), input);
        }
        invocation.limits.output += MARK_BYTES;
        Ok(Some(command))
    }

    /// For the sites of each mark, the innermost line that the student wrote.
    pub fn lines_at(
        &self,
        traced: &Command,
        marks: &[&[String]],
    ) -> Result<Vec<Option<SourceLine>>> {
        let mut places = marks.concat();
        if self.program.is_c() && !places.is_empty() {
            places = self.look_up(traced, places)?;
        }
        let mut places = places.iter();
        let innermost = |sites: &&[String]| {
            let own = Vec::from_iter(places.by_ref().take(sites.len()));
            own.into_iter().find_map(|place| own_line(place, self.program.sources()?))
        };
        Ok(marks.iter().map(innermost).collect())
    }

    /// A build that knows its lines, and in which no optimiser has merged two calls.
    fn with_lines(&self, define: &Pairs, counts: bool) -> Result<Option<Command>> {
        let recipe = self.toolchain.recipe();
        let is_plain_c = matches!(self.program.form, Form::Sources(Language::C, _))
            && recipe.compiler.is_empty()
            && !optimises(&self.toolchain.tool(Language::C, &Sources::default())?, recipe);
        let is_judged = is_plain_c || !self.program.is_c();
        let can_count = matches!(self.program.form, Form::Sources(Language::C | Language::Cpp, _));
        let variant = match (
            counts && can_count && self.get(Variant::Counting, define)?.is_ok(),
            is_judged,
        ) {
            (true, _) => Variant::Counting,
            (false, true) => Variant::Judged,
            (false, false) => Variant::Debugging,
        };
        let Ok(command) = self.get(variant, define)? else { return Ok(None) };
        let mut command = Command::clone(&command);
        if self.program.is_c() {
            let file = command.built.iter().zip(command.path.strip_prefix(BUILT)).next();
            if !file.is_some_and(|(built, name)| kinds::is_binary(&built.join(name))) {
                return Ok(None);
            }
            // AddressSanitizer otherwise insists on being loaded first.
            let options = command.env.entry("ASAN_OPTIONS".into()).or_default();
            options.push_str(":verify_asan_link_order=0");
        }
        Ok(Some(command))
    }

    /// Addresses as `FILE:LINE`.
    fn look_up(&self, traced: &Command, addresses: Vec<String>) -> Result<Vec<String>> {
        let said = self.read_with(traced, &["addr2line", "-e"], addresses.join("\n") + "\n")?;
        Ok(said.lines().map(|line| without_discriminator(line).into()).collect())
    }

    /// What a tool says of the executable. The program wrote its tables, so they are read in the sandbox.
    fn read_with(&self, traced: &Command, words: &[&str], input: String) -> Result<String> {
        let mut command = self.toolchain.tools.find(words[0])?;
        command.args.extend(words[1..].iter().map(Into::into).chain([traced.path.clone().into()]));
        let command = Command { built: traced.built.clone(), is_interpreter: true, ..command };
        let invocation =
            Invocation { input: input.into(), limits: LIMITS, ..Invocation::default() };
        let ran = self.executor.run((&command, &invocation), Mode::Plain, |_, _| Ok(()))?;
        Ok(String::from_utf8_lossy(&ran.map(|run| run.transcript.stdout).unwrap_or_default())
            .into())
    }
}
