//! One test after another in the same supervisor, where none may bear on the next.

use crate::support::*;

/// Sixty tests, each given its own number.
fn numbered(settings: &str) -> Project {
    let bodies = (0..60).map(|id| format!("args = ['{id}']"));
    Project::new(&format!("reference = 'p.c'\n{settings}"), &tests(bodies))
}

fn program(deed: &str) -> String {
    let headers = ["stdio", "stdlib", "unistd"].map(|name| format!("#include <{name}.h>\n"));
    format!(
        "{}int main(int count, char **words) {{ int n = atoi(words[count - 1]); {deed} printf(\"%d\", n); }}",
        headers.concat()
    )
}

fn failures(project: &Project) -> Vec<(u64, String)> {
    let report = project.json("r.json");
    let failed = report["suites"][0]["tests"].as_array().unwrap().iter().filter_map(|test| {
        Some((test["id"].as_u64()?, test["failure"]["summary"].as_str()?.to_owned()))
    });
    failed.collect()
}

#[test]
fn no_test_finds_what_the_one_before_it_left() {
    let project = numbered("");
    project.write("fixtures/s/p.c", program("")).run("record s").success();
    for name in ["left", "../home/left", "../tmp/left", "../shm/left"] {
        let deed =
            format!("if (!access({name:?}, 0)) return 1; if (n % 7 == 3) fopen({name:?}, \"w\");");
        project.write("p.c", program(&deed)).run("s --jobs 1").success();
    }
}

#[test]
fn each_fault_is_its_own_tests() {
    let project = numbered("limits = { time = '300ms', output = '1KiB', file_size = '1KiB' }");
    project.write("fixtures/s/p.c", program("")).run("record s").success();
    let deed = "if (n == 8) abort(); if (n == 17) printf(\"%9000d\", n); if (n == 26) pause(); if (n == 35) usleep(90000);
        if (n == 44) for (int at = 0; at < 3; at++) fopen(\"abcd\" + at, \"w\");";
    project.write("p.c", program(deed));
    for jobs in [1, 3] {
        project.run(&format!("s --jobs {jobs} --json r.json")).code(1);
        let failed = failures(&project);
        assert_eq!(Vec::from_iter(failed.iter().map(|one| one.0)), [8, 17, 26, 44]);
        let causes = ["aborted", "printed more than", "did not finish", "to files"];
        failed.iter().zip(causes).for_each(|((_, said), cause)| assert_says(said, &[cause]));
    }
}

#[test]
fn a_slow_test_among_quick_ones_runs_once() {
    let project = numbered("");
    project.write("fixtures/s/p.c", program("")).run("record s").success();
    let log = project.path("log");
    let deed =
        format!("fprintf(fopen({log:?}, \"a\"), \"%d \", n); if (n % 20 == 8) usleep(200000);");
    project.write("p.c", program(&deed)).run("s --jobs 1 --no-sandbox").success();
    assert_eq!(project.read("log"), String::from_iter((0..60).map(|n| format!("{n} "))));
}

#[cfg(target_os = "linux")]
#[test]
fn a_test_that_cannot_start_costs_none_before_it() {
    let long = format!("args = ['{}']", "x".repeat(200_000));
    let bodies = (0..30).map(|id| if id == 12 { &long } else { "args = ['1']" });
    let project = Project::new("expect.stdout = '1'", &tests(bodies));
    let said = project.write("p.c", program("")).run("s --jobs 1").code(2);
    assert_says(&String::from_utf8_lossy(&said.get_output().stdout), &["Test 11"]);
    assert_says(&complaints(&said.get_output().stderr), &["shorten the test's `args`"]);
}
