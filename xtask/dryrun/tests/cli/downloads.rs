//! A whole class, from each system's zip to a true row for everyone.

use crate::archives::{tar_gz, unzipped, zip};
use crate::marking::RIGHT;
use crate::support::*;
use std::collections::BTreeMap;

const CLASS: usize = 70;

/// What a student sent, and its automarks out of 20.
fn work(student: usize) -> (Vec<(&'static str, Vec<u8>)>, &'static str) {
    let half = RIGHT.replace("{ printf", "{ if (*v[1] == 'a') printf");
    match student % 10 {
        0 => (vec![("p.c", RIGHT.into())], "20"),
        1 => (vec![("p.c", half.into()), ("diary.txt", "".into())], "10"),
        2 => (vec![("work.zip", zip([("work/p.c", RIGHT), ("__MACOSX/work/._p.c", "")]))], "20"),
        3 => (vec![("my_work.tar.gz", tar_gz(&[("a/b/p.c", &half)]))], "10"),
        4 => (vec![("1_final_version.c", RIGHT.into())], "20"),
        5 => (vec![("P (1).C", RIGHT.replace('\n', "\r\n").into())], "20"),
        6 => (vec![("work.zip", "PK\x03\x04".into())], ""),
        7 => (vec![("report.pdf", "".into())], "0"),
        8 => (vec![("one.c", RIGHT.into()), ("two.c", half.into())], ""),
        _ => (vec![("p.c", "int main(".into())], "0"),
    }
}

/// Marks what `names` makes of each student's files, and returns the console and the rows by id.
fn mark(
    flags: &str,
    sheet: &str,
    id: fn(usize) -> String,
    names: impl Fn(usize, &str, Vec<u8>) -> Vec<(String, Vec<u8>)>,
) -> (Project, BTreeMap<String, Vec<String>>) {
    let settings = "args = ['{w}']\nbuild = {}\nmarks = { out_of = 20, due = 2026-03-01T17:00:00, late_penalty = 10 }";
    let project = Project::recorded(settings, &tests(["w = 'a'", "w = 'b'"]), "echo $1");
    let files = (0..CLASS).flat_map(|n| work(n).0.into_iter().map(move |file| (n, file)));
    project.write("class.zip", zip(files.flat_map(|(n, (name, text))| names(n, name, text))));
    let output = project
        .write("sheet.csv", sheet)
        .output(&format!("mark s class.zip --csv marks.csv {flags}"), 0);
    assert_eq!(output.matches(" has no mark: ").count(), CLASS / 5);
    let rows = table(&project, "marks.csv");
    assert_eq!(rows[0].join(","), "submission,passed,failed,automarks,note,days_late,total,id");
    let by_id = BTreeMap::from_iter(rows[1..].iter().map(|row| (row[7].clone(), row.clone())));
    assert_eq!((rows.len() - 1, by_id.len()), (CLASS, CLASS));
    (0..CLASS).for_each(|n| assert_eq!(by_id[&id(n)][3], work(n).1, "{:?}", by_id[&id(n)]));
    (project, by_id)
}

pub fn table(project: &Project, name: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_path(project.path(name))
        .unwrap();
    reader.records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

fn is_blank(n: usize) -> bool {
    work(n).1.is_empty()
}

/// Every seventh student is two days late.
fn total(n: usize) -> f64 {
    work(n).1.parse::<f64>().unwrap() * if n.is_multiple_of(7) { 0.8 } else { 1.0 }
}

#[test]
fn moodle() {
    let id = |n: usize| (1000 + n).to_string();
    // Namesakes, in pairs.
    let name = |n: usize| format!("Zoë_{} O'Ng", n / 2);
    let folder =
        |n: usize| format!("{}_{}_assignsubmission_file{}", name(n), id(n), ["", "_", "_"][n % 3]);
    let mut sheet = "\u{feff}Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments\n".to_owned();
    sheet.extend((0..CLASS).rev().map(|n| {
        let time = if n % 7 == 0 {
            "Monday, 2 March 2026, 5:01 PM"
        } else {
            "Sunday, 1 March 2026, 5:00 PM"
        };
        format!("Participant {},{},Submitted,,100.00,Yes,\"{time}\",-,\n", id(n), name(n))
    }));
    let flags = "--gradebook sheet.csv --upload up.csv --feedback feedback.zip";
    let (project, _) = mark(flags, &sheet, id, |n, file, text| {
        vec![(format!("{}{}{file}", folder(n), ["/", "/", ""][n % 3]), text)]
    });
    for (n, row) in table(&project, "up.csv")[1..].iter().rev().enumerate() {
        assert_eq!(
            row[3],
            if is_blank(n) { String::new() } else { (5.0 * total(n)).to_string() },
            "{row:?}"
        );
    }
    let feedback = BTreeMap::from_iter(unzipped(&project, "feedback.zip"));
    // What has no mark waits for staff.
    assert_eq!(feedback.len(), CLASS - CLASS / 5);
    for n in (0..CLASS).filter(|n| !is_blank(*n)) {
        let text = String::from_utf8_lossy(&feedback[&format!("{}/feedback.txt", folder(n))]);
        assert_says(&text, &[&format!("({}), suite s Automarks: {} out of 20", id(n), work(n).1)]);
    }
}

#[test]
fn canvas() {
    let id = |n: usize| (5000 + n).to_string();
    let mut sheet = "Student,ID,Section,Quiz (7),Lab (81),Current Score\n    Points Possible,,,5.00,10.00,(read only)\n".to_owned();
    sheet
        .extend((0..CLASS).map(|n| format!("\"Ng, Bo\",{}{},A,3,,60\n", id(n), ["", ".0"][n % 2])));
    let (project, rows) =
        mark("--gradebook sheet.csv --upload up.csv --column lab", &sheet, id, |n, file, text| {
            let who = format!(
                "{}{}_{}",
                ["ngbo", "Group_1", "de_la_cruz"][n % 3],
                if n % 7 == 0 { "_LATE" } else { "" },
                id(n)
            );
            let again =
                ["p-1.c", "p-1-1.c", "p (1)-1.c", "p-0b7e8c1a-3f2d-4c5e-9a6b-7d8e9f0a1b2c.c"]
                    [n / 10 % 4];
            match file {
                "p.c" => vec![
                    (format!("{who}_{}_p.c", 99_999 - n), "old".into()),
                    (format!("{who}_{}_{again}", 100_000 + n), text),
                ],
                _ => vec![(format!("{who}_{}_{file}", 90_000 + n), text)],
            }
        });
    assert_says(&rows["5010"][4], &["p-1-1.c is the latest of 2 attempts"]);
    for (n, row) in table(&project, "up.csv")[2..].iter().enumerate() {
        let is_left = is_blank(n) || n % 7 == 0;
        assert_eq!(
            row[3..],
            [
                "3".into(),
                if is_left { String::new() } else { (total(n) / 2.0).to_string() },
                "60".into()
            ]
        );
    }
}

#[test]
fn blackboard() {
    let id = |n: usize| format!("{}{n}", ["z", "de_la_"][n % 2]);
    let (_, rows) = mark("", "", id, |n, file, text| {
        let attempt = |time: &str| format!("Lab_1_2_{}_attempt_2026-{time}", id(n));
        let last = attempt(if n % 7 == 0 { "03-03-09-00-00" } else { "03-01-16-59-03" });
        let mut files = vec![(format!("{last}_{file}"), text)];
        if file == work(n).0[0].0 {
            files.push((format!("{last}.txt"), "Name:".into()));
            files.extend((n % 3 == 0).then(|| (attempt("02-27-10-00-00_p.c"), RIGHT.into())));
        }
        files
    });
    assert_says(&rows["de_la_3"][4], &["the latest of 2 attempts counts"]);
    for n in 0..CLASS {
        assert_eq!(rows[&id(n)][6], if is_blank(n) { String::new() } else { total(n).to_string() });
    }
}
