//! Has the compiler give a value to local variables that the program never sets. Without one they
//! hold whatever the stack did, and the same mistake passes for one student and fails for the next.

use super::step::{Files, Step};
use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::model::{Command, Recipe};
use crate::parallel::Memo;

const OPTION: &str = "trivial-auto-var-init";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fill {
    Pattern,
    Zeros,
}

type Flags = &'static [&'static str];

impl Fill {
    fn spellings(self) -> &'static [Flags] {
        const ZEROS: &str = "-ftrivial-auto-var-init=zero";
        const BEFORE_CLANG_16: &str =
            "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";
        match self {
            Self::Pattern => &[&["-ftrivial-auto-var-init=pattern"]],
            Self::Zeros => &[&[ZEROS], &[ZEROS, BEFORE_CLANG_16]],
        }
    }
}

/// What each compiler was found to take.
#[derive(Default)]
pub struct Fills(Memo<(String, Fill), Flags>);

impl Fills {
    /// None, if the compiler cannot fill variables.
    pub fn flags(
        &self,
        fill: Fill,
        compiler: &Command,
        recipe: &Recipe,
        executor: &Executor,
    ) -> Result<Flags> {
        let key = (compiler.words(), fill);
        self.0.get(key, || {
            for &flags in fill.spellings() {
                if takes(compiler, flags, recipe, executor)? {
                    return Ok(flags);
                }
            }
            Ok(&[])
        })
    }
}

fn takes(compiler: &Command, flags: Flags, recipe: &Recipe, executor: &Executor) -> Result<bool> {
    let files = Files::from([("empty.c".into(), b"int main(void) { return 0; }\n".into())]);
    // tcc passes over options that it does not know, but it has no -S either.
    let args = ["-o", "empty.s", "empty.c", "-S"].iter().chain(flags).map(|&word| word.into());
    let step = Step::new(compiler.clone(), args.collect());
    let result = step.run(&files, recipe, executor, exec::new_folder()?.path())?;
    let messages = String::from_utf8_lossy(&result.messages);
    // A passing want of processes or memory must not leave a whole class with unfilled builds.
    let is_starved =
        ["Resource temporarily unavailable", "Cannot allocate memory", "No space left"]
            .iter()
            .any(|words| messages.contains(words));
    if result.overran || is_starved {
        let compiler = compiler.words();
        return Err(Error::machine(format!(
            "{compiler} fails here even on an empty program; check `ulimit -a` and TMPDIR\n{messages}"
        )));
    }
    Ok(result.succeeded && !messages.contains(OPTION))
}
