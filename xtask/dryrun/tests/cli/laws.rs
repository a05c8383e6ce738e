//! The laws of docs/verdicts.md, as seeded properties in four languages, with namespaces and without.
//!
//! The program in subjects/ takes `echo STATUS`, `read FILE`, or `obey PIPE`. The last takes one byte
//! from a named pipe, and so can do something else on each run.

use crate::downloads::table;
use crate::support::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::io::Write;

const SUBJECTS: [(&str, &str, &str); 4] = [
    ("cc", "p.c", include_str!("subjects/p.c")),
    ("python3", "p.py", include_str!("subjects/p.py")),
    ("javac", "P.java", include_str!("subjects/P.java")),
    ("node", "p.js", include_str!("subjects/p.js")),
];

/// What runtimes, shells and sanitizers say when they are in trouble.
const ALARMS: [&str; 11] = [
    "p: error while loading shared libraries: libz.so.1: cannot open shared object file",
    "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x1",
    "p.c:3:1: runtime error: signed integer overflow",
    "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space",
    "FATAL ERROR: JavaScript heap out of memory",
    "Traceback (most recent call last):",
    "/dryrun-test/program/log.txt: Permission denied",
    "sh: 1: echo: not found",
    "dryrun-sh: 1: Syntax error: \"(\" unexpected",
    "Read-only file system",
    "\u{1e}dryrun invalid\u{1f}",
];

struct Subject {
    project: Project,
    file: &'static str,
    source: &'static str,
    dice: ChaCha8Rng,
}

impl Subject {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.dice.next_u32() as usize % choices.len()]
    }

    fn suite(&self, settings: &str, bodies: Vec<String>) {
        self.project.write("fixtures/s/suite.toml", format!("program = 'p'\n{settings}"));
        self.project.write("fixtures/s/tests.toml", tests(bodies));
    }

    fn hand_in(&self, folder: &str) {
        self.project.write(&format!("{folder}/{}", self.file), self.source);
    }

    /// Each submission's tests passed, tests failed and automarks.
    fn marks(&self) -> Vec<String> {
        self.project.run("mark s class --csv m.csv").success();
        table(&self.project, "m.csv")[1..].iter().map(|row| row[1..4].join(" ")).collect()
    }
}

fn for_every_subject(property: impl Fn(&mut Subject)) {
    for (seed, (tool, file, source)) in (0..).zip(SUBJECTS) {
        for (more, without) in [(0, ""), (100, "namespaces")].into_iter().filter(|_| has_tool(tool))
        {
            println!("{file}, without [{without}]");
            let mut project = Project::empty();
            project.env.push(("DRYRUN_WITHOUT", without.into()));
            property(&mut Subject {
                project,
                file,
                source,
                dice: ChaCha8Rng::seed_from_u64(seed + more),
            });
        }
    }
}

#[test]
fn a_program_that_fails_its_first_run_fails_whatever_a_second_would_do() {
    for_every_subject(|subject| {
        // Right, wrong output, wrong status, killed by itself, and a hang, in any order.
        let mut first_runs = ["r", "w", "s", "k", "h"];
        first_runs.sort_by_cached_key(|_| subject.dice.next_u32());
        subject.project.shell("mkdir pipes; cd pipes; mkfifo -m 666 0 1 2 3 4");
        let pipe = |at: usize| subject.project.path(&format!("pipes/{at}"));
        let _held_open = Vec::from_iter(first_runs.iter().enumerate().map(|(at, first)| {
            let mut open = std::fs::File::options().read(true).write(true).open(pipe(at)).unwrap();
            write!(open, "{first}{}", "r".repeat(50)).unwrap();
            open
        }));
        let body = |at: usize| {
            let limit = if first_runs[at] == "h" { "700ms" } else { "20s" };
            format!("args = ['obey', '{}']\nlimits.time = '{limit}'", pipe(at).display())
        };
        subject.suite(
            "readable = ['../../pipes']\nexpect = { stdout = \"right\\n\", exit = 0 }",
            (0..5).map(body).collect(),
        );
        subject.hand_in("work");
        subject.project.write("work/README.md", "").run("s --program work --json r.json").code(1);
        let results = subject.project.json("r.json");
        for (test, first) in
            results["suites"][0]["tests"].as_array().unwrap().iter().zip(first_runs)
        {
            assert_eq!(test["status"] == "passed", first == "r", "{first}: {test}");
            assert_ne!(test["failure"]["kind"], "sandbox", "{test}");
            assert_eq!(test["repeats"], serde_json::json!([]), "{test}");
        }
    });
}

#[test]
fn an_unrelated_file_changes_no_verdict() {
    const NAMES: [&str; 7] =
        ["README.md", "out.txt", "save.dat", "old/notes.txt", "p.su", "scores.csv", "p.c~"];
    for_every_subject(|subject| {
        let bodies = [
            "args = ['read', 'save.dat']\nexpect.stdout = \"none\\n\"",
            "args = ['read', 'given']\nfiles.given = 'yes'\nexpect.stdout = 'yes'",
            "shell = 'p read absent && cat out.txt'\nexpect.stdout = \"none\\n6\\n\"",
            "args = ['read', 'absent']\noutputs = ['scores.csv']\nexpect.files.'scores.csv' = \"6\\n\"",
        ];
        subject.suite("", bodies.map(String::from).into());
        subject.hand_in("class/littered");
        subject.hand_in("class/plain");
        let kept_out = subject.pick(&NAMES[3..]);
        for name in NAMES.into_iter().filter(|name| *name != kept_out) {
            subject.project.write(&format!("class/littered/{name}"), "6\n");
        }
        assert_eq!(subject.marks(), ["2 2 50", "2 2 50"]);
    });
}

