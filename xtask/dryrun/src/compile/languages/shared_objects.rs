//! The suite's own C sources, compiled once for all submissions.

use crate::compile::step::{Files, Step};
use crate::digest::Digest;
use crate::error::Result;
use crate::exec::{self, Executor};
use crate::files;
use crate::model::{Command, Recipe};
use crate::parallel::Memo;

const OBJECT: &str = "unit.o";
/// Objects pass through the runner's memory, so a larger one is compiled each time.
const LARGEST: u64 = 4 * files::MIB;

#[derive(Default)]
pub struct SharedObjects(Memo<String, Option<Vec<u8>>>);

impl SharedObjects {
    /// `files` are the unit and all that it includes. `None` if it does not compile by itself.
    pub fn get(
        &self,
        compiler: &Command,
        (unit, files): (&str, &Files),
        flags: &[String],
        recipe: &Recipe,
        executor: &Executor,
    ) -> Result<Option<Vec<u8>>> {
        let key = Digest::default().add_fields(&(compiler.words(), unit, files, flags)).finish();
        self.0.get(key, || {
            let args = ["-c", "-o", OBJECT, unit].map(String::from);
            let step = Step::new(compiler.clone(), [&args, flags].concat()).making(OBJECT);
            let folder = exec::new_folder()?;
            step.run(files, recipe, executor, folder.path())?;
            Ok(files::read(&folder.path().join(OBJECT), LARGEST).ok())
        })
    }
}
