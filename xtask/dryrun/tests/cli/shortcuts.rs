//! Quicker builds and the fork server change no result.

use crate::support::*;

/// A compiler with arguments of its own gets no shortcut.
const PLAIN: &str = "cc -O0";

/// The output of a command, which must be the same with shortcuts and without.
#[track_caller]
fn either_way(project: &mut Project, line: &str, code: i32) -> String {
    let quick = project.output(line, code);
    project.env.push(("CC", PLAIN.into()));
    assert_eq!(quick, project.output(line, code));
    project.env.pop();
    quick
}

#[cfg(target_os = "linux")]
fn links_statically() -> bool {
    machine_can("echo 'int main(void) {}' | cc -static -fuse-ld=bfd -xc -", "static linking")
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
fn a_program_that_a_static_build_would_change_is_built_plainly() {
    let mut project = suite("");
    for (before, deed) in [
        ("size_t strlen(const char *text) { (void)text; return 0; }", ""),
        ("", "if (!getpwuid(0)) return 1;"),
        ("#include <dlfcn.h>", "if (!dlsym(dlopen(0, RTLD_NOW), \"puts\")) return 1;"),
        ("__attribute__((weak)) int getchar(void) { return 7; }", "if (getchar() != 7) return 1;"),
        ("__attribute__((common)) long _nl_global_locale;", "if (_nl_global_locale) return 1;"),
        ("extern char *strfry(char *) __attribute__((weak));", "if (!strfry) return 1;"),
        ("int fcntl = 7;", ""),
        ("int recvmsg, prctl, clone;", ""),
    ] {
        project.write("p.c", program(before, deed));
        either_way(&mut project, "s --quiet", 0);
        either_way(&mut project, "hunt s --seed 1 --cases 20", 0);
    }
    project.write("p.c", program("__attribute__((common)) int opterr;", "printf(\"%d\", opterr);"));
    either_way(&mut project, "s", 1);
}

#[test]
fn an_address_cut_to_an_int_fares_as_in_a_plain_build() {
    let mut project = suite("");
    for (module, deed) in [
        ("", "int cut = (int)malloc(9); *(char *)cut = 1;"),
        ("", "int cut = malloc(9); char *back = cut; *back = 1;"),
        ("char *undeclared(void) { return \"\"; }", "printf(\"%s.\", undeclared());"),
    ] {
        project.write("p.c", program("", deed)).write("module.c", module);
        let verdict = |project: &Project| project.run("s --quiet").get_output().stdout.clone();
        let quick = verdict(&project);
        project.env.push(("CC", PLAIN.into()));
        assert_eq!(String::from_utf8(quick), String::from_utf8(verdict(&project)), "{deed}");
        project.env.pop();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_suites_linker_flags_mean_the_same() {
    let counted = "int calls; void *__real_malloc(size_t); void *__wrap_malloc(size_t n) { calls++; return __real_malloc(n); }";
    let duplicate = "char *strdup(const char *); free(strdup(v[0])); free(malloc(n)); if (calls != 1) return 1;";
    for (flag, before, deed) in [
        ("-Wl,--wrap=malloc", counted, duplicate),
        ("-flto", "", ""),
        (
            "-pthread",
            "void *none(void *it) { return it; }",
            "pthread_t t; pthread_create(&t, 0, none, 0); pthread_join(t, 0);",
        ),
    ] {
        let mut project = Project::new(
            &format!(
                "reference = 'r.c'\nargs = ['{{n}}']\nenv.N = '{{n}}'\nbuild.flags = ['{flag}']"
            ),
            &tests(["n = 2"]),
        );
        project.write("fixtures/s/r.c", program(before, "")).run("record s").success();
        project.write("p.c", program(before, deed));
        either_way(&mut project, "s --quiet --program p.c", 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn c_is_linked_statically_for_every_define_and_from_several_files() {
    if !links_statically() {
        return;
    }
    let settings = "reference = 'p.c'\ndefaults.n = 1\nbuild.define = { N = '{n}' }";
    let project = Project::new(settings, &tests(["n = 1", "n = 2"]));
    let has_loader =
        "#include <sys/auxv.h>\n#define N 1\nint main(void) { return getauxval(AT_BASE) != 0; }";
    project.write("fixtures/s/p.c", "#define N 1\nint main(void) {}").run("record s").success();
    project.write("p.c", has_loader).run("s").success();
    let module = has_loader.replace("main", "helper");
    project.write("p.c", "#define N 1\nint helper(void);\nint main(void) { return helper(); }");
    project.write("module.c", module).run("s").success();
}

#[cfg(target_os = "linux")]
#[test]
fn a_damaged_or_unusable_cache_changes_no_build() {
    if !links_statically() {
        return;
    }
    let project = suite("");
    let is_static = program("#include <sys/auxv.h>", "if (getauxval(AT_BASE)) return 1;");
    project.write("p.c", is_static).run("s").success();
    let library = ".cache/dryrun/libraries/*/library.o";
    project.shell(&format!("cp {library} whole && truncate -s 5000 {library}")).success();
    project.run("s").success();
    project.shell(&format!("cmp whole {library} && rm -r .cache && touch .cache")).success();
    project.run("s").success();
}

#[cfg(target_os = "linux")]
#[test]
fn a_search_and_a_test_meet_the_same_program_on_a_clear_stack() {
    if !links_statically() {
        return;
    }
    let project = suite("");
    let unset = "long unset[256]; for (int at = 0; at < 256; at++) if (unset[at]) return 1;";
    project.write("p.c", program("", unset)).run("s").success();
    project.run("hunt s --seed 1 --cases 200").success();

    project.write("p.c", program("extern char _end[];", "printf(\"<%p>\", (void *)_end);"));
    let end = |line| project.output(line, 1).split(['<', '>']).nth(1).unwrap().to_owned();
    assert!(end("s").starts_with("0x"));
    assert_eq!(end("s"), end("hunt s --seed 1 --cases 20"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_search_finds_the_same_in_a_misbehaving_program() {
    let mut project = suite(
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
        (thread, "", "No difference"),
    ] {
        project.write("p.c", program(before, deed));
        let found = either_way(
            &mut project,
            "hunt s --seed 1 --cases 20",
            i32::from(words != "No difference"),
        );
        assert_says(&found, &[words]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_search_is_served_and_it_stays_in_the_sandbox() {
    if !machine_can(
        "echo 'int main(void) {}' | cc -static -xc - && ls /proc/thread-self/children",
        "the fork server",
    ) {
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
