//! Corpora of records, in JSON or TOML.

use crate::packing::hand_out;
use crate::support::*;
use predicates::str::contains;

const CASES: &str = r#"{"unit": "m", "groups": [
  {"title": "small", "tests": [
    {"input": {"n": 1.50, "words": ["a b", 2]}, "said": "1.50 m|a b|2|"},
    {"input": {"n": 186709961001538790100634132976990, "words": []}, "unit": "é\/",
     "said": "186709961001538790100634132976990 é/|"}
  ]}
]}"#;
const CORPUS: &str = r#"[[corpus]]
glob = "cases/*.json"
records = "$.groups[*].tests[*]"
topic = "{title}"
expect.stdout = "{said}""#;

fn project() -> Project {
    let project = Project::new("args = ['{input.n} {unit}', '{input.words}']", CORPUS);
    project.write("fixtures/s/cases/all.json", CASES).script("p", r#"printf '%s|' "$@""#);
    project
}

#[test]
fn fields_are_variables_as_they_are_written_and_a_failure_points_at_its_record() {
    let project = project();
    assert_says(&project.output("s small", 0), &["2 tests passed"]);
    project.write("fixtures/s/cases/all.json", format!("\u{feff}{}", CASES.replace('\n', "\r\n")));
    project.script("p", r#"printf '%s|' "$@" | tr 7 8"#);
    assert_says(
        &project.output("s", 1),
        &[
            "Test 2 (all:2)",
            "This test is at fixtures/s/cases/all.json:4, the record $.groups[0].tests[1]",
        ],
    );
    project.run("s --baseline known.txt --update-baseline").success();
    assert_says(&project.read("known.txt"), &["all:2"]);
}

#[test]
fn a_field_that_is_lacking_is_an_error_at_its_place_unless_it_has_a_default() {
    let project = project();
    project.edit("fixtures/s/cases/all.json", |old| old.replace(r#", "words": []"#, ""));
    project
        .run("s")
        .code(2)
        .stderr(contains("cases/all.json:4: the record $.groups[0].tests[1] has no `input.words`"));
    project.edit("fixtures/s/suite.toml", |old| old + "\n[defaults]\ninput.words = []");
    project.run("s").success();
    hand_out(&project);
    project.run("s --root handed").success();
}

#[test]
fn toml_holds_records_too_and_a_filter_and_a_when_choose_among_them() {
    let project = Project::new(
        "",
        r#"[[corpus]]
glob = "cases.toml"
records = "$.case[?@.kind != 'old']"
stdin = "{data:json} {record.kind}"
expect.stdout = "{said}"
[[corpus.when]]
matches = '"status":'
expect.exit = "{status}""#,
    );
    project.write(
        "fixtures/s/cases.toml",
        "[[case]]\nkind = 'old'\n\n[[case]]\nkind = 'a'\ndata = { z = 1e3, a = \"q\\\"\" }\nsaid = '{\"z\":1e3,\"a\":\"q\\\"\"} a'\n\n\
         [[case]]\nkind = 'b'\ndata = 2026-01-02\nsaid = '\"2026-01-02\" b'\nstatus = 3\n",
    );
    project.script("p", "cat");
    assert_says(
        &project.output("s", 1),
        &["1 tests passed 1", "cases.toml:9, the record $.case[2]", "status 3"],
    );
}

#[test]
fn bad_records_are_refused_with_their_place() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (json, words) in [
        ("{\n\"groups\": [1,]}", "all.json:2: this is not valid JSON"),
        ("{\"cases\": []}", "tests.toml:3: `records` matches nothing in 1 file"),
        (&deep, "nested 128 deep at most"),
    ] {
        project().write("fixtures/s/cases/all.json", json).run("s").code(2).stderr(contains(words));
    }
    let project = project();
    project.edit("fixtures/s/tests.toml", |old| old.replace("$.groups", "groups"));
    project.run("s").code(2).stderr(contains("`records` must be a JSONPath"));
    project.edit("fixtures/s/tests.toml", |old| old.replace("groups", "$[?@[?@>1]]"));
    project.run("s").code(2).stderr(contains("no filter inside a filter"));
}

#[test]
fn hidden_records_are_not_handed_out_even_from_a_file_that_shown_ones_share() {
    let project = project();
    let hidden =
        format!("\n{}\nhidden = true\nname = 'kept/{{name}}'", CORPUS.replace("cases/", "kept/"));
    project
        .edit("fixtures/s/tests.toml", |old| old + &hidden)
        .write("fixtures/s/kept/all.json", CASES);
    hand_out(&project);
    assert!(
        project.has("handed/fixtures/s/cases/all.json") && !project.has("handed/fixtures/s/kept")
    );
    project.edit("fixtures/s/tests.toml", |old| old.replace("\"kept/", "\"cases/"));
    project
        .run("pack s --for students --out other.zip --runner runner")
        .code(2)
        .stderr(contains("keep the two apart"));
}

#[test]
fn a_record_that_is_left_out_or_calls_itself_hidden_is_never_handed_out() {
    let project = project();
    project.edit("fixtures/s/cases/all.json", |old| {
        old.replace(r#""unit": "é"#, r#""hidden": true, "unit": "é"#)
    });
    project.run("s").code(2).stderr(contains("all.json:4: this record says that it is hidden"));
    project.edit("fixtures/s/tests.toml", |old| old.replace("tests[*]", "tests[?!@.hidden]"));
    project.run("s").success();
    project
        .run("pack s --for students --runner /usr/bin/true --out a.zip")
        .code(2)
        .stderr(contains("would be handed out whole"));
}
