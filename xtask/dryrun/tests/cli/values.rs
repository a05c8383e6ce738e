//! What a `call` returns, and how it compares with the same call from a plain script.

use crate::support::*;
use predicates::str::contains;

/// Each is a module's name, its source and a call. Both sides print the value, or the exception's name.
fn assert_as_in_a_script(
    ending: &str,
    script: fn(&str, &str) -> String,
    cases: &[(&str, &str, &str)],
) {
    let interpreter = if ending == "py" { "python3" } else { "node" };
    for &(name, source, call) in cases.iter().filter(|_| has_tool(interpreter)) {
        let project = Project::empty();
        project
            .write(&format!("{name}.{ending}"), source)
            .write(&format!("plain.{ending}"), script(name, call));
        let plain = project.shell(&format!("{interpreter} plain.{ending}; rm plain.{ending}"));
        let printed = String::from_utf8_lossy(&plain.get_output().stdout).into_owned();
        let expect = match printed.strip_prefix("raised ") {
            Some(error) => format!("expect = {{ exit = 1, stderr.matches = '^{}' }}", error.trim()),
            None => format!("expect.stdout = {printed:?}"),
        };
        project.write(
            "fixtures/s/suite.toml",
            format!("program = '{name}'\n[[test]]\nid = 1\ncall = {call:?}\n{expect}"),
        );
        project.run("s").success();
    }
}

#[test]
fn a_python_function_behaves_as_when_a_script_imports_it() {
    let script = |name: &str, call: &str| {
        let (statements, value) = call.rsplit_once("; ").unwrap_or(("pass", call));
        format!(
            "from {name} import f\ntry:\n    {statements}\n    print(repr({value}))\nexcept Exception as error:\n    print('raised', type(error).__name__)"
        )
    };
    assert_as_in_a_script(
        "py",
        script,
        &[
            ("p", "def f(): return true", "f()"),
            ("p", "list = [1]\ndef f(): yield list", "list(f())"),
            ("p", "s = [1]\ndef f(): return s", "s = f(); [s + f() for _ in 'ab']"),
            (
                "p",
                "def f(): return sorted(n for n in globals() if n[0] != '_'), __name__",
                "x = 1; f()",
            ),
            ("p", "def f(): return str(10 ** 5000)", "f()"),
            (
                "p",
                "import pickle\nclass A: pass\ndef f(): return type(pickle.loads(pickle.dumps(A()))) is A",
                "f()",
            ),
            ("ast", "import sys\ndef f(): return sys.modules['ast'].f is f", "x = 1; f()"),
            ("tokenize", "def f(): raise ValueError('low')", "f()"),
        ],
    );
}

#[test]
fn a_javascript_function_behaves_as_when_a_script_requires_it() {
    let script = |name: &str, call: &str| {
        format!(
            "const {{ f }} = require('./{name}');\ntry {{ console.log(JSON.stringify(eval({call:?}))); }} catch (error) {{ console.log('raised', error.name); }}"
        )
    };
    assert_as_in_a_script(
        "js",
        script,
        &[
            ("p", "exports.f = () => path.basename('a/b');", "f()"),
            (
                "p",
                "exports.f = () => [typeof fs, typeof globalThis.require, typeof globalThis.crypto?.createHash];",
                "f()",
            ),
            ("p", "let s = [1];\nexports.f = () => s;", "s = [2]; [s, f()]"),
            ("p", "exports.f = () => require.main === module;", "f()"),
        ],
    );
}

/// Each is what the reference returns, what a right program does, and what a wrong one does.
fn assert_told_apart(ending: &str, function: fn(usize, &str) -> String, cases: &[[&str; 3]]) {
    let calls = (0..cases.len()).map(|at| format!("call = 'f{at}()'"));
    let project = Project::new(&format!("reference = 'model.{ending}'"), &tests(calls));
    let source = |side: usize| {
        String::from_iter(cases.iter().enumerate().map(|(at, case)| function(at, case[side])))
    };
    project.write(&format!("fixtures/s/model.{ending}"), source(0)).run("record s").success();
    project.write(&format!("p.{ending}"), source(1)).run("s").success();
    project.write(&format!("p.{ending}"), source(2));
    project.run("s --quiet").code(1).stdout(contains("\n0 tests passed"));
}

#[test]
fn a_python_value_is_judged_whole() {
    assert_told_apart(
        "py",
        |at, value| format!("async def f{at}(): return {value}\n"),
        &[
            ["{0, 8, 16}", "set([16, 8, 0])", "[0, 8, 16]"],
            ["[iter(range(3))]", "[[0, 1, 2]]", "[iter(range(2))]"],
            ["10 ** 5000", "100 ** 2500", "10 ** 5000 + 1"],
        ],
    );
}

#[test]
fn a_javascript_value_is_judged_whole() {
    assert_told_apart(
        "js",
        |at, value| format!("exports.f{at} = () => ({value});\n"),
        &[
            [
                "new Set(Array(300).keys())",
                "new Set([...Array(300).keys()].reverse())",
                "new Set([...Array(300).keys()].with(200, -1))",
            ],
            ["new Set([2, 4]).values()", "[2, 4]", "{}"],
            [
                "[/^a+$/, new RangeError('low')]",
                "[/^a+$/, RangeError('low')]",
                "[/^a+$/, new RangeError('high')]",
            ],
            ["{ a: [1, null] }", "new (class { a = [1, null]; })()", "{ a: [1, undefined] }"],
            ["{}", "{}", "new (class { #a = 1; })()"],
        ],
    );
}

#[test]
fn what_cannot_be_printed_whole_is_not_recorded() {
    for (ending, source, words) in [
        ("py", "class A: pass\ndef f(): return [A()]", "a `A`, which prints as an address"),
        (
            "py",
            "def f():\n    x = []\n    for _ in range(99999): x = [x]\n    return x",
            "cannot be printed: RecursionError",
        ),
        ("py", "def f(): return eval('[' * 150 + ']' * 150)", "compare.as = \"bytes\""),
        ("js", "class A { #a = 1; }\nconst f = () => new A();", "a `A` with private fields"),
        ("js", "const f = () => ({ next() {} });", "a `Function`"),
    ] {
        let project =
            Project::new(&format!("reference = 'model.{ending}'"), &tests(["call = 'f()'"]));
        project.write(&format!("fixtures/s/model.{ending}"), source);
        assert_says(&project.output("record s", 1), &[words]);
        assert!(!project.has("golden/s/000.transcript"));
    }
}

#[test]
fn a_failure_names_the_place_and_bytes_still_sees_order() {
    let test = "call = 'f()'\nexpect.stdout = \"{'a': [1, 2], 'b': 0}\\n\"";
    let project = Project::new("", &tests([test.into(), format!("{test}\ncompare.as = 'bytes'")]));
    project.write("p.py", "def f(): return {'b': 0, 'a': [1, 2]}").run("s 0").success();
    project.run("s 1").code(1);
    project.write("p.py", "def f(): return {'b': 0, 'a': (1, 2)}");
    assert_says(
        &project.output("s 0", 1),
        &["At $.a in the value: expected `[1, 2]`, got `(1, 2)`"],
    );
    project.write("p.py", "def f(): print('a')");
    assert_says(
        &project.output("s 0", 1),
        &["got `None`", "also printed `a`, and should print nothing"],
    );
    project.write("fixtures/s/tests.toml", tests(["call = 'f()'\nexpect.exit = 1"]));
    assert_says(&project.output("s", 1), &["returned `None`, but should have raised an exception"]);
}
