//! Downloads and sheets as each course system writes them.

use crate::archives::zip;
use crate::support::*;

const RIGHT: &str = "#!/bin/sh\necho right\n";
const WRONG: &str = "#!/bin/sh\necho wrong\n";
const DUE: &str = "due = 2026-03-01T17:00:00\nlate_penalty = 10";
const UPLOAD: &str = "--gradebook in.csv --upload up.csv";

/// The download is in `class.zip`, and unpacked in `class`.
fn class_of(marks: &str, files: &[(&str, &str)]) -> Project {
    let settings = format!("[marks]\nout_of = 10\n{marks}");
    let project = Project::recorded(&settings, &tests([""]), "echo right");
    for (name, text) in files {
        project.write(&format!("class/{name}"), text);
    }
    project.write("class.zip", zip(files.iter().copied()));
    project
}

/// The marks, what is listed for staff and the warnings, which the zip and the folder must share.
fn marked(project: &Project, flags: &str) -> String {
    let [packed, unpacked] = ["class.zip", "class"].map(|download| {
        // A second marking would list the marks that changed.
        project.shell("rm -rf .marks-progress marks.csv marks-feedback up.csv");
        let run = project.run(&format!("mark s {download} --csv marks.csv {flags}")).success();
        let said = String::from_utf8_lossy(&run.get_output().stdout);
        let listed = said.split_inclusive('\n').filter(|line| line.starts_with("  "));
        project.read("marks.csv")
            + &listed.collect::<String>()
            + &complaints(&run.get_output().stderr)
    });
    assert_eq!(packed, unpacked);
    packed
}

/// One column of the upload, below its header.
fn uploaded(project: &Project, column: usize) -> Vec<String> {
    crate::downloads::table(project, "up.csv")[1..].iter().map(|row| row[column].clone()).collect()
}

/// A right submission in Moodle's folder for each of these, such as `Student One_1`.
fn moodle_class(marks: &str, owners: &[&str]) -> Project {
    let names = Vec::from_iter(owners.iter().map(|one| format!("{one}_assignsubmission_file/p")));
    class_of(marks, &Vec::from_iter(names.iter().map(|name| (name.as_str(), RIGHT))))
}

