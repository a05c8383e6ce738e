//! The binary far from the checkout.

use crate::support::*;
use predicates::str::contains;

#[test]
fn a_folder_with_only_a_students_source_is_enough() {
    let project = Project::empty();
    project
        .run("2048")
        .code(2)
        .stderr(contains("looked for 2048.c, 2048.cpp, 2048.cc, 2048.cxx, 2048 in "));
    project.write("2048.c", REFERENCE).run("2048").success().stdout(contains(
        "Testing 2048.c with suite 2048\nTest 0 (print an almost empty board) - passed\n",
    ));
    project.run("3").success().stdout(contains("\n1 tests passed"));
    assert_eq!(std::fs::read_dir(&project.root).unwrap().count(), 1);
}

#[test]
fn a_new_suite_works_as_it_is_created() {
    let project = Project::empty();
    project.run("init sort").success();
    project.run("record sort --reference /usr/bin/sort").success();
    project.run("sort --program /usr/bin/sort").success();
    project.run("init sort").code(2).stderr(contains("already exists"));
    project.edit("fixtures/sort/tests.toml", |text| {
        text.split_once('\n').unwrap().1.replace("# ", "")
    });
    project.run("record sort --reference /usr/bin/sort").success().stdout(contains("2 new"));
}

/// Writes the tutorial's files, runs its commands, and expects its output.
#[test]
fn the_tutorial_works_as_written() {
    let project = Project::empty();
    let tutorial =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tutorial.md"))
            .unwrap();
    let mut commands = 0;
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        match language {
            "toml" => {
                _ = project.write(body.lines().next().unwrap().trim_start_matches("# "), body)
            }
            "console" => {
                for step in body.split("$ dryrun ").skip(1) {
                    let (line, expected) = step.split_once('\n').unwrap();
                    assert_eq!(
                        String::from_utf8_lossy(&project.run(line).get_output().stdout),
                        expected
                    );
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    assert_eq!(commands, 4);
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let project = Project::empty();
    for command in [
        "",
        "run",
        "list",
        "record",
        "review",
        "hunt",
        "strength",
        "mark",
        "pack",
        "report",
        "init",
        "completions",
    ] {
        project.run(&format!("{command} --help")).success().stdout(contains("Example"));
    }
    for shell in ["bash", "zsh", "fish"] {
        project.run(&format!("completions {shell}")).success().stdout(contains("fail-fast"));
    }
}
