//! How both games end.

use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) fn usage(program: &str, message: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "{program}: {message}");
    ExitCode::from(2)
}

/// A closed pipe only means that the reader has seen enough.
pub(crate) fn after(program: &str, result: io::Result<()>) -> ExitCode {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "{program}: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
