//! What sets each build of a C or C++ program apart.

use super::fill::Fill;
use crate::model::{Recipe, Sanitize, Variant};

const SANITIZERS: [&str; 5] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-g",
    // Without it, GNU's `vector` lets an index past its size through, if there is room.
    "-D_GLIBCXX_SANITIZE_VECTOR",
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
            Variant::Unfilled => Self { fill: None, ..judged },
            Variant::Sanitized => Self { optimises: false, sanitize: Sanitize::Errors, ..judged },
            Variant::Debugging => Self { optimises: false, own_flags: &["-g", "-O0"], ..judged },
            Variant::Warnings => Self {
                fill: None,
                optimises: false,
                sanitize: Sanitize::Off,
                own_flags: &["-Wall", "-Wno-error"],
            },
        }
    }

    /// They follow the suite's flags, which must not undo what the build is for.
    pub fn last_flags(&self) -> Vec<&'static str> {
        let sanitizers: &[&str] = if self.sanitize == Sanitize::Off { &[] } else { &SANITIZERS };
        [sanitizers, self.own_flags].concat()
    }
}