#[test]
fn canvas_uploads_nothing_that_a_person_must_decide() {
    let files = [
        ("late_LATE_101_901_p.py", "print('right')"),
        ("renamed_102_902_p.py", "print('wrong')"),
        ("renamed_102_909_p_fixed.py", "print('right')"),
        ("unsure_103_903_a.py", "print('right')"),
        ("unsure_103_904_b.py", "print('wrong')"),
        ("usual_104_905_p.py", "print('right')"),
    ];
    if !has_tool("python3") {
        return;
    }
    let project = class_of("late_caps = [8, 6]", &files);
    let sheet = "Student,ID,Section,Lab (7)\nA,101,S,\nB,102,S,\nC,103,S,\nD,104,S,\n";
    project.write("in.csv", sheet);
    insta::assert_snapshot!(marked(&project, &format!("{UPLOAD} --json class.json")), @r#"
    submission,passed,failed,automarks,note,id
    late,,,,"all tests passed; the export says it was late, and how late is not known",101
    renamed,,,,"incorrect output (1 test); p_fixed.py came later, but was not built into the program",102
    unsure,,,,"more than one file could be the program (a.py, b.py): keep one, and try again",103
    usual,1,0,10,all tests passed,104
      unsure has no mark: more than one file could be the program (a.py, b.py): keep one, and try again
      renamed has no mark: incorrect output (1 test); p_fixed.py came later, but was not built into the program
      late has no mark: all tests passed; the export says it was late, and how late is not known
      1 left alone (a later file was not used): renamed
      1 left alone (ambiguous files): unsure
      1 left alone (lateness unknown): late
    warning: late: the export says that it was late, but not how late; give `days_late` in the roster
    "#);
    assert_eq!(uploaded(&project, 3), ["", "", "", "10"]);
    assert!(!project.has("marks-feedback/late.txt"));
    assert_eq!(project.json("class.json")["rows"][0]["blank"], "lateness_unknown");
    project.run("report class.json --csv again.csv").success();
    assert_eq!(project.read("again.csv"), project.read("marks.csv"));

    for (days, grade) in [("", ""), ("0", "10"), ("2", "6")] {
        project.write("roster.csv", format!("id,days_late\n101,{days}\n104,"));
        marked(&project, &format!("{UPLOAD} --roster roster.csv"));
        assert_eq!(uploaded(&project, 3), [grade, "", "", "10"]);
    }
}

#[test]
fn a_students_own_due_date_counts() {
    let project = moodle_class(DUE, &["A_1", "B_2", "C_3", "D_4", "E_5"]);
    let sheet = "Identifier,Full name,Due date,Grade,Maximum grade,Last modified (submission)\n\
        Participant 1,A,\"Sunday, 8 March 2026, 5:00 PM\",,10,\"Friday, 6 March 2026, 4:00 PM\"\n\
        Participant 2,B,\"Thursday, 5 March 2026, 5:00 PM\",,10,\"Friday, 6 March 2026, 4:00 PM\"\n\
        Participant 3,C,\"Sunday, 1 March 2026, 5:00 PM\",,10,\"Friday, 6 March 2026, 4:00 PM\"\n\
        Participant 4,D,,,10,\"Friday, 6 March 2026, 4:00 PM\"\n\
        Participant 5,E,next week,,10,\"Friday, 6 March 2026, 4:00 PM\"\n";
    let said = marked(project.write("in.csv", sheet), UPLOAD);
    assert_eq!(uploaded(&project, 3), ["10", "9", "5", "5", ""]);
    assert_says(
        &said,
        &["its own due date is Sunday, 8 March", "in.csv:6 has the time `next week`"],
    );
    assert!(!said.contains("Sunday, 1 March"), "{said}");
    assert_says(&marked(&project, "--roster in.csv"), &["PM\",0,10,1", "10% off\",1,9,2"]);
}

#[test]
fn a_due_date_that_may_not_be_the_submissions_costs_nothing() {
    let project = moodle_class(DUE, &["Red_7"]);
    let group = "Identifier,Full name,Due date,Group,Grade,Maximum grade,Last modified (submission)\n\
        Participant 1,A,2026-03-08 17:00,Red,,10,2026-03-06 16:00\n\
        Participant 2,B,2026-03-01 17:00,Red,,10,2026-03-06 16:00\n";
    let german = "ID,Name,Fälligkeitsdatum,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Abgabe)\n\
        Teilnehmer/in1,A,2026-03-08 17:00,Red,,10,2026-03-06 16:00\n\
        Teilnehmer/in2,B,2026-03-08 17:00,Red,,10,2026-03-06 16:00\n";
    for (sheet, why) in [(group, "different due dates"), (german, "may give it an extension")] {
        assert_says(&marked(project.write("in.csv", sheet), UPLOAD), &[why]);
        assert_eq!(uploaded(&project, 4), ["", ""]);
    }
}

#[test]
fn a_groups_mark_goes_to_its_members_and_to_nobody_else() {
    let project = moodle_class("", &["R amp; D_1", "Renamed_4", "Team 1.1_5", "AB_6"]);
    let groups = ["Blue", "R & D", "R & D", "Blue", "Team 11", "Team 1.1", "A/B", "A:B"];
    for header in ["Identifier,Full name,Group,Grade,Maximum grade", "ID,Name,Gruppe,Note,Maximum"]
    {
        let rows = (1..).zip(groups).map(|(n, group)| format!("P {n},Student {n},{group},,10\n"));
        let sheet = format!("{header}\n{}", rows.collect::<String>());
        let said = marked(project.write("in.csv", sheet), UPLOAD);
        assert_eq!(uploaded(&project, 3), ["", "10", "10", "", "", "10", "", ""]);
        assert_says(&said, &["Renamed is neither a group nor", "AB could be more than one group"]);
    }
}

#[test]
fn a_participant_is_known_when_anonymous_or_named_after_their_group() {
    let project = moodle_class("", &["Participant_1", "Red-Student Two_2"]);
    let sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Student One,Blue,,10\n\
        Participant 2,Student Two,Red,,10\nParticipant 3,Student Three,Green,,10\n";
    marked(project.write("in.csv", sheet), UPLOAD);
    assert_eq!(uploaded(&project, 3), ["10", "10", ""]);
}

#[test]
fn a_moodle_draft_is_marked_and_listed() {
    let project = moodle_class("", &["A_1", "B_2"]);
    for sheet in [
        "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 1,A,Draft (not submitted),,10\nParticipant 2,B,Submitted for grading,,10",
        "Identifiant,Nom complet,Statut,Note,Note maximale\nParticipant1,A,Brouillon (non remis),,10\nParticipant2,B,Remis pour évaluation,,10",
    ] {
        let said = marked(project.write("in.csv", sheet), &format!("{UPLOAD} --json class.json"));
        assert_says(&said, &["a draft that was never submitted,1 B", "draft (1): A"]);
        assert_eq!(uploaded(&project, 3), ["10", "10"]);
    }
    assert_says(&project.output("report class.json", 0), &["draft (1): A"]);
}

#[test]
fn brightspace_has_one_row_for_each_student() {
    let files = [
        ("1001-77 - Student One - Feb 28, 2026 959 PM/p", WRONG),
        ("1001-77 - Student One - Mar 1, 2026 1005 AM/p", WRONG),
        ("1001-77 - Student One - Mar 1, 2026 459 PM/p", RIGHT),
        ("1002-77 - Student One - Mar 2, 2026 1201 AM/p", RIGHT),
        ("1003-77 - Student Three - Mar 1, 2026 900 AM/p", RIGHT),
        ("1003-77 - Student Three - Mar 1, 2026 905 AM/diary.txt", ""),
        ("1004-77 - Student Four - 1 mars 2026 900/p", WRONG),
        ("1004-77 - Student Four - 1 mars 2026 1000/p", RIGHT),
        ("1005-77 - Red - Student Five - 1 March 2026 900 - p", WRONG),
        ("1005-77 - Red - Student Six- 1 March 2026 1659 - p", RIGHT),
        ("index.html", ""),
    ];
    insta::assert_snapshot!(marked(&class_of(DUE, &files), ""), @r#"
    submission,passed,failed,automarks,note,days_late,total,id
    Red - Student Six,1,0,10,"all tests passed; the latest of 2 attempts counts, that of 1 March 2026 16:59",0,10,1005
    Student Four,,,,"more than one file could be the program (the upload of 1 mars 2026 10:00, the upload of 1 mars 2026 9:00): keep one, and try again; how late it was is not known, so no total",,,1004
    Student One (1001),1,0,10,"all tests passed; the latest of 3 attempts counts, that of Mar 1, 2026 4:59 PM",0,10,1001
    Student One (1002),1,0,10,"all tests passed; 1 day late, so 10% off",1,9,1002
    Student Three,,,,"p.c is missing: found only diary.txt; the latest of 2 attempts counts, that of Mar 1, 2026 9:05 AM; only an earlier upload has p: put what counts in one folder, and mark again",0,,1003
      Student Four has no mark: more than one file could be the program (the upload of 1 mars 2026 10:00, the upload of 1 mars 2026 9:00): keep one, and try again; how late it was is not known, so no total
      Student Three has no mark: p.c is missing: found only diary.txt; the latest of 2 attempts counts, that of Mar 1, 2026 9:05 AM; only an earlier upload has p: put what counts in one folder, and mark again
    warning: Student Four: the export's times cannot be read; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster
    "#);
}

#[test]
fn sakai_never_has_staffs_attachments_marked() {
    let files = [
        ("Lab 1/One, Student(s1)/Submission attachment(s)/p", WRONG),
        ("Lab 1/One, Student(s1)/Feedback Attachment(s)/p", RIGHT),
        ("Lab 1/One, Student(s1)/timestamp.txt", ""),
        ("Lab 1/Two, Student(s2)/Feedback Attachment(s)/p", RIGHT),
        ("Lab 1/Three, Student(s3)/Submission attachment(s)/p", RIGHT),
        ("Lab 1/Four, Student(s4)/comments.txt", ""),
        ("Lab 1/grades.csv", ""),
    ];
    insta::assert_snapshot!(marked(&class_of("", &files), ""), @r#"
    submission,passed,failed,automarks,note,id
    "Four, Student",0,1,0,p.c is missing: nothing that could be it was found,s4
    "One, Student",0,1,0,incorrect output (1 test),s1
    "Three, Student",1,0,10,all tests passed,s3
    "Two, Student",0,1,0,p.c is missing: nothing that could be it was found,s2
      zero, as the work is missing or does not build (2): Four, Student, Two, Student
    "#);
    assert_says(&marked(&class_of("", &files[..2]), ""), &["id \"One, Student\",0,1,0,"]);
    let flat = [
        ("Lab 1/One, Student(s1)_Submission attachment(s)_p", WRONG),
        ("Lab 1/One, Student(s1)_Feedback Attachment(s)p", RIGHT),
    ];
    assert_says(&marked(&class_of("", &flat), ""), &["id \"One, Student\",0,1,0,incorrect"]);
}

#[test]
fn sakai_in_another_language_is_marked_only_without_staffs_folders() {
    let files = [
        ("Lab/One, Student(s1)/timestamp.txt", ""),
        ("Lab/One, Student(s1)/Adjuntos del envio/p", RIGHT),
        ("Lab/One, Student(s1)/Adjuntos de comentarios/p", WRONG),
    ];
    assert_says(&marked(&class_of("", &files[..2]), ""), &["\"One, Student\",1,0,10,"]);
    class_of("", &files)
        .run("mark s class.zip --csv marks.csv")
        .code(2)
        .stderr(predicates::str::contains("again with only the students' attachments"));
}

#[test]
fn blackboard_is_read_in_any_language() {
    for word in ["Versuch", "tentative", "尝试"] {
        let files = [
            ("s_1", "2026-02-28-10-00-00_p", WRONG),
            ("s_1", "2026-03-02-10-00-00_p", RIGHT),
            ("s_1", "2026-03-02-10-00-00.txt", ""),
            ("t2", "2026-03-01-10-00-00_p", RIGHT),
        ]
        .map(|(user, rest, text)| (format!("Lab_1_2_{user}_{word}_{rest}"), text));
        let project = class_of(DUE, &files.each_ref().map(|(name, text)| (name.as_str(), *text)));
        assert_says(&marked(&project, ""), &["id s_1,1,0,10,", "1,9,s_1 t2,1,0,10,", ",0,10,t2"]);
    }
}

#[test]
fn a_time_in_a_students_file_name_makes_no_attempt() {
    let files = [("one_101_901_p", RIGHT), ("one_101_902_log_2026-03-01-10-00-00.txt", "")];
    assert!(marked(&class_of("", &files), "").ends_with("id\none,1,0,10,all tests passed,101\n"));
}

#[test]
fn a_gradebook_as_a_spreadsheet_saves_it_gets_its_grades() {
    let project = moodle_class(DUE, &["Zoë_1", "B_2"]);
    let sheet = "ID;Name;Bewertung;Bestwertung;Abgabe\r\nP 1;Zoë;;10;2/3/2026 10:00\r\nP 2;B;;10;28/2/2026 10:00\r\n";
    project
        .write("in.csv", sheet)
        .run(&format!("mark s class --csv m.csv --no-sandbox {UPLOAD}"))
        .success();
    assert_says(&project.read("up.csv"), &["P 1;Zoë;9;10;", "P 2;B;10;10;"]);
}