#[test]
fn echoed_text_changes_no_verdict_and_no_blame() {
    for_every_subject(|subject| {
        let mut bodies = Vec::new();
        for (way, is_right) in [0, 1, 2].into_iter().flat_map(|way| [(way, true), (way, false)]) {
            let mut lines = ALARMS;
            lines.sort_by_cached_key(|_| subject.dice.next_u32());
            let text = toml::Value::from(lines.join("\n") + "\n");
            let status = if is_right { "0" } else { subject.pick(&["1", "2", "113", "127"]) };
            bodies.push(match way {
                0 => format!("args = ['echo', '{status}']\nstdin = {text}\nexpect = {{ stdout = {text}, exit = 0 }}"),
                1 => format!("shell = 'p echo {status}'\nstdin = {text}\nexpect = {{ stdout = {text}, exit = 0 }}"),
                _ => format!(
                    "args = ['echo', '0']\nstdin = {text}\nexpect.stdout = '{}'\ncompare.checker = {{ program = 'quotes', protocol = 'testlib' }}",
                    u8::from(!is_right)
                ),
            });
        }
        subject.project.script("fixtures/s/quotes", "cat $2 >&2; exit $(cat $3)");
        let sanitizes = subject.file == "p.c" && has_sanitizers();
        subject.suite(if sanitizes { "build.sanitize = true" } else { "" }, bodies);
        subject.hand_in("class/a");
        assert_eq!(subject.marks(), ["3 3 50"]);
        let feedback = subject.project.read("m-feedback/a.txt");
        assert!(
            !feedback.contains("memory limit") && !feedback.contains("(memory error)"),
            "{feedback}"
        );
    });
}

#[test]
fn a_copy_of_the_reference_passes_what_was_recorded_from_it() {
    for_every_subject(|subject| {
        let level = format!("level{}.txt", subject.dice.next_u32() % 9);
        let bodies = [&*level, "save.dat"].map(|name| format!("args = ['read', '{name}']"));
        for folder in ["fixtures/s/model", "class/copy"] {
            subject.hand_in(folder);
            subject.project.write(&format!("{folder}/{level}"), "castle\n");
        }
        subject.project.write("fixtures/s/model/save.dat", "left from a trial\n");
        subject.suite("reference = 'model'", bodies.clone().into());
        assert_says(
            &subject.project.output("record s", 1),
            &["2 refused", &level, "save.dat", "build.data = ["],
        );
        subject.suite("reference = 'model'\nbuild.data = ['level*']", bodies.into());
        subject.project.run("record s").success();
        assert_says(&subject.project.read("golden/s/000.transcript"), &["castle"]);
        assert_says(&subject.project.read("golden/s/001.transcript"), &["none"]);
        assert_eq!(subject.marks(), ["2 0 100"]);
    });
}

#[test]
fn a_quiet_refusal_is_a_blank_with_namespaces_and_without() {
    let source = "import os\ntry:\n    open(os.path.dirname(__file__) + '/log', 'w')\n    print(3)\nexcept OSError:\n    print('Something went wrong')";
    for without in ["", "namespaces"].into_iter().filter(|_| has_tool("python3")) {
        let mut project = Project::new("", &tests(["expect.stdout = \"3\\n\""]));
        project.env.push(("DRYRUN_WITHOUT", without.into()));
        project
            .write("class/a/p.py", source)
            .run("mark s class --csv m.csv --json m.json")
            .success();
        assert_says(&project.read("m.json"), &["\"blank\":\"refused\""]);
    }
}

#[test]
fn files_and_signals_behave_without_namespaces_as_they_do_with_them() {
    const IN_TMP: &str = r#"import os, pwd, shutil
os.umask(0o077)
os.mkdir("/tmp/d"); open("/tmp/d/f", "w").write("kept"); open("/var/tmp/v", "w").close()
print(oct(os.stat("/tmp/d").st_mode), oct(os.stat("/tmp/d/f").st_mode), sorted(os.listdir("/tmp")))
shutil.copy2("/tmp/d/f", "copy")
print(open("copy").read(), os.listxattr("/tmp/d/f"), os.statvfs("/tmp/d").f_namemax)"#;
    const SIGNALLED: &str = r#"#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
static void tick(int number) { (void)number; }
int main(void) {
    struct sigaction action = {.sa_handler = tick};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    int failures = 0;
    for (int turn = 0; turn < 3000; turn++) { FILE *log = fopen("log", "a"); log ? fclose(log) : failures++; }
    printf("%d\n", failures);
}"#;
    if !has_namespaces() || !has_tool("python3") {
        return;
    }
    let user = "import os, pwd\nprint(pwd.getpwuid(os.getuid()).pw_name)";
    for (file, source, shows) in
        [("p.py", IN_TMP, "0o40700"), ("p.py", user, "dryrun"), ("p.c", SIGNALLED, "out| 0")]
    {
        let mut project =
            Project::new(&format!("reference = '{file}'\nenvironment = 'usual'"), &tests([""]));
        project
            .write(&format!("fixtures/s/{file}"), source)
            .write(file, source)
            .run("record s")
            .success();
        assert_says(&project.read("golden/s/000.transcript"), &[shows]);
        project.env.push(("DRYRUN_WITHOUT", "namespaces".into()));
        project.run("s").success();
    }
}
