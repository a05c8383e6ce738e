//! The real machine: builds by `compile`, and runs by `exec`.

use super::judges;
use super::machine::{Machine, Ran};
use super::session::Session;
use crate::compile::{self, Builder, Toolchain};
use crate::digest::Digest;
use crate::error::{Error, MachineError, Result};
use crate::exec::{self, Executor, Mode, Protection};
use crate::model::{
    BuildFault, Case, CaseKind, Checker, Command, Diagnosis, Ending, Entry, Feed, Finished, Frames,
    Invocation, Language, Limits, PROGRAM_PATH, Pairs, ProgramFiles, Transcript, Variant,
};
use crate::parallel::Memo;
use crate::submission::Program;
use crate::text;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub struct Sandboxed {
    pub builder: Builder,
    /// Hidden tests share no supervisor with those whose output is shown.
    for_hidden: Executor,
    /// Whether an empty program ran, for each runtime and set of limits.
    pub runtimes: Arc<Memo<String, Result<()>>>,
    /// The suite's checkers and interactors, by their paths.
    pub judges: Arc<BTreeMap<PathBuf, Session<Self>>>,
    language: Option<Language>,
    data: ProgramFiles,
    /// Whether the loader finds the program's libraries, for each `define` and `env`.
    libraries: Memo<(Pairs, Pairs), Result<()>>,
}

impl Sandboxed {
    pub fn new(toolchain: Arc<Toolchain>, program: Program, executor: Executor) -> Self {
        let for_hidden = executor.sibling_for_hidden_tests();
        let (language, data) = (program.written_in(), Arc::new(program.data()));
        let builder = Builder::new(toolchain, program, executor);
        let (runtimes, judges, libraries) = Default::default();
        Self { builder, for_hidden, runtimes, judges, language, data, libraries }
    }

    pub(super) fn start(&self, command: &Command, case: &Case, mode: Mode<'_>) -> Result<Ran> {
        let executor = if case.is_hidden { &self.for_hidden } else { &self.builder.executor };
        let (command, invocation) = self.entered(command, &case.invocation)?;
        let started = match &case.rules.interactor {
            Some(interactor) => {
                let (judge, theirs, question) = self.interactor(interactor, case)?;
                let ours = (executor, &*command, &*invocation);
                exec::converse(ours, (judge, &theirs, &question), mode)?
            }
            None => executor.run((&command, &invocation), mode, |_, _| Ok(()))?,
        };
        let Ok(mut finished) = started else {
            let file = self.builder.program.label.clone();
            return Ok(Err(BuildFault::NotAProgram { file }.into()));
        };
        if let Entry::Call { .. } = invocation.entry {
            compile::take_call_report(&mut finished);
        }
        if command.is_sanitized {
            compile::take_sanitizer_report(&mut finished, &self.builder.program);
        }
        if let CaseKind::Script(script) = &invocation.kind
            && let Some(folder) = script.own_folder()
        {
            let own = |name: &String| Some(name.strip_prefix(&folder)?.strip_prefix('/')?.into());
            finished.seen.absent_files =
                finished.seen.absent_files.iter().filter_map(own).collect();
        }
        let (masks, output) = (&case.rules.masks, &mut finished.transcript.stdout);
        let has_frames = matches!(case.invocation.feed(), Feed::Screen { last_only: false, .. });
        let frames = has_frames.then(|| Frames::read(&std::mem::take(output)));
        finished.transcript.mask(masks);
        if let Some(frames) = frames {
            finished.transcript.stdout = frames.changed(|screen| masks.apply(screen)).text();
        }
        Ok(Ok(finished))
    }

