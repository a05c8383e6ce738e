//! File names as students and their tools leave them. All are relative, with `/` between parts.

use crate::model::{Language, Recipe};
use std::path::{Component, Path};

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem)
}

/// Empty, or ending in `/`.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// How many folders lie above it.
pub fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// `name` as seen from `folder`, without `.` and `..`; `None` if it leads out of the tree.
pub fn join(folder: &str, name: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder.split_terminator('/').collect();
    for part in Path::new(name).components() {
        match part {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => _ = parts.pop()?,
            _ => return None,
        }
    }
    Some(parts.join("/"))
}

/// In any letter case, and with or without a copy number.
pub fn is_named(path: &str, wanted: &str) -> bool {
    earlier_names(path).any(|name| name.eq_ignore_ascii_case(wanted))
}

/// Whether a file, or a folder that it lies in, bears the name of this program.
pub fn bears_name(path: &str, program: &str) -> bool {
    let is_it =
        |name: String| stem(name.trim_end_matches(".txt")).eq_ignore_ascii_case(stem(program));
    path.split('/').flat_map(earlier_names).any(is_it)
}

/// Whether a file is, by its name, the work for another part of the lab.
pub fn is_of_another_part(path: &str, recipe: &Recipe) -> bool {
    recipe.other_parts.iter().flatten().any(|program| bears_name(path, program))
        && !bears_name(file_name(path), &recipe.program)
}

/// Students send back the suite that they were handed, whose files are not their work.
pub fn is_in_fixtures(path: &str) -> bool {
    path.split('/').any(|part| part == "fixtures")
}

/// The name itself, and then without one copy number after another.
pub fn earlier_names(path: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(path.to_owned()), |name| without_copy_number(name))
}

pub fn original(path: &str) -> String {
    earlier_names(path).last().unwrap_or_default()
}

/// Canvas calls a resubmission `2048-1.c`, or adds a UUID. Browsers call a second download
/// `2048 (1).c`.
fn without_copy_number(path: &str) -> Option<String> {
    let own = stem(path).strip_suffix(".tar").unwrap_or(stem(path));
    let is_uuid = |text: &str| {
        text.split('-').map(str::len).eq([0, 8, 4, 4, 4, 12])
            && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
    };
    let by_uuid =
        own.split_at_checked(own.len().saturating_sub(37)).filter(|(_, end)| is_uuid(end));
    let split =
        own.strip_suffix(')').map_or_else(|| own.rsplit_once('-'), |own| own.rsplit_once('('));
    let (first, _) = by_uuid.or(split.filter(|(_, number)| number.parse::<u16>().is_ok()))?;
    let first = Some(first.trim_end()).filter(|first| !first.is_empty())?;
    Some(format!("{}{first}{}", folder(path), &file_name(path)[own.len()..]))
}

/// A source in C or C++, and not a header.
pub fn is_c(name: &str) -> bool {
    Language::of(name).is_some_and(Language::is_c)
}

pub fn is_header(name: &str) -> bool {
    [".h", ".hh", ".hpp", ".hxx", ".tpp", ".inc"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_makefile(name: &str) -> bool {
    ["makefile", "gnumakefile"].contains(&&*file_name(name).to_lowercase())
}

pub fn is_code(name: &str) -> bool {
    Language::of(name).is_some() || is_header(name) || is_makefile(name)
}

/// Whether a file of this name is something that a build is made from.
pub fn is_work(name: &str) -> bool {
    !is_litter(file_name(name)) && is_code(name)
}

/// What editors, archivers and earlier builds leave beside the work.
pub fn is_litter(name: &str) -> bool {
    const ENDINGS: [&str; 13] = [
        "~", "#", ".bak", ".orig", ".swp", ".o", ".obj", ".gch", ".pch", ".class", ".pyc", ".exe",
        ".dSYM",
    ];
    const NAMES: [&str; 7] = [
        "__MACOSX",
        "__pycache__",
        "node_modules",
        "site-packages",
        "CMakeFiles",
        "Thumbs.db",
        "desktop.ini",
    ];
    name.starts_with('.')
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || NAMES.contains(&name)
}

/// Whether a folder with these entries is a virtual environment, or Cargo's or CMake's output, and
/// nothing else. People also make those right in the folder that holds their work.
pub fn is_made_by_a_tool(entries: &[&str]) -> bool {
    const OF_AN_ENVIRONMENT: [&str; 9] =
        ["pyvenv.cfg", "cachedir.tag", "bin", "scripts", "lib", "lib64", "include", "share", "etc"];
    if entries.contains(&"pyvenv.cfg") {
        let is_its_own =
            |name: &&str| is_litter(name) || OF_AN_ENVIRONMENT.contains(&&*name.to_lowercase());
        return entries.iter().all(is_its_own);
    }
    let is_of_a_project =
        |name: &&str| Language::of(name).is_some() || ["src", "CMakeLists.txt"].contains(name);
    entries.contains(&"CACHEDIR.TAG")
        || (entries.contains(&"CMakeCache.txt") && !entries.iter().any(is_of_a_project))
}

pub fn is_archive(name: &str) -> bool {
    const ENDINGS: [&str; 11] =
        [".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".7z", ".rar"];
    let name = file_name(name).to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_known_through_case_and_copy_numbers() {
        for (found, is_it) in
            [("P.C", true), ("p-1.c", true), ("p (2).c", true), ("p-x.c", false), ("pp.c", false)]
        {
            assert_eq!(is_named(found, "p.c"), is_it, "{found}");
        }
    }

    #[test]
    fn no_include_leads_out_of_the_tree() {
        let joined =
            ["x.h", "./b/../x.h", "../x.h", "../../x.h", "/x.h"].map(|name| join("a/", name));
        assert_eq!(
            joined.each_ref().map(Option::as_deref),
            [Some("a/x.h"), Some("a/x.h"), Some("x.h"), None, None]
        );
    }
}
