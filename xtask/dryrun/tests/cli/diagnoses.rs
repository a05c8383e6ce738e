//! A failure points at the student's own line, and says only what happened.

use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use assert_cmd::assert::OutputAssertExt;

fn expecting(settings: &str, input: &str, output: &str) -> Project {
    Project::new(settings, &tests([format!("stdin = {input:?}\nexpect.stdout = {output:?}")]))
}

/// The body starts on line 3.
fn in_main(body: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{\n{body}\n}}\n")
}

fn explained(input: &str, output: &str, (file, source): (&str, &str)) -> String {
    expecting("", input, output).write(file, source).output(&format!("s --program {file}"), 1)
}

const WRONG_SUM: &str = "puts(\"sum\");\nprintf(\"%d\\n\", 1 - 2);\nputs(\"end\");";

#[test]
fn the_line_that_printed_the_first_wrong_byte_is_shown_in_every_sandbox() {
    let mut project = expecting("", "", "sum\n3\nend\n");
    project.write("p.c", in_main(WRONG_SUM));
    in_every_sandbox(&mut project, |project| {
        let said = project.output("s --json out.json", 1);
        assert_says(
            &said,
            &[r#"Expected `3`, got `-1` Printed by p.c:4 4 | printf("%d\n", 1 - 2);"#],
        );
        let json = project.json("out.json");
        let location = &json["suites"][0]["tests"][0]["failure"]["location"];
        assert_eq!((&location["file"], &location["line"]), (&"p.c".into(), &4.into()));
    });
}

#[test]
fn each_language_names_its_line() {
    let java = "class p { public static void main(String[] a) {\nSystem.out.println(\"sum\");\nSystem.out.printf(\"%d%n\", 4);\n} }";
    let cpp = "#include <iostream>\nint main() { std::ios::sync_with_stdio(false); std::cout << \"sum\\n\";\nstd::cout << 4 << std::endl;\n}";
    for (tool, file, source) in [
        ("c++", "p.cpp", cpp),
        ("python3", "p.py", "print('sum')\ndef show():\n    print(4)\nshow()"),
        ("node", "p.js", "console.log('sum');\nfunction show() {\n  console.log(4);\n}\nshow();"),
        ("node", "p.mjs", "import 'fs';\nconsole.log('sum');\nprocess.stdout.write('4\\n');"),
        ("javac", "p.java", java),
    ] {
        if has_tool(tool) {
            let said = explained("", "sum\n3\n", (file, source));
            let title = if file == "p.py" { "How it got there:" } else { "Printed by" };
            assert_says(&said, &[&format!("{title} {file}:3 ")]);
        }
    }
}

#[test]
fn an_optimising_makefile_and_a_terminal_change_no_line() {
    let project = expecting("build.command = ['make']", "", "b\n");
    let twins = "int n; if (scanf(\"%d\", &n) == 1)\nputs(\"a\");\nelse\nputs(\"a\");";
    project
        .write("work/src/m.c", in_main(twins))
        .write("work/Makefile", "p:\n\tcd src && cc -O2 -o ../p m.c\n");
    assert_says(&project.output("s --program work", 1), &["Printed by src/m.c:6"]);

    let project = expecting("terminal = true", "2\n", "n? 2\n4\n");
    project.write(
        "p.c",
        in_main("int n; printf(\"n? \"); scanf(\"%d\", &n);\nprintf(\"%d\\n\", n + 1);"),
    );
    assert_says(&project.output("s", 1), &["How it got there: p.c:4"]);
}

#[test]
fn missing_output_names_what_printed_last_and_a_debugging_print_is_found() {
    let said = explained("", "a\nb\n", ("p.c", &in_main("puts(\"a\");\nprintf(\"b\");")));
    assert_says(&said, &["The final newline is missing Last printed by p.c:4"]);
    let said = explained("", "a\nb\n", ("p.c", &in_main("printf(\"a\");\nputs(\"b\");")));
    assert_says(&said, &["Up to there, printed by p.c:3"]);
    let project = Project::recorded("", &tests([""]), "echo a");
    project.write("p.c", in_main("puts(\"a\");\nfputs(\"here\\n\", stderr);"));
    assert_says(&project.output("s --program p.c", 1), &["debugging prints Printed by p.c:4"]);
}

#[test]
fn where_staffs_code_printed_the_students_caller_is_named_or_none() {
    let project = expecting("build.provided = ['show.c']", "", "1\n");
    project.write(
        "fixtures/s/show.c",
        "#include <stdio.h>\nvoid show(int n) { printf(\"%d\\n\", n); }\n",
    );
    project.write("p.c", "void show(int);\nint main(void) {\nshow(2);\n}\n");
    assert_says(&project.output("s", 1), &["Printed by p.c:3"]);
    project.write(
        "fixtures/s/show.c",
        "#include <stdio.h>\nint f(void);\nint main(void) { printf(\"%d\\n\", f()); }\n",
    );
    project.write("p.c", "int f(void) { return 2; }\n");
    assert!(!project.output("s", 1).contains("rinted by"));
}

#[test]
fn a_program_that_behaves_otherwise_when_traced_is_explained_without_a_line() {
    let body =
        "extern char *getenv(const char *);\nputs(getenv(\"DRYRUN_TRACE\") ? \"bb\" : \"b\");";
    let said = explained("", "a\n", ("p.c", &in_main(body)));
    assert!(said.contains("got `b`") && !said.contains("rinted by"), "{said}");
}

#[test]
fn a_read_that_is_meant_to_fail_is_not_blamed() {
    let reads =
        "int n, sum = 0;\nwhile (scanf(\"%d\", &n) == 1) sum += n;\nprintf(\"%d\\n\", sum);\n";
    let takes_the_key = in_main(&format!("{reads}printf(\"%c\\n\", getchar() + 1);"));
    let said = explained("1 2 h\n", "3\nh\n", ("p.c", &takes_the_key));
    assert!(said.contains("How it got there: p.c:6") && !said.contains("could not read"), "{said}");
    let stays_stuck = in_main(&format!("{reads}puts(\"i\");"));
    let said = explained("1 2 h\n", "3\nh\n", ("p.c", &stays_stuck));
    assert_says(&said, &["could not read `h` with the format `%d`, at p.c:4"]);
}

#[test]
fn what_it_did_with_its_input_is_told() {
    let word = in_main("char s[20]; scanf(\"%s\", s);\nputs(s);");
    assert_says(
        &explained("hello big world\n", "hello big world\n", ("p.c", &word)),
        &["stopped reading after `hello`, and never read `big world`"],
    );
    let whole = in_main("int a = 0, b = 0;\nscanf(\"%d,%d\", &a, &b);\nprintf(\"%d\\n\", a + b);");
    assert_says(
        &explained("1 2\n", "3\n", ("p.c", &whole)),
        &["could not read `2` with the format `%d,%d`, at p.c:4"],
    );
    let endless = in_main("int c;\nwhile ((c = getchar()) != '\\n')\nputchar(c);");
    assert_says(
        &explained("ab", "ab", ("p.c", &endless)),
        &["went on reading at the end of its input, at p.c:4"],
    );
    assert_says(
        &explained("2\n5\n6\n", "11\n", ("p.py", "print(int(input()) + int(input()))")),
        &["stopped reading after `5`, and never read `6`"],
    );
}

#[test]
fn ordinary_reading_is_not_remarked_on() {
    let to_the_end =
        in_main("int n, s = 0;\nwhile (scanf(\"%d\", &n) == 1) s -= n;\nprintf(\"%d\\n\", s);");
    let quits_later = in_main("int c;\nwhile ((c = getchar()) != 'q') putchar('x');");
    for said in [
        explained("1 2\n", "3\n", ("p.c", &to_the_end)),
        explained("abqrest", "ab", ("p.c", &quits_later)),
        explained("1\n2\n", "3\n", ("p.py", "print(len(open(0).read()))")),
    ] {
        let names_a_line = said.contains("Printed by") || said.contains("How it got there");
        assert!(names_a_line && !said.contains("The program"), "{said}");
    }
}

#[test]
fn an_unset_variable_is_told_by_name() {
    let body = "int n, sum;\nwhile (scanf(\"%d\", &n) == 1)\nsum += n;\nprintf(\"%d\\n\", sum);";
    let said = explained("1 2\n", "3\n", ("p.c", &in_main(body)));
    assert_says(
        &said,
        &["reads a variable before it is set: this test passes if", "points to `sum` at p.c:"],
    );
}

#[test]
fn an_exception_leads_with_the_students_innermost_line() {
    let python = "import json\ndef inner():\n    return json.loads('x')\ndef outer():\n    return inner()\nprint(outer())";
    let java = "class p { public static void main(String[] a) { f(); }\nstatic void f() {\nInteger.parseInt(\"x\");\n} }";
    for (tool, file, source, words) in [
        (
            "python3",
            "p.py",
            python,
            "stopped with json.decoder.JSONDecodeError at p.py:3: Expecting value",
        ),
        (
            "javac",
            "p.java",
            java,
            "stopped with NumberFormatException at p.java:3: For input string",
        ),
        (
            "node",
            "p.js",
            "function f() {\n\n  null.x;\n}\nf();",
            "stopped with TypeError at p.js:3: Cannot read",
        ),
        ("node", "p.js", "\n\nthrow 'bad';", "stopped with bad at p.js:3"),
        (
            "rustc",
            "p.rs",
            "fn main() {\nlet v: Vec<u8> = vec![];\nv[0];\n}",
            "panicked at p.rs:3: index out of",
        ),
    ] {
        if has_tool(tool) {
            assert_says(&explained("", "1\n", (file, source)), &[words, "3 | "]);
        }
    }
    let said = expecting("", "", "1\n").write("p.py", python).output("s --program p.py", 1);
    assert!(said.matches("JSONDecodeError").count() > 1, "{said}");
}

#[test]
fn numbers_are_quoted_whole_and_a_prompt_is_told_from_the_answer() {
    for (wanted, got, words) in [
        ("2.50", "2.00", "Expected `2.50`, got `2.00`"),
        ("x -12", "x -13", "Expected `-12`, got `-13`"),
        ("2.50", "2.5", "got `2.5`, which is that number written in another way"),
        ("1 2", "1\t2", "There is a tab where a space belongs"),
        ("no", "\"no\"", "Expected `no`, got `\"no\"`"),
        ("3", "Give a number\nIt is: 3", "the text before it must go: `Give a number\\nIt is: `"),
        ("6", "It is 6 6", "Expected `6`, got `It is 6 6`"),
        ("3", "Give a number\n2\n3", "Expected `3`, got `Give a number`"),
        (
            "5",
            "Enter two numbers: 5",
            "`5` is right, but the text before it must go: `Enter two numbers: `",
        ),
        ("prime", "not prime", "Expected `prime`, got `not prime`"),
    ] {
        let project = expecting("", "", &format!("{wanted}\n"));
        assert_says(&project.script("p", &format!("echo '{got}'")).output("s", 1), &[words]);
    }
}

#[test]
fn the_difference_comes_before_a_long_input_and_a_test_goes_by_its_input() {
    let project = expecting("", &"10 20\n".repeat(30), "1\n");
    project.script("a/work/p", "echo 2").script("b/work/p", "echo 1");
    let said = project.output("s --program a/work/p --program b/work/p", 1);
    assert!(said.find("Actual") < said.find("Input"), "{said}");
    assert_says(&said, &["Test 0 (input 10 20 10 20", "Topic a b"]);
}

#[test]
fn a_hint_is_shown_even_for_a_hidden_test_which_shows_nothing_else() {
    let project = Project::new(
        "hints = { sums = 'Add, do not subtract', late = 'Only for staff', lost = 'x' }",
        &tests([
            "topic = 'sums'\nexpect.stdout = 'a'",
            "topic = 'sums'\nexpect.stdout = 'a'\nhint = 'Mind the sign'",
            "topic = 'late'\nhidden = true\nstdin = 'secret words'\nexpect.stdout = 'a'",
        ]),
    );
    project.write("p.c", in_main("putchar(getchar() == 's' ? 'h' : 'b');"));
    let said = project.output("s", 1);
    assert_says(
        &said,
        &["Hint: Add, do not subtract", "Hint: Mind the sign", "`lost`, which is no test's topic"],
    );
    let hidden = project.output("s 2 --json out.json", 1);
    assert_says(&hidden, &["Hint: Only for staff"]);
    for text in [hidden, project.read("out.json")] {
        assert!(!text.contains("secret") && !text.contains("p.c:"), "{text}");
    }
    project.run("pack s --for students --runner /usr/bin/true --out s.zip").success();
    project.shell("unzip -q s.zip 'fixtures/*' -d out && grep -r 'do not' out && ! grep -r 'for staff' out").success();
}

#[test]
fn every_report_says_what_the_run_says() {
    let project = expecting("", "", "sum\n3\nend\n");
    let source = in_main(&format!("int unused;\n{WRONG_SUM}"));
    project.write("src/p.c", &source).write("class/a/p.c", &source);
    project.run("s --gradescope g.json --html r.html").code(1);
    let mut run = project.command("s");
    run.env("GITHUB_ACTIONS", "true")
        .assert()
        .stdout(predicates::str::contains("::error file=src/p.c,line=5,"));
    project.run(MARK).success();
    for file in ["g.json", "r.html", "marks-feedback/a.txt"] {
        assert_says(&project.read(file), &["p.c:5", "unused variable"]);
    }
    assert_says(&project.read("r.html"), &["Expected <code>3</code>, got <code>-1</code>"]);
}

#[test]
fn the_class_page_has_a_group_for_each_mistake_and_no_heading_that_is_one_students() {
    let project = expecting("", "", "3\n");
    for (student, body) in [
        ("a", "printf(\"3\");"),
        ("b", "putchar('3');"),
        ("c", "puts(\"4\");"),
        ("d", "printf(\"%d\\n\", 4);"),
        ("e", "puts(\"5\");"),
        ("f", "puts(\"6\");"),
        ("g", "oops"),
    ] {
        project.write(&format!("class/{student}/p.c"), in_main(body));
    }
    project.run(&format!("{MARK} --html c.html")).success();
    let page = project.read("c.html");
    assert_says(
        &page,
        &[
            "<b>2 submissions</b>: The final newline is missing</summary>",
            "<b>2 submissions</b>: In test 0, expected <code>3</code>, got <code>4</code></summary>",
            "<b>2 submissions</b>: No two alike, but all wrong in test 0</summary>",
            "<span>3</span>printf(&quot;3&quot;);",
            "<b>zero, as the work is missing or does not build</b>: 1",
        ],
    );
}

#[test]
fn an_exception_in_cpp_is_not_told_as_a_failed_assert() {
    let said = explained(
        "",
        "1\n",
        ("p.cpp", "#include <vector>\nint main() {\nstd::vector<int>().at(1);\n}"),
    );
    assert_says(&said, &["stopped with std::out_of_range"]);
    assert!(
        !said.contains("assert") && (said.contains("at p.cpp:3") || !has_sanitizers()),
        "{said}"
    );
}

#[test]
fn a_class_hunt_shows_those_who_are_wrong_alike_together() {
    let project = Project::recorded(
        "args = ['{n}']\n[generate]\nn = { min = 1, max = 4 }",
        &tests(["n = 1"]),
        "echo $1",
    );
    for (student, wrong) in [("a", 2), ("b", 3), ("c", 2)] {
        project.script(
            &format!("class/{student}/p"),
            &format!("[ $1 = {wrong} ] && echo 9 || echo $1"),
        );
    }
    assert_says(
        &project.output("hunt s --class class --seed 1 --cases 40", 1),
        &[
            "2 submissions, unlike the reference in the same 1 case: a, c === For example, a",
            "=== b is wrong",
        ],
    );
}