    /// With what a checker, a shell line or a call needs besides.
    fn entered<'a>(
        &self,
        command: &'a Command,
        invocation: &'a Invocation,
    ) -> Result<(Cow<'a, Command>, Cow<'a, Invocation>)> {
        let (mut command, mut invocation) = (Cow::Borrowed(command), Cow::Borrowed(invocation));
        let Builder { toolchain, executor, .. } = &self.builder;
        match invocation.entry {
            Entry::Main if toolchain.recipe().is_judge => {
                self.builder.tell_of_uncaught_exceptions(command.to_mut(), invocation.to_mut())?;
            }
            Entry::Main => {}
            Entry::Shell { .. } => {
                command.to_mut().crash_watch = toolchain.crash_watch(executor)?;
                if invocation.reads_sources() {
                    invocation.to_mut().sources = self.builder.sources_to_show(&command)?.into();
                }
            }
            Entry::Call { .. } => {
                self.builder.make_a_call(command.to_mut(), invocation.to_mut())?
            }
        }
        Ok((command, invocation))
    }

    fn interactor(
        &self,
        interactor: &Checker,
        test: &Case,
    ) -> Result<(&Executor, Command, Invocation)> {
        let judge = &self.judges[&interactor.program];
        let question = judge.plan(judges::for_interactor(interactor, test));
        let builder = &judge.machine.builder;
        let command = builder.get(Variant::Judged, &Pairs::new())?.map_err(|fault| {
            let (name, said) = (&builder.program.label, text::visible_lines(fault.messages(), 12));
            Error::suite(format!("the interactor {name} did not build\n{}", said.join("\n")))
        })?;
        let (command, invocation) = judge.machine.entered(&command, &question.invocation)?;
        Ok((&builder.executor, command.into_owned(), invocation.into_owned()))
    }

    /// A program may print the very report that its runtime would. A run with a hook tells the two apart.
    fn has_caught_it(&self, case: &Case) -> Option<bool> {
        let built = self.builder.get(Variant::Judged, &case.invocation.define).ok()?.ok()?;
        let (mut case, mut command) = (case.clone(), Command::clone(&built));
        let is_started_once = matches!(case.invocation.kind, CaseKind::Program(_))
            && !case.invocation.is_shell_line();
        if !is_started_once
            || !self.builder.tell_of_uncaught_exceptions(&mut command, &mut case.invocation).ok()?
        {
            return None;
        }
        let again = self.start(&command, &case, Mode::Plain).ok()?.ok()?;
        Some(again.transcript.ending != Ending::Exit(compile::UNCAUGHT))
    }

    fn run_empty(&self, program: Program, limits: Limits) -> Result<()> {
        let Builder { toolchain, executor, .. } = &self.builder;
        let language = program.language().map_or("", Language::name);
        let empty = Self::new(toolchain.clone(), program, executor.sibling());
        let invocation = Invocation { limits, ..Invocation::default() };
        // So brief a run can end before the watchdog has seen it over a very small memory limit.
        let is_fine = |ran: &Finished| {
            ran.transcript.ending == Ending::Exit(0) && ran.peak_memory <= limits.memory
        };
        let case = Case { invocation, ..Case::default() };
        let ran = match empty.builder.get(Variant::Judged, &Pairs::new())? {
            // The flags for a full heap also silence what a JVM says of its own trouble.
            Ok(command) => {
                let command = Command { on_full_heap: None, ..Command::clone(&command) };
                empty.start(&command, &case, Mode::Plain)?
            }
            Err(fault) => Err(fault),
        };
        let said = match ran {
            Ok(ran) if is_fine(&ran) => return Ok(()),
            Ok(ran) => [ran.transcript.stdout, ran.transcript.stderr, ran.sanitizer_log].concat(),
            Err(fault) => fault.messages().into(),
        };
        Err(Error::machine(format!(
            "even an empty {language} program fails here; check its installation, `ulimit -a` and the suite's [limits]\n{}",
            text::visible_lines(&said, 8).join("\n")
        )))
    }
}

impl Machine for Sandboxed {
    fn language(&self) -> Option<Language> {
        self.language
    }

    fn data(&self) -> ProgramFiles {
        self.data.clone()
    }

    fn is_filled(&self, case: &Case) -> Result<bool> {
        self.builder.is_filled(&case.invocation.define)
    }

    fn may_use_chance(&self) -> bool {
        const SIGNS: [&str; 6] = ["srand", "random", "rand::", "time(", "now(", "millis("];
        self.builder.program.own_files().values().any(|source| {
            let source = String::from_utf8_lossy(source).to_lowercase();
            SIGNS.iter().any(|sign| source.contains(sign))
        })
    }

