//! Making a zip, and listing one.

use crate::error::{AtPath, Result};
use crate::submission::{Zip, zip_member};
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;
use zip::write::{SimpleFileOptions, ZipWriter};

pub struct Zipper<'a> {
    path: &'a Path,
    zip: ZipWriter<std::io::Cursor<Vec<u8>>>,
}

/// `None` if the file is no zip.
pub fn names_in(path: &Path) -> Option<Vec<String>> {
    let mut zip = Zip::new(BufReader::new(File::open(path).ok()?)).ok()?;
    (0..zip.len()).map(|index| Some(zip_member(&mut zip, index).ok()?.name)).collect()
}

impl<'a> Zipper<'a> {
    /// The zip is made in memory, and `path` is only what messages call it.
    pub fn new(path: &'a Path) -> Self {
        Self { path, zip: ZipWriter::new(Default::default()) }
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.zip.finish().at(self.path)?.into_inner())
    }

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
