//! Running the steps of one build, and the control runs that tell whose trouble it is if it fails or
//! cannot be loaded.

use super::builder::{Builder, real_path};
use super::job::Job;
use super::step::{Step, StepResult};
use super::{custom, languages};
use crate::error::{Error, Result};
use crate::exec::{self, Mode, Protection};
use crate::guard::{self, Holds};
use crate::model::{BuildFault, Command, Ending, Invocation, Variant};
use crate::submission::{Files, OrObstacle, Program, Sources, names};
use crate::{files, text};
use bstr::ByteSlice;
use elf::ElfStream;
use elf::endian::AnyEndian;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

impl Job<'_> {
    /// Gives the first attempt that succeeds or overruns, or else the one whose messages are to be shown.
    pub fn compile(&self, is_watched: bool) -> Result<StepResult> {
        let steps = match self.language {
            Some(language) => languages::attempts(language, self)?,
            None => Vec::from_iter(custom::step(self)?),
        };
        // A suite's own commands may use /tmp, which without namespaces only a watched run has.
        let is_the_suites = self.language.is_none() || !self.recipe().compiler.is_empty();
        let needs_watching = is_the_suites && !self.executor.has(Protection::Namespaces);
        let gives_way = |earlier: &StepResult| {
            let said = earlier.messages.to_str_lossy();
            self.language.is_some_and(|one| languages::points_to_the_next_attempt(one, &said))
        };
        let mut shown: Option<StepResult> = None;
        for mut step in steps {
            step.is_watched = is_watched || needs_watching;
            step.is_filled =
                self.traits.fill.is_some() && self.files.keys().any(|name| names::is_c(name));
            let result = step.run(self.recipe(), self.executor)?;
            if result.made.is_some() || result.overran {
                return Ok(StepResult { is_a_later_attempt: shown.is_some(), ..result });
            }
            if shown.as_ref().is_none_or(gives_way) {
                shown = Some(result);
            }
        }
        shown.map_or_else(|| self.copy(), Ok)
    }

    /// If the suite has only `run`, a copy of the files is all that is built.
    fn copy(&self) -> Result<StepResult> {
        let folder = exec::new_folder()?;
        for (name, contents) in &self.files {
            guard::write(&folder.path().join(name), Holds::Own, contents)?;
            if contents.starts_with(b"#!") {
                files::make_executable(&folder.path().join(name))?;
            }
        }
        Ok(StepResult { made: Some(folder), ..StepResult::default() })
    }
}

impl Builder {
    /// A shell that cannot read its script exits with 2, which from a testlib checker is a rejection.
    pub(super) fn check_syntax(&self, mut script: Command) -> OrObstacle<()> {
        script.args.insert(0, "-n".into());
        script.readable.extend(script.in_place.clone());
        let step = Step::new(script, &[""; 0], Files::new());
        let StepResult { made, messages, .. } =
            step.run(self.toolchain.recipe(), &self.executor)?;
        match made {
            Some(_) => Ok(()),
            None => {
                Err(BuildFault::NotCompiled { file: self.program.label.clone(), messages }.into())
            }
        }
    }

    /// Whose trouble a failed build is. The later builds here may take the blame off the program, and
    /// never make it a program to test.
    pub(super) fn blame(&self, job: &Job<'_>, failed: StepResult) -> Result<BuildFault> {
        let (program, mut seen) = (&self.program, failed.seen);
        let (file, messages) = (program.label.clone(), failed.messages);
        if !program.is_mutant {
            self.tools_work.get_or_init(|| self.check_tools()).clone()?;
        }
        if !program.is_mutant && !failed.overran {
            let watched = job.compile(true)?;
            if watched.made.is_some() {
                return Err(Error::machine(format!(
                    "{file} failed to build and then built, so something disturbed the compiler; try again"
                )));
            }
            seen = watched.seen;
        }
        if let Some(denial) = seen.denial {
            return Ok(BuildFault::Denied { denial, messages });
        }
        if let Some(name) = custom::absent_command(&seen.absent_commands, job) {
            return Err(Error::machine(format!(
                "the build calls {}, which is not installed; install it, or mend the build",
                text::visible(name)
            )));
        }
        if failed.overran {
            return Ok(BuildFault::CompilerOverran { file, messages });
        }
        // One of several other sources may be an old copy, or no part of this program.
        let Sources { spares, guessed, .. } = job.sources;
        if let Some(language) = job.language
            && spares.len() > 1
            && spares.iter().any(|spare| guessed.contains(spare))
            && languages::c::compiles_without_linking(language, job)?
        {
            return Ok(BuildFault::UnclearParts { files: spares.clone(), messages });
        }
        Ok(BuildFault::NotCompiled { file, messages })
    }

    /// With the usual `define`, and with no looking into a failure.
    pub(super) fn try_compiling(&self, program: &Program, variant: Variant) -> Result<StepResult> {
        let Some(sources) = program.sources() else { return Ok(StepResult::default()) };
        self.job(&program.form, sources, variant, self.usual_define()).compile(false)
    }

    /// Builds something that is known to be right, so that no student is blamed for a missing
    /// library or a full disk.
    fn check_tools(&self) -> Result<()> {
        let build = |program: &Program| self.try_compiling(program, Variant::Judged);
        let reference = self.toolchain.reference_like(&self.program).map(build).transpose()?;
        if reference.as_ref().is_some_and(|result| result.made.is_some()) {
            return Ok(());
        }
        if let Some(empty) = languages::empty_program_like(&self.program) {
            let result = build(&empty)?;
            if result.made.is_none() {
                let language = empty.language().map_or("", |language| language.name());
                return Err(Error::machine(format!(
                    "{language} fails to build here even on a source that should be right; check the machine and the suite's [build]\n{}",
                    text::visible_lines(&result.messages, 20).join("\n")
                )));
            }
        }
        match reference {
            // Its messages would quote it.
            Some(_) => Err(Error::suite(
                "the reference does not build here either; `record --check` shows why",
            )),
            None => Ok(()),
        }
    }

    /// Asks the system's loader whether it can find the libraries. None of the program's own code is run,
    /// so all that is printed is the loader's.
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
    files::name(&path).starts_with("ld-").then_some(path)
}
