//! What a suite's checker or interactor is given, and what its answer means.

use super::machine::Ran;
use crate::error::{Error, Result};
use crate::model::{
    Case, CaseKind, Checker, Conversation, ConversationEnd, Ending, Fault, Feed, Invocation,
    Limits, Protocol, Transcript, Verdict,
};
use crate::{compile, explain, files, text};

/// A checker gets the test's time limit, but at least this many milliseconds.
const LEAST_TIME: u64 = 5000;
const INPUT: &str = "dryrun-input";
const OUTPUT: &str = "dryrun-output";
const ANSWER: &str = "dryrun-answer";
const FEEDBACK: &str = "dryrun-feedback/";
/// The files with which a validator for Kattis gives a score, or asks for another run.
const BEYOND_A_VERDICT: [&str; 3] = ["score.txt", "score_multiplier.txt", "nextpass.in"];

/// An error if the judge itself failed. It had this `role`, and ran within these `limits`.
pub fn verdict(judge: &Checker, role: &str, limits: Limits, reply: Ran) -> Result<Verdict> {
    let failed = |what: &str, said: &[u8]| {
        let name = files::shown(&files::tidy(&judge.program));
        let lines = [vec![format!("the {role} {name} {what}")], text::visible_lines(said, 12)];
        Error::suite(lines.concat().join("\n"))
    };
    let said = reply.map_err(|fault| failed("did not build", fault.messages()))?.transcript;
    let feedback = |name: &str| written(&said, &format!("{FEEDBACK}{name}"));
    if let Some(name) = BEYOND_A_VERDICT.into_iter().find(|name| feedback(name).is_some()) {
        let why = "a test has one run, and passes or fails whole; take that out of it";
        return Err(failed(&format!("wrote {name}, but {why}"), b""));
    }
    let file = |name: &str| feedback(name).unwrap_or_default().to_vec();
    let rejected = |message, for_staff| Ok(Verdict::Failed(Fault::Rejected { message, for_staff }));
    match (judge.protocol, &said.ending) {
        (Protocol::Kattis, Ending::Exit(42)) | (Protocol::Testlib, Ending::Exit(0)) => {
            Ok(Verdict::Passed)
        }
        (Protocol::Kattis, Ending::Exit(43)) => {
            rejected(file("teammessage.txt"), file("judgemessage.txt"))
        }
        (_, Ending::Exit(compile::UNCAUGHT)) => Err(failed("crashed", &said.stderr)),
        (Protocol::Testlib, Ending::Exit(1 | 2)) => rejected(said.stderr, Vec::new()),
        (protocol, ending) => {
            let rule = match protocol {
                Protocol::Kattis => "42 to accept or 43 to reject",
                Protocol::Testlib => "0 to accept, or 1 or 2 to reject",
            };
            let ending = explain::ending_words(ending, limits);
            let what = format!("{ending}; it must exit with {rule}");
            Err(failed(&what, &[file("judgemessage.txt"), said.stderr.clone()].concat()))
        }
    }
}

fn written<'a>(transcript: &'a Transcript, name: &str) -> Option<&'a [u8]> {
    transcript.files.iter().find(|(own, _)| own == name).map(|(_, contents)| &contents[..])
}

pub fn for_checker(checker: &Checker, test: &Case, answer: &[u8], output: &[u8]) -> Case {
    let test = &test.invocation;
    let usual = Limits::default();
    let mut invocation = Invocation {
        argv0: "checker".into(),
        files: test.files.clone(),
        limits: Limits {
            milliseconds: test.limits.milliseconds.max(LEAST_TIME),
            memory: test.limits.memory.max(4 * usual.memory),
            ..usual
        },
        ..Invocation::default()
    };
    invocation.files.extend([(INPUT.into(), test.input.clone()), (ANSWER.into(), answer.into())]);
    if checker.protocol == Protocol::Kattis {
        invocation.files.insert(FEEDBACK.into(), Vec::new());
        (invocation.input, invocation.outputs) = (output.into(), vec![FEEDBACK.into()]);
        invocation.args = [INPUT, ANSWER, FEEDBACK].map(String::from).into();
    } else {
        invocation.files.insert(OUTPUT.into(), output.into());
        invocation.args = [INPUT, OUTPUT, ANSWER].map(String::from).into();
    }
    Case { invocation, ..Case::default() }
}

pub fn for_interactor(interactor: &Checker, test: &Case) -> Case {
    let mut question = for_checker(interactor, test, &test.answer, b"");
    let (own, limits) = (&mut question.invocation, test.invocation.limits);
    own.argv0 = "interactor".into();
    // It must outlast a program that keeps it busy for the whole of the program's time.
    own.limits.milliseconds += 2 * limits.milliseconds;
    let accepts = match interactor.protocol {
        Protocol::Kattis => 42,
        Protocol::Testlib => {
            own.outputs.push(OUTPUT.into());
            0
        }
    };
    own.kind = CaseKind::Program(Feed::Partner { accepts });
    question
}

/// `own` is the verdict on the program's ending and files. As on Kattis, a rejection counts if it came
/// first, since a program may well crash or hang once nobody answers it.
pub fn verdict_on_conversation(
    interactor: &Checker,
    test: &Case,
    talk: &Conversation,
    own: Verdict,
) -> Result<Verdict> {
    let limits = for_interactor(interactor, test).invocation.limits;
    let said = || verdict(interactor, "interactor", limits, Ok(talk.reply.clone()));
    match talk.end {
        ConversationEnd::Flood => Err(Error::suite(format!(
            "the interactor printed more than {}; mend it, or raise `limits.output`",
            text::size(test.invocation.limits.output)
        ))),
        ConversationEnd::Deadlock => Ok(Verdict::Failed(Fault::Deadlock)),
        ConversationEnd::InteractorFirst => {
            said().map(|said| if said == Verdict::Passed { own } else { said })
        }
        ConversationEnd::ProgramFirst if own == Verdict::Passed => said(),
        ConversationEnd::ProgramFirst => Ok(own),
    }
}

/// What a testlib interactor wrote for the checker.
pub fn output_for_the_checker(talk: &Conversation) -> Option<&[u8]> {
    written(&talk.reply.transcript, OUTPUT)
}
