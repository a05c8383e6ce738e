//! Running the compiler, in the same sandbox as a program.

use super::interpreter;
use super::program::CPP_EXTENSIONS;
use crate::error::{AtPath, Error, Result};
use crate::exec::{Executable, Executor};
use crate::files::{self, Digest, MIB};
use crate::invocation::{Invocation, Limits, Pairs};
use crate::suite::{Recipe, Suite};
use crate::transcript::Transcript;
use std::path::Path;

const LIMITS: Limits = Limits {
    milliseconds: 30_000,
    memory: 2048 * MIB,
    output: 8 * MIB,
    file_size: 512 * MIB,
    processes: 256,
};
const OUTPUT: &str = ".dryrun-program";
/// Keeps the suite's sources from clashing with the user's.
const SUITE_FOLDER: &str = ".dryrun-suite";

pub struct Compiler {
    executable: Executable,
    /// The name and first arguments, as `$CC` gives them.
    command: Vec<String>,
    flags: Vec<String>,
    sources: Vec<(String, Vec<u8>)>,
}

impl Compiler {
    pub fn find(suite: &Suite, source_name: &str, executor: &Executor) -> Result<Self> {
        let usual = Recipe::default();
        let recipe = suite.recipe.as_ref().unwrap_or(&usual);
        let is_cpp = source_name
            .rsplit('.')
            .next()
            .is_some_and(|extension| CPP_EXTENSIONS.contains(&extension));
        let (variable, fallback) = if is_cpp { ("CXX", "c++") } else { ("CC", "cc") };
        let named = recipe.compiler.clone().or_else(|| std::env::var(variable).ok());
        let command = named
            .as_deref()
            .and_then(shlex::split)
            .filter(|words| !words.is_empty())
            .unwrap_or(vec![fallback.into()]);
        let path = interpreter::find_tool(&command[0]).ok_or_else(|| {
            Error::Usage(format!("the compiler `{}` is not installed; install it, or name another in {variable} or the suite's [build]", command[0]))
        })?;
        let mut executable = interpreter::executable(&path, executor)?;
        executable.readable.extend(interpreter::installation(&path, executor));
        executable.readable.extend(suite.readable.iter().cloned());
        let read = |path: &Path| {
            Ok((format!("{SUITE_FOLDER}/{}", files::name(path)), files::read_saved(path)?))
        };
        let sources = recipe.sources.iter().map(|path| read(path)).collect::<Result<_>>()?;
        Ok(Self { executable, command, flags: recipe.flags.clone(), sources })
    }

    /// Changes whenever the same source might build differently.
    pub fn identity(&self, executor: &Executor) -> Result<String> {
        let version =
            executor.run(&self.executable, &self.invocation(["--version".into()]))?.transcript;
        let mut digest = Digest::default();
        digest
            .add(version.stdout)
            .add(format!("{:?}", (&self.command, &self.flags, &self.sources)));
        for file in self.executable.readable.iter().filter(|path| path.is_file()) {
            digest.add(format!(
                "{:?}",
                file.metadata().map(|found| (found.len(), found.modified().ok())).ok()
            ));
        }
        Ok(digest.finish())
    }

    /// Leaves the program at `destination` if there is one, and returns what the compiler said.
    pub(super) fn compile(
        &self,
        own: &[(String, Vec<u8>)],
        destination: &Path,
        executor: &Executor,
    ) -> Result<Transcript> {
        let extra = self.sources.iter().filter(|(name, _)| !name.ends_with(".h"));
        // A name that starts with - or @ would be read as options.
        let plain = |name: &String| {
            if name.starts_with(['-', '@']) { format!("./{name}") } else { name.clone() }
        };
        let names = own[..1].iter().chain(extra).map(|(name, _)| plain(name));
        // Flags come last, where the linker wants its libraries.
        let args =
            ["-o".into(), OUTPUT.into()].into_iter().chain(names).chain(self.flags.iter().cloned());
        let inputs: Vec<_> = own
            .iter()
            .chain(&self.sources)
            .map(|(name, text)| (name.as_str(), text.as_slice()))
            .collect();
        let finished =
            executor.run_with(&self.executable, &self.invocation(args), &inputs, |folder| {
                let built = folder.join(OUTPUT);
                if !built.symlink_metadata().is_ok_and(|found| found.is_file()) {
                    return Ok(());
                }
                // Where the sandbox refuses chmod, the linker could not make its output executable.
                std::fs::set_permissions(
                    &built,
                    std::os::unix::fs::PermissionsExt::from_mode(0o755),
                )
                .at(&built)?;
                std::fs::rename(built, destination).at(destination)
            })?;
        Ok(finished.transcript)
    }

    fn invocation(&self, args: impl IntoIterator<Item = String>) -> Invocation {
        let inherited =
            ["PATH", "HOME", "SDKROOT", "DEVELOPER_DIR", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"];
        let mut env: Pairs = inherited
            .into_iter()
            .filter_map(|name| Some((name.into(), std::env::var(name).ok()?)))
            .collect();
        env.extend(
            [("TMPDIR", "."), ("CCACHE_DISABLE", "1")]
                .map(|(name, value)| (name.into(), value.into())),
        );
        Invocation {
            argv0: self.executable.path.display().to_string(),
            args: self.command[1..].iter().cloned().chain(args).collect(),
            env,
            limits: LIMITS,
            ..Invocation::default()
        }
    }
}
