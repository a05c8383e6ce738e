//! The files of a Java program. What each declares says what it must be called, and which class starts.

use super::{modules, preprocessor};
use crate::model::Language;
use crate::submission::names::{file_name, folder, stem};
use crate::submission::overlay::Overlay;
use crate::submission::sources::{OrObstacle, Sources};
use crate::{files, text};
use std::collections::BTreeMap;
use std::path::Path;

/// How many of the folders above a file are those of its package.
pub(super) fn package_depth(file: &Path) -> usize {
    let outline = Outline::of(&files::read_saved(file, files::MAX_TEXT).unwrap_or_default());
    let below = outline.package.unwrap_or_default().replace('.', "/");
    if file.with_file_name("").ends_with(&below) {
        Path::new(&below).components().count()
    } else {
        0
    }
}

pub(super) fn gather(overlay: &Overlay, entry: &str) -> OrObstacle<Sources> {
    let (recipe, is_provided) = (overlay.recipe, |name: &str| overlay.provided.contains(name));
    let mut names = Vec::from_iter(overlay.tree.names());
    names.retain(|name| Language::of(name) == Some(Language::Java));
    // Of two files for one class, staff's wins, and then the one nearest to the program.
    names.sort_by_key(|&name| {
        (!is_provided(name), name != entry, folder(name) != folder(entry), name.len())
    });
    let mut classes: BTreeMap<String, (Outline, &str)> = BTreeMap::new();
    for name in names {
        let text =
            if name == entry { Some(overlay.read(name)?) } else { overlay.read_if_fit(name)? };
        let Some(outline) = text.map(|text| Outline::of(&text)) else { continue };
        let proper = outline.proper_name(name);
        // What is handed out takes no class from a folder in which javac would not look.
        if !recipe.is_handed_out || !recipe.files.is_empty() || name == entry || proper == name {
            classes.entry(proper).or_insert((outline, name));
        }
    }
    let with_main = || classes.iter().filter(|(_, (outline, _))| outline.has_main());
    let start = (with_main().find(|(_, (_, name))| is_provided(name)))
        .or_else(|| with_main().find(|(_, (_, name))| *name == entry))
        .or_else(|| with_main().min_by_key(|(proper, _)| file_name(proper) != "Main.java"));
    let is_wanted = |name: &str| name == entry || is_provided(name) || !recipe.files.is_empty();
    let wanted = classes.iter().filter(|(_, (_, name))| is_wanted(name)).chain(start);
    let named = classes.iter().map(|(proper, (outline, _))| (&**proper, outline.types.clone()));
    let mut sources = Sources::default();
    modules::closure(wanted.map(|(proper, _)| proper.as_str()).collect(), named, |proper| {
        let name = classes[proper].1;
        let text = text::decode(&overlay.read(name)?).as_bytes().to_vec();
        sources.add(proper, text.clone(), overlay.origin(name)?)?;
        // A class may also be loaded by a name in quotes.
        let code = preprocessor::without_comments(&text);
        Ok(if recipe.is_handed_out { without_quoted(&code) } else { code })
    })?;
    sources.units = sources.files.keys().cloned().collect();
    let start = start.map(|(proper, _)| proper).or(sources.units.first());
    sources.start = start.map_or(entry, String::as_str).into();
    Ok(sources)
}

#[derive(Default)]
pub struct Outline {
    package: Option<String>,
    /// Those at the top level.
    types: Vec<String>,
    public_type: Option<String>,
    /// The types that have a `main`, as the JVM names them.
    with_main: Vec<String>,
    /// It has a `main` outside any class, so the whole file is a class that bears the file's name.
    is_compact: bool,
}

impl Outline {
    pub fn of(text: &[u8]) -> Self {
        let code = String::from_utf8_lossy(&preprocessor::without_comments(text)).into_owned();
        let mut outline = Self::default();
        // For each open brace, the type that it opens, if it opens one.
        let (mut open, mut declared): (Vec<Option<&str>>, _) = (Vec::new(), None);
        let mut recent: Vec<&str> = Vec::new();
        for token in tokens(&code) {
            match (recent.last().copied(), token) {
                (_, "{") => open.push(declared.take()),
                (_, "}") => _ = open.pop(),
                (_, ";") => declared = None,
                (Some("package"), name) if open.is_empty() => outline.package = Some(name.into()),
                (Some("class" | "interface" | "enum" | "record"), name) if is_name(name) => {
                    declared = Some(name);
                    if open.is_empty() {
                        outline.types.push(name.into());
                        if recent.contains(&"public") {
                            outline.public_type.get_or_insert(name.into());
                        }
                    }
                }
                (Some("void"), "main") if open.is_empty() => outline.is_compact = true,
                (Some("void"), "main") => {
                    let types: Option<Vec<&str>> = open.iter().copied().collect();
                    outline.with_main.extend(types.map(|types| types.join("$")));
                }
                _ => {}
            }
            if ["{", "}", ";"].contains(&token) { recent.clear() } else { recent.push(token) }
        }
        outline
    }

