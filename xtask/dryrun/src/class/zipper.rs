//! Writing a zip, whole or not at all.

use crate::error::{AtPath, Result};
use crate::files;
use std::io::Write;
use std::path::Path;
use zip::write::{SimpleFileOptions, ZipWriter};

pub struct Zipper<'a> {
    path: &'a Path,
    zip: ZipWriter<std::io::Cursor<Vec<u8>>>,
}

pub fn write(path: &Path, fill: impl FnOnce(&mut Zipper<'_>) -> Result<()>) -> Result<()> {
    let mut zipper = Zipper { path, zip: ZipWriter::new(Default::default()) };
    fill(&mut zipper)?;
    files::write(path, zipper.zip.finish().at(path)?.into_inner())
}

impl Zipper<'_> {
    /// A name that ends in `/` is a folder's.
    pub fn add(&mut self, name: &str, contents: &[u8], is_executable: bool) -> Result<()> {
        let options = SimpleFileOptions::default();
        if name.ends_with('/') {
            return self.zip.add_directory(name, options).at(self.path);
        }
        let mode = if is_executable { 0o755 } else { 0o644 };
        self.zip.start_file(name, options.unix_permissions(mode)).at(self.path)?;
        self.zip.write_all(contents).at(self.path)
    }
}
