//! The fork server changes no result of a search.

use crate::support::*;

/// The output of a command, which must be the same with the fork server and without. A suite's own
/// `compiler` gets none.
#[track_caller]
fn either_way(project: &Project, line: &str, code: i32) -> String {
    let (served, usual) = (project.output(line, code), project.read("fixtures/s/suite.toml"));
    project.write("fixtures/s/suite.toml", format!("build.compiler = 'cc'\n{usual}"));
    assert_eq!(served, project.output(line, code));
    project.write("fixtures/s/suite.toml", usual);
    served
}

fn suite(settings: &str) -> Project {
    let settings = format!(
        "reference = 'p.c'\nargs = ['{{n}}']\nenv.N = '{{n}}'\ngenerate.n = {{ min = 0, max = 3 }}\n{settings}"
    );
    let project = Project::new(&settings, &tests(["n = 2"]));
    project.write("fixtures/s/p.c", program("", "")).run("record s").success();
    project
}

/// `deed` is done for one input only.
fn program(before: &str, deed: &str) -> String {
    let headers = ["stdio", "stdlib", "unistd", "pthread", "pwd", "signal"]
        .map(|name| format!("#include <{name}.h>\n"))
        .concat();
    format!(
        "{headers}{before}\nint main(int n, char **v) {{ if (*v[1] == '2') {{ {deed} }} printf(\"%d %s %s %s\", n, v[0], v[1], getenv(\"N\")); }}"
    )
}

#[test]
#[ignore = "slow; .ci/release runs it"]
fn a_program_may_have_names_of_its_own_and_any_way_of_linking() {
    for (flags, before) in [
        (
            "",
            "size_t strlen(const char *text) { (void)text; return 0; } int recvmsg, prctl, clone;",
        ),
        ("'-Wl,--wrap=malloc'", "void *__wrap_malloc(size_t n) { return calloc(n, 1); }"),
        ("'-flto'", ""),
    ] {
        let project = suite(&format!("build.flags = [{flags}]"));
        either_way(project.write("p.c", program(before, "")), "hunt s --seed 1 --cases 20", 0);
        project.write("p.c", program(before, "return 1;"));
        either_way(&project, "hunt s --seed 1 --cases 20", 1);
    }
}

#[test]
fn a_search_keeps_nothing_that_could_be_damaged() {
    let project = suite("");
    project.write("p.c", program("", "")).run("hunt s --seed 1 --cases 20").success();
    assert!(!project.has(".cache"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "slow; .ci/release runs it"]
fn a_search_finds_the_same_in_a_misbehaving_program() {
    let project = suite(
        "limits = { time = '300ms', memory = '64MiB', output = '64KiB', file_size = '1MiB', processes = 8 }",
    );
    let thread = "void *idle(void *none) { pause(); return none; } __attribute__((constructor)) void early(void) { pthread_t t; pthread_create(&t, 0, idle, 0); }";
    for (before, deed, words) in [
        ("", "*(volatile int *)0 = 0;", "segmentation fault"),
        ("", "abort();", "aborted"),
        ("", "for (;;);", "did not finish"),
        ("", "sleep(20);", "did not finish"),
        ("", "for (;;) puts(\"flood\");", "printed more than"),
        (
            "",
            "for (long at = 0, *all = malloc(1 << 28); at < 1 << 25; at += 512) all[at] = 1; sleep(20);",
            "of memory",
        ),
        ("", "for (FILE *f = fopen(\"f\", \"w\");;) fputs(\"flood\", f);", "to files"),
        ("", "for (int i = 0; i < 12; i++) if (!fork()) pause(); sleep(20);", "processes"),
        ("", "kill(0, SIGTERM);", "terminated"),
        ("", "if (!fork()) { setsid(); pause(); }", "No difference"),
        ("", "if (!access(\"left\", 0)) return 1; fopen(\"left\", \"w\");", "No difference"),
        ("static int runs;", "if (runs++) return 1;", "No difference"),
        ("__attribute__((constructor)) void early(void) { putchar('!'); }", "", "got `!2"),
        (
            "int bad; __attribute__((destructor)) void late(void) { if (bad) abort(); }",
            "bad = 1;",
            "aborted",
        ),
        (thread, "", "No difference"),
    ] {
        project.write("p.c", program(before, deed));
        let found =
            either_way(&project, "hunt s --seed 1 --cases 20", i32::from(words != "No difference"));
        assert_says(&found, &[words]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_search_is_served_and_it_stays_in_the_sandbox() {
    if !machine_can("getconf GNU_LIBC_VERSION && ls /proc/thread-self/children", "the fork server")
    {
        return;
    }
    let project = suite("");
    // A served copy keeps the server's own command line, which has no arguments.
    let log = project.path("log");
    let deed = format!(
        "char line[99]; int is_served = fread(line, 1, 99, fopen(\"/proc/self/cmdline\", \"r\")) < 5; FILE *log = fopen({log:?}, \"a\"); if (log) fputs(is_served ? \"served \" : \"plain \", log), exit(1);"
    );
    project.write("p.c", program("", &deed)).write("log", "");
    project.run("hunt s --seed 1 --cases 20").success();
    project.run("s --no-sandbox --quiet").code(1);
    assert!(project.read("log").starts_with("plain") && !project.read("log").contains("served"));
    project.write("log", "").run("hunt s --seed 1 --cases 20 --jobs 1 --no-sandbox").code(1);
    let log = project.read("log");
    assert!(log.starts_with("served") && log.contains("served plain"), "{log}");
    // A program that is wrong only from a plain start is still found.
    let served = "char line[99]; if (fread(line, 1, 99, fopen(\"/proc/self/cmdline\", \"r\")) > 4) return 1;";
    project.write("p.c", program("", served)).run("hunt s --seed 1 --cases 2000").code(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_copy_of_python_behaves_as_a_fresh_start_does() {
    const PROGRAM: &str = "import atexit, os, random, sys, helper\nhelper.runs += 1\natexit.register(print, 'bye')\n\
        open('out', 'w').write(sys.argv[1])\nleft = open('left', 'w')\nleft.write('open')\n\
        print(__name__, helper.runs, sys.argv[1:], os.environ['N'], input(), hash('a'), os.path.basename(__file__))\n";
    let project = Project::new(
        "reference = 'model/p.py'\nargs = ['{n}']\nenv.N = '{n}'\nstdin = 'é{n}'\noutputs = ['out', 'left']\nlimits.time = '1s'\ngenerate.n = { min = 0, max = 3 }",
        "",
    );
    project
        .write("fixtures/s/model/p.py", PROGRAM)
        .write("fixtures/s/model/helper.py", "runs = 0")
        .write("helper.py", "runs = 0");
    // A flag keeps this one from being served, so each copy of the reference is held against a fresh start.
    let afresh = format!("#!/usr/bin/env -S python3 -B\n{PROGRAM}");
    let log = project
        .write("p.py", afresh)
        .command("hunt s --seed 1 --cases 30")
        .env("DRYRUN_LOG", "debug")
        .output()
        .unwrap();
    assert_says(&String::from_utf8_lossy(&log.stdout), &["No difference in 30"]);
    // Two for each case, one to see that the reference works, and none to settle a suspicion.
    assert_eq!(String::from_utf8_lossy(&log.stderr).matches("/program/p.py ").count(), 61);
    for (deed, words) in [
        ("sys.exit(3)", "status 3"),
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "did not finish"),
    ] {
        project.write("p.py", format!("{PROGRAM}if sys.argv[1] == '2':\n    {deed}\n"));
        assert_says(&project.output("hunt s --seed 1 --cases 30", 1), &[words]);
    }
}
