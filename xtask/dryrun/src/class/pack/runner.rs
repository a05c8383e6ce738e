//! The dryrun that goes into a zip, and whether Gradescope could start it.

use crate::error::{AtPath, Result};
use crate::files::{self, MIB};
use crate::project::{AS_PLAIN_RUNNER, Project};
use elf::endian::AnyEndian;
use elf::{ElfBytes, abi};
use std::path::Path;

/// What Gradescope's image, Ubuntu 22.04, has.
const NEWEST_GLIBC: [u32; 2] = [2, 35];
const LOADER: &[u8] = b"/lib64/ld-linux-x86-64.so.2\0";
const LIBRARIES: [&str; 8] = [
    "libc.so.6",
    "libm.so.6",
    "libgcc_s.so.1",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
    "ld-linux-x86-64.so.2",
];

pub struct Runner {
    pub label: String,
    pub bytes: Vec<u8>,
    /// With a space before it: what makes it a plain dryrun, if it is more.
    pub flag: String,
}

impl Runner {
    pub fn read(project: &Project<'_>, given: Option<&Path>) -> Result<Self> {
        let path = given
            .map_or_else(std::env::current_exe, |path| Ok(path.into()))
            .at("dryrun".as_ref())?;
        let is_plain = given.is_some() || project.host.command == "dryrun";
        Ok(Self {
            label: files::shown(&path),
            bytes: files::read(&path, 1024 * MIB).at(&path)?,
            flag: if is_plain { String::new() } else { format!(" {AS_PLAIN_RUNNER}") },
        })
    }

    /// Why it could not start on Gradescope, if it could not.
    pub fn unfit_for_gradescope(&self) -> Option<String> {
        let Ok(file) = ElfBytes::<AnyEndian>::minimal_parse(&self.bytes) else {
            return Some("it is no program for Linux".into());
        };
        if file.ehdr.e_machine != abi::EM_X86_64 {
            return Some("it is not for x86-64".into());
        }
        needs(&file).unwrap_or_else(|error| Some(format!("it is damaged: {error}")))
    }
}

fn needs(file: &ElfBytes<'_, AnyEndian>) -> std::result::Result<Option<String>, elf::ParseError> {
    let mut segments = file.segments().into_iter().flatten();
    if let Some(loader) = segments.find(|segment| segment.p_type == abi::PT_INTERP)
        && file.segment_data(&loader)? != LOADER
    {
        return Ok(Some("it needs another loader than glibc's".into()));
    }
    let Some((symbols, names)) = file.dynamic_symbol_table()? else { return Ok(None) };
    for entry in file.dynamic()?.into_iter().flatten().filter(|entry| entry.d_tag == abi::DT_NEEDED)
    {
        let library = names.get(entry.d_val() as usize)?;
        if !LIBRARIES.contains(&library) {
            return Ok(Some(format!("it needs {library}")));
        }
    }
    let Some(versions) = file.symbol_version_table()? else { return Ok(None) };
    for symbol in 0..symbols.len() {
        if let Some(need) = versions.get_requirement(symbol)?
            && let Some(version) = need.name.strip_prefix("GLIBC_")
            && version.split('.').flat_map(str::parse::<u32>).take(2).gt(NEWEST_GLIBC)
        {
            return Ok(Some(format!("it needs glibc {version}, and that has 2.35")));
        }
    }
    Ok(None)
}
