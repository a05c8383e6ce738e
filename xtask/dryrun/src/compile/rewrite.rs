//! The changes that are made to C and C++ sources before they are compiled.

use crate::model::Pairs;
use crate::submission::names::{file_name, is_c, is_header};
use crate::submission::needs::SUITE_FOLDER;
use crate::submission::needs::preprocessor::{self, has_main};
use crate::submission::{Files, Program, Sources};

fn may_define(name: &str, sources: &Sources) -> bool {
    is_c(name) || is_header(name) || name == sources.start
}

/// Whether no C file has a `#define` of this name.
pub fn lacks_define(sources: &Sources, name: &str) -> bool {
    let mut files = sources.files.iter();
    !files.any(|(file, text)| may_define(file, sources) && preprocessor::has_define(text, name))
}

/// The files that the student wrote, as a build with this `define` gets them.
pub fn own_files(program: &Program, define: &Pairs) -> Files {
    let mut files = program.sources().map(|own| with_defines(own, define)).unwrap_or_default();
    let own = program.own_files();
    files.retain(|name, _| own.contains_key(name));
    files
}

pub fn with_defines(sources: &Sources, define: &Pairs) -> Files {
    let mut files = sources.files.clone();
    for (name, text) in &mut files {
        // The suite's own sources have the values that their author gave them; its headers are shared.
        if may_define(name, sources) && (is_header(name) || !name.starts_with(SUITE_FOLDER)) {
            *text = preprocessor::with_defines(text, define);
        }
    }
    files
}

/// A `main` that the suite provides wins over any that the student left in.
/// No line of any file changes its number, and no flag is needed, so this holds under a Makefile too.
pub fn with_staffs_main(sources: &Sources, mut files: Files) -> Files {
    let staffs =
        Vec::from_iter(sources.files.iter().filter(|(name, _)| sources.staff.contains(*name)));
    if !staffs.iter().any(|(name, text)| is_c(name) && has_main(text)) {
        return files;
    }
    let included = Vec::from_iter(staffs.iter().flat_map(|(_, text)| preprocessor::includes(text)));
    for (name, text) in &mut files {
        if sources.staff.contains(name) || !is_c(name) || !has_main(text) {
            continue;
        }
        *text = if included.iter().any(|wanted| file_name(wanted) == file_name(name)) {
            // Within one unit, two functions cannot have one name.
            [b"#define main main_of_the_submission\n#line 1\n", &text[..], b"\n\n#undef main\n"]
                .concat()
        } else {
            [&text[..], b"\n\n#pragma weak main\n"].concat()
        };
    }
    files
}
