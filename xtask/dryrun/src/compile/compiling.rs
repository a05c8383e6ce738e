//! Running the steps of one build, and the control runs that tell whose trouble it is if it fails or
//! cannot be loaded.

use super::builder::{Builder, real_path};
use super::languages::{self, BuildJob};
use super::step::{Step, StepResult};
use super::{custom, fill};
use crate::error::{Error, Result};
use crate::exec::{self, Mode, Protection};
use crate::guard::{self, Holds};
use crate::model::{BuildFault, Command, Ending, Invocation, Language, Variant};
use crate::submission::{Form, Program, Sources, kinds};
use crate::{files, text};
use bstr::ByteSlice;
use elf::ElfStream;
use elf::endian::AnyEndian;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

impl Builder {
    /// A shell that cannot read its script exits with 2, which from a testlib checker is a rejection.
    pub(super) fn syntax_error(
        &self,
        script: &Command,
        shebang: Option<&str>,
    ) -> Result<Option<BuildFault>> {
        let recipe = self.toolchain.recipe();
        if !recipe.is_judge
            || !shebang.is_some_and(|line| kinds::shebang_words(line)[0].ends_with("sh"))
        {
            return Ok(None);
        }
        let mut only_read = script.clone();
        only_read.args.insert(0, "-n".into());
        only_read.readable.extend(script.in_place.clone());
        let result = Step::new(only_read, Vec::new()).run(
            &Default::default(),
            recipe,
            &self.executor,
            exec::new_folder()?.path(),
        )?;
        let file = self.program.label.clone();
        Ok((!result.succeeded)
            .then_some(BuildFault::NotCompiled { file, messages: result.messages }))
    }

    /// Whose trouble a failed build is. The later builds here may take the blame off the program, and
    /// never make it a program to test.
    pub(super) fn blame(&self, job: &BuildJob<'_>, failed: StepResult) -> Result<BuildFault> {
        let (Self { program, executor, .. }, mut seen) = (self, failed.seen);
        let (file, messages) = (program.label.clone(), failed.messages);
        if !program.is_mutant {
            self.tools_work.get_or_init(|| self.check_tools()).clone()?;
        }
        if !program.is_mutant && !failed.overran {
            let watched = self.compile(program, job, exec::new_folder()?.path(), true)?;
            if watched.succeeded {
                return Err(Error::machine(format!(
                    "{file} failed to build and then built, so something disturbed the compiler; try again"
                )));
            }
            seen = watched.seen;
        }
        if let Some(denial) = seen.denial {
            return Ok(BuildFault::Denied { denial, messages });
        }
        if let Some(name) = custom::absent_command(&seen.absent_commands, job.sources, job.recipe) {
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
        if let (Form::Sources(language, _), [_, _, ..]) = (&program.form, &spares[..])
            && spares.iter().any(|spare| guessed.contains(spare))
            && let Some(step) = languages::recipe_for(*language).without_linking(job)?
            && step.run(&job.files, job.recipe, executor, exec::new_folder()?.path())?.succeeded
        {
            return Ok(BuildFault::UnclearParts { files: spares.clone(), messages });
        }
        Ok(BuildFault::NotCompiled { file, messages })
    }

    pub(super) fn compile(
        &self,
        program: &Program,
        job: &BuildJob<'_>,
        folder: &Path,
        is_watched: bool,
    ) -> Result<StepResult> {
        let (steps, language) = match program.form {
            Form::Sources(language, _) => {
                let language = languages::recipe_for(language);
                (language.attempts(job)?, Some(language))
            }
            _ => (Vec::from_iter(custom::step(job)?), None),
        };
        if steps.is_empty() {
            for (name, contents) in &job.files {
                guard::write(&folder.join(name), Holds::Own, contents)?;
                if contents.starts_with(b"#!") {
                    files::make_executable(&folder.join(name))?;
                }
            }
        }
        // A suite's own commands may use /tmp, which without namespaces only a watched run has.
        let is_the_suites = language.is_none() || !job.recipe.compiler.is_empty();
        let needs_watching = is_the_suites && !self.executor.has(Protection::Namespaces);
        let mut shown: Option<StepResult> = None;
        for mut step in steps {
            step.is_watched = is_watched || needs_watching;
            if job.traits.fill.is_some()
                && job.files.keys().any(|name| Language::of(name).is_some_and(Language::is_c))
            {
                step.inspect = Some(fill::too_large_to_fill);
            }
            let result = step.run(&job.files, job.recipe, job.executor, folder)?;
            if result.succeeded || result.overran {
                return Ok(StepResult { is_a_later_attempt: shown.is_some(), ..result });
            }
            let gives_way = |earlier: &StepResult| {
                language.is_some_and(|one| {
                    one.points_to_the_next_attempt(&earlier.messages.to_str_lossy())
                })
            };
            shown = shown.filter(|earlier| !gives_way(earlier)).or(Some(result));
        }
        Ok(shown.unwrap_or(StepResult { succeeded: true, ..StepResult::default() }))
    }

    /// In a folder that is then thrown away.
    pub(super) fn try_compiling(&self, program: &Program, variant: Variant) -> Result<StepResult> {
        let Some(sources) = program.sources() else { return Ok(StepResult::default()) };
        let build = (variant, self.usual_define());
        let job = self.toolchain.job((program.language(), sources), build, &self.executor);
        self.compile(program, &job, exec::new_folder()?.path(), false)
    }

    /// Builds something that is known to be right, so that no student is blamed for a missing
    /// library or a full disk.
    fn check_tools(&self) -> Result<()> {
        let build = |program: &Program| self.try_compiling(program, Variant::Judged);
        let reference = self.toolchain.reference_like(&self.program).map(build).transpose()?;
        if reference.as_ref().is_some_and(|result| result.succeeded) {
            return Ok(());
        }
        if let Some(empty) = self.toolchain.empty_program_like(&self.program) {
            let result = build(&empty)?;
            if !result.succeeded {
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
    crate::files::name(&path).starts_with("ld-").then_some(path)
}
