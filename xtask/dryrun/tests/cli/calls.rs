//! Tests of functions: `call`, and a main that the suite provides.

use crate::blanks::{assert_blank, assert_full_marks, row};
use crate::marking::MARK;
use crate::support::*;
use predicates::str::contains;

const PYTHON: &str = r#"print("left over from trying it")
def pair(x, y=None):
    print("thinking")
    if x == 0:
        raise ValueError("not zero")
    return [x, y]
if __name__ == "__main__":
    raise SystemExit("started")
"#;
const JAVASCRIPT: &str = r#"console.log("left over from trying it");
function pair(x, y = null) {
  console.log("thinking");
  if (x === 0) throw new RangeError("not zero");
  return [x, y];
}
"#;

#[test]
fn a_python_module_is_imported_and_the_value_follows_what_the_call_prints() {
    let project = Project::new(
        "",
        &tests([
            "call = \"pair('a')\"\nexpect.stdout = \"thinking\\n['a', None]\\n\"",
            "call = \"first = pair(1, input())\\nfirst[1]\"\nstdin = 'b'\nexpect.stdout = \"thinking\\n'b'\\n\"",
            "call = 'pair(0)'\nexpect = { exit = 1, stderr = \"ValueError: not zero\\n\" }",
        ]),
    );
    project.write("p.py", PYTHON).run("s").success();
    project.write("p.py", PYTHON.replace("[x, y]", "[y, x]"));
    assert_says(
        &project.output("s 0", 1),
        &[">>> pair('a')", "How it got there: p.py:6", "the function ended here"],
    );
    project.write("p.py", PYTHON.replace("[x, y]", "x + 1"));
    assert_says(&project.output("s 0", 1), &["stopped with TypeError at p.py:6"]);
}

#[test]
fn one_suite_of_json_serves_python_and_every_kind_of_javascript_module() {
    let project = Project::new(
        "compare.as = 'json'",
        &tests(["call = 'pair(true, {\"a\": null})'\nexpect.stdout = '[true, {\"a\": null}]'"]),
    );
    let quiet = JAVASCRIPT.replace("  console.log(\"thinking\");\n", "");
    let started = "throw new Error('started');";
    project
        .write("class/python/p.py", PYTHON.replace("    print(\"thinking\")\n", ""))
        .write("class/plain/p.js", &quiet)
        .write("class/common/p.js", format!("{quiet}module.exports = {{ pair }};\nif (require.main === module) {started}"))
        .write("class/whole/p.js", format!("module.exports = async {}", &quiet[quiet.find("function").unwrap()..]))
        .write("class/module/p.mjs", format!("{quiet}export {{ pair }};\nif (import.meta.url.endsWith(process.argv[1])) {started}"))
        .write("class/lossy/p.js", "const pair = () => [true, { a: NaN }];")
        .write("class/compiled/p.c", "int main(void) {}");
    project.run(MARK).code(2);
    assert_full_marks(&project, &["python", "plain", "common", "whole", "module"]);
    assert_eq!(row(&project, "lossy").0, "0");
    assert_blank(&project, "compiled", "no module of Python or JavaScript");
}

#[test]
fn a_missing_function_is_told_by_name_and_no_built_in_or_expected_error_passes_for_it() {
    for (file, source, built_in) in [("p.py", PYTHON, "abs"), ("p.js", JAVASCRIPT, "parseInt")] {
        let project = Project::new(
            "",
            &tests([
                "call = 'pairs(0)'\nexpect.exit = 'nonzero'".into(),
                format!("call = '{built_in}(1)'\nexpect.stdout = \"1\\n\""),
                "call = 'pair(inner(1))'\nexpect = {}".into(),
                "call = 'pair(1'\nexpect = {}".into(),
            ]),
        );
        project.write(file, source);
        for (id, name) in ["pairs", built_in, "inner"].iter().enumerate() {
            assert_says(
                &project.output(&format!("s {id}"), 1),
                &[&format!("has no function or other value named `{name}`")],
            );
        }
        project.run("s 3").code(2).stderr(contains("`call` cannot be read"));
    }
}

