//! An extra file never costs a mark, and a file that the program needs is there.

use crate::archives::{tar_gz, zip};
use crate::blanks::{assert_blank, assert_full_marks, expecting_ok, row};
use crate::marking::MARK;
use crate::support::*;
use std::io::{Read, Write};

const OK: &str = "#include <stdio.h>\nint main(void) { puts(\"ok\"); }\n";
const WRONG: &str = "int main(void) { return 0; }\n";
const MAKEFILE: &str = "p: p.c\n\tcc -o p p.c\n";

fn reading(name: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ char b[9]; FILE *f = fopen(\"{name}\", \"r\"); fputs(f ? fgets(b, 9, f) : \"none\\n\", stdout); }}"
    )
}

fn sparse(project: &Project, name: &str, mebibytes: u64) {
    project.write(name, "");
    std::fs::File::create(project.path(name)).unwrap().set_len(mebibytes << 20).unwrap();
}

#[test]
fn harmless_extras_in_an_archive_cost_nothing() {
    let project = expecting_ok("");
    let long = "报告".repeat(50) + ".docx";
    let packed: [(&str, &[(&str, &str)]); 7] = [
        ("root", &[("/", ""), ("p.c", OK)]),
        ("inner", &[("p.c", OK), ("tests/empty.zip", "")]),
        ("long", &[("p.c", OK), (&long, "x"), (&format!("{long}/a.txt"), "x")]),
        (
            "cmake",
            &[("lab/p.c", OK), ("lab/CMakeCache.txt", ""), ("lab/CMakeFiles/x/main.c", WRONG)],
        ),
        ("built", &[("p.c", OK), ("out/CMakeCache.txt", ""), ("out/copy/p.c", WRONG)]),
        ("beside", &[("lab/p.c", OK), ("lab/pyvenv.cfg", "")]),
        ("climbs", &[("../lab/p.c", OK)]),
    ];
    for (student, files) in packed {
        project.write(&format!("class/{student}.zip"), zip(files.iter().copied()));
    }
    let many = |folder: &'static str, ending: &'static str| {
        let extras = (0..20_001).map(move |n| (format!("{folder}/{}/{n}.{ending}", n / 500), ""));
        zip(extras.chain([("p.c".into(), OK), ("venv/pyvenv.cfg".into(), "")]))
    };
    project
        .write("class/venv.zip", many("venv/lib", "py"))
        .write("class/photos.zip", many("photos", "jpg"));
    project
        .write("class/rar/work.zip", zip([("p.c", OK)]))
        .write("class/rar/report.rar", "Rar!\x1a\x07");
    project
        .write("p.c", OK)
        .shell(r#"d=class/latin/$(printf '\334')bung; mkdir -p "$d"; cp p.c "$d""#);
    project.run(MARK).success();
    assert_full_marks(&project, &packed.map(|(student, _)| student));
    assert_full_marks(&project, &["venv", "photos", "rar", "latin"]);
}

#[test]
fn a_video_beside_a_makefile_costs_nothing_and_a_failure_is_blank_only_if_it_may_be_needed() {
    let project = expecting_ok("build.command = ['make']");
    for (student, source) in [("right", OK), ("wrong", WRONG), ("needs", &reading("demo.mp4"))] {
        project.write(&format!("class/{student}/p.c"), source);
        project.write(&format!("class/{student}/Makefile"), MAKEFILE);
        sparse(&project, &format!("class/{student}/demo.mp4"), 40);
    }
    project.shell("cd class; tar -czf packed.tar.gz -C right .; tar -czf lacks.tar.gz -C needs .");
    project.run(MARK).success();
    assert_full_marks(&project, &["right", "packed"]);
    assert_eq!(row(&project, "wrong").0, "0");
    for student in ["needs", "lacks"] {
        assert_blank(&project, student, "demo.mp4 cannot be read: larger than the limit of 32 MiB");
    }
}

#[test]
fn an_archive_is_opened_however_it_is_compressed_or_else_left_blank() {
    let project = expecting_ok("");
    let zipped = |method| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        zip.start_file("p.c", options).unwrap();
        zip.write_all(OK.as_bytes()).unwrap();
        zip.finish().unwrap().into_inner()
    };
    // A short stream of Deflate is one of Deflate64 too.
    let mut deflate64 = zipped(zip::CompressionMethod::Deflated);
    let directory = deflate64.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    (deflate64[8], deflate64[directory + 10]) = (9, 9);
    let mut tar = Vec::new();
    flate2::read::GzDecoder::new(&tar_gz(&[("p.c", OK)])[..]).read_to_end(&mut tar).unwrap();
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), Default::default());
    bzip2.write_all(&tar).unwrap();
    project
        .write("class/deflate64.zip", deflate64)
        .write("class/bzip2.zip", zipped(zip::CompressionMethod::Bzip2))
        .write("class/tbz.tar.bz2", bzip2.finish().unwrap())
        .write("class/seven.7z", b"7z\xbc\xaf\x27\x1c")
        .write("class/rar.rar", "Rar!\x1a\x07")
        .write("class/cut.zip", &zip([("p.c", OK)])[..50]);
    let mut opened = vec!["deflate64", "bzip2", "tbz"];
    let in_python = "import tarfile, zipfile
