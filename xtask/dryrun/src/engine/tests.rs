//! The engine's policy, on a machine that only pretends to run anything.

use super::machine::{Machine, Ran};
use super::rule;
use super::session::Session;
use crate::error::{Error, MachineError, Result};
use crate::exec::Mode;
use crate::model::Variant::{Judged, Zeroed};
use crate::model::*;
use crate::parallel::lock;
use std::sync::Mutex;

/// What a run does, given its variant and how many runs came before it.
type Script = Box<dyn Fn(&Case, Variant, usize) -> Finished + Send + Sync>;

struct Pretend {
    script: Script,
    language: Language,
    is_broken: bool,
    is_cramped: bool,
    checkers_status: i32,
    /// What a watched run does.
    when_watched: Option<Finished>,
    /// All but the watched ones.
    runs: Mutex<Vec<Variant>>,
    /// The time limit of each watched run.
    watched_for: Mutex<Vec<u64>>,
    seconds: Mutex<usize>,
}

impl Machine for Pretend {
    fn language(&self) -> Option<Language> {
        Some(self.language)
    }
    fn data(&self) -> ProgramFiles {
        ProgramFiles::new([("words.txt".into(), Vec::new())].into())
    }
    fn is_filled(&self, _: &Case) -> Result<bool> {
        Ok(self.language.is_c())
    }
    fn may_use_chance(&self) -> bool {
        self.language == Language::Java
    }
    fn run(&self, case: &Case, variant: Variant, mode: Mode<'_>) -> Result<Ran> {
        assert_eq!(case.invocation.program_files, self.data());
        if let (Mode::Watched, Some(run)) = (mode, &self.when_watched) {
            lock(&self.watched_for).push(case.invocation.limits.milliseconds);
            return Ok(Ok(run.clone()));
        }
        let mut runs = lock(&self.runs);
        runs.push(variant);
        Ok(Ok((self.script)(case, variant, runs.len() - 1)))
    }
    fn ask(&self, _: &Checker, _: Case) -> Result<Ran> {
        Ok(Ok(ends(Ending::Exit(self.checkers_status))))
    }
    fn can_watch(&self) -> bool {
        true
    }
    fn needs_redirecting(&self, _: &Case) -> bool {
        false
    }
    fn has_command(&self, _: &str) -> bool {
        true
    }
    fn check_libraries(&self, _: &Case) -> Result<()> {
        Ok(())
    }
    fn check_runtime(&self, _: Limits) -> Result<()> {
        if self.is_broken { Err(Error::machine("no runtime")) } else { Ok(()) }
    }
    fn shortfall(&self, _: &Limits) -> Option<MachineError> {
        self.is_cramped.then(|| MachineError("no room".into()))
    }
    fn reports(&self, _: &Case, _: &Finished) -> Diagnosis {
        Diagnosis::default()
    }
    fn wait_for_the_next_second(&self) {
        *lock(&self.seconds) += 1;
    }
}

fn session(
    language: Language,
    script: impl Fn(&Case, Variant, usize) -> Finished + Send + Sync + 'static,
) -> Session<Pretend> {
    let (is_broken, is_cramped, watched_for, runs, seconds) = Default::default();
    let machine = Pretend {
        script: Box::new(script),
        language,
        is_broken,
        is_cramped,
        checkers_status: 0,
        when_watched: Some(prints("right")),
        watched_for,
        runs,
        seconds,
    };
    Session { machine }
}

fn prints(text: &str) -> Finished {
    let transcript = Transcript { stdout: text.into(), ..Transcript::empty(Ending::Exit(0)) };
    Finished { transcript, ..Finished::default() }
}

fn ends(ending: Ending) -> Finished {
    Finished { transcript: Transcript::empty(ending), ..Finished::default() }
}

/// Its first run goes one way, and all later ones another.
fn changing(language: Language, first: Finished, later: Finished) -> Session<Pretend> {
    session(language, move |_, _, run| if run == 0 { first.clone() } else { later.clone() })
}

fn hangs() -> Finished {
    ends(Ending::Stopped(Limit::Time))
}

fn right() -> Expectation {
    Expectation { stdout: Some(b"right".into()), ..Expectation::default() }
}

fn verdict(session: &Session<Pretend>) -> Result<Verdict> {
    Ok(session.check(Case::default(), Ok(right()))?.beyond_doubt()?.verdict)
}

const TIMED_OUT: Verdict = Verdict::Failed(Fault::Stopped(Limit::Time));

