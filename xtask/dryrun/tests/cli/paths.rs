//! How it got there, and sentences that must hold of the whole difference.

use crate::support::*;

fn path_in(said: &str) -> String {
    let lines = said.lines().skip_while(|line| !line.contains("How it got there"));
    lines
        .take_while(|line| *line != "  Input")
        .map(|line| format!("{}\n", line.trim_start()))
        .collect()
}

const AVERAGE: &str = r#"#include <stdio.h>
int main(void) {
    int count, sum = 0, value;
    scanf("%d", &count);
    for (int at = 1; at < count; at++) {
        scanf("%d", &value);
        if (value < 0) {
            sum -= value;
            break;
        }
        sum += value;
    }
    printf("%d\n", sum / count);
    return 0;
}
"#;

#[cfg(target_os = "linux")]
#[test]
fn c_gets_counts_and_what_each_read_stored_and_only_for_a_wrong_value() {
    let project = Project::new("", &tests(["stdin = '3 4 5 6'\nexpect.stdout = \"5\\n\""]));
    insta::assert_snapshot!(path_in(&project.write("p.c", AVERAGE).output("s", 1)), @r#"
    How it got there: p.c:13
    3 | int count, sum = 0, value;
    4 | scanf("%d", &count);                   read 3
    5 | for (int at = 1; at < count; at++) {
    6 |   scanf("%d", &value);                 2 times; read 4, 5
    7 |   if (value < 0) {                     2 times
    8 |     sum -= value;                      never ran
    11 |   sum += value;                        2 times
    13 | printf("%d\n", sum / count);           printed what differs
    "#);
    project.write("p.c", AVERAGE.replace("at = 1", "at = 0").replace("\\n", ""));
    assert_eq!(path_in(&project.output("s", 1)), "");
    project.edit("fixtures/s/tests.toml", |text| text + "\nhidden = true").write("p.c", AVERAGE);
    assert!(
        !project.output("s --json r.json", 1).contains("sum")
            && !project.read("r.json").contains("sum +=")
    );
}

#[test]
fn python_gets_values_without_any_of_its_code_being_called() {
    let source = "class Loud:\n    def __repr__(self): print('called')\ndef twice(x):\n    loud, out = Loud(), [x]\n    for n in range(6):\n        out = out + [n] if n > 4 else out\n    if not out:\n        return []\n    out = out.append(x)\n    return out\n";
    let project = Project::new("", &tests(["call = 'twice(4)'\nexpect.stdout = '[4, 4]'"]));
    insta::assert_snapshot!(path_in(&project.write("p.py", source).output("s", 1)), @"
    How it got there: p.py:10
    4 | loud, out = Loud(), [x]               loud = <Loud>; out = [4]
    5 | for n in range(6):                    n = 0 → 1 → … → 5
    6 |   out = out + [n] if n > 4 else out   6 times; out = [4] → [4] → … → [4, 5]
    7 | if not out:
    8 |   return []                           never ran
    9 | out = out.append(x)                   out = None
    10 | return out                            the function ended here
    ");
}

#[test]
fn a_long_run_or_a_large_value_stays_short_and_staffs_code_is_not_shown() {
    let project = Project::new("build.provided = ['staff.py']", &tests(["expect.stdout = '0'"]));
    project.write("fixtures/s/staff.py", "def secret():\n    hidden = 41\n    return hidden + 1\n");
    project.write("p.py", "import staff\nbig = [staff.secret()] * 10 ** 6\nfor n in range(20000):\n    last = n\nprint(last)\n");
    insta::assert_snapshot!(path_in(&project.output("s", 1)), @"
    How it got there: p.py:5
    2 | big = [staff.secret()] * 10 ** 6   big = [42, 42, 42, 42, 42, 42, 42, 42, …]
    3 | for n in range(20000):             n = 0 → 1 → …
    4 |   last = n                         20000 times; last = 0 → 1 → …
    5 | print(last)                        printed what differs
    ");
}

#[cfg(target_os = "linux")]
#[test]
fn a_step_shows_the_move_and_not_the_printing_of_the_board() {
    let project = Project::empty();
    project.write("2048.c", reference_with(("gain += tile;", "gain += tile / 2;")));
    let path = path_in(&project.output("2048 --fail-fast", 1));
    assert!(path.contains("gain += tile / 2;") && !path.contains("printf"), "{path}");
}

#[test]
fn no_sentence_says_more_than_is_so() {
    let caught = "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc(); exit(1)";
    for (test, source, said, unsaid) in [
        ("expect.stdout = 'x'", caught, "Nothing was printed", "topped with"),
        ("expect.stdout = \" *\\n**\\n\"", "print('* \\n**')", "Expected ` *`, got `* `", "space"),
        ("expect.stdout = \"a\\nb\\nc\\n\"", "print('b\\nc\\na')", "in the wrong order", "missing"),
        (
            "expect.stdout = \"a b\\n1\\n\"",
            "print('a  b\\n2')",
            "and more than white space differs",
            "only",
        ),
        (
            "expect.stdout.matches = 'is 5'",
            "print('is 6')",
            "Last printed by p.py:1",
            "How it got there",
        ),
        (
            "expect.stdout = 'x 1.0 2.0'\ncompare.tolerance = 0.1",
            "print('x', 1.01)",
            "x 1.0 2.0 x 1.01",
            "(nothing)",
        ),
    ] {
        let output = Project::new("", &tests([test])).write("p.py", source).output("s", 1);
        assert_says(&output, &[said]);
        assert!(!output.contains(unsaid), "{output}");
    }
}

#[test]
fn a_label_and_a_groups_heading_have_the_input_and_no_answer_or_pattern() {
    let project = Project::new(
        "stdin = '{n}'\nexpect.stdout.matches = 'is {answer}$'",
        &tests(["n = 3\nanswer = 77"]),
    );
    project
        .write("class/a/p.py", "print('is 6')")
        .run("mark s class --csv m.csv --html class.html")
        .success();
    assert_says(&project.output("list s", 0), &["Test 0 (input 3)"]);
    assert_says(
        &project.read("class.html"),
        &["given <code>3</code>, the output ends with <code>is 6</code>"],
    );
}

#[test]
fn a_string_with_no_end_is_called_that() {
    let project = Project::new("", &tests(["expect.stdout = \"a\\n\""]));
    let said = project
        .write(
            "p.c",
            "#include <stdio.h>\nint main(void) { char line[8]; line[0] = 'a'; puts(line); }",
        )
        .output("s", 1);
    if has_sanitizers() {
        assert_says(
            &said,
            &["read past the end of a string at p.c:2", "never set are shown as \\xfe"],
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_never_ends_shows_the_loop_that_it_stays_in() {
    let project =
        Project::new("limits.time = '300ms'", &tests(["stdin = '12'\nexpect.stdout = '2'"]));
    let c = "#include <stdio.h>\nint main(void) {\nint n, digits = 0;\nscanf(\"%d\", &n);\nwhile (n >= 0) {\nn /= 10;\n}\nprintf(\"%d\", digits);\n}\n";
    insta::assert_snapshot!(path_in(&project.write("p.c", c).output("s --program p.c", 1)), @r#"
    How it got there: p.c
    3 | int n, digits = 0;
    4 | scanf("%d", &n);     read 12
    5 | while (n >= 0) {     over and over
    6 | n /= 10;             over and over
    "#);
    let floods = c.replace("n /= 10;", "putchar('x');");
    assert_says(
        &project.write("p.c", floods).output("s --program p.c", 1),
        &["putchar('x'); over and over"],
    );
    let python = "n = int(input())\nwhile n >= 0:\n    n //= 10\nprint(n)\n";
    assert_says(
        &project.write("p.py", python).output("s --program p.py", 1),
        &["n //= 10 over and over; n = 1 → 0"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_last_reads_are_shown_and_no_count_of_a_jump_that_a_compiler_may_merge() {
    let source = "#include <stdio.h>\nint main(void) {\nint c, n = 0;\nwhile ((c = getchar()) != EOF)\nswitch (c) {\ncase 'a':\nif (c) n++;\nelse\nputchar(c);\nbreak;\ndefault: n--;\n}\nprintf(\"%d\", n);\n}\n";
    let project = Project::new("", &tests(["stdin = 'aaaaaaab'\nexpect.stdout = '7'"]));
    let said = project.write("p.c", source).output("s", 1);
    assert_says(&said, &["read 'a', 'a', 'a', …, 'a', 'b', EOF"]);
    assert!(!said.contains("break"), "{said}");
}

#[test]
fn python_counts_statements_and_gives_a_value_even_if_it_stayed_the_same() {
    let source = "count = 0\ndef f():\n    global count\n    r = 0\n    for i in range(500):\n        r *= (i +\n            1)\n    with open(__file__) as file:\n        count += 1\n    if r: r = 5\n    r = r / 2\n    return r\n";
    let project = Project::new(
        "",
        &tests(["call = 'f()'\nexpect.stdout = '1'", "call = 'abs(f())'\nexpect.stdout = '1'"]),
    );
    let said = project.write("p.py", source).output("s", 1);
    assert!(!said.contains("The same happens"), "{said}");
    insta::assert_snapshot!(path_in(&project.output("s 0", 1)), @"
    How it got there: p.py:12
    4 | r = 0                          r = 0
    5 | for i in range(500):           i = 0 → 1 → …
    6 |   r *= (i +                    500 times; r = 0 → 0 → …
    8 | with open(__file__) as file:   file = <TextIOWrapper>
    9 |   count += 1                   count = 1
    10 | if r: r = 5
    11 | r = r / 2                      r = 0.0
    12 | return r                       the function ended here
    ");
}

#[cfg(target_os = "linux")]
#[test]
fn a_headers_lines_are_its_own_and_cin_is_not_said_to_read_bytes() {
    let project = Project::new("", &tests(["stdin = '3'\nexpect.stdout = '8'"]));
    project.write(
        "work/power.h",
        "static int power(int e) {\nif (e == 0)\nreturn 0;\nreturn 2 * power(e - 1);\n}\n",
    );
    let main = "#include <stdio.h>\n#include \"power.h\"\nint main(void) {\nint n; scanf(\"%d\", &n);\nprintf(\"%d\", power(n));\nreturn 0;\n}\n";
    insta::assert_snapshot!(path_in(&project.write("work/p.c", main).output("s --program work", 1)), @r#"
    How it got there: p.c:5
    4 | int n; scanf("%d", &n);    read 3
    5 | printf("%d", power(n));    printed what differs
    And in power.h
    2 | if (e == 0)                4 times
    3 | return 0;
    4 | return 2 * power(e - 1);   3 times
    "#);
    if has_tool("c++") {
        let source = "#include <iostream>\nint main() {\nint n; std::cin >> n;\nn *= 2;\nstd::cout << n;\n}\n";
        let said = project.write("p.cpp", source).output("s --program p.cpp", 1);
        assert!(said.contains("n *= 2;") && !said.contains("read '"), "{said}");
    }
}