with zipfile.ZipFile('class/lzma.zip', 'w', zipfile.ZIP_LZMA) as z: z.write('p.c')
with tarfile.open('class/xz.tar.xz', 'w:xz') as t: t.add('p.c')";
    if machine_can("python3 -c 'import lzma'", "LZMA and xz") {
        project.write("p.c", OK).write("pack.py", in_python).shell("python3 pack.py");
        opened.extend(["lzma", "xz"]);
    }
    project.run(MARK).success();
    assert_full_marks(&project, &opened);
    assert_blank(&project, "seven", "packed with 7-Zip");
    assert_blank(&project, "rar", "packed with RAR");
    assert_blank(&project, "cut", "damaged");
}

#[test]
fn a_zip_names_its_files_in_code_page_437() {
    let project = expecting_ok("");
    let mut download = zip([("M?ller/p.c", OK)]);
    for at in 0..download.len() - 6 {
        if download[at..].starts_with(b"M?ller") {
            download[at + 1] = 0x81;
        }
    }
    project.write("class", download).run(MARK).success();
    assert_full_marks(&project, &["Müller"]);
}

#[test]
fn a_file_that_is_included_by_a_name_with_a_number_keeps_it() {
    let project = expecting_ok("");
    let including = |names: &[&str]| {
        String::from_iter(names.iter().map(|name| format!("#include \"{name}\"\n")))
            + "int main(void) { SAY; }"
    };
    let (say, stdio) = ("#define SAY puts(\"ok\")\n", "#include <stdio.h>\n");
    project
        .write("class/lone_1_11_p.c", including(&["base-10.h"]))
        .write("class/lone_1_12_base-10.h", format!("{stdio}{say}"))
        .write("class/both_2_21_p.c", including(&["base.h", "base-10.h"]))
        .write("class/both_2_22_base.h", stdio)
        .write("class/both_2_23_base-10.h", say)
        .write("class/resent_3_31_p.c", including(&["base.h"]))
        .write("class/resent_3_32_base-1.h", format!("{stdio}{say}"));
    project.run(MARK).success();
    assert_full_marks(&project, &["lone", "both", "resent"]);
}

#[test]
fn a_program_finds_its_declared_data_unless_the_test_gives_its_own() {
    let project = Project::new(
        "build.data = ['data/*.txt']",
        &tests([
            "expect.stdout = \"own\\n\"",
            "files.'data/words.txt' = \"test's\\n\"\nexpect.stdout = \"test's\\n\"",
        ]),
    );
    project.write("work/p.c", reading("data/words.txt")).write("work/data/words.txt", "own\n");
    for program in ["work", "work/p.c"] {
        project.run(&format!("s --program {program}")).success();
    }
    project.run("show s 0 --program work --into hand").success();
    project.shell("hand/run.sh | diff hand/expected -");
}

#[test]
fn an_output_that_was_submitted_does_not_pass_for_the_programs() {
    let project = Project::new("", &tests(["expect.files.'out.txt' = 'ok'"]));
    project
        .write("work/p.c", "const char *name = \"out.txt\"; int main(void) {}")
        .write("work/out.txt", "ok");
    assert_says(&project.output("s --program work", 1), &["did not write out.txt"]);
}

#[test]
fn what_the_suite_lists_is_in_the_working_folder_even_if_nothing_names_it() {
    let project = expecting_ok("build.files = ['p.c', '*.txt']");
    project.write("work/p.c", reading("lev\" \"el.txt")).write("work/level.txt", "ok\n");
    project.run("s --program work").success();
}

