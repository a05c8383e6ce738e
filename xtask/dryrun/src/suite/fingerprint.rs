//! A hash of all that a suite declares, which is the same wherever the suite lies.

use super::definition::Suite;
use super::root::Root;
use crate::digest::Digest;
use crate::error::Result;
use crate::files;
use std::path::Path;

impl Suite {
    /// Changes with anything that could change a result, goldens aside.
    pub fn fingerprint(&self, root: &Root) -> Result<Digest> {
        let from_root = |path: &Path| root.relative(path);
        let readable = Vec::from_iter(self.recipe.readable.iter().map(|path| from_root(path)));
        let compiler =
            Vec::from_iter(self.recipe.compiler.iter().map(|word| from_root(word.as_ref())));
        let mut digest = Digest::default();
        digest.add_fields(&(&self.name, &self.scheme, &self.recipe, readable, compiler));
        for test in &self.tests {
            let case = self.case(test)?;
            let judges = Vec::from_iter(case.rules.judges().map(|judge| from_root(&judge.program)));
            digest.add_fields(&(&test.identity, from_root(&test.identity.file), &case, judges));
        }
        for path in self.neighbours(self.tests.iter())? {
            let contents = files::read(&path, files::MAX_TEXT).unwrap_or_default();
            digest.add(from_root(&path)).add(contents);
        }
        Ok(digest)
    }
}
