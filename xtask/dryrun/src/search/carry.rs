//! What a varied case expects: as much as its test does, of what the reference now prints.
//!
//! A test that leaves the prompt to the student must not hold it against them on another input.

use crate::model::{
    Comparison, Demand, Ending, Expectation, ExpectedEnding, Pattern, Rules, Stream, Transcript,
    wildcard,
};
use regex::bytes::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

/// `before` is what the reference printed for the test. `None` if there is no telling.
pub fn carried(
    stated: &Expectation,
    [before, now]: [&Transcript; 2],
    rules: &Rules,
) -> Option<Expectation> {
    let outputs = |stream: &Stream| Some([output(before, stream)?, output(now, stream)?]);
    let whole = |stream: Stream, stated: &[u8]| {
        if rules.comparison == Comparison::Wildcards && wildcard::is_in(stated) {
            with_new_words(stated, outputs(&stream)?, <[u8]>::to_vec)
        } else {
            output(now, &stream).map(<[u8]>::to_vec)
        }
    };
    let if_stated = |stream: Stream, stated: &Option<Vec<u8>>| {
        stated.as_ref().map_or(Some(None), |text| whole(stream, text).map(Some))
    };
    let escaped = |word: &[u8]| regex::escape(&String::from_utf8_lossy(word)).into_bytes();
    let pattern = |Pattern { stream, demand }: &Pattern| {
        let both = outputs(stream)?;
        let demand = match demand {
            Demand::Contains(text) => Demand::Contains(with_new_words(text, both, <[u8]>::to_vec)?),
            Demand::Lacks(_) => demand.clone(),
            Demand::Matches(regex) => {
                let text = with_new_words(regex.as_str().as_bytes(), both, escaped)?;
                Demand::Matches(Demand::regex(str::from_utf8(&text).ok()?, rules.ignore.case).ok()?)
            }
        };
        Some(Pattern { stream: stream.clone(), demand })
    };
    let file = |(name, text): &(String, Vec<u8>)| {
        Some((name.clone(), whole(Stream::File(name.clone()), text)?))
    };
    let ending = match (stated.ending, &now.ending) {
        (Some(ExpectedEnding::Nonzero), Ending::Exit(0)) => Some(ExpectedEnding::Status(0)),
        (Some(ExpectedEnding::Status(_)), Ending::Exit(status)) => {
            Some(ExpectedEnding::Status(*status))
        }
        (same, _) => same,
    };
    Some(Expectation {
        stdout: if_stated(Stream::Stdout, &stated.stdout)?,
        stderr: if_stated(Stream::Stderr, &stated.stderr)?,
        files: Some(stated.files.iter().flatten().map(file).collect::<Option<_>>()?),
        patterns: stated.patterns.iter().map(pattern).collect::<Option<_>>()?,
        ending,
    })
}

fn output<'a>(transcript: &'a Transcript, stream: &Stream) -> Option<&'a [u8]> {
    match stream {
        Stream::Stdout => Some(&transcript.stdout),
        Stream::Stderr => Some(&transcript.stderr),
        Stream::File(name) => {
            transcript.files.iter().find(|(own, _)| own == name).map(|(_, text)| &text[..])
        }
    }
}

/// The text with each word that changed between two outputs changed likewise. The outputs must be
/// alike but for such words.
fn with_new_words(
    text: &[u8],
    outputs: [&[u8]; 2],
    spell: impl Fn(&[u8]) -> Vec<u8>,
) -> Option<Vec<u8>> {
    // An escape or a repetition in a regular expression is passed over whole.
    const PATTERN: &str =
        r"\\[A-Za-z]|\{[0-9,]+\}|\[[^\]\s]*-[^\]\s]*\]|(\B-)?[0-9]+(\\?\.[0-9]+)?|\p{L}+";
    static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());
    let word = WORD.as_ref()?;
    let [before, now] =
        outputs.map(|output| Vec::from_iter(word.find_iter(output).map(|found| found.as_bytes())));
    if before.len() != now.len() {
        return None;
    }
    let mut changed = HashMap::new();
    for (old, new) in before.into_iter().zip(now).filter(|(old, new)| old != new) {
        changed.entry(spell(old)).or_insert_with(Vec::new).push(spell(new));
    }
    let mut is_clear = true;
    let replaced = word.replace_all(text, |found: &Captures<'_>| {
        let own = found[0].to_vec();
        let Some(new) = changed.get(&own).or_else(|| changed.get(&spell(&own))) else { return own };
        is_clear &= new.iter().all(|one| *one == new[0]);
        new[0].clone()
    });
    let replaced = replaced.into_owned();
    is_clear.then_some(replaced)
}
