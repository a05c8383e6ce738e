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
//! | `z` | The program has ended. The sites are those of its last read |

mod marks;

pub use marks::{Mark, MarkKind, take_marks};

use super::builder::Builder;
use super::hooks::{FOLDER, Hook};
use super::own_lines::own_line;
use super::step::LIMITS;
use super::variants::optimises;
use crate::error::Result;
use crate::exec::{BUILT, Mode, WORK};
use crate::model::{Command, Invocation, Language, Pairs, SourceLine, Variant};
use crate::submission::{Form, Sources, kinds};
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

impl Builder {
    /// The command with its tracer, which marks what is printed near byte `at` of stdout or stderr.
    pub fn traced(
        &self,
        invocation: &mut Invocation,
        descriptor: i32,
        at: usize,
    ) -> Result<Option<Command>> {
        let language = self.program.language().filter(|_| !self.program.is_for_another_compiler());
        let language = language.map(|one| if one.is_c() { Language::C } else { one });
        let Some(language) = language else { return Ok(None) };
        let Some(mut command) = self.with_lines(&invocation.define)? else { return Ok(None) };
        if !self.load(&TRACER, language, &mut command, invocation)? {
            return Ok(None);
        }
        let from = at.saturating_sub(LOOK_BACK);
        command.env.insert("DRYRUN_TRACE".into(), format!("{descriptor} {from} {at}"));
        if invocation.is_piped() {
            command.env.insert("DRYRUN_TRACE_INPUT".into(), format!("{WORK}/{FOLDER}/input"));
            let input = invocation.input.clone();
            Arc::make_mut(&mut invocation.program_files).insert(format!("{FOLDER}/input"), input);
        }
        invocation.limits.output += MARK_BYTES;
        Ok(Some(command))
    }

    /// For the sites of each mark, the innermost line that the student wrote.
    pub fn lines_at(&self, define: &Pairs, marks: &[&[String]]) -> Result<Vec<Option<SourceLine>>> {
        let mut places = marks.concat();
        if self.program.is_c() && !places.is_empty() {
            places = self.look_up(define, places)?;
        }
        let mut places = places.iter();
        let innermost = |sites: &&[String]| {
            let own = Vec::from_iter(places.by_ref().take(sites.len()));
            own.into_iter().find_map(|place| own_line(place, self.program.sources()?))
        };
        Ok(marks.iter().map(innermost).collect())
    }

    /// A build that knows its lines, and in which no optimiser has merged two calls.
    fn with_lines(&self, define: &Pairs) -> Result<Option<Command>> {
        let recipe = self.toolchain.recipe();
        let is_plain_c = matches!(self.program.form, Form::Sources(Language::C, _))
            && recipe.compiler.is_empty()
            && !optimises(&self.toolchain.tool(Language::C, &Sources::default())?, recipe);
        let is_judged = is_plain_c || !self.program.is_c();
        let variant = if is_judged { Variant::Judged } else { Variant::Debugging };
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

    /// Addresses as `FILE:LINE`. The program wrote the tables for that, so they are read in the sandbox.
    fn look_up(&self, define: &Pairs, addresses: Vec<String>) -> Result<Vec<String>> {
        let Some(program) = self.with_lines(define)? else { return Ok(Vec::new()) };
        let mut command = self.toolchain.tools.find("addr2line")?;
        command.args.extend(["-e".into(), program.path.into()]);
        let command = Command { built: program.built, is_interpreter: true, ..command };
        let input = (addresses.join("\n") + "\n").into_bytes();
        let invocation = Invocation { input, limits: LIMITS, ..Invocation::default() };
        let ran = self.executor.run((&command, &invocation), Mode::Plain, |_, _| Ok(()))?;
        let said = ran.map(|run| run.transcript.stdout).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let places = said.lines().filter_map(|line| line.split(" (discriminator").next());
        Ok(places.map(String::from).collect())
    }
}
