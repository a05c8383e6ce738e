//! Students' own archives.

use crate::marking::{MARK, RIGHT, course};
use crate::support::*;
use std::io::{Cursor, Read, Write};

pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each file's name and contents.
pub fn unzipped(project: &Project, name: &str) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(project.path(name)).unwrap()).unwrap();
    let read = |index| {
        let (mut entry, mut contents) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        (String::from_utf8(entry.name_raw().into()).unwrap(), contents)
    };
    let count =
        zip::ZipArchive::new(std::fs::File::open(project.path(name)).unwrap()).unwrap().len();
    (0..count).map(read).filter(|(name, _)| !name.ends_with('/')).collect()
}

/// Contents that start with `->` make a link, and those that are a number claim that size.
pub fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let link = contents.strip_prefix("->");
        if let Some(target) = link {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
        }
        let contents = if link.is_some() { "" } else { contents };
        header.set_size(contents.parse().unwrap_or(contents.len() as u64));
        header.set_cksum();
        tar.append(&header, contents.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn an_archive_is_opened_and_a_bad_one_costs_only_its_owner() {
    let project = course();
    let plain = zip([("p.c", RIGHT)]);
    let nested = |depth| (1..depth).fold(plain.clone(), |inner, _| zip([("in.zip", inner)]));
    let outside = project.path("outside").display().to_string();
    let mut flipped = tar_gz(&[("p.c", RIGHT)]);
    *flipped.iter_mut().nth_back(5).unwrap() ^= 1;
    let archives = [
        ("absolute/a.zip", zip([(format!("{outside}/.work/p.c"), RIGHT)])),
        ("backup/old.zip", zip([("p.c", "wrong")])),
        ("bomb/a.tgz", tar_gz(&[("p.c", RIGHT), ("zeros", "8000000000")])),
        ("checksum/a.tar.gz", flipped),
        ("climbs/a.tar.gz", tar_gz(&[("../../p.c", RIGHT)])),
        ("cut/a.zip", plain[..60].into()),
        ("link/a.tar.gz", tar_gz(&[("p.c", "->../../../etc/hostname")])),
        ("loose.tar.gz", tar_gz(&[("./work/p.c", RIGHT)])),
        ("mac/A.ZIP", zip([("w/p.c", RIGHT), ("__MACOSX/w/._p.c", "x")])),
        ("many/a.zip", zip((0..20_001).map(|n| (n.to_string(), "")))),
        ("nested3/a.zip", nested(3)),
        ("nested4/a.zip", nested(4)),
        ("renamed/a.zip", tar_gz(&[("p.c", RIGHT)])),
        ("through/a.tar.gz", tar_gz(&[("out", &format!("->{outside}")), ("out/p.c", RIGHT)])),
        ("two/1.zip", plain.clone()),
        ("two/2.zip", plain.clone()),
        ("windows/a.zip", zip([("w\\game.c", RIGHT)])),
    ];
    archives.iter().for_each(|(name, bytes)| _ = project.write(&format!("class/{name}"), bytes));
    project.write("class/backup/p.c", RIGHT).shell("mkdir outside");
    assert_says(&project.output(MARK, 0), &["two has no mark"]);
    insta::assert_snapshot!(project.read("marks.csv").replace(&outside, "/outside"), @r#"
    submission,passed,failed,automarks,note
    absolute,,,,the source cannot be read: it lies in a hidden folder or in one that a tool made
    backup,3,0,20,"all tests passed; old.zip was not used, as the program lies beside it, but it may hold another version"
    bomb,,,,a.tgz unpacks to more than the limit of 1 GiB
    checksum,,,,"a.tar.gz is damaged, or cannot be opened: corrupt gzip stream does not have a matching checksum"
    climbs,3,0,20,all tests passed
    cut,,,,"a.zip is damaged, or cannot be opened: it is cut short, or no archive"
    link,,,,"p.c is a link that leads outside the program's folder, or nowhere"
    loose,3,0,20,all tests passed
    mac,3,0,20,all tests passed
    many,,,,5000 cannot be read: the archive holds more than 5000 files
    nested3,3,0,20,all tests passed
    nested4,,,,a.zip/in.zip/in.zip/in.zip is nested in archives past the limit of 3
    renamed,3,0,20,all tests passed
    through,3,0,20,all tests passed
    two,,,,"more than one file could be the program (1.zip/p.c, 2.zip/p.c): keep one, and try again"
    windows,3,0,20,"all tests passed; a.zip/w/game.c is the only source file that could be the program, so it was taken as p.c"
    "#);
    assert!(!project.has("outside/p.c"));
}

#[test]
fn a_run_takes_an_archive_too() {
    let project = course();
    project.write("work.zip", zip([("work/final.c", RIGHT)]));
    assert_says(&project.output("s --program work.zip", 0), &["final.c is the only source file"]);
    project
        .write("script.tgz", tar_gz(&[("p", "#!/bin/sh\necho $1")]))
        .run("s --program script.tgz")
        .success();
    project
        .write("work.zip", "PK")
        .run("s --program work.zip")
        .code(2)
        .stderr(predicates::str::contains("work.zip is damaged"));
}

#[test]
fn damage_to_the_download_itself_is_no_students_mark() {
    let project = course();
    let mut download =
        zip([("ann/p.c", RIGHT), ("bo/p.c", RIGHT), ("cy/../../p.c", RIGHT), ("../p.c", RIGHT)]);
    download[45] ^= 0xff;
    project
        .write("class", &download)
        .run(MARK)
        .code(2)
        .stderr(predicates::str::contains("../p.c belongs to no submission"));
    assert_says(
        &project.read("marks.csv"),
        &["ann,,,,", "download it again", "bo,3,0,20", "cy,3,0,20"],
    );
    project
        .write("class", &download[..99])
        .run(MARK)
        .code(2)
        .stderr(predicates::str::contains("class is no whole zip"));
}

#[test]
fn a_later_or_a_misnamed_file_never_loses_in_silence() {
    let project = course();
    let (right, stub) = (RIGHT.as_bytes().to_vec(), b"int main(void) {}".to_vec());
    let files = [
        ("packed_11_901_p.c", stub.clone()),
        ("packed_11_990_p.zip", zip([("p.c", RIGHT)])),
        ("repacked_12_902_w.zip", zip([("p.c", &stub)])),
        ("repacked_12_991_w.tar.gz", tar_gz(&[("p.c", RIGHT)])),
        ("renamed_13_903_p.c", right.clone()),
        ("renamed_13_992_p_v2.c", stub.clone()),
        ("lab_14_904_lab-1.c", stub.clone()),
        ("lab_14_993_lab-1-1.c", right.clone()),
        ("rival/lab.c", right.clone()),
        ("rival/starter.zip", zip([("p.c", &stub)])),
        ("shots/lab.c.txt", right),
        ("shots/shots.zip", "PK".into()),
    ];
    files.iter().for_each(|(name, bytes)| _ = project.write(&format!("class/{name}"), bytes));
    assert_says(&project.output(&format!("{MARK} --feedback f.zip"), 0), &["renamed has no mark"]);
    assert!(unzipped(&project, "f.zip").iter().all(|(name, _)| !name.starts_with("rival")));
    insta::assert_snapshot!(project.read("marks.csv"), @r#"
    submission,passed,failed,automarks,note,id
    lab,3,0,20,"all tests passed; lab-1-1.c is the latest of 2 attempts, and counts; lab.c is the only source file that could be the program, so it was taken as p.c",14
    packed,3,0,20,"all tests passed; p.zip is the latest of 2 attempts, and counts",11
    renamed,,,,"all tests passed; p_v2.c came later, but was not built into the program",13
    repacked,3,0,20,"all tests passed; w.tar.gz is the latest of 2 attempts, and counts",12
    rival,,,,"more than one file could be the program (lab.c, starter.zip): keep one, and try again",
    shots,3,0,20,"all tests passed; lab.c.txt is the only source file that could be the program, so it was taken as p.c; shots.zip was not used, as the program lies beside it, but it may hold another version",
    "#);
}
