//! A hash of all that a suite declares, which is the same wherever the suite lies.

use super::definition::Suite;
use super::root::Root;
use crate::digest::Digest;
use crate::error::Result;
use crate::files;
use crate::model::{Identity, Recipe};
use std::path::Path;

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
            languages,
            files,
            command,
            run,
            compiler,
            flags,
            sanitize,
            usual_define,
            readable,
            pass_env,
            // A program's own hash covers the files that it is built with.
            provided: _,
            sources: _,
        } = &self.recipe;
        let from_root = |path: &Path| root.relative(path);
        let readable: Vec<String> = readable.iter().map(|path| from_root(path)).collect();
        let compiler: Vec<String> = compiler.iter().map(|word| from_root(word.as_ref())).collect();
        digest.add_fields(&(program, is_declared, languages, files, command, run, compiler, flags));
        digest.add_fields(&(sanitize, usual_define, readable, pass_env));
        for test in &self.tests {
            let Identity { id, name, is_from_corpus, file, line, topic, tags, weight, hidden } =
                &test.identity;
            digest.add_fields(&(
                id,
                name,
                is_from_corpus,
                root.relative(file),
                line,
                &**topic,
                tags,
                weight,
                hidden,
            ));
            let case = self.case(test)?;
            digest
                .add_fields(&case)
                .add_fields(&case.rules.checker.map(|checker| from_root(&checker.program)));
        }
        for path in self.neighbours(self.tests.iter())? {
            digest
                .add(from_root(&path))
                .add(files::read(&path, files::MAX_TEXT).unwrap_or_default());
        }
        Ok(digest)
    }
}
