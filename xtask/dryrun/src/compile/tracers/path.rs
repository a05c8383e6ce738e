//! From a tracer's counts to the student's lines, each with how often it ran.

use super::marks::{Mark, MarkKind};
use crate::compile::builder::Builder;
use crate::compile::own_lines::{own_line, without_discriminator};
use crate::error::Result;
use crate::model::{Command, SourceLine, Visited};
use std::collections::{BTreeMap, HashMap};

/// Of a line's many reads, the first and the last few are shown.
const READS_AT_EACH_END: usize = 3;
/// As in tracer.c.
const MOST_STORED: usize = 300;

/// Code that runs from its start to its end, or a line of Python.
struct Block<'a> {
    function: &'a str,
    /// Each is `FILE:LINE`.
    places: Vec<&'a str>,
    /// Whether its function may start with it.
    is_first: bool,
}

type Reads = BTreeMap<(String, usize), (SourceLine, String)>;

/// What the marks say of one line.
struct Count<'a> {
    times: usize,
    /// As in `Visited`.
    function: usize,
    values: &'a [u8],
}

/// The number of a function that was already running when the counting began, and so comes last.
const ALREADY_RUNNING: usize = usize::MAX;

impl Builder {
    /// Empty if the tracer counted nothing.
    pub fn path(&self, traced: &Command, marks: &[Mark]) -> Result<Vec<Visited>> {
        let counted = Vec::from_iter(
            marks.iter().filter(|mark| mark.kind == MarkKind::Counted && !mark.sites.is_empty()),
        );
        let Some(sources) = self.program.sources().filter(|_| !counted.is_empty()) else {
            return Ok(Vec::new());
        };
        let listing;
        let blocks = if self.program.is_c() {
            let objdump = ["objdump", "--disassemble", "--line-numbers", "--no-show-raw-insn"];
            listing = self.read_with(traced, &objdump, String::new())?;
            blocks_in(&listing)
        } else {
            counted.iter().map(|mark| (&*mark.sites[0], line_as_a_block(mark))).collect()
        };
        let mut reads = self.reads(traced, marks)?;
        let mut path = Vec::new();
        for (place, Count { times, function, values }) in counts(&counted, &blocks) {
            let Some(line) = own_line(place, sources) else { continue };
            let read = reads.remove(&(line.file.clone(), line.line));
            let is_a_read = read.is_some();
            let values = read.map_or(String::from_utf8_lossy(values).into(), |(_, words)| words);
            path.push(Visited { line, times: times as u64, function, values, is_a_read });
        }
        // A step starts after its prompt, and so may start in the middle of the block that reads it.
        for (line, values) in reads.into_values() {
            path.push(Visited {
                line,
                times: 1,
                function: ALREADY_RUNNING,
                values,
                is_a_read: true,
            });
        }
        Ok(path)
    }

    /// What the reads of each line stored, in words, by its file and its number.
    fn reads(&self, traced: &Command, marks: &[Mark]) -> Result<Reads> {
        let stored = Vec::from_iter(marks.iter().filter(|mark| mark.kind == MarkKind::Stored));
        let lines =
            self.lines_at(traced, &Vec::from_iter(stored.iter().map(|mark| &mark.sites[..])))?;
        let mut by_line = BTreeMap::new();
        for (mark, line) in stored.iter().zip(lines) {
            let Some(line) = line else { continue };
            let (_, values) =
                by_line.entry((line.file.clone(), line.line)).or_insert((line, Vec::new()));
            values.push(String::from_utf8_lossy(&mark.format));
        }
        let in_words = |(place, (line, mut values)): (_, (_, Vec<_>))| {
            // If the tracer stopped telling, the last that it told were not the last.
            let last = if stored.len() < MOST_STORED { READS_AT_EACH_END } else { 0 };
            if values.len() > 2 * READS_AT_EACH_END {
                values.splice(READS_AT_EACH_END..values.len() - last, ["…".into()]);
            }
            (place, (line, format!("read {}", values.join(", "))))
        };
        Ok(by_line.into_iter().map(in_words).collect())
    }
}

/// By `FILE:LINE`. A line that never ran is there too, if its function was seen to start.
fn counts<'a>(
    counted: &[&'a Mark],
    blocks: &HashMap<&str, Block<'a>>,
) -> BTreeMap<&'a str, Count<'a>> {
    let (mut functions, mut lines) = (HashMap::new(), BTreeMap::new());
    for mark in counted {
        let Some(block) = blocks.get(&*mark.sites[0]) else { continue };
        let number = if block.is_first { functions.len() } else { ALREADY_RUNNING };
        let function = *functions.entry(block.function).or_insert(number);
        for &place in &block.places {
            let count =
                lines.entry(place).or_insert(Count { times: 0, function, values: &mark.format });
            count.times = count.times.max(mark.position.unwrap_or(0));
        }
    }
    functions.retain(|_, number| *number != ALREADY_RUNNING);
    for block in blocks.values() {
        let Some(&function) = functions.get(block.function) else { continue };
        for &place in &block.places {
            lines.entry(place).or_insert(Count { times: 0, function, values: b"" });
        }
    }
    lines
}

fn line_as_a_block(mark: &Mark) -> Block<'_> {
    let function = mark.sites.get(1).map_or("", String::as_str);
    Block { function, places: vec![&mark.sites[0]], is_first: true }
}

/// By the address that its call of the tracer returns to. What follows a jump and makes no such call
/// is in no block, since nothing says whether it ran.
fn blocks_in(listing: &str) -> HashMap<&str, Block<'_>> {
    let (mut blocks, mut function, mut place) = (HashMap::new(), "", "");
    let (mut open, mut has_called, mut is_first) = (None, false, false);
    for line in listing.lines() {
        let Some((address, instruction)) = line.trim_start().split_once(":\t") else {
            match line.strip_suffix(">:") {
                Some(name) => (function, place, open, is_first) = (name, "", None, true),
                None if !line.ends_with(':') => place = without_discriminator(line),
                None => {}
            }
            continue;
        };
        if instruction.contains("<__sanitizer_cov_trace_pc") {
            has_called = true;
            continue;
        }
        if std::mem::take(&mut has_called) {
            blocks.insert(
                address,
                Block { function, places: Vec::new(), is_first: std::mem::take(&mut is_first) },
            );
            open = Some(address);
        }
        let name = instruction.split_whitespace().next().unwrap_or_default();
        // A compiler merges and skips bare jumps, so it cannot be told how often a `break` ran.
        let does_work = !["jmp", "b", "nop"].contains(&name);
        if let Some(block) = open.and_then(|address| blocks.get_mut(address)).filter(|_| does_work)
        {
            block.places.push(place);
            block.places.dedup();
        }
        // The first is how x86 names its jumps, and the others how ARM does.
        if ["j", "b.", "cb", "tb"].iter().any(|start| name.starts_with(start))
            || ["b", "ret"].contains(&name)
        {
            open = None;
        }
    }
    blocks
}
