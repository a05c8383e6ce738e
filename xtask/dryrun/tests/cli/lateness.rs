//! `due`, `late_penalty` and `extension`.

use crate::marking::MARK;
use crate::support::*;

fn marked(marks: &str, names: &[&str], roster: &str) -> String {
    let project = Project::recorded(&format!("[marks]\nout_of = 20\n{marks}"), &tests([""]), "");
    names.iter().for_each(|name| _ = project.script(&format!("class/{name}"), ""));
    let flag = if roster.is_empty() { "" } else { " --roster roster.csv" };
    let run = project.write("roster.csv", roster).run(&format!("{MARK}{flag}")).success();
    project.read("marks.csv").replace("1,0,20,", "").replace("all tests passed", "")
        + &complaints(&run.get_output().stderr)
}

const RULES: &str = "due = 2026-03-01T17:00:00\nlate_penalty = 10";

#[test]
fn times_extensions_and_given_days_make_the_penalty() {
    let roster = "name,submitted,extension,days_late\n\
        a,2026-03-01 17:00,,\nb,2026-03-01 17:00:01,,\nc,4 March 2026 16:00,,\nd,2026-03-04 16:00,2,\n\
        e,2026-03-04 16:00,,0\nf,,1,3\ng,3/4/2026 10:00,,\nh,2026-04-01 10:00,,\ni,,,";
    let names = ["a/p", "b/p", "c/p", "d/p", "e/p", "f/p", "g/p", "h/p", "i/p"];
    insta::assert_snapshot!(marked(RULES, &names, roster), @r#"
    submission,passed,failed,automarks,note,days_late,total
    a,,0,20
    b,"; 1 day late, so 10% off",1,18
    c,"; 3 days late, so 30% off",3,14
    d,"; 1 day late, so 10% off",1,18
    e,,0,20
    f,"; 2 days late, so 20% off",2,16
    g,"; how late it was is not known, so no total",,
    h,"; 31 days late, so 100% off",31,0
    i,,0,20
    warning: g: roster.csv:8 has the time `3/4/2026 10:00`, and the other dates there do not show whether the day or the month comes first; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster
    "#);
}

#[test]
fn an_unknown_time_is_never_on_time() {
    let names = [
        "Ann_1_assignsubmission_file/p",
        "Ann_2_assignsubmission_file/p",
        "bo_LATE_22_33_p",
        "cy_23_34_p",
        "di/p",
        "A_eve_attempt_2026-02-30-10-00-00_p",
    ];
    insta::assert_snapshot!(marked(RULES, &names, ""), @r#"
    submission,passed,failed,automarks,note,days_late,total,id
    Ann (1),"; how late it was is not known, so no total",,,1
    Ann (2),"; how late it was is not known, so no total",,,2
    bo,"; the export says it was late; how late it was is not known, so no total",,,22
    cy,,0,20,23
    di,"; how late it was is not known, so no total",,,
    eve,"; how late it was is not known, so no total",,,eve
    warning: the times of submissions are in Moodle's worksheet; give that as --gradebook
    warning: bo: the export says that it was late, but not how late; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster
    warning: di: nothing says when it came; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster
    warning: eve: the export has the time `2026-02-30-10-00-00`, but only ISO and English ones with a whole year and a time of day are read; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster
    "#);
}

#[test]
fn a_column_that_is_not_used_is_named() {
    let cases = [
        (RULES, "name,days_late,Extention,Hours late,Submission date,tutor\na,1,1,1,x,y"),
        ("", "name,days_late,submitted\na,1,2026-03-09 10:00"),
        ("late_penalty = 10\nother = { extension = 5 }", "name,days_late,extension\na,1,5"),
    ];
    insta::assert_snapshot!(cases.map(|(marks, roster)| marked(marks, &["a/p"], roster)).concat(), @r#"
    submission,passed,failed,automarks,note,days_late,total
    a,"; 1 day late, so 10% off",1,18
    warning: roster.csv has columns that this scheme does not use: `Extention` (did you mean `extension`?), `Hours late`, `Submission date`, `tutor`
    submission,passed,failed,automarks,note,days_late,total
    a,,1,20
    warning: roster.csv has a column `days_late`, but it costs nothing, as [marks] has no `late_penalty` or `late_caps`
    warning: roster.csv has columns that this scheme does not use: `submitted`
    submission,passed,failed,automarks,note,extension,days_late,total
    a,"; 1 day late, so 10% off",5,1,22.5
    "#);
}

#[test]
fn a_roster_of_extensions_need_list_only_those_who_have_one() {
    let names = ["A_ann_attempt_2026-03-02-10-00-00_p", "A_bo_attempt_2026-03-02-10-00-00_p"];
    assert_says(&marked(RULES, &names, "name,extension\nbo,2"), &["1,18,ann bo,,0,20,bo"]);
}

#[test]
fn a_columns_dates_are_read_in_the_one_order_that_fits_them_all() {
    let with = |other: &str| {
        marked(RULES, &["a/p"], &format!("name,submitted\na,2/3/2026 10:00\n{other}"))
    };
    assert_says(&with("b,28/2/2026 10:00"), &["1 day late, so 10% off\",1,18"]);
    assert_says(&with("b,2/28/2026 10:00"), &["a,,0,20"]);
    for other in ["b,1/3/2026 10:00", "b,28/2/2026 10:00\nc,2/28/2026 10:00"] {
        let cause =
            "roster.csv:2 has the time `2/3/2026 10:00`, and the other dates there do not show";
        assert_says(&with(other), &["so no total\",,", cause, "such as 2026-03-01 17:00"]);
    }
}

#[test]
fn a_date_that_is_on_time_in_either_order_needs_no_word() {
    assert!(marked(RULES, &["a/p"], "name,submitted\na,1/2/2026 10:00").ends_with("a,,0,20\n"));
}
