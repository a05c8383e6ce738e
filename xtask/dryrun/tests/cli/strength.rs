//! `dryrun strength`.

use crate::support::*;
use predicates::str::contains;

const C: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **words) {\n    int n = atoi(words[1]);\n    if (n > 6)\n        n = 6;\n    printf(\"%d\", n);\n}\n";
const GENERATOR: &str = "generate.n = { min = 0, max = 9 }";

fn suite(file: &str, source: &str, settings: &str, inputs: &[u32]) -> Project {
    let bodies = inputs.iter().map(|n| format!("n = {n}"));
    let project = Project::new(
        &format!("reference = '{file}'\nargs = ['{{n}}']\n{settings}"),
        &tests(bodies),
    );
    project.write(&format!("fixtures/s/{file}"), source);
    if !inputs.is_empty() {
        project.run("record s").success();
    }
    project
}

#[test]
fn survivors_are_lines_of_source_and_varied_or_generated_cases_tell_which_are_holes() {
    let project = suite("p.c", C, "", &[1, 2]);
    let plain = project.output("strength s --seed 1 --json s.json", 1);
    assert_says(&plain, &["p.c:6: a statement is dropped", "5 real holes", "varied from test 1"]);
    let json = project.json("s.json");
    assert_eq!(json["mutants"].as_u64().unwrap(), json["caught"].as_u64().unwrap() + 7);
    assert_eq!(json["survivors"][0]["line"], 5);
    project.edit("fixtures/s/suite.toml", |text| text + GENERATOR);
    let hunted = project.output("strength s --seed 1 --jobs 1", 1);
    assert_eq!(hunted, project.output("strength s --seed 1 --jobs 3", 1));
    insta::assert_snapshot!(hunted, @"
    Planting 11 mistakes in fixtures/s/p.c, against 2 tests, with seed 1

    Changes that may make no difference, as 10 generated cases found none:
      p.c:5: `>` becomes `>=`
        - if (n > 6)
        + if (n >= 6)
      p.c:5: `6` becomes `5`
        - if (n > 6)
        + if (n > 5)

    Real holes, each with an input that shows it:
      p.c:5: `>` becomes `- 1 >`
        - if (n > 6)
        + if (n - 1 > 6)
          $ ./p 7
      p.c:5: `6` becomes `7`
        - if (n > 6)
        + if (n > 7)
          $ ./p 7
      p.c:6: a statement is dropped
        - n = 6;
        + ;
          $ ./p 7
      p.c:6: `6` becomes `5`
        - n = 6;
        + n = 5;
          $ ./p 7
      p.c:6: `6` becomes `7`
        - n = 6;
        + n = 7;
          $ ./p 7

    1 test caught nothing that the others do not: 1
    Caught 4 of 11 mutants; 5 real holes, 2 that may make no difference; 0 more did not compile
    ");
}

#[test]
fn saving_closes_the_holes_even_of_a_suite_with_no_tests() {
    let project = suite("p.c", C, GENERATOR, &[]);
    assert_says(
        &project.output("strength s --save", 0),
        &["Caught 0 of", "Saved as test 0", "catches p.c:"],
    );
    assert_says(&project.output("strength s", 0), &["0 real holes"]);
    project.run("s --program fixtures/s/p.c").success();
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn every_language_with_a_recipe_takes_mistakes() {
    let sources = [
        (
            "c++",
            "p.cpp",
            "#include <cstdio>\nint main(int, char **v) { std::puts(*v[1] == 49 ? v[1] : v[0]); }",
        ),
        ("python3", "p.py", "import sys\nprint(sys.argv[1] * 2)"),
        ("node", "p.js", "console.log(process.argv[2].repeat(2))"),
        (
            "javac",
            "P.java",
            "class P { public static void main(String[] a) { System.out.print(a[0]); } }",
        ),
        ("rustc", "p.rs", "fn main() { print!(\"{:?}\", std::env::args().nth(1)); }"),
    ];
    for (_, file, source) in sources.into_iter().filter(|(tool, ..)| has_tool(tool)) {
        let project = suite(file, source, "generate.n = { min = 1, max = 2 }", &[1]);
        project.run("strength s --json s.json").code(predicates::ord::lt(2));
        assert!(
            project.json("s.json")["caught"].as_u64() >= Some(2),
            "{file}: {}",
            project.read("s.json")
        );
    }
}

#[test]
fn the_report_says_how_far_it_got_and_a_suite_that_cannot_be_measured_says_why() {
    let project = suite("p.c", C, "", &[1]);
    assert_says(&project.output("strength s --time 1ms", 0), &["The time ran out after 0 of"]);
    project.run("strength s --reference /bin/echo").code(2).stderr(contains("must be source"));
    project.write("fixtures/s/p.c", C.replace("%d", "%d!"));
    project.run("strength s").code(2).stderr(contains("does not pass test 0"));
}