fn seeing(seen: Seen, run: Finished) -> Finished {
    Finished { seen, ..run }
}

fn killed(sent_kill: Option<bool>) -> Finished {
    seeing(Seen { sent_kill, ..Seen::default() }, ends(Ending::Signal(libc::SIGKILL)))
}

#[test]
fn a_first_run_that_fails_decides_whatever_a_second_would_do() {
    let failures = [
        prints("wrong"),
        prints("p: error while loading shared libraries: x: Permission denied"),
        hangs(),
        killed(Some(true)),
        ends(Ending::Exit(127)),
        ends(Ending::Signal(libc::SIGSEGV)),
        ends(Ending::Stopped(Limit::Memory)),
    ];
    for language in Language::ALL {
        for first in failures.clone() {
            let session = changing(language, first, prints("right"));
            let verdict = verdict(&session).unwrap();
            assert!(verdict.fault().is_some_and(|fault| fault.denial().is_none()));
            assert_eq!(*lock(&session.machine.runs), [Judged]);
        }
    }
}

#[test]
fn a_pass_takes_one_run_and_a_hang_one_limit_and_a_tenth() {
    let passes = session(Language::C, |_, _, _| prints("right"));
    assert_eq!(verdict(&passes).unwrap(), Verdict::Passed);
    assert_eq!((lock(&passes.machine.runs).len(), lock(&passes.machine.watched_for).len()), (1, 0));
    let hanging = session(Language::C, |_, _, _| hangs());
    assert_eq!(verdict(&hanging).unwrap(), TIMED_OUT);
    assert_eq!(*lock(&hanging.machine.watched_for), [Limits::default().milliseconds / 10]);
}

#[test]
fn every_test_gets_the_whole_limit_of_its_language() {
    for (language, limit) in [(Language::Python, 2000), (Language::Java, 5000)] {
        let session = session(language, move |case, _, _| {
            assert_eq!(case.invocation.limits.milliseconds, limit);
            hangs()
        });
        let case = Case { time_by_language: [(Language::Python, 2000)].into(), ..Case::default() };
        for _ in 0..20 {
            assert_eq!(session.check(case.clone(), Ok(right())).unwrap().verdict, TIMED_OUT);
        }
    }
}

#[test]
fn only_a_run_that_the_supervisor_saw_spoilt_is_repeated_and_the_reason_is_kept() {
    let redirected = Seen { redirected: Some("/tmp/x".into()), ..Seen::default() };
    let interrupted = Seen { was_interrupted: true, ..Seen::default() };
    for (spoilt, why) in [
        (killed(Some(false)), Spoilt::KilledFromOutside),
        (Finished { may_have_overrun: true, ..prints("right") }, Spoilt::Overload),
        (seeing(redirected, prints("right")), Spoilt::PathNeedsRedirecting),
        (seeing(interrupted, prints("right")), Spoilt::CallInterrupted),
    ] {
        // The later run counts even if the spoilt one would have passed.
        for (printed, passes) in [("right", true), ("wrong", false)] {
            let mut session = changing(Language::C, spoilt.clone(), prints(printed));
            session.machine.when_watched = None;
            let checked = session.check(Case::default(), Ok(right())).unwrap();
            assert_eq!(
                (checked.verdict == Verdict::Passed, checked.run.unwrap().repeats),
                (passes, vec![why])
            );
        }
    }
    let trouble = |run: Finished| {
        verdict(&session(Language::C, move |_, _, _| run.clone())).unwrap_err().to_string()
    };
    assert!(trouble(Finished { may_have_overrun: true, ..prints("right") }).contains("too busy"));
    assert!(trouble(killed(Some(false))).contains("keeps killing"));
    assert!(trouble(killed(None)).contains("could not see by whom"));
}

#[test]
fn a_shell_line_is_the_suites_trouble_only_for_what_no_program_could_cause() {
    let entry = Entry::Shell {
        text: b"if [[ $(p) = x ]]; then jq; ./made; fi".into(),
        program: "p".into(),
    };
    let case =
        Case { invocation: Invocation { entry, ..Invocation::default() }, ..Case::default() };
    for (said, is_the_suites) in [
        ("[[: not found", true),
        ("jq: command not found", true),
        ("set: Illegal option -o pipefail", true),
        ("Syntax error: \"(\" unexpected", true),
        ("Bad substitution", true),
        ("printed: not found", false),
        ("./made: not found", false),
        ("cannot open out.txt: No such file", false),
        ("eval: Syntax error: \"(\" unexpected", false),
    ] {
        let run = Finished { shell_complaints: vec![said.into()], ..prints("right") };
        let verdict = rule::verdict(&case, &mut Ok(right()), &run, |_, _, _| unreachable!());
        assert_eq!(verdict.ok(), (!is_the_suites).then_some(Verdict::Passed), "{said}");
    }
}

