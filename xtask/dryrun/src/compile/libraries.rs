//! Asks the system's loader, in a control run, whether it can find a program's libraries.

use super::builder::{Builder, real_path};
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{Command, Ending, Invocation, Variant};
use crate::text;
use elf::ElfStream;
use elf::endian::AnyEndian;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

impl Builder {
    /// None of the program's own code is run, so all that is printed is the loader's.
    pub fn check_libraries(&self, control: &Invocation) -> Result<()> {
        let Ok(program) = self.get(Variant::Judged, &control.define)? else { return Ok(()) };
        // An interpreter is tried with an empty program instead.
        let loader = (!program.is_interpreter).then(|| loader_of(&real_path(&program)));
        let Some(path) = loader.flatten() else { return Ok(()) };
        let args = vec!["--list".into(), program.path.clone().into()];
        let command = Command { path, args, is_interpreter: true, ..Command::clone(&program) };
        let ran = self.executor.run((&command, control), Mode::Plain, |_, _| Ok(()))?;
        // Of a library that is too old, glibc's loader only complains, and exits with 0.
        match ran.map(|run| run.transcript) {
            Ok(said) if matches!(said.ending, Ending::Exit(_)) && !said.stderr.is_empty() => {
                Err(Error::machine(format!(
                    "the system cannot load a library for the program; install it, or add its folder to the suite's `readable`: {}",
                    text::visible_lines(&said.stderr, 1)[0]
                )))
            }
            _ => Ok(()),
        }
    }
}

/// Only glibc's or musl's, which both take `--list`.
fn loader_of(executable: &Path) -> Option<PathBuf> {
    let file = File::open(executable).ok()?;
    let headers = ElfStream::<AnyEndian, _>::open_stream(&file).ok()?;
    let segment = headers.segments().iter().find(|one| one.p_type == elf::abi::PT_INTERP)?;
    let mut name = vec![0; segment.p_filesz.min(4096) as usize];
    file.read_exact_at(&mut name, segment.p_offset).ok()?;
    let path = PathBuf::from(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_str().ok()?);
    crate::files::name(&path).starts_with("ld-").then_some(path)
}
