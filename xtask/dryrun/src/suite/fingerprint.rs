//! A hash of all that a suite declares, which is the same wherever the suite lies.

use super::definition::Suite;
use super::root::Root;
use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::files;
use crate::model::{Identity, Recipe};

impl Suite {
    /// Changes with anything that could change a result, goldens aside. Each struct is taken apart
    /// here, so that a new field cannot be forgotten.
    pub fn fingerprint(&self, root: &Root) -> Result<Digest> {
        let mut digest = Digest::default();
        digest.add(&self.name).add_fields(&self.scheme);
        let Recipe {
            program,
            reference: _,
            is_declared,
            compiler,
            flags,
            sources,
            usual_define,
            readable,
        } = &self.recipe;
        let readable: Vec<String> = readable.iter().map(|path| root.relative(path)).collect();
        digest.add_fields(&(program, is_declared, compiler, flags, usual_define, readable));
        for source in sources {
            digest.add(files::name(source)).add(files::read(source, files::MAX_TEXT).at(source)?);
        }
        for test in &self.tests {
            let Identity { id, name, file, line, weight, hidden } = &test.identity;
            digest.add_fields(&(id, name, root.relative(file), line, weight, hidden));
            digest.add_fields(&self.case(test));
        }
        Ok(digest)
    }
}