    fn has_main(&self) -> bool {
        self.is_compact || !self.with_main.is_empty()
    }

    /// The class that `java` is given, for a file that has its proper name. As by hand, that is the
    /// one named like the file, although a helper may have a `main` of its own.
    pub fn main_class(&self, name: &str) -> String {
        let own = stem(name);
        let rank = |class: &&String| (*class != own, *class != "Main", class.contains('$'));
        let found = self.with_main.iter().min_by_key(rank).filter(|_| !self.is_compact);
        let class = found.map_or(own, String::as_str);
        self.package.as_ref().map_or(class.into(), |package| format!("{package}.{class}"))
    }

    /// Where javac wants the file, whatever the student called it and wherever they put it.
    fn proper_name(&self, name: &str) -> String {
        let folder =
            self.package.as_ref().map_or(String::new(), |package| package.replace('.', "/") + "/");
        let is_free = |class: &&str| is_name(class) && !self.types.iter().any(|own| own == class);
        let class = match &self.public_type {
            _ if self.is_compact => {
                [stem(name), "Main"].into_iter().find(is_free).unwrap_or("Program")
            }
            Some(public) => public,
            None => stem(name),
        };
        format!("{}{class}.java", folder.trim_start_matches('/'))
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_numeric())
        && word.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter))
}

fn without_quoted(code: &[u8]) -> Vec<u8> {
    let code = String::from_utf8_lossy(code);
    Vec::from_iter(tokens(&code).filter(|token| !token.starts_with(['"', '\'']))).join(" ").into()
}

/// Dotted names, single signs, and all that stands in a pair of quotes.
fn tokens(mut code: &str) -> impl Iterator<Item = &str> {
    const BLOCK: &str = "\"\"\"";
    let is_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    std::iter::from_fn(move || {
        code = code.trim_start();
        let first = code.chars().next()?;
        let mut is_escaped = false;
        let closes = |(_, next): &(usize, char)| {
            let closes = !is_escaped && (*next == first || *next == '\n');
            is_escaped = !is_escaped && *next == '\\';
            closes
        };
        let length = match first {
            _ if code.starts_with(BLOCK) => code[3..].find(BLOCK).map_or(code.len(), |at| at + 6),
            '"' | '\'' => {
                code.char_indices().skip(1).find(closes).map_or(code.len(), |(at, _)| at + 1)
            }
            _ if is_word(first) => code.find(|next| !is_word(next)).unwrap_or(code.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, code) = code.split_at(length);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started(name: &str, text: &str) -> [String; 2] {
        let outline = Outline::of(text.as_bytes());
        let proper = outline.proper_name(name);
        [outline.main_class(&proper), proper]
    }

    #[test]
    fn the_main_class_is_found_past_comments_strings_and_inner_classes() {
        let text = "// class No\npackage a.b;\nclass First { char c = '}'; String s = \"} class No {\\\"\"; }\n\
                    public final class Tool { static class Inner {} public static void main(String[] a) {} }";
        assert_eq!(started("x/tool-1.java", text), ["a.b.Tool", "a/b/Tool.java"]);
        assert_eq!(Outline::of(text.as_bytes()).types, ["First", "Tool"]);
    }

    #[test]
    fn the_class_that_starts_is_the_one_that_java_would_start() {
        let main = "public static void main(String[] a) {}";
        for (name, text, class) in [
            ("Sum.java", format!("class Box {{ {main} }} public class Sum {{ {main} }}"), "Sum"),
            ("Sum.java", format!("class Box {{ {main} }} class Sum {{ {main} }}"), "Sum"),
            ("p.java", format!("class Box {{ {main} }} class Main {{ {main} }}"), "Main"),
            ("Sum.java", format!("class Sum {{ static class Run {{ {main} }} }}"), "Sum$Run"),
            ("Sum.java", "public record Pair(int a) {} void main() {}".into(), "Sum"),
            ("2048.java", "void main() {}".into(), "Main"),
        ] {
            assert_eq!(started(name, &text)[0], class, "{text}");
        }
    }
}
