//! Programs that are judged by what a terminal shows.

use crate::blanks::assert_full_marks;
use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use predicates::str::contains;

/// Counts `+` and Up, and tells a lone Escape by a time-out. `draw` shows `n`, and `wait` comes before each read.
fn counter(draw: &str, wait: &str) -> String {
    format!(
        r#"#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>
static int ready(int time) {{ struct pollfd in = {{0, POLLIN, 0}}; return poll(&in, 1, time); }}
int main(void) {{
    struct termios mode; int n = 0; char key;
    tcgetattr(0, &mode); mode.c_lflag &= ~(ICANON | ECHO); tcsetattr(0, TCSANOW, &mode);
    for (;;) {{
        {draw}; fflush(stdout);
        {wait};
        if (read(0, &key, 1) != 1 || key == 'q') return 0;
        if (key == '!') abort();
        if (key == '+') n++;
        if (key == 27) {{ if (ready(80)) {{ read(0, &key, 1); read(0, &key, 1); n += key == 'A'; }} else n = 0; }}
    }}
}}"#
    )
}

const CLEARS: &str = r#"printf("\033[H\033[2JCount\n\n  %d", n)"#;
const PATCHES: &str = r#"printf("\033[3;3H\033[31m%d\033[m\033[K\033[1;1HCount", n)"#;

fn recorded(settings: &str, keys: &str) -> Project {
    let project = Project::new(&format!("reference = 'ref.c'\n{settings}"), &tests([keys]));
    project.write("fixtures/s/ref.c", counter(CLEARS, "")).run("record s").success();
    project
}

#[test]
fn the_golden_is_each_changed_screen_and_any_way_of_drawing_it_passes() {
    let mut project = recorded("", "terminal = 'screen'\nkeys = ['+x', '<Up>', '<Esc>', '+', 'q']");
    let golden = project.read("golden/s/000.transcript");
    let headings = Vec::from_iter(golden.lines().filter_map(|line| line.strip_prefix("out| == ")));
    assert_eq!(
        headings,
        [
            "at the start",
            "after key 1: +",
            "after key 3: <Up>",
            "after key 4: <Esc>",
            "after key 5: +"
        ]
    );
    assert!(golden.ends_with("out|   Count\nout|\nout|     1\nexit 0\n"), "{golden}");
    project.write("p.c", counter(PATCHES, ""));
    in_every_sandbox(&mut project, |project| _ = project.run("s").success());
}

#[test]
fn a_loop_that_polls_counts_as_waiting_and_one_that_animates_or_computes_does_not() {
    let project = recorded("limits.time = '3s'", "keys = '++<Esc>+'");
    let animates = format!(
        r#"for (int i = 0; i < 8; i++) printf("\033[H%d", i), fflush(stdout), usleep(3000); {CLEARS}"#
    );
    let computes = format!(
        r#"printf("\033[Hbusy"); fflush(stdout); for (volatile int i = 0; i < 30000000; i++); {CLEARS}"#
    );
    for (draw, wait) in [
        (CLEARS, "while (!ready(0)) usleep(5000)"),
        (CLEARS, "while (!ready(0))"),
        (CLEARS, "while (!ready(20))"),
        (CLEARS, &format!("while (!ready(0)) {{ {CLEARS}; fflush(stdout); usleep(16000); }}")),
        (&format!("for (int i = 0; i < 10; i++) usleep(10000); {CLEARS}"), ""),
        (&format!("ready(20); {CLEARS}"), ""),
        (&animates, ""),
        (&computes, ""),
    ] {
        project.write("p.c", counter(draw, wait)).run("s").success();
    }
    let hangs = recorded("limits.time = '500ms'", "keys = '+'");
    hangs.write("p.c", counter(CLEARS, "while (n) usleep(5000)"));
    assert_says(&hangs.output("s", 1), &["time limit exceeded"]);
}

#[test]
fn a_failure_names_the_key_and_shows_both_screens() {
    let project = recorded("", "keys = '+<Up>+'");
    project.write("p.c", counter(CLEARS, "").replace("key == 'A'", "key == 'B'"));
    assert_says(
        &project.output("s --html r.html", 1),
        &[
            "After key 2 (`<Up>`): the screen differs, from row 3",
            "Expected Actual Count Count Count",
        ],
    );
    assert_says(&project.read("r.html"), &["<ins>2</ins>", "<del>1</del>"]);
    project.write("p.c", counter(CLEARS, "if (n == 2) abort()"));
    assert_says(&project.output("s", 1), &["After key 2 (`<Up>`): the program crashed"]);
}