#[test]
fn a_failure_is_blank_where_other_work_was_not_read() {
    let project = expecting_ok("build.languages = ['c']");
    project
        .write("class/stub/p.c", WRONG)
        .write("class/stub/final.zip", zip([("p.c", OK)]))
        .write("class/same/p.c", WRONG)
        .write("class/same/backup.zip", zip([("p.c", WRONG)]))
        .write("class/python/p.py", "print('ok')")
        .write("class/none/notes.txt", "I could not do it");
    project.run(MARK).success();
    assert_blank(&project, "stub", "may hold another version");
    assert_blank(&project, "python", "found only p.py");
    assert_eq!([row(&project, "same").0, row(&project, "none").0], ["0", "0"]);
}

#[test]
fn work_that_fails_for_want_of_its_own_file_is_blank_until_the_suite_states_data() {
    let project = expecting_ok("");
    let made_up = "print(open('%s_en.dat' % 'w').read(), end='')";
    project.write("class/built/p.py", made_up).write("class/built/w_en.dat", "ok\n");
    let logs = "open('l' + 'ogs/a', 'w').write('x'); print('ok')";
    project.write("class/logs.zip", zip([("p.py", logs), ("logs/.gitkeep", "")]));
    project.write("class/dot.zip", zip([("p.c", &*reading(".words")), (".words", "ok\n")]));
    project
        .write("class/above/src/p.c", reading("../data/w.txt"))
        .write("class/above/data/w.txt", "ok\n");
    project.run(MARK).success();
    assert_blank(&project, "built", "put build.data = [\"w_en.dat\"]");
    assert_blank(&project, "logs", "put build.data = [\"logs\"]");
    assert_blank(&project, "dot", "left out: .words");
    assert_blank(&project, "above", "names data/w.txt");
    let suite = project.read("fixtures/s/suite.toml");
    project
        .write("fixtures/s/suite.toml", format!("build.data = ['*.dat', 'logs']\n{suite}"))
        .run(MARK)
        .success();
    assert_full_marks(&project, &["built", "logs"]);
    project.write("fixtures/s/suite.toml", format!("build.data = []\n{suite}")).run(MARK).success();
    assert_eq!([row(&project, "built").0, row(&project, "logs").0], ["0", "0"]);
}

#[test]
fn the_file_that_starts_the_program_is_found_or_the_doubt_leaves_a_blank() {
    let project = expecting_ok("");
    let module = "def run(): print('ok')";
    project.write("class/module/p.py", module).write("class/module/main.py", "import p\np.run()");
    project
        .write("class/package/w/main.py", "from .lib import run\nrun()")
        .write("class/package/w/lib.py", module);
    project
        .write("class/tested/work.py", "print('ok')")
        .write("class/tested/test_work.py", "import work");
    project
        .write("class/layers/game.py", "import lib\nlib.run()")
        .write("class/layers/lib.py", module);
    project.write("class/stub/main.c", WRONG).write("class/stub/work.c", OK);
    project.write("class/flags/p.c", "int main(void) { return ZERO; }");
    project.write("class/flags/Makefile", "CFLAGS = -DZERO=0\np:\n");
    project.run(MARK).success();
    assert_full_marks(&project, &["module", "package", "tested", "layers"]);
    assert_blank(&project, "stub", "work.c was not used, but could be the program too");
    assert_blank(&project, "flags", "Makefile was not used");
}

#[test]
fn a_makefile_keeps_its_empty_folders_and_may_name_its_own() {
    let mut project = expecting_ok("build.command = ['make']");
    let makefile = "p: p.c\n\tcc -c -o build/p.o p.c\n\tcc -o p build/p.o\n";
    project.write(
        "class/kept.zip",
        zip([("p.c", OK), ("Makefile", makefile), ("build/.gitkeep", "")]),
    );
    project.write("class/wrapper/w.sh", "echo ok\n").write(
        "class/wrapper/Makefile",
        "p:\n\tprintf '#!/bin/sh\\nexec sh $(CURDIR)/w.sh\\n' > p\n\tchmod +x p\n",
    );
    project
        .script("class/link/w.sh", "echo ok")
        .write("class/link/Makefile", "p:\n\tln -s $(CURDIR)/w.sh p\n");
    crate::misbehaving::in_every_sandbox(&mut project, |project| {
        project.run(MARK).success();
        assert_full_marks(project, &["kept", "wrapper", "link"]);
    });
}
