//! `dryrun mark --gradebook --upload`, and marking again.

use crate::marking::MARK;
use crate::support::*;

/// Each student passes one test of three.
fn class_of(names: &[&str]) -> Project {
    let project = Project::recorded(
        "stdin = '{w}'\nmarks.out_of = 12",
        &tests(["w = 1", "w = 2", "w = 3"]),
        "cat",
    );
    names.iter().for_each(|name| _ = project.script(&format!("class/{name}"), "printf 1"));
    project
}

/// The sheet to upload and what was said of it, or else the error.
fn upload(project: &Project, sheet: &str, flags: &str) -> String {
    let run = project
        .write("in.csv", sheet)
        .run(&format!("{MARK} --gradebook in.csv --upload up.csv {flags}"));
    let said = String::from_utf8_lossy(&run.get_output().stdout);
    let said = said.lines().filter(|line| line.starts_with("up.csv") || line.starts_with("  "));
    let sheet =
        if run.get_output().status.success() { project.read("up.csv") } else { String::new() };
    sheet
        + &said.map(|line| format!("{line}\n")).collect::<String>()
        + &complaints(&run.get_output().stderr)
}

const MOODLE: [&str; 3] = [
    "Ann Lee_1_assignsubmission_file/p",
    "Bo Ng_2_assignsubmission_file/p",
    "Cy Oh_3_assignsubmission_file/p",
];

