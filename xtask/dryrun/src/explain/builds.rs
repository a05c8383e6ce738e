//! Why there was no program to run.

use super::endings::denial_words;
use super::evidence::most_lines;
use super::reason::Reason;
use crate::model::{ArchiveProblem, BuildFault, Remark};
use crate::results::Failure;
use crate::text;

pub fn build_failure(fault: &BuildFault, in_full: bool) -> Failure {
    let mut failure =
        Reason::of_build(fault).failure(build_summary(fault), &fault.without_messages());
    failure.detail.messages = text::visible_lines(fault.messages(), most_lines(25, in_full));
    failure.detail.lead = link_words(&String::from_utf8_lossy(fault.messages()));
    failure
}

/// A linker's own words name temporary files, and bury the cause.
fn link_words(messages: &str) -> Option<String> {
    let causes = [
        (": undefined reference to `", "is used, but no file of the program defines it"),
        (": multiple definition of `", "is defined in more than one file, or in a header"),
    ];
    causes.into_iter().find_map(|(marker, cause)| {
        let (name, _) = messages.split_once(marker)?.1.split_once('\'')?;
        let words = if name == "main" && marker.contains("undefined") {
            "the program has no `main` function".into()
        } else {
            format!("`{}` {cause}", text::shorten(name, 100))
        };
        Some(text::visible(words))
    })
}

pub fn build_summary(fault: &BuildFault) -> String {
    let listed = |files: &[String]| text::shorten(&files.join(", "), 200);
    text::visible(match fault {
        BuildFault::Missing { wanted, found } if found.is_empty() => {
            format!("{wanted} is missing: nothing that could be it was found")
        }
        BuildFault::Missing { wanted, found } => {
            format!("{wanted} is missing: found only {}", listed(found))
        }
        BuildFault::SeveralCandidates(files) => {
            let files = listed(files);
            format!("more than one file could be the program ({files}): keep one, and try again")
        }
        BuildFault::UnclearParts { files, .. } => format!(
            "the program links neither alone nor with all of {}: keep only the files that belong to it, or list them in [build] `files`",
            listed(files)
        ),
        BuildFault::BadArchive { file, problem } => format!("{file} {}", archive_words(problem)),
        BuildFault::SubmissionIsLink => {
            "the submission is a link, which is not followed: put a copy in its place".into()
        }
        BuildFault::LinkLeadsOutside { file } => {
            format!("{file} is a link that leads outside the program's folder, or nowhere")
        }
        BuildFault::TooManyFiles { most } => {
            format!("the program's folder holds more than {most} files")
        }
        BuildFault::TooLarge { most } => {
            format!("the program's files come to more than {}", text::size(*most))
        }
        BuildFault::NotMade { wanted, made } if made.is_empty() => {
            format!("the build did not make {wanted}")
        }
        BuildFault::NotMade { wanted, made } => {
            format!("the build did not make {wanted}, only {}", listed(made))
        }
        BuildFault::Unreadable { file, why } => format!("{file} cannot be read: {why}"),
        BuildFault::UnknownLanguage { file } => format!(
            "{file} is not executable, nor in a language that dryrun knows; `chmod +x` it, or give the suite a [build] with `run`"
        ),
        BuildFault::NotAProgram { file } => {
            format!("cannot start {file}: it is no program for this system, and has no #! line")
        }
        BuildFault::KeptBack { file } => format!(
            "{file} is included but was not submitted, and the suite's file of that name is the reference's; if it is meant for students, list it in [build] `sources`"
        ),
        BuildFault::NoDefine { file, name } => format!(
            "{file} has no `#define {name}` line, so the tests that change {name} cannot be built; add one"
        ),
        BuildFault::Denied { denial, .. } => denial_words(denial, "the build"),
        BuildFault::NotCompiled { file, .. } => format!("{file} did not compile"),
        BuildFault::CompilerOverran { file, .. } => {
            format!("{file} did not compile: the compiler crashed or reached a limit")
        }
    })
}

fn archive_words(problem: &ArchiveProblem) -> String {
    match problem {
        ArchiveProblem::Damaged { why } => format!("is damaged, or cannot be opened: {why}"),
        ArchiveProblem::Unsupported { format } => {
            format!("is packed with {format}, which dryrun cannot open; unpack it, or make a zip")
        }
        ArchiveProblem::TooLarge { most } => {
            format!("unpacks to more than the limit of {}", text::size(*most))
        }
        ArchiveProblem::TooManyFiles { most } => {
            format!("holds more than the limit of {most} files")
        }
        ArchiveProblem::TooDeep { most } => {
            format!("is nested in archives past the limit of {most}")
        }
    }
}

pub fn remark_words(remark: &Remark) -> String {
    text::visible(match remark {
        Remark::SoleSource { file, wanted } => {
            format!("{file}{}, so it was taken as {wanted}", Remark::SOLE_SOURCE)
        }
        Remark::Latest { file, attempts } => {
            format!("{file} is the latest of {attempts} attempts, and counts")
        }
        Remark::LaterUnused { file } => {
            format!("{file} came later, but was not built into the program")
        }
        Remark::Rival { file } => format!("{file} was not used, but could be the program too"),
        Remark::UnusedBuildFile { file } => {
            format!("{file} was not used, as the suite's [build] has no `command`")
        }
        Remark::NotOpened { file, may_hold_the_work } => format!(
            "{file} was not used, as the program lies beside it{}",
            if *may_hold_the_work { ", but it may hold another version" } else { "" }
        ),
        Remark::LeftOut(fault) => return format!("left out: {}", build_summary(fault)),
    })
}

/// `whom` is such as "the program". There are no `names` if only a hidden test's run showed them.
pub fn undeclared_data_words(whom: &str, names: &[String]) -> String {
    let shown = &names[..names.len().min(8)];
    let list =
        Vec::from_iter(shown.iter().map(|name| toml::Value::from(&**name).to_string())).join(", ");
    let (what, list) = match shown {
        [] => ("a file of its own".into(), "\"NAME\""),
        _ => (shown.join(", "), &*list),
    };
    text::visible(format!(
        "{whom} names {what}, which no test's folder was given; in suite.toml, put build.data = [{list}] to give it, or build.data = [] if it must do without"
    ))
}
