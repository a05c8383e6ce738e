//! Gathers a program's modules without parsing its imports: a file comes along if a file that came
//! already has its name as a word. Other programs in the same folder stay behind.

use crate::model::Language;
use crate::submission::names::{self, folder, stem};
use crate::submission::overlay::Overlay;
use crate::submission::sources::{OrObstacle, Sources};
use bstr::ByteSlice;
use regex::bytes::Regex;
use std::collections::{BTreeSet, HashMap};

/// The file in which a Python package starts.
pub const PACKAGE_MAIN: &str = "__main__.py";

const PYTHON: Modules = Modules {
    language: Language::Python,
    index: "__init__",
    data: &[".txt", ".json", ".csv"],
    import: r"(?m)(^|[;:])[ \t]*(from[ \t]+[\w.]+[ \t]+)?import[ \t]+(\([^)]*\)|[\w., \t]+|\*)",
};
const JAVASCRIPT: Modules = Modules {
    language: Language::JavaScript,
    index: "index",
    data: &[".json"],
    import: r#"\b(from|import|require)\s*\(?\s*["'`]\.[^"'`]*"#,
};
pub(super) const RUST: Modules = Modules {
    language: Language::Rust,
    index: "mod",
    data: &[".txt"],
    import: r"(?m)^[\w() \t]*\bmod\s+\w+",
};

pub(super) fn python(overlay: &Overlay, entry: &str) -> OrObstacle<Sources> {
    let mut sources = PYTHON.gather(overlay, entry)?;
    // A relative import runs this without naming it.
    let package = format!("{}__init__.py", folder(entry));
    let is_in_package =
        names::file_name(entry) == PACKAGE_MAIN || imports_relatively(&sources.files[entry]);
    if is_in_package && overlay.tree.path(&package).is_some() {
        for name in PYTHON.gather(overlay, &package)?.files.keys() {
            overlay.bring(name, &mut sources)?;
        }
    }
    Ok(sources)
}

pub fn imports_relatively(python: &[u8]) -> bool {
    python.lines_with_terminator().any(|line| line.trim_ascii_start().starts_with(b"from ."))
}

pub(super) fn javascript(overlay: &Overlay, entry: &str) -> OrObstacle<Sources> {
    let mut sources = JAVASCRIPT.gather(overlay, entry)?;
    if let Some(own) = manifests(entry).iter().find(|name| overlay.tree.path(name).is_some()) {
        overlay.bring(own, &mut sources)?;
    }
    Ok(sources)
}

/// Where a program's package.json may be, the nearest first.
pub fn manifests(entry: &str) -> [String; 2] {
    [format!("{}package.json", folder(entry)), "package.json".into()]
}

/// `starts` are the files to begin with, and `named` every other with the names that it goes by.
pub(super) fn closure<'a>(
    starts: Vec<&'a str>,
    named: impl Iterator<Item = (&'a str, Vec<String>)>,
    mut bring: impl FnMut(&'a str) -> OrObstacle<Vec<u8>>,
) -> OrObstacle<()> {
    let mut by_word: HashMap<String, Vec<&str>> = HashMap::new();
    for (file, words) in named {
        words.into_iter().for_each(|word| by_word.entry(word).or_default().push(file));
    }
    let (mut pending, mut seen) = (starts, BTreeSet::new());
    while let Some(file) = pending.pop() {
        if seen.insert(file) {
            let text = bring(file)?;
            let text = String::from_utf8_lossy(&text);
            pending.extend(words(&text).filter_map(|word| by_word.remove(word)).flatten());
        }
    }
    Ok(())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

/// How the modules of one language are found. Each goes by its file's name.
pub(super) struct Modules {
    language: Language,
    /// A file with this stem goes by its folder's name.
    index: &'static str,
    /// The endings of other files that a program may load.
    data: &'static [&'static str],
    /// A regular expression for the statements that name a module.
    import: &'static str,
}

impl Modules {
    pub fn gather(&self, overlay: &Overlay, entry: &str) -> OrObstacle<Sources> {
        let recipe = overlay.recipe;
        let is_module = |name: &&str| Language::of(name) == Some(self.language);
        // Staff's main, which tests the student's functions, starts in place of the student's own.
        let is_main = |name: &&str| stem(name) == "main" || stem(name) == stem(&recipe.program);
        let provided = || overlay.provided.iter().map(String::as_str);
        let mut sources = Sources::default();
        sources.start = provided().filter(is_module).find(is_main).unwrap_or(entry).into();
        sources.units = vec![entry.into()];
        let declared = overlay.tree.names().filter(|_| !recipe.files.is_empty());
        let starts = declared.chain(provided()).chain([entry]).collect();
        // What is handed out must not take a file along for a word in a comment, or a variable.
        let is_exact = recipe.is_handed_out && recipe.files.is_empty();
        let is_data = |name: &str| {
            self.data.iter().any(|ending| name.ends_with(ending))
                && (!is_exact || self.language == Language::JavaScript)
        };
        let candidates = overlay.tree.names().filter(|name| is_module(name) || is_data(name));
        let named = candidates
            .map(|name| (name, words(self.own_name(name)).take(1).map(String::from).collect()));
        let import = if is_exact { Regex::new(self.import).ok() } else { None };
        let mut imported = BTreeSet::new();
        closure(starts, named, |name| {
            let below = name.strip_prefix(folder(entry)).unwrap_or(name);
            if name == entry {
                overlay.bring(name, &mut sources)?;
            } else if (is_exact && !words(folder(below)).all(|part| imported.contains(part)))
                || !overlay.bring_if_fit(name, &mut sources)?
            {
                return Ok(Vec::new());
            }
            let Some(import) = &import else { return Ok(sources.files[name].clone()) };
            let statements = import.find_iter(&sources.files[name]).map(|found| found.as_bytes());
            let statements = Vec::from_iter(statements).join(&b'\n');
            imported.extend(words(&String::from_utf8_lossy(&statements)).map(String::from));
            Ok(statements)
        })?;
        Ok(sources)
    }

    fn own_name<'a>(&self, name: &'a str) -> &'a str {
        if stem(name) == self.index {
            names::file_name(folder(name).trim_end_matches('/'))
        } else {
            stem(name)
        }
    }
}
