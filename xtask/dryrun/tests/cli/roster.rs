//! `dryrun mark --roster`.

use crate::marking::{MARK, RIGHT, course};
use crate::support::*;

fn class_of(names: &[&str]) -> Project {
    let project = course();
    names.iter().for_each(|name| _ = project.write(&format!("class/{name}/p.c"), RIGHT));
    project
}

/// The gradebook, or nothing, followed by stderr.
fn with_roster(project: &Project, roster: impl AsRef<[u8]>) -> String {
    let run = project
        .write("roster.csv", roster)
        .run(&format!("{MARK} --no-sandbox --roster roster.csv"));
    let gradebook =
        if run.get_output().status.success() { project.read("marks.csv") } else { String::new() };
    gradebook + &complaints(&run.get_output().stderr)
}

#[test]
fn lateness_caps_the_total_and_strays_are_reported_both_ways() {
    let project = class_of(&["a", "b", "c", "d", "e", "f", "g", "h"]);
    let roster = "submission,style,diary,days_late\na,8,2,\nb,8,2,1\nc,8,2,1.5\nd,1,1,4\ne,8,2,4\nf,8,2,5\ng,,2,0\nz,1,1,0\n";
    insta::assert_snapshot!(with_roster(&project, roster), @r#"
    submission,passed,failed,automarks,note,style,diary,days_late,total
    a,3,0,20,all tests passed,8,2,0,30
    b,3,0,20,"all tests passed; late, so capped at 29",8,2,1,29
    c,3,0,20,"all tests passed; late, so capped at 27",8,2,1.5,27
    d,3,0,20,all tests passed,1,1,4,22
    e,3,0,20,"all tests passed; late, so capped at 23",8,2,4,23
    f,3,0,20,"all tests passed; late, so capped at 0",8,2,5,0
    g,3,0,20,"all tests passed; a mark is blank in the roster, so no total",,2,0,
    h,3,0,20,"all tests passed; not in the roster, so no total",,,,
    warning: roster.csv:9: z matches no submission
    warning: roster.csv has no row for the submission h
    "#);
}

#[test]
fn rosters_as_staff_save_them_read_the_same() {
    let project = class_of(&["Zoe\u{308} Lee_7_assignsubmission_file"]);
    let clean = with_roster(&project, "submission,style,diary,days_late\nZoë Lee,6.5,2,1\n");
    assert!(clean.ends_with(",6.5,2,1,28.5,7\n"), "{clean}");
    let variants: [&[u8]; 9] = [
        b"name,Used template,style,diary,latest,days_late\nZoe Lee,3,6.5,2,4,1",
        b"name,style,diary,days_late\nNAME,Style,Diary,Days late,\nZoe Lee,6.5,2,1",
        "\u{feff}Marks, term 2;;;\r\n\r\nName;Style (8);DIARY;Days late\r\n ZOË  LEE ;6,5;2;1\r\n;;;\r\n".as_bytes(),
        "sep=,\ndays_late,diary,style,student,tutor\n1,2,\"6,5\",\"Lee, Zoë\",x\n".as_bytes(),
        b"name\tstyle\tdiary\tdays_late\rZo\xeb Lee\t6.5\t2\t1\r",
        b"First name,Surname,style,diary,days_late\nZoe,Lee,6.50,2.0,1",
        b"Identifier,style,diary,days_late\nParticipant 7,6.5,2,1",
        b"id,name,style,diary,days_late\n7,Known by another name,6.5,2,1",
        &"\u{feff}name,style,diary,days_late\nZoë Lee,6.5,2,1".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    ];
    for variant in variants {
        let marks = with_roster(&project, variant);
        let marks = marks.split("warning: roster.csv has columns that").next().unwrap();
        assert_eq!(marks, clean, "{}", String::from_utf8_lossy(variant));
    }
}

#[test]
fn a_roster_that_cannot_be_trusted_gets_its_line_and_its_mend() {
    let project = class_of(&["ann"]);
    let rosters = [
        "name,style,diary,days_late\n\nann,9,2,0",
        "name,style,diary,days_late\nann,good,2,0",
        "name,style,diary,days_late\nann,6,5,2,0",
        "name,style,diary,days_late\nann,6,2,-1",
        "name,style,diary,days_late\nann,6,2,0\nAnn,7,2,0",
        "name,stlye,diary,days_late\nann,6,2,0",
        "name,style,diary,lateness\nann,6,2,3",
        "who,style,diary,days_late\nann,6,2,0",
        "ann,6,2,0",
        "name,style,diary\nbo,1,2\n\nname,diary,style,days_late\nann,2,1,0",
        "name,style,diary,feedback\nann,6,2,\"Good, see me\nbo,1,2,Copied",
        "PK\x03\x04",
    ];
    insta::assert_snapshot!(rosters.map(|roster| with_roster(&project, roster)).concat(), @"
    dryrun: roster.csv:3: style is `9`, but must be a number from 0 to 8
    dryrun: roster.csv:2: style is `good`, but must be a number from 0 to 8
    dryrun: roster.csv:2: this row has more cells than the header; put a cell that holds a comma in quotes
    dryrun: roster.csv:2: days_late is `-1`, but must be a number from 0 to 10000
    dryrun: roster.csv:3: Ann is also on line 2; keep one row, or add an id column
    dryrun: roster.csv:1: there is no `style` column among: name, stlye, diary, days_late; add or rename one
    dryrun: roster.csv:1: there is no `days_late` column among: name, style, diary, lateness; add or rename one
    dryrun: roster.csv:1: no column names the students; call it `submission` or `name`
    dryrun: roster.csv:1: no header row has a column that names the students; start with one such as: submission,style,diary,days_late
    dryrun: roster.csv:4: this header differs from the one on line 1; give all rows the same columns, in the same order
    dryrun: roster.csv:2: a quotation mark in this row is never closed; end the cell with one, and write any inside it twice
    dryrun: roster.csv:1: this is a spreadsheet's own format; save it as CSV
    ");
}

#[test]
fn an_id_never_outvotes_a_name() {
    let names = ["Ann Lee_101", "Bob Smith_102", "Cy Ng_103"]
        .map(|name| format!("{name}_assignsubmission_file"));
    let project = class_of(&names.each_ref().map(String::as_str));
    let roster = "id,name,style,diary,Used template\n102,\"Lee, Ann\",1,0,yes\n101,\"Smith, Bob\",2,0,\n103,Di Oh,3,0,\n";
    insta::assert_snapshot!(with_roster(&project, roster), @r#"
    submission,passed,failed,automarks,note,style,diary,days_late,total,id
    Ann Lee,3,0,20,all tests passed,1,0,0,21,101
    Bob Smith,3,0,20,all tests passed,2,0,0,22,102
    Cy Ng,3,0,20,"all tests passed; not in the roster, so no total",,,,,103
    warning: roster.csv has no days_late column, so nobody is late
    warning: roster.csv has columns that this scheme does not use: `Used template`
    warning: roster.csv:2: Lee, Ann, 102 has the number of another student's submission; it was matched by name
    warning: roster.csv:3: Smith, Bob, 101 has the number of another student's submission; it was matched by name
    warning: roster.csv:4: Di Oh, 103 matches no submission
    warning: roster.csv has no row for the submission Cy Ng
    "#);
}