    fn run(&self, case: &Case, variant: Variant, mode: Mode<'_>) -> Result<Ran> {
        match self.builder.get(variant, &case.invocation.define)? {
            Ok(command) => self.start(&command, case, mode),
            Err(fault) => Ok(Err(fault)),
        }
    }

    fn ask(&self, checker: &Checker, question: Case) -> Result<Ran> {
        let judge = &self.judges[&checker.program];
        judge.carry_out(&judge.plan(question), Variant::Judged)
    }

    fn can_watch(&self) -> bool {
        self.builder.executor.has(Protection::Broker)
    }

    fn needs_redirecting(&self, case: &Case) -> bool {
        let looks_its_user_up = case.invocation.is_usual && self.language == Some(Language::Java);
        // A script that a Makefile wrote may name the fixed path of what was built.
        let is_made_script = || {
            let built = || self.builder.get(Variant::Judged, &case.invocation.define);
            !self.builder.toolchain.recipe().command.is_empty()
                && matches!(built(), Ok(Ok(one)) if one.is_interpreter)
        };
        self.builder.executor.has(Protection::Files)
            && !self.builder.executor.has(Protection::Namespaces)
            && (looks_its_user_up || is_made_script())
    }

    fn has_command(&self, name: &str) -> bool {
        let own = std::env::var("PATH").ok().filter(|_| self.builder.program.is_in_project());
        name == self.builder.toolchain.recipe().program
            || std::env::split_paths(own.as_deref().unwrap_or(PROGRAM_PATH))
                .any(|folder| folder.join(name).exists())
    }

    fn check_libraries(&self, case: &Case) -> Result<()> {
        let Invocation { define, env, pass_env, .. } = &case.invocation;
        let for_loader = env.iter().filter(|(name, _)| name.starts_with("LD_"));
        let env = Pairs::from_iter(for_loader.map(|(name, value)| (name.clone(), value.clone())));
        // A test may bring a library among its own files.
        let files =
            case.invocation.files.iter().filter(|(_, contents)| contents.starts_with(b"\x7fELF"));
        self.libraries.get((define.clone(), env.clone()), || {
            let files = files.map(|(name, contents)| (name.clone(), contents.clone())).collect();
            let (define, pass_env, program_files) = (define.clone(), pass_env.clone(), self.data());
            let control =
                Invocation { define, env, pass_env, files, program_files, ..Invocation::default() };
            Ok(self.builder.check_libraries(&control))
        })?
    }

    fn check_runtime(&self, limits: Limits) -> Result<()> {
        let program = &self.builder.program;
        if program.is_c() && !self.builder.is_sanitized(Variant::Judged) {
            return Ok(());
        }
        let Some(empty) = compile::empty_program_like(program) else { return Ok(()) };
        let key = Digest::default().add(empty.digest()?).add_fields(&limits).finish();
        self.runtimes.get(key, || Ok(self.run_empty(empty, limits)))?
    }

    fn shortfall(&self, limits: &Limits) -> Option<MachineError> {
        exec::shortfall(limits)
    }

    fn reports(&self, case: &Case, run: &Finished) -> Diagnosis {
        let (program, size) = (&self.builder.program, case.invocation.terminal_size);
        let exception = if run.traceback.is_empty() {
            let reported = compile::exception_in(&run.transcript, size, program);
            reported.filter(|_| self.has_caught_it(case) != Some(true))
        } else {
            let told =
                Transcript { stderr: run.traceback.clone(), ..Transcript::empty(Ending::Exit(1)) };
            compile::exception_in(&told, size, program)
        };
        let own_report = compile::report_in(&run.transcript.stderr, program);
        Diagnosis { own_report, exception, ..Diagnosis::default() }
    }

    fn wait_for_the_next_second(&self) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        // The margin is for `time`, which reads a clock that lags by a tick.
        std::thread::sleep(Duration::from_millis(1020 - u64::from(now.subsec_millis())));
    }
}