#[test]
fn the_machines_trouble_is_never_the_programs_but_a_pass_stands() {
    for (is_broken, is_cramped, trouble) in [(true, false, "no runtime"), (false, true, "no room")]
    {
        let [mut failing, mut passing] = [
            session(Language::Java, |_, _, _| ends(Ending::Exit(1))),
            session(Language::Java, |_, _, _| prints("right")),
        ];
        for session in [&mut failing, &mut passing] {
            (session.machine.is_broken, session.machine.is_cramped) = (is_broken, is_cramped);
        }
        assert_eq!(verdict(&failing).unwrap_err().to_string(), trouble);
        assert_eq!(verdict(&passing).unwrap(), Verdict::Passed);
    }
}

#[test]
fn a_checker_has_the_last_word_unless_it_fails() {
    let checker = Checker { program: "checker".into(), protocol: Protocol::Kattis };
    let rules = Rules { checker: Some(checker), ..Rules::default() };
    for (status, passes) in [(42, Some(true)), (43, Some(false)), (1, None)] {
        let mut judged = session(Language::C, |_, _, _| prints("other"));
        judged.machine.checkers_status = status;
        let checked = judged.check(Case { rules: rules.clone(), ..Case::default() }, Ok(right()));
        assert_eq!(checked.ok().map(|checked| checked.verdict == Verdict::Passed), passes);
    }
}

#[test]
fn a_reference_is_refused_for_an_unset_variable_or_for_chance() {
    let refusal = |script: fn(Variant, usize) -> bool| {
        let session = session(Language::C, move |_, variant, run| {
            prints(if script(variant, run) { "heads" } else { "tails" })
        });
        session.answer(&Case::default()).unwrap().err()
    };
    assert_eq!(refusal(|_, _| true), None);
    assert_eq!(refusal(|variant, _| variant == Zeroed), Some(Refusal::UnsetVariable));
    assert_eq!(refusal(|_, run| run % 3 == 0), Some(Refusal::Unrepeatable));
}

#[test]
fn once_one_case_varies_the_others_are_tried_harder() {
    // Each case prints something else from the run that its argument names.
    let unsteady = |language, changes: &[usize]| {
        let session = session(language, |case, _, run| {
            prints(if run < case.invocation.args[0].parse().unwrap() { "a" } else { "b" })
        });
        let digest = prints("a").transcript.digest();
        let answered = Vec::from_iter(changes.iter().map(|&run| (run, digest.clone())));
        let case_of = |run: &usize| {
            let invocation = Invocation { args: vec![run.to_string()], ..Invocation::default() };
            Ok(Case { invocation, ..Case::default() })
        };
        let varies = session.unsteady(&answered, case_of, false, 1).unwrap();
        (varies, *lock(&session.machine.seconds))
    };
    assert_eq!(unsteady(Language::Python, &[20, 999]), (vec![false, false], 1));
    assert_eq!(unsteady(Language::Python, &[0, 20, 999]), (vec![true, true, false], 11));
    assert_eq!(unsteady(Language::Java, &[5]), (vec![true], 6));
    assert_eq!(unsteady(Language::Java, &[999]), (vec![false], 11));
}

#[test]
fn a_refusal_turns_a_failure_into_a_blank_and_keeps_a_reference_from_being_recorded() {
    let refused = |printed| {
        seeing(Seen { denial: Some(Denial::Network), ..Seen::default() }, prints(printed))
    };
    let denied = Verdict::Failed(Fault::Denied(Denial::Network));
    for (printed, wanted) in [("right", &Verdict::Passed), ("wrong", &denied)] {
        assert_eq!(
            verdict(&session(Language::Python, move |_, _, _| refused(printed))).unwrap(),
            *wanted
        );
    }
    let mut quiet = session(Language::Python, |_, _, _| prints("Something went wrong"));
    quiet.machine.when_watched = Some(refused("right"));
    assert_eq!(verdict(&quiet).unwrap(), denied);
    assert_eq!(
        quiet.answer(&Case::default()).unwrap().err(),
        Some(Refusal::Denied(Denial::Network))
    );
}
