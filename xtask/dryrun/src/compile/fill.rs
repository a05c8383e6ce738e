//! Has the compiler give a value to local variables that the program never sets. Without one they
//! hold whatever the stack did, and the same mistake passes for one student and fails for the next.

use crate::files::{self, MIB};
use crate::submission::Files;
use bstr::ByteSlice;
use std::path::Path;
use walkdir::WalkDir;

pub const OPTION: &str = "trivial-auto-var-init";
/// Has the compiler list the size of each function's frame, in a file that ends in `.su`.
const LIST_FRAMES: &str = "-fstack-usage";
/// A larger frame takes so long to fill that a function which is called often could miss its time limit.
const LARGEST_FRAME: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fill {
    Pattern,
    Zeros,
}

pub type Flags = &'static [&'static str];

impl Fill {
    pub fn spellings(self) -> &'static [Flags] {
        const ZEROS: &str = "-ftrivial-auto-var-init=zero";
        const BEFORE_CLANG_16: &str =
            "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";
        match self {
            Self::Pattern => &[&["-ftrivial-auto-var-init=pattern", LIST_FRAMES]],
            Self::Zeros => &[&[ZEROS], &[ZEROS, BEFORE_CLANG_16]],
        }
    }
}

/// The first function but `main` whose frame is too large to fill, by the lists that a build left in
/// `folder`. Any such list among the `given` files is not the compiler's.
pub fn too_large_to_fill(folder: &Path, given: &Files) -> Option<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let mut lists = entries.filter(|entry| {
        let name = entry.relative_path().to_string_lossy();
        entry.file_type().is_file() && name.ends_with(".su") && !given.contains_key(&*name)
    });
    lists.find_map(|list| first_large_frame(&files::start(list.path(), 4 * MIB).to_str_lossy()))
}

/// From lines such as `p.c:3:5:step`, a tab, `40016`, a tab and `static`.
fn first_large_frame(list: &str) -> Option<String> {
    list.lines().find_map(|line| {
        let (place, rest) = line.split_once('\t')?;
        let bytes: u64 = rest.split('\t').next()?.parse().ok()?;
        // For C++, gcc gives the whole declaration.
        let function = place.split('(').next()?.rsplit([':', ' ']).next()?;
        (bytes > LARGEST_FRAME && function != "main").then(|| function.into())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_large_frame_outside_main_turns_the_fill_off() {
        for (list, function) in [
            ("p.c:3:5:step\t16385\tstatic", Some("step")),
            ("p.c:3:5:step\t16384\tstatic\np.c:4:5:main\t900000\tstatic", None),
            ("p.cpp:9:5:int main(int, char**)\t900000\tstatic", None),
            ("p.cpp:2:6:void Grid::step(int)\t900000\tdynamic,bounded", Some("step")),
            ("p.c:3:step\t20000\tstatic", Some("step")),
        ] {
            assert_eq!(super::first_large_frame(list).as_deref(), function, "{list}");
        }
    }
}