#[test]
fn a_worksheet_changes_only_in_its_grades() {
    let sheet = "\u{feff}Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments\r\n\
        Participant 4,Di,No submission,,30.00,Yes,-,-,\r\n\
        Participant 2,Bo Ng,Submitted,7.00,30.00,No,-,-, =kept \r\n\
        Participant 1,Ann Lee,Submitted,,30.00,Yes,-,-,\"two\r\nlines, \"\"quoted\"\"\"\r\n";
    let written = upload(&class_of(&MOODLE), sheet, "");
    let said = written
        .strip_prefix(&sheet.replace("Submitted,,", "Submitted,10,").replace("7.00", "10"))
        .expect(&written);
    insta::assert_snapshot!(said, @"
    up.csv: in 2 rows, `Grade` is the automarks out of 12, scaled to the sheet's maximum of 30
      1 of them had another grade before
    warning: in.csv: Cy Oh has no row there
    ");
}

#[test]
fn a_worksheet_in_another_language_is_read_by_its_shape() {
    let project = class_of(&MOODLE);
    let sheet = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n\
        Teilnehmer/in1;Ann Lee;Abgegeben;;10,00;Ja;Dienstag, 5. Oktober 2026, 23:59;-\n\
        Teilnehmer/in2;Bo Ng;Abgegeben;;10,00;Nein;-;-\n\
        Teilnehmer/in3;Cy Oh;Abgegeben;1,00;10,00;Ja;-;-\n";
    let written = upload(&project, sheet, "");
    assert_eq!(written, upload(&project, sheet, "--column bewertung"));
    insta::assert_snapshot!(written + &upload(&project, sheet, "--column Be") + &upload(&project, sheet, "--column Status"), @"
    ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
    Teilnehmer/in1;Ann Lee;Abgegeben;3,33;10,00;Ja;Dienstag, 5. Oktober 2026, 23:59;-
    Teilnehmer/in2;Bo Ng;Abgegeben;3,33;10,00;Nein;-;-
    Teilnehmer/in3;Cy Oh;Abgegeben;3,33;10,00;Ja;-;-
    up.csv: in 3 rows, `Bewertung` is the automarks out of 12, scaled to the sheet's maximum of 10
      1 of them had another grade before
    dryrun: in.csv:1: `Be` does not name one column of grades; give --column one of: `Bewertung`, `Bestwertung`, `Bewertung kann geändert werden`
    dryrun: in.csv:1: no maximum grade follows `Status`; give --column the one for grades, which must be in points
    ");
}

#[test]
fn a_groups_number_or_another_assignments_is_no_participants() {
    let project = class_of(&[
        "Red_1_assignsubmission_file/p",
        "Default group_assignsubmission_file/p",
        "Di Po_3_assignsubmission_file/p",
    ]);
    let sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Ann,Blue,,6\nParticipant 2,Bo,Red,,6\n\
        Participant 3,Cy,Blue,,6\nParticipant 4,Di Po,Blue,,6\nParticipant 5,Ed,Red,,6\nParticipant 6,Fi,Default group,,6\n";
    insta::assert_snapshot!(upload(&project, sheet, ""), @"
    Identifier,Full name,Group,Grade,Maximum grade
    Participant 1,Ann,Blue,,6
    Participant 2,Bo,Red,2,6
    Participant 3,Cy,Blue,,6
    Participant 4,Di Po,Blue,,6
    Participant 5,Ed,Red,2,6
    Participant 6,Fi,Default group,2,6
    up.csv: in 3 rows, `Grade` is the automarks out of 12, scaled to the sheet's maximum of 6
    warning: in.csv: Di Po has another number there; is it the sheet of this assignment?
    ");
}

#[test]
fn canvas_gets_the_total_and_keeps_its_excused() {
    let project = class_of(&["leeann_11_901_p", "ngbo_12_902_p", "ohcy_13_903_p"]);
    project.edit("fixtures/s/suite.toml", |text| text + "\nmarks.other.style = 8");
    project.write("roster.csv", "id,style\n11,6\n12,8\n13,");
    let sheet = "Student,ID,SIS Login ID,Section,Lab 1 (5),Lab 10 (6),Lab 1 Current Score\n,,,,Manual Posting,,\n    Points Possible,,,,50.00,9.00,(read only)\n\
        \"Lee, Ann\",11,12,A,,1,\n\"Ng, Bo\",12,11,A,EX,2,\n\"Oh, Cy\",13,x,A,,3,\n";
    let flags = ["--roster roster.csv --column 'Lab 1'", "", "--column Section", "--html in.csv"];
    insta::assert_snapshot!(flags.map(|flags| upload(&project, sheet, flags)).concat() + &upload(&project, "a,b,c\nd,e,f", ""), @r#"
    Student,ID,SIS Login ID,Section,Lab 1 (5),Lab 10 (6),Lab 1 Current Score
    ,,,,Manual Posting,,
        Points Possible,,,,50.00,9.00,(read only)
    "Lee, Ann",11,12,A,25,1,
    "Ng, Bo",12,11,A,EX,2,
    "Oh, Cy",13,x,A,,3,
      no total (1): ohcy
    up.csv: in 1 row, `Lab 1 (5)` is the total out of 20, scaled to the sheet's maximum of 50
      1 left alone (excused): ngbo
      1 left alone (no total): ohcy
    dryrun: in.csv:1: it is not clear which column to fill; give --column one of: `Lab 1 (5)`, `Lab 10 (6)`
    dryrun: in.csv:1: `Section` does not name one column of grades; give --column one of: `Lab 1 (5)`, `Lab 10 (6)`
    dryrun: --html would overwrite --gradebook, in.csv; give it another name
    dryrun: in.csv:1: this is neither Moodle's grading worksheet nor Canvas's gradebook; give it as it was downloaded
    "#);
}

#[test]
fn a_maximum_that_cannot_be_read_is_not_taken_for_none() {
    let sheet = "Student,ID,Section,Lab (5)\nPoints Possible,,,#REF!\nStudent One,11,A,\n";
    let said = upload(&class_of(&["one_11_901_p"]), sheet, "");
    assert_says(&said, &["in.csv:2: the points possible are `#REF!`"]);
}

#[test]
fn marking_again_lists_whose_mark_changed() {
    let project = class_of(&["ann/p"]);
    project.script("class/bo/p", "cat");
    assert!(!project.output(MARK, 0).contains("changed since last time:"));
    assert_says(&project.output(MARK, 0), &["No mark changed"]);
    project.edit("fixtures/s/tests.toml", |text| text.replace("w = 2", "w = 2\nweight = 4"));
    assert_says(
        &project.output(MARK, 0),
        &["1 mark changed since last time: ann: automarks 4 to 2 (-2) 2 marked"],
    );
    std::fs::remove_file(project.path("class/bo/p")).unwrap();
    project.write("class/bo/p.zip", "damaged");
    assert_says(&project.output(MARK, 0), &["1 mark changed since last time: bo: ", " to blank"]);
}
