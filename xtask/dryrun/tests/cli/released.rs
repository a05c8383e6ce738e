//! A project as commit 6af85fa stored it. That release wrote its goldens, its JSON and marks.csv,
//! and none of them may ever be edited.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeMap;

fn released() -> Project {
    let project = Project::empty();
    project.shell(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/tests/cli/released/.' ."));
    project
}

fn goldens(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(project.path("golden")).into_iter().map(Result::unwrap);
    files
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| (entry.path().display().to_string(), std::fs::read(entry.path()).unwrap()))
        .collect()
}

/// Later releases may add fields. Those named in `free` need only keep their type.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, free: &[&str]) {
    match old {
        Value::Object(fields) => {
            for (name, old) in fields {
                let new = new.get(name).unwrap_or_else(|| panic!("`{name}` is gone"));
                assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{name}");
                if !free.contains(&name.as_str()) {
                    assert_keeps(old, new, free);
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(items.len(), new.as_array().unwrap().len(), "{old} became {new}");
            items.iter().enumerate().for_each(|(at, old)| assert_keeps(old, &new[at], free));
        }
        _ => assert_eq!(old, new),
    }
}

#[test]
fn it_runs_and_records_unchanged() {
    let project = released();
    let before = goldens(&project);
    assert!(project.output("", 0).ends_with("\n11 tests passed 0 tests failed\n"));
    assert_says(&project.output("show 0", 0), &["with suite show", "1 tests passed"]);
    assert_says(&project.output("record sum", 0), &["0 new, 0 changed, 5 unchanged"]);
    assert_eq!(goldens(&project), before);
    project.shell("rm -r golden/sum golden/show");
    project.run("record sum").success();
    project.run("record show").success();
    assert_eq!(goldens(&project), before);
}

#[test]
fn its_shards_merge_whole() {
    let project = released();
    project.run("report run-shard-2.json run-shard-1.json --json run.json").code(1);
    assert_keeps(&project.json("run-merged.json"), &project.json("run.json"), &[]);
    project.run("report class-shard-1.json class-shard-2.json --json c.json --csv c.csv").success();
    assert_keeps(&project.json("class-merged.json"), &project.json("c.json"), &[]);
    assert_eq!(project.read("c.csv"), project.read("marks.csv"));
}

#[test]
fn a_new_shard_has_every_field_and_merges_with_an_old_one() {
    let project = released();
    project.run("sum --program class/b/sum.c --shard 1/2 --json new.json").code(1);
    assert_keeps(
        &project.json("run-shard-1.json"),
        &project.json("new.json"),
        &["seconds", "cause", "summary", "input", "messages"],
    );
    project.run("report new.json run-shard-2.json").code(1);
}

#[test]
fn its_class_gets_the_same_marks() {
    let project = released();
    project.run("mark sum class --roster roster.csv --csv new.csv").success();
    assert_eq!(project.read("new.csv"), project.read("marks.csv"));
}

#[test]
fn a_seed_finds_the_same_case() {
    let output = released().output("hunt sum --program class/b/sum.c --seed 4", 1);
    assert_says(&output, &["Found a difference after 1 case"]);
}

#[test]
fn its_reports_still_open() {
    let project = released();
    assert_says(
        &project.output("report run-1.json", 1),
        &["At move 1 (key h): expected `4`, got `8`", "1 tests passed 1 tests failed"],
    );
    project.run("report class-1.json --csv m.csv --html class.html").success();
    assert!(project.read("m.csv").ends_with("ann,3,0,20,all tests passed,6.5,2,0,28.5\nbo,3,0,20,\"all tests passed; late, so capped at 27.5\",7,1,2,27.5\n"));
}
