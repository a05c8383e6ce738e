//! The folders that a supervisor lends to each program, and the paths at which programs see them.
//!
//! With namespaces those paths are the same on every run and every machine. Without, they are
//! wherever the scratch folder happens to be, and are put right in what the program printed.

use crate::model::Transcript;
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

/// Where the supervisor's own folder appears.
pub const TOP: &str = "/dryrun-test";
/// The working directory.
pub const WORK: &str = "/dryrun-test/work";
/// What a build made. It cannot be written to.
pub const BUILT: &str = "/dryrun-test/program";
pub const HOME: &str = "/dryrun-test/home";
/// A fork server's library, from [`TOP`].
pub const SERVER: &str = "bin/.server.so";
/// The library that watches a shell's commands, likewise.
pub const CRASH_WATCH: &str = "bin/.crash-watch.so";

/// What `$SOURCES` names, likewise. It cannot be written to.
pub const SOURCES: &str = "bin/.sources";
/// The folders that a program may write to, by their names below [`TOP`].
pub const WRITABLE: [&str; 4] = ["work", "home", "tmp", "shm"];
/// The system's shared folders, each with the one of those that a program gets in its place.
pub const PRIVATE: [(&str, &str); 3] = [("/tmp", "tmp"), ("/var/tmp", "tmp"), ("/dev/shm", "shm")];
/// Below this, the system's own are still there for a program that was installed in one.
pub const DISPLACED: &str = "/dryrun-outside";

/// What the user id is called in the usual environment.
pub const USER: &str = "dryrun";

/// Where a file of the machine's appears once there are private folders.
pub fn displaced(path: &Path) -> PathBuf {
    if PRIVATE.iter().any(|(system, _)| path.starts_with(system)) {
        Path::new(DISPLACED).components().chain(path.components().skip(1)).collect()
    } else {
        path.into()
    }
}

/// Where a supervisor's programs see files.
pub enum View {
    /// At the fixed paths, which takes namespaces.
    Fixed,
    /// Where they really lie. This is the supervisor's folder.
    Real(PathBuf),
}

impl View {
    /// The supervisor's folder.
    pub fn top(&self) -> &Path {
        if let Self::Real(top) = self { top } else { Path::new(TOP) }
    }

    /// A file of the machine's.
    pub fn outside(&self, path: &Path) -> PathBuf {
        if let Self::Fixed = self { displaced(path) } else { path.into() }
    }

    /// Makes a run without namespaces read as one with them would.
    pub fn use_fixed_paths(&self, transcript: &mut Transcript) {
        let Self::Real(top) = self else { return };
        let top = top.as_os_str().as_encoded_bytes();
        for output in transcript.outputs_mut().filter(|output| output.contains_str(top)) {
            *output = output.replace([top, b"/tmp"].concat(), "/tmp").replace(top, TOP);
        }
    }
}

/// Puts `[PROJECT]` for the path of a project, which is another in each checkout.
pub fn hide_project(transcript: &mut Transcript, top: &Path) {
    let is_in_a_name = |byte: Option<&u8>| {
        byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
    };
    for path in [&displaced(top), top].into_iter().filter(|path| path.parent().is_some()) {
        let path = path.as_os_str().as_encoded_bytes();
        for output in transcript.outputs_mut() {
            let (mut hidden, mut done) = (Vec::new(), 0);
            for at in output.find_iter(path) {
                if !is_in_a_name(output[..at].last()) && !is_in_a_name(output.get(at + path.len()))
                {
                    hidden.extend([&output[done..at], b"[PROJECT]"].concat());
                    done = at + path.len();
                }
            }
            output.splice(..done, hidden);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Ending;

    #[test]
    fn only_the_whole_path_of_a_project_is_hidden() {
        let printed =
            "/tmp/app/a file:///dryrun-outside/tmp/app. /tmp/apple /var/tmp/app '/tmp/app'";
        let mut transcript =
            Transcript { stdout: printed.into(), ..Transcript::empty(Ending::Exit(0)) };
        hide_project(&mut transcript, "/tmp/app".as_ref());
        assert_eq!(
            transcript.stdout.as_bstr(),
            "[PROJECT]/a file://[PROJECT]. /tmp/apple /var/tmp/app '[PROJECT]'"
        );
    }
}
