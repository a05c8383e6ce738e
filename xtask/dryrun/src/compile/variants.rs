//! What sets each build of a C or C++ program apart.

use super::fill::Fill;
use crate::model::{Command, Recipe, Sanitize, Variant};

/// Given DWARF 5, binutils 2.40 can put a header's lines in the file that includes it.
pub const LINE_TABLES: &str = "-gdwarf-4";

const SANITIZERS: [&str; 5] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    LINE_TABLES,
    // Without it, GNU's `vector` lets an index past its size through, if there is room.
    "-D_GLIBCXX_SANITIZE_VECTOR",
];

/// The function that each block then calls is the tracer's, and so is not there to be linked.
const COUNTING: [&str; 4] = [
    LINE_TABLES,
    "-O0",
    "-fsanitize-coverage=trace-pc",
    "-Wl,--ignore-unresolved-symbol,__sanitizer_cov_trace_pc,--export-dynamic-symbol,__sanitizer_cov_trace_pc",
];

pub struct Traits {
    pub fill: Option<Fill>,
    /// Whether C++ gets `-O2`. An optimiser may remove the very mistake that is looked for.
    pub optimises: bool,
    pub sanitize: Sanitize,
    own_flags: &'static [&'static str],
}

impl Traits {
    pub fn of(variant: Variant, recipe: &Recipe) -> Self {
        let judged = Self {
            fill: Some(Fill::Pattern),
            optimises: true,
            sanitize: recipe.sanitize,
            own_flags: &[],
        };
        match variant {
            Variant::Judged => judged,
            Variant::Zeroed => Self { fill: Some(Fill::Zeros), ..judged },
            Variant::Sanitized => Self { optimises: false, sanitize: Sanitize::Errors, ..judged },
            Variant::Debugging => {
                Self { optimises: false, own_flags: &[LINE_TABLES, "-O0"], ..judged }
            }
            Variant::Counting => {
                Self { optimises: false, sanitize: Sanitize::Off, own_flags: &COUNTING, ..judged }
            }
            Variant::Warnings { optimised } => Self {
                fill: None,
                optimises: false,
                sanitize: Sanitize::Off,
                // Optimising makes glibc warn of every scanf whose result is not used.
                own_flags: match optimised {
                    true => &["-Wall", "-Wno-error", "-O2", "-Wno-unused-result"],
                    false => &["-Wall", "-Wno-error"],
                },
            },
        }
    }

    /// They follow the suite's flags, which must not undo what the build is for.
    pub fn last_flags(&self) -> Vec<&'static str> {
        let sanitizers: &[&str] = if self.sanitize == Sanitize::Off { &[] } else { &SANITIZERS };
        [sanitizers, self.own_flags].concat()
    }
}

/// Whether the suite's flags, or those in the compiler's own name, ask for it.
pub fn optimises(compiler: &Command, recipe: &Recipe) -> bool {
    let words = compiler.words();
    let mut flags = words.split(' ').chain(recipe.flags.iter().map(String::as_str));
    flags.any(|flag| flag.starts_with("-O") && flag != "-O0")
}
