//! `dryrun hunt` and `dryrun strength`, and the tests that they save.

use super::output::{Output, Status};
use crate::class::hunt::{Alike, ClassHunt, ClassProgress, Standing, hunt_class};
use crate::error::Result;
use crate::project::Project;
use crate::report::kinds::STRENGTH_JSON;
use crate::search::hunt::{self, Hunted, Progress, Request};
use crate::search::{Finding, NewTest, Saved, save, strength};
use crate::{files, guard, report, text};
use std::path::Path;

pub fn hunt(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    if request.save {
        project.root.check_writable()?;
    }
    let (status, tests) = match &request.class {
        Some(download) => in_class(project, request, download, output)?,
        None => in_program(project, request, output)?,
    };
    if request.save && !tests.is_empty() {
        let saved = save(project, &request.suite, request.reference.as_deref(), &tests)?;
        show_saved(&saved, &tests, output)?;
    }
    Ok(status)
}

fn show_saved(saved: &[Saved], tests: &[NewTest], output: &Output) -> Result<()> {
    let mut is_a_guess = false;
    for (saved, test) in saved.iter().zip(tests) {
        output.line(match saved {
            Saved::As { id, file } => {
                is_a_guess |= !test.input.texts.is_empty();
                let mut line = format!("Saved as test {id} in {}", files::shown(file));
                if !test.purpose.is_empty() {
                    line += &format!(": {}", test.purpose);
                }
                if let Some(new) = &test.novelties {
                    line += &format!(". It has {new}; delete it if that is not allowed");
                }
                text::visible(line)
            }
            Saved::AlreadyThere { id } => {
                format!("Not saved: the suite has this input already, as test {id}")
            }
            Saved::Refused { why } => format!("Not saved, because {why}"),
        })?;
    }
    if is_a_guess {
        output.line("Read what was saved: only you know which inputs are allowed")?;
    }
    Ok(())
}

fn in_program(
    project: &Project<'_>,
    request: &Request,
    output: &Output,
) -> Result<(Status, Vec<NewTest>)> {
    let hunted = hunt::hunt(project, request, &mut |progress| match progress {
        Progress::Starting { program, reference, seed, varied_from } => {
            let (pair, how) = (format!("{program} against {reference}"), by_varying(varied_from));
            output.line(match &request.from {
                Some(test) => format!("Shrinking test {} of {pair}", text::visible(test)),
                None => format!("Hunting in {pair}, with seed {seed}{how}"),
            })
        }
        Progress::FailsOwnTest { test, reason, command } => {
            output.line(format!("It already fails the suite's own {test}: {reason}"))?;
            output.lines(command.map(|command| format!("To shrink that: {command}")))
        }
        Progress::Searching { tried, done, total } => {
            output.progress_or_log("hunting", done, total, format!("{tried} cases"));
            Ok(())
        }
        Progress::Shrinking { tried } => {
            output.end_progress();
            let cases = text::count(tried, "case");
            output.line(format!("Found a difference after {cases}; shrinking it"))
        }
        Progress::Found { finding, number } if request.findings.get() > 1 => {
            show(&format!("Finding {number}"), finding, output)
        }
        Progress::Found { finding, .. } => show("The smallest input found", finding, output),
    })?;
    let Hunted { tried, dropped, fails_own_test, tests, not_built } = hunted;
    output.end_progress();
    let mut cases = text::count(tried - dropped, "case");
    if dropped > 0 {
        cases += &format!("; {dropped} more were dropped, since the reference does not take them");
    }
    match &not_built {
        Some(failure) => output.lines(output.console.failure("Not built", failure))?,
        None if tests.is_empty() && fails_own_test => {
            output.line(format!("It fails that test, but none of {cases}"))?
        }
        None if tests.is_empty() => output.line(format!("No difference in {cases}"))?,
        None if request.findings.get() > 1 => {
            output.line(format!("{} in {cases}", text::count(tests.len(), "distinct cause")))?
        }
        None => {}
    }
    Ok((Status::of(tests.is_empty() && not_built.is_none() && !fails_own_test), tests))
}

fn by_varying(tests: Option<usize>) -> String {
    tests.map_or(String::new(), |tests| format!(", varied from {}", text::count(tests, "test")))
}

fn show(title: &str, finding: &Finding, output: &Output) -> Result<()> {
    output.lines(output.console.failure(title, &finding.failure))?;
    output.lines(finding.both_sides.iter().map(|line| format!("  {line}")))?;
    output.lines(output.console.notes(&finding.notes))
}

