//! What a suite's checker is asked, and what its answer means.

use super::machine::Ran;
use crate::error::{Error, Result};
use crate::model::{Case, Checker, Ending, Fault, Invocation, Limits, Protocol, Verdict};
use crate::{compile, explain, files, text};

/// A checker gets the test's time limit, but at least this many milliseconds.
const LEAST_TIME: u64 = 5000;
pub const FILES: [&str; 3] = ["dryrun-input", "dryrun-output", "dryrun-answer"];
const FEEDBACK: &str = "dryrun-feedback/";
/// The files with which a validator for Kattis gives a score, or asks for another run.
const BEYOND_A_VERDICT: [&str; 3] = ["score.txt", "score_multiplier.txt", "nextpass.in"];

/// An error if the checker itself failed.
pub fn verdict(checker: &Checker, question: &Case, reply: Ran) -> Result<Verdict> {
    let failed = |what: &str, said: &[u8]| {
        let name = files::shown(&files::tidy(&checker.program));
        let lines = [
            vec![format!("the {} {name} {what}", question.invocation.argv0)],
            text::visible_lines(said, 12),
        ];
        Error::suite(lines.concat().join("\n"))
    };
    let said = reply.map_err(|fault| failed("did not build", fault.messages()))?.transcript;
    let file = |name: &str| {
        let found =
            said.files.iter().find(|(written, _)| written.strip_prefix(FEEDBACK) == Some(name));
        found.map(|(_, contents)| contents.clone()).unwrap_or_default()
    };
    let is_written = |name: &&str| {
        said.files.iter().any(|(written, _)| written.strip_prefix(FEEDBACK) == Some(name))
    };
    if let Some(name) = BEYOND_A_VERDICT.into_iter().find(is_written) {
        return Err(failed(
            &format!(
                "wrote {name}, but a test has one run, and passes or fails whole; take that out of it"
            ),
            b"",
        ));
    }
    let rejected = |message, for_staff| Ok(Verdict::Failed(Fault::Rejected { message, for_staff }));
    match (checker.protocol, &said.ending) {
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
            let ending = explain::ending_words(ending, question.invocation.limits);
            let what = format!("{ending}; it must exit with {rule}");
            Err(failed(&what, &[file("judgemessage.txt"), said.stderr.clone()].concat()))
        }
    }
}

pub fn question(checker: &Checker, test: &Case, answer: &[u8], output: &[u8]) -> Case {
    let test = &test.invocation;
    let [input_file, output_file, answer_file] = FILES.map(String::from);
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
    invocation
        .files
        .extend([(input_file.clone(), test.input.clone()), (answer_file.clone(), answer.into())]);
    if checker.protocol == Protocol::Kattis {
        invocation.files.insert(FEEDBACK.into(), Vec::new());
        (invocation.input, invocation.outputs) = (output.into(), vec![FEEDBACK.into()]);
        invocation.args = vec![input_file, answer_file, FEEDBACK.into()];
    } else {
        invocation.files.insert(output_file.clone(), output.into());
        invocation.args = vec![input_file, output_file, answer_file];
    }
    Case { invocation, ..Case::default() }
}
