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
fn a_roster_as_a_spreadsheet_saves_it_reads_the_same() {
    let project = class_of(&["Zoe\u{308} Lee_7_assignsubmission_file"]);
    let clean = with_roster(&project, "submission,style,diary,days_late\nZoë Lee,6.5,2,1\n");
    assert!(clean.ends_with(",6.5,2,1,28.5,7\n"), "{clean}");
    let saved = "\u{feff}Marks, term 2;;;\r\n\r\nName;Style (8);DIARY;Days late\r\n ZOË  LEE ;6,5;2;1\r\n;;;\r\n";
    assert_eq!(with_roster(&project, saved), clean);
}

#[test]
fn a_roster_that_cannot_be_trusted_stops_the_marking() {
    assert_eq!(
        with_roster(&class_of(&["ann"]), "name,style,diary,days_late\n\nann,9,2,0"),
        "dryrun: roster.csv:3: style is `9`, but must be a number from 0 to 8\n"
    );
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