#[test]
fn only_the_function_itself_can_give_a_value_or_the_error_that_is_expected() {
    let project = Project::new(
        "compare.as = 'json'\nmarks.white_space = 0.5",
        &tests(["call = 'f(0)'\nexpect.exit = 1", "call = 'f(1)'\nexpect.stdout = '\"é b\"'"]),
    );
    let right = "function f(x) { if (!x) throw new Error('no'); return 'é b'; }\n";
    project
        .write("class/import/p.py", "import numpyy")
        .write("class/unguarded/p.py", "def f(x): pass\nraise SystemExit('usage')")
        .write("class/arguments/p.py", "def f(): pass")
        .write("class/exits/p.py", "def f(x):\n    print('\"é b\"')\n    exit()")
        .write("class/spaces/p.py", "def f(x): return 'éb'")
        .write("class/require/p.js", "require('nope');")
        .write("class/quits/p.js", "process.exit(1);")
        .write("class/ends/p.js", "function f() { console.log('\"é b\"'); process.exit(); }")
        .write("class/demo/p.js", format!("{right}(async () => console.log(await f(1)))();\nsetInterval(() => console.log(1), 0);"));
    project.run(MARK).success();
    for student in ["import", "unguarded", "arguments", "exits", "require", "quits", "ends"] {
        assert_eq!(row(&project, student).0, "0", "{student}");
    }
    assert_eq!(["spaces", "demo"].map(|student| row(&project, student).0), ["25", "100"]);
    assert_says(&project.read("marks-feedback/unguarded.txt"), &["belongs under a guard"]);
    assert_says(&project.read("marks-feedback/import.txt"), &["ModuleNotFoundError at p.py:1"]);
}

#[test]
fn calls_are_recorded_hunted_and_repeated_and_a_golden_quotes_no_source() {
    for (ending, source, wrong) in
        [("py", PYTHON, "[min(x, 6), y]"), ("js", JAVASCRIPT, "[Math.min(x, 6), y]")]
    {
        let project = Project::new(
            &format!(
                "reference = 'model.{ending}'\ncall = 'pair({{x}})'\ngenerate.x = {{ min = 0, max = 9 }}"
            ),
            &tests(["x = 0", "x = 1"]),
        );
        project.write(&format!("fixtures/s/model.{ending}"), source);
        project.write(&format!("p.{ending}"), format!("\n\n{}", source.replace("[x, y]", wrong)));
        project.run("record s").success();
        assert!(!project.read("golden/s/000.transcript").contains("model"));
        project.run("s").success();
        assert_says(&project.output("hunt s --seed 1 --cases 40", 1), &[">>> pair(7)"]);
        project.run("show s 1 --into again").success();
        project.shell("again/run.sh | diff again/expected -");
        project.write("fixtures/s/more.toml", "[[test]]\nid = 2\ncall = 'other()'");
        project.run("record s 2").failure();
        assert!(!project.has("golden/s/002.transcript"));
    }
}

#[test]
fn a_provided_main_wins_over_the_students_own() {
    let own = "int twice(int n) { return 2 * n; }\nint main(void) { twice(1); }\n";
    let main = "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\", twice(4)); }";
    for (ending, main, build) in [
        ("c", main, "flags = ['-Wall', '-Werror']"),
        ("cpp", main, ""),
        ("c", &main.replace("int twice(int);", "#include \"p.c\""), ""),
        ("c", main, "command = ['sh', '-c', 'cc -o p *.c']"),
    ] {
        let project = Project::new(
            &format!("[build]\nprovided = ['main.{ending}']\n{build}"),
            &tests(["expect.stdout = '8'"]),
        );
        project
            .write(&format!("fixtures/s/main.{ending}"), main)
            .write(&format!("class/ann/p.{ending}"), own);
        project.run("s --program class/ann").success();
        project.run(MARK).success();
        assert_full_marks(&project, &["ann"]);
    }
}
