//! The reference and hidden tests reach neither a zip for students nor a program.

use crate::archives::unzipped;
use crate::blanks::{assert_blank, assert_full_marks};
use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use predicates::str::contains;

const PACK: &str = "pack s --for students --runner /usr/bin/true --out t.zip";

/// The suite's files in the zip, from its own folder.
fn packed(project: &Project) -> Vec<String> {
    project.run(PACK).success();
    let names = unzipped(project, "t.zip").into_iter().map(|(name, _)| name);
    let names = names.filter_map(|name| Some(name.strip_prefix("fixtures/s/")?.to_owned()));
    names.filter(|name| !name.ends_with(".toml")).collect()
}

#[test]
fn a_checker_takes_along_what_it_imports_and_opens_and_nothing_for_a_word() {
    if !has_tool("python3") {
        return;
    }
    let project = Project::new(
        "reference = 'model/p.py'\ncompare.checker = { program = 'check.py', protocol = 'testlib' }",
        &tests([
            "expect.stdout = 'a'",
            "hidden = true\nstdin.file = 'data/2.in.txt'\nexpect.stdout = 'b'",
        ]),
    );
    let checker = "# Takes any path in the graph, as the notes say\nimport sys, rules\nother = 2\nsys.exit(open('limits.txt').read() != rules.LIMIT)";
    for (name, text) in [
        ("check.py", checker),
        ("rules.py", "LIMIT = '9'"),
        ("limits.txt", "9"),
        ("notes.txt", "the answer is b"),
        ("other.py", "print('a second solution')"),
        ("drafts/rules.py", "an old one"),
        ("model/p.py", "import graph"),
        ("model/graph.py", "print('a')"),
        ("data/2.in.txt", "secret"),
    ] {
        project.write(&format!("fixtures/s/{name}"), text);
    }
    assert_eq!(packed(&project), ["check.py", "limits.txt", "rules.py"]);
    project.script("p", "").run("s").success();
    assert_says(
        &project.output(&format!("{PACK} --list"), 0),
        &["1 fixtures/s/limits.txt", "README.txt"],
    );

    project.edit("fixtures/s/check.py", |text| format!("from model import graph\n{text}"));
    project.run(PACK).code(2).stderr(contains("model/graph.py is the reference's"));
}

#[test]
fn below_a_shown_cram_file_what_is_hidden_stays_closed_and_unpacked() {
    let corpora = "[[corpus]]\nglob = 'shown.t'\nformat = 'cram'\n\
                   [[corpus]]\nglob = '**/secret*.t'\nformat = 'cram'\nhidden = true";
    let mut project = Project::new(&format!("reference = 'ref.sh'\n{corpora}"), "");
    let reads = |name: &str| format!("  $ cat $TESTDIR/{name}\n  answer\n");
    project.script("fixtures/s/ref.sh", "echo answer").write("fixtures/s/data/open.txt", "open\n");
    project.write("fixtures/s/shown.t", "  $ cat $TESTDIR/data/open.txt\n  open\n  $ p\n");
    project.write("fixtures/s/secret1.t", reads("data/open.txt")).script("p", "");
    for command in ["s", PACK] {
        project.run(command).code(2).stderr(contains("lies in the folder of a hidden cram file"));
    }
    project.shell("rm fixtures/s/secret1.t");
    project.write("fixtures/s/late/secret2.t", reads("*.txt"));
    for name in [
        "late/key.dat",
        "late/a.txt",
        "secret1.t~",
        ".secret1.t.swp",
        "shown.t.bak",
        "ref.sh.orig",
        "tests.toml~",
    ] {
        project.write(&format!("fixtures/s/{name}"), "answer\n");
    }
    project.script("p", "grep -rl answer $TESTDIR 2>/dev/null; true");
    project.run("s --no-sandbox").code(1).stdout(contains("key.dat"));
    project.write("fixtures/s/sum.c~", "an old solution");
    assert_eq!(packed(&project), ["data/open.txt", "shown.t"]);
    in_every_sandbox(&mut project, |project| _ = project.run("s").success());
}

#[test]
fn the_references_header_below_the_suites_sources_is_given_to_nobody() {
    let project = Project::new("reference = 'model/p.c'\nbuild.sources = ['help.c']", &tests([""]));
    for (name, text) in [
        ("help.c", "#include \"help.h\"\nint help(void) { return 0; }"),
        ("help.h", "int help(void);"),
        (
            "model/p.c",
            "#include <stdio.h>\n#include \"answer.h\"\nint main(void) { puts(ANSWER); }",
        ),
        ("model/answer.h", "#define ANSWER \"forty-two\""),
        ("model/draft.h", "#define ANSWER \"forty-one\""),
    ] {
        project.write(&format!("fixtures/s/{name}"), text);
    }
    project.run("record s").success();
    assert_eq!(packed(&project), ["help.c", "help.h"]);
    let start = "#include <stdio.h>\n#include \"help.h\"\n";
    project.write(
        "class/takes/p.c",
        format!("{start}#include \"model/answer.h\"\nint main(void) {{ puts(ANSWER); }}"),
    );
    project.write(
        "class/honest/p.c",
        format!("{start}int main(void) {{ puts(\"forty-two\"); return help(); }}"),
    );
    project.run(MARK).success();
    assert_blank(&project, "takes", "is the reference's");
    assert_full_marks(&project, &["honest"]);
}

#[test]
fn what_the_reference_imports_is_closed_even_in_a_readable_folder() {
    let project = Project::new(
        "reference = '../../course/model.py'\nreadable = ['../../course']",
        &tests(["expect.stdout = \"open\\n\""]),
    );
    project
        .write("course/model.py", "import core")
        .write("course/core.py", "secret\n")
        .write("course/open.txt", "open\n");
    project.script(
        "p",
        &format!("cd {}; cat core.py open.txt 2>/dev/null; true", project.path("course").display()),
    );
    project.run("s").success();
    project.run("s --no-sandbox").code(1);
}

#[test]
fn the_finished_zip_is_checked_for_a_secret_under_another_name() {
    let project = Project::new(
        "[[corpus]]\nglob = 'a.t'\nformat = 'cram'",
        &tests(["hidden = true\nexpect.stdout.file = 'answer.txt'"]),
    );
    let answer = "a long answer that no other file would hold by chance\n";
    project
        .write("fixtures/s/a.t", "  $ p\n")
        .write("fixtures/s/answer.txt", answer)
        .write("fixtures/s/copy.txt", answer);
    project.run(PACK).code(2).stderr(contains(
        "copy.txt would be handed out, but it is a copy of fixtures/s/answer.txt",
    ));
    assert!(!project.has("t.zip"));
}
