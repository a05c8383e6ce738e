//! Projects as each release stored them. That release wrote their goldens, baselines, JSON and
//! marks, and none of these may ever be edited.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeMap;

fn stored_by(commit: &str) -> Project {
    let project = Project::empty();
    project.shell(&format!("cp -R '{}/tests/cli/stored/{commit}/.' .", env!("CARGO_MANIFEST_DIR")));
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
    let project = stored_by("6af85fa");
    let before = goldens(&project);
    assert!(project.output("", 0).ends_with("\n11 tests passed 0 tests failed\n"));
    assert_says(&project.output("run show 0", 0), &["with suite show", "1 tests passed"]);
    assert_says(&project.output("record sum", 0), &["0 new, 0 changed, 5 unchanged"]);
    assert_eq!(goldens(&project), before);
    project.shell("rm -r golden/sum golden/show");
    project.run("record sum").success();
    project.run("record show").success();
    assert_eq!(goldens(&project), before);
}

#[test]
fn its_shards_merge_whole() {
    let project = stored_by("6af85fa");
    project.run("report run-shard-2.json run-shard-1.json --json run.json").code(1);
    assert_keeps(&project.json("run-merged.json"), &project.json("run.json"), &[]);
    project.run("report class-shard-1.json class-shard-2.json --json c.json --csv c.csv").success();
    assert_keeps(&project.json("class-merged.json"), &project.json("c.json"), &[]);
    assert_eq!(project.read("c.csv"), project.read("marks.csv"));
}

#[test]
fn a_new_shard_has_every_field_and_merges_with_an_old_one() {
    let project = stored_by("6af85fa");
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
    let project = stored_by("6af85fa");
    project.run("mark sum class --roster roster.csv --csv new.csv").success();
    assert_eq!(project.read("new.csv"), project.read("marks.csv"));
}

#[test]
fn a_seed_finds_the_same_case() {
    // A reference that fails has the case printed as it was drawn.
    let project = stored_by("6af85fa");
    project.script("crash", "kill -SEGV $$");
    for (seed, case) in [(4, "numbers = \"6 87 76 18 86\""), (5, "numbers = \"71 81\"")] {
        let hunt = project.run(&format!("hunt sum --reference crash --seed {seed}")).code(2);
        assert_says(&complaints(&hunt.get_output().stderr), &[case]);
    }
    let project = stored_by("64bc122");
    for (seed, cases) in [(1, "2 cases"), (2, "1 case"), (3, "2 cases"), (4, "1 case")] {
        let hunt = format!("hunt words --program class/bo/words.c --seed {seed}");
        assert_says(&project.output(&hunt, 1), &[&format!("after {cases};"), "$ ./words x"]);
    }
}

#[test]
fn its_reports_still_open() {
    let project = stored_by("6af85fa");
    assert_says(
        &project.output("report run-1.json", 1),
        &["At move 1 (key h): expected `4`, got `8`", "1 tests passed 1 tests failed"],
    );
    project.run("report class-1.json --csv m.csv --html class.html").success();
    assert!(project.read("m.csv").ends_with("ann,3,0,20,all tests passed,6.5,2,0,28.5\nbo,3,0,20,\"all tests passed; late, so capped at 27.5\",7,1,2,27.5\n"));
}

#[test]
fn corpus_goldens_snapshots_and_cram_files_run_unchanged() {
    let project = stored_by("64bc122");
    let before = goldens(&project);
    for (suite, tests) in [("words", 5), ("own", 2), ("shell", 1)] {
        assert_says(&project.output(suite, 0), &[&format!("{tests} tests passed 0 tests failed")]);
    }
    assert_says(&project.output("record words", 0), &["0 new, 0 changed, 4 unchanged"]);
    assert_eq!(goldens(&project), before);
}

#[test]
fn a_stored_baseline_report_and_class_mean_the_same() {
    let project = stored_by("64bc122");
    let run = "words --program class/bo/words.c";
    let known = project.output(&format!("{run} --baseline baseline.txt"), 0);
    assert_says(&known, &["knows 2 of the failures; 0 new"]);
    project.run(&format!("{run} --json new.json")).code(1);
    assert_keeps(&project.json("run.json"), &project.json("new.json"), &["seconds", "repeat"]);
    project.run("report run.json --json again.json").code(1);
    assert_keeps(&project.json("run.json"), &project.json("again.json"), &[]);

    let marks = project.read("marks.csv");
    project.run("report class.json --csv again.csv").success();
    assert_eq!(project.read("again.csv"), marks);
    let marking = project.output("mark words class --csv new.csv", 0);
    assert_says(&marking, &["2 marked, 0 unchanged"]);
    assert_eq!(project.read("new.csv"), marks);
}

#[test]
fn a_stored_baseline_stays_whole_when_another_suite_is_added_to_it() {
    let project = stored_by("64bc122");
    project.run("own --baseline baseline.txt --update-baseline").success();
    let known = project.output("words --program class/bo/words.c --baseline baseline.txt", 0);
    assert_says(&known, &["knows 2 of the failures; 0 new"]);
}

#[test]
fn a_golden_of_trimmed_input_is_stale_until_the_upgrade_step_is_taken() {
    let project = stored_by("64bc122");
    let before = goldens(&project);
    let said = project.output("spaces", 1);
    assert_says(&said, &["001.transcript was recorded for other input", "1 tests passed"]);
    project
        .edit("fixtures/spaces/tests.toml", |text| text.replace(" \n", "\n"))
        .run("spaces")
        .success();
    assert_eq!(goldens(&project), before);
}

#[test]
fn goldens_of_calls_screens_and_shell_lines_run_and_record_unchanged() {
    if !has_tool("python3") {
        return;
    }
    let project = stored_by("6caf2e9");
    let before = goldens(&project);
    assert!(project.output("", 0).ends_with("\n10 tests passed 0 tests failed\n"));
    for suite in ["calls", "screens", "lines"] {
        assert_says(&project.output(&format!("record {suite}"), 0), &["0 new, 0 changed"]);
    }
    assert_eq!(goldens(&project), before);
}

#[test]
fn a_stored_roster_and_its_results_mean_the_same() {
    if !has_tool("python3") {
        return;
    }
    let project = stored_by("6caf2e9");
    project.run("mark calls class --roster roster.csv --csv new.csv").success();
    assert_eq!(project.read("new.csv"), project.read("marks.csv"));
    project.run("report class.json --csv again.csv --json again.json").success();
    assert_eq!(project.read("again.csv"), project.read("marks.csv"));
    assert_keeps(&project.json("class.json"), &project.json("again.json"), &[]);
    project.run("report run.json --json run-again.json").code(1);
    assert_keeps(&project.json("run.json"), &project.json("run-again.json"), &[]);
}