fn in_class(
    project: &Project<'_>,
    request: &Request,
    download: &Path,
    output: &Output,
) -> Result<(Status, Vec<NewTest>)> {
    let hunted = hunt_class(project, request, download, |progress| match progress {
        ClassProgress::Starting { submissions, cases, seed, varied_from } => output.line(format!(
            "Testing {}, and hunting in each that passes, with {} of seed {seed}{}",
            text::count(submissions, "submission"),
            text::count(cases, "case"),
            by_varying(varied_from)
        )),
        ClassProgress::Tried { done, total } => {
            output.progress_or_log(
                "hunting",
                done,
                total,
                format!("{done} of {total} submissions"),
            );
            Ok(())
        }
        ClassProgress::NotTried { name, why } => {
            output.complain("dryrun", &format!("{name} was not tried: {why}"));
            Ok(())
        }
    })?;
    output.end_progress();
    for Alike { heading, names, example } in hunted.groups() {
        let mut title =
            format!("{} {}", names[0], if hunted.is_varied { "differs" } else { "is wrong" });
        if names.len() > 1 {
            output.line(format!("{} submissions, {heading}: {}", names.len(), names.join(", ")))?;
            title = format!("For example, {}", names[0]);
        }
        show(&title, example, output)?;
        output.line("")?;
    }
    let ClassHunt { standings, disputed: (disputed, examples), tests, lucky, is_varied } = hunted;
    if !lucky.is_empty() {
        let who = text::count(lucky.len(), "submission");
        let have = if lucky.len() == 1 { "has" } else { "have" };
        output.line(format!(
            "{who} {have} full marks by luck, which another compiler may not bring:"
        ))?;
        output.lines(lucky.iter().map(|(name, how)| format!("  {name}: {how}")))?;
        output.line("")?;
    }
    if disputed > 0 {
        output.line(format!(
            "On {}, most of the class differs from the reference, so nobody is accused. Either the assignment does not allow them, or nearly all make one mistake",
            text::count(disputed, "case")
        ))?;
        for example in examples {
            output.line(format!("  {}", example.heading))?;
            output.lines(example.lines.iter().map(|line| format!("    {line}")))?;
        }
        output.line("")?;
    }
    let names = |is: fn(&Standing) -> bool| {
        Vec::from_iter(standings.iter().filter(|(_, one)| is(one)).map(|(name, _)| name.as_str()))
    };
    let wrong =
        names(|one| matches!(one, Standing::Wrong(finding, _) if !finding.is_unlike_the_tests));
    let doubtful =
        names(|one| matches!(one, Standing::Wrong(finding, _) if finding.is_unlike_the_tests));
    let passing =
        wrong.len() + doubtful.len() + names(|one| matches!(one, Standing::NoDifference)).len();
    let who = match (&wrong[..], &doubtful[..]) {
        ([], []) => "none differs from the reference".into(),
        ([], _) => "none differs on input like the tests'".into(),
        _ if is_varied => format!(
            "{} unlike the reference on the inputs above, which only you can say are allowed: {}",
            wrong.len(),
            wrong.join(", ")
        ),
        _ => format!("{} in fact wrong: {}", wrong.len(), wrong.join(", ")),
    };
    output.line(format!("{passing} of {} pass every test; {who}", standings.len()))?;
    if !doubtful.is_empty() {
        output.line(format!(
            "{} unlike the reference only on input that is unlike any test: {}",
            doubtful.len(),
            doubtful.join(", ")
        ))?;
    }
    let absent = names(|one| matches!(one, Standing::NoProgram));
    if !absent.is_empty() {
        output.line(format!("No program was found for {}; `mark` says why", absent.join(", ")))?;
    }
    let is_whole = names(|one| matches!(one, Standing::Unknown(_))).is_empty();
    let all_agree = wrong.is_empty() && doubtful.is_empty();
    Ok((if is_whole { Status::of(all_agree) } else { Status::CouldNotRun }, tests))
}

pub fn strength(
    project: &Project<'_>,
    request: &strength::Request,
    output: &Output,
) -> Result<Status> {
    if let Some(path) = &request.json {
        let (suite, reference) = (project.load(&request.suite)?, request.reference.as_deref());
        let output = guard::Output { flag: "--json", path, holds: STRENGTH_JSON };
        let inputs = Vec::from_iter(reference.map(|path| ("the reference", path)));
        guard::check_outputs(&[output], &inputs, |path| suite.is_made_from(path))?;
    }
    let (strength, tests) = strength::measure(project, request, |progress| match progress {
        strength::Progress::Starting { reference, mistakes, tests, seed } => output.line(format!(
            "Planting {} in {reference}, against {}, with seed {seed}",
            text::count(mistakes, "mistake"),
            text::count(tests, "test")
        )),
        strength::Progress::Tried { done, total } => {
            output.progress_or_log("planting", done, total, format!("{done} of {total} mistakes"));
            Ok(())
        }
    })?;
    output.end_progress();
    output.lines(report::strength::lines(&strength))?;
    if let Some(path) = &request.json {
        guard::write(path, STRENGTH_JSON, report::strength::json(&strength))?;
    }
    if tests.is_empty() {
        return Ok(Status::of(strength.holes().count() == 0));
    }
    let saved = save(project, &request.suite, request.reference.as_deref(), &tests)?;
    show_saved(&saved, &tests, output)?;
    Ok(Status::of(!saved.iter().any(|one| matches!(one, Saved::Refused { .. }))))
}