#[test]
fn a_stated_screen_is_the_last_and_a_mask_hides_a_clock() {
    let project =
        Project::new("", &tests(["keys = '++'\nexpect.stdout = \"Count  \\n\\n  2\\n\\n\""]));
    project.write("p.c", counter(PATCHES, "")).run("s").success();
    project.write("p.c", counter(PATCHES, "n += 2")).run("s").code(1);

    let project = Project::new(
        "reference = 'ref.c'\ncompare.mask = { 't[0-9]+' = 'T' }",
        &tests(["keys = 'xx+'"]),
    );
    let clocked = format!(r#"{CLEARS}; printf(" t%ld", (long)clock())"#);
    project.write("fixtures/s/ref.c", counter(&clocked, "")).run("record s").success();
    assert_eq!(project.read("golden/s/000.transcript").matches("== ").count(), 2);
}

#[test]
fn a_misspelt_key_is_an_error() {
    let project = Project::new("", &tests(["keys = ['<Escape>']"]));
    project.run("list s").code(2).stderr(contains("tests.toml:3: `<Escape>` is no key"));
}

#[test]
fn screens_are_reviewed_marked_hidden_and_hunted() {
    let project = Project::new("", &tests(["keys = '+q'"]));
    project.write("p.c", counter(CLEARS, "")).run("s").code(1);
    project.run("review --accept").success();
    project.run("s").success();

    let settings = "keys = '{moves}'\n[generate]\nmoves = { sequence = { one_of = ['+', '<Up>'] }, length = { min = 1, max = 6 } }";
    let project = recorded(settings, "moves = '<Up>'\nhidden = true");
    project.write("class/a/p.c", counter(PATCHES, "")).run(MARK).success();
    assert_full_marks(&project, &["a"]);
    project.write("p.c", counter(CLEARS, "").replace("key == 'A'", "key == 'B'"));
    assert!(!project.output("s", 1).contains("<Up>"));
    assert_says(&project.output("hunt s --seed 1", 1), &["After key 1 (`<Up>`)"]);
}

#[test]
fn the_manuals_clock_pins_a_seed() {
    let manual = include_str!("../../../../docs/conversations.md");
    let clock = manual.split("```c\n").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::new(
        "reference = 'ref.c'\nbuild.sources = ['clock.c']",
        &tests(["keys = '+'\nenv = { SEED = '7' }"]),
    );
    let source =
        counter(r#"srand(time(NULL)); printf("\033[H%d %ld", rand(), (long)time(NULL))"#, "");
    project
        .write("fixtures/s/clock.c", clock)
        .write("fixtures/s/ref.c", source)
        .run("record s")
        .success();
    assert!(project.read("golden/s/000.transcript").contains(" 7\n"));
}

fn pasting(settings: &str, paste: &str) -> Project {
    let project = Project::new(settings, &tests(["screen = 'paste.txt'"]));
    project.write("fixtures/s/paste.txt", paste);
    project
}

#[test]
fn a_paste_is_what_the_terminal_shows() {
    let project = pasting("", "Name? Ann Lee\nHi,\tAnn Lee\n");
    project
        .script("p", r"printf 'wait\r\033[K\033[1mName?\033[m '; read n; printf 'Hi,\t'; echo $n");
    project.run("s").success();
    if has_tool("node") {
        let asks = "const r = require('readline').createInterface(process.stdin, process.stdout);\n\
                    r.question('Name? ', (n) => { console.log('Hi,\\t' + n); r.close(); });";
        project.write("p.js", asks).run("s --program p.js").success();
        project.write("p.js", asks.replace("Hi", "Ho")).run("s --program p.js").code(1);
    }
}

#[test]
fn a_paste_takes_masks_and_wildcards() {
    let program = "echo game $$; echo a; echo b; printf \"[$$] > \"; read n; echo got $n";
    for (settings, paste) in [
        ("compare.mask = { '[0-9]+' = 'N' }", "game 0\na\nb\n[0] > x\ngot x\n"),
        ("compare.wildcards = true", "game [..]\n...\nb\n[[..]] > x\ngot x\n"),
        ("compare.wildcards = true", "...\n[..] > x\ngot x\n"),
    ] {
        let project = pasting(settings, paste);
        project.script("p", program).run("s").success();
        project.script("p", &program.replace("got", "had")).run("s").code(1);
    }
}

#[test]
fn a_line_by_line_test_can_expect_to_be_asked_again() {
    let test =
        "terminal = true\nstdin = \"x\\n\"\nexpect = { stdout = \"n? x\\nn? \", exit = 'waiting' }";
    let project = Project::new("", &tests([test]));
    project.script("p", "while printf 'n? '; read n; do :; done").run("s").success();
    project.script("p", "printf 'n? '; read n; printf 'n? '");
    assert_says(&project.output("s", 1), &["should have waited for more input"]);
}

#[test]
fn waiting_out_a_programs_timer_costs_it_no_time() {
    let project = recorded("limits.time = '400ms'", "keys = '++++++<Esc>+'");
    project.write("p.c", counter(CLEARS, "while (!ready(100))")).run("s").success();
}

#[test]
fn a_wait_holds_the_keys_back_and_says_so_if_it_is_never_met() {
    let spins = r#"if (!n) for (int i = 0; i < 9; i++) printf("\033[H%d", i), fflush(stdout), ready(40) && read(0, &key, 1)"#;
    let project = Project::new(
        "reference = 'ref.c'\nlimits.time = '1s'\nterminal_size = '10x2'",
        &tests(["keys = [{ wait = 'Go 0' }, '+', { wait = 'Go 1' }]"]),
    );
    let source = counter(&format!(r#"{spins}; printf("\033[HGo %d 123456789", n)"#), "");
    project.write("fixtures/s/ref.c", &source).run("record s").success();
    assert_says(
        &project.read("golden/s/000.transcript"),
        &["start out| Go 0 12345 out| 6789 out| == after key 1: +"],
    );
    project.write("p.c", source.replace("n++", "n += 2"));
    assert_says(&project.output("s", 1), &["never showed `Go 1`", "Go 2 12345"]);
    project.write("fixtures/s/ref.c", source.replace("n++", "return 0"));
    assert_says(&project.output("record s", 1), &["the reference never showed `Go 1`"]);
}

#[test]
fn a_key_that_changes_only_styles_is_asked_about() {
    let menu = counter(
        r#"printf("\033[H\033[%dmtea\033[m\n\033[%dmmilk\033[m", n ? 0 : 7, n ? 7 : 0)"#,
        "",
    );
    let project = Project::new("", &tests(["keys = '+'"]));
    project.write("p.c", &menu).run("s").code(1).stdout(contains("compare.styles = true"));
    project.run("review --accept").code(1).stdout(contains("compare.styles = true"));
    project.run("record s --reference p.c").code(1).stdout(contains("compare.styles = true"));

    project.edit("fixtures/s/suite.toml", |text| text + "\ncompare.styles = true").run("s").code(1);
    project.run("review --accept").success();
    assert_says(
        &project.read("golden/s/000.snap"),
        &["key 1: + out| tea out| milk out| ~~~~ [reverse]"],
    );
    project.write("p.c", menu.replace("n++", "n = 0"));
    assert_says(&project.output("s", 1), &["the screen's styles differ, from row 1"]);
    project.edit("fixtures/s/suite.toml", |text| text.replace("true", "false")).write("p.c", &menu);
    project.run("record s --reference p.c").success();
}

#[test]
fn a_thread_that_paints_between_timed_waits_gets_its_turn() {
    let project = Project::new("", &tests(["keys = 'abc'\nexpect.stdout = 'count 3'"]));
    project.write(
        "p.py",
        r#"import os, threading, tty
tty.setcbreak(0)
count = 0
def paint():
    while not threading.Event().wait(0.05): os.write(1, b"\x1b[Hcount %d" % count)
threading.Thread(target=paint, daemon=True).start()
while os.read(0, 1): count += 1
"#,
    );
    project.run("s").success();
}

#[test]
fn a_line_by_line_test_is_told_where_the_cursor_is() {
    let test = "terminal = true\nstdin = \"hi\\n\"\nexpect.stdout.contains = '2;3R hi'";
    let asks = r"stty -icanon -echo; printf 'one\nab\033[6n'; at=$(head -c 6); stty icanon; read word; echo $at $word";
    Project::new("", &tests([test])).script("p", asks).run("s").success();
}

#[test]
fn a_program_that_still_reads_while_it_quits_is_seen_to_end() {
    let project = Project::new("", &tests(["keys = 'x'\nexpect.exit = 3"]));
    project
        .write(
            "p.c",
            counter(
                CLEARS,
                "static int keys; if (keys++) { for (int i = 0; i < 8; i++) ready(50); return 3; }",
            ),
        )
        .run("s")
        .success();
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_discards_its_input_as_it_quits_is_seen_to_end() {
    let source = "import os, termios, threading, time, tty\ntty.setcbreak(0)\nos.read(0, 1)\nworker = threading.Thread(target=time.sleep, args=[0.3])\nworker.start()\nworker.join()\ntermios.tcflush(0, termios.TCIFLUSH)\nexit(3)\n";
    let project = Project::new("", &tests(["keys = 'q'\nexpect.exit = 3"]));
    project.write("p.py", source).run("s").success();
}
