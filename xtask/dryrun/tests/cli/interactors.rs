//! Programs whose input depends on their output.

use crate::blanks::{assert_full_marks, row};
use crate::marking::MARK;
use crate::misbehaving::in_every_sandbox;
use crate::support::*;
use predicates::str::contains;

const JUDGE: &str = r#"read secret < "$1"
for turn in 1 2 3; do
    read guess || { echo "no guess" >&2; exit 1; }
    [ "$guess" = "$secret" ] && { echo right; exit 0; }
    echo wrong
done
echo "too many guesses" >&2; exit 1"#;
const COUNTER: &str =
    "for n in 1 2 3 4; do echo $n; read said; [ $said = right ] && break; done; true";

fn guessing(settings: &str, judge: &str, program: &str) -> Project {
    let project = Project::new(
        &format!("interactor = {{ program = 'judge', protocol = 'testlib' }}\n{settings}"),
        &tests(["stdin = \"3\\n\""]),
    );
    project.script("fixtures/s/judge", judge).script("p", program);
    project
}

#[test]
fn the_interactor_gives_the_verdict_and_keeps_its_input_in_every_sandbox() {
    let mut project = guessing("", JUDGE, COUNTER);
    project.script(
        "peek",
        "cat dryrun-input ../*/dryrun-input 2>/dev/null; echo 9; echo 8; echo 7; sleep 9",
    );
    in_every_sandbox(&mut project, |project| {
        project.run("s").success();
        assert_says(
            &project.output("s --program peek", 1),
            &[
                "The interactor rejected the program: too many guesses",
                "interactor: wrong",
                "program: 7",
            ],
        );
    });
}

#[test]
fn a_rejection_counts_if_it_came_first_and_else_the_programs_own_end() {
    for (program, reason) in [
        ("echo 1; echo 1; echo 1; kill -SEGV $$", "incorrect output"),
        ("echo 1; echo 1; echo 1; while :; do :; done", "incorrect output"),
        ("echo 1", "incorrect output"),
        ("echo 1; kill -SEGV $$", "crashed"),
        ("echo 3; exit 4", "incorrect exit status"),
        ("echo 3; sleep 9", "time limit exceeded"),
        ("echo 3; yes", "output limit exceeded"),
    ] {
        let project = guessing("limits = { time = '1s', output = '64KiB' }", JUDGE, program);
        assert_says(&project.output("s", 1), &[&format!("failed ({reason}")]);
    }
}

#[test]
fn a_program_may_go_on_printing_when_the_interactor_has_gone() {
    let mut project = guessing("", JUDGE, "echo 3; read said; sleep 0.5; echo bye");
    in_every_sandbox(&mut project, |project| {
        project.run("s").success();
    });
}

#[test]
fn when_both_wait_the_failure_speaks_of_flushing() {
    let project = guessing("limits.time = '600s'", JUDGE, "");
    project.write(
        "p.c",
        "#include <stdio.h>\nint main(void) { puts(\"3\"); return getchar() != 'r'; }",
    );
    assert_says(
        &project.output("s --program p.c --json j", 1),
        &["both waited for input; output may need flushing"],
    );
    assert_eq!(project.json("j")["suites"][0]["tests"][0]["failure"]["kind"], "time");
    // A program that is only slow is not stuck.
    project.script("p", "(sleep 0.6; echo 3) & read said").run("s --program p").success();
}

#[test]
fn the_interactors_time_is_not_the_programs() {
    guessing("limits.time = '300ms'", &format!("sleep 1\n{JUDGE}"), COUNTER).run("s").success();
}

#[test]
fn an_interactor_that_crashes_hangs_or_floods_is_the_suites_fault() {
    for (judge, words) in [
        ("kill -SEGV $$", "crashed (segmentation fault)"),
        ("sleep 99", "did not finish"),
        ("yes", "the interactor printed more than"),
    ] {
        let project =
            guessing("limits = { time = '200ms', output = '64KiB' }", judge, "cat > /dev/null");
        project.run("s").code(2).stderr(contains("the interactor")).stderr(contains(words));
    }
    let project = guessing("", "exit 7", "");
    project.script("class/a/p", COUNTER).run(MARK).code(2);
    assert_eq!(row(&project, "a").0, "");
}

#[test]
fn kattis_gets_its_answer_file_and_testlibs_output_goes_to_the_checker() {
    let project = Project::new(
        "interactor = { program = 'judge', protocol = 'kattis' }",
        &tests(["expect.stdout = \"7\\n\""]),
    );
    let judge = r#"read said; [ "$said" = "$(cat "$2")" ] && exit 42; echo "not $said" > "$3/teammessage.txt"; exit 43"#;
    project.script("fixtures/s/judge", judge).script("p", "echo 7").run("s").success();
    assert_says(&project.script("p", "echo 8").output("s", 1), &["rejected the program: not 8"]);

    let checker = "compare.checker = { program = 'check', protocol = 'testlib' }";
    let project = guessing(checker, r#"read said; echo "heard $said" > "$2""#, "echo 3");
    project.script("fixtures/s/check", r#"grep -q "heard 3" "$2""#).run("s").success();
    project.script("p", "echo 4").run("s").code(1);
}

#[test]
fn it_is_marked_packed_shown_hunted_and_hidden() {
    let settings = "reference = 'ref'\nstdin = \"{n}\\n\"\n[generate]\nn = { min = 1, max = 3 }";
    let project =
        guessing(settings, JUDGE, "echo 1; read a; [ $a = right ] || { echo 2; read a; }");
    project.write("fixtures/s/tests.toml", tests(["n = 1", "n = 3\nhidden = true"]));
    project.script("fixtures/s/ref", COUNTER).script("class/a/p", COUNTER);
    project.run("record s").success();
    project.run(MARK).success();
    assert_full_marks(&project, &["a"]);
    let said = project.output("s --html r.html", 1);
    assert!(!(said + &project.read("r.html")).contains("wrong"));
    assert_says(&project.output("s --reveal --html r.html", 1), &["no guess"]);
    assert_says(&project.read("r.html"), &["interactor: wrong"]);
    assert_says(&project.output("show s 0", 0), &["An interactor talks with it"]);
    assert_says(
        &project.output("pack s --for students --runner /usr/bin/true --out s.zip --list", 0),
        &["fixtures/s/judge"],
    );
    assert_says(&project.output("hunt s --seed 1", 1), &["no guess"]);
}

#[test]
fn either_side_learns_when_the_other_closes_its_output() {
    let closes = "echo 1; echo 2; exec >&-; read sum; [ $sum = 3 ]";
    guessing("", closes, "n=0; while read x; do n=$((n + x)); done; echo $n").run("s").success();
    guessing("", "[ $(wc -l) = 1 ] && echo bye", "echo 1; exec >&-; read word").run("s").success();
}

#[test]
fn a_score_or_another_pass_is_the_suites_error() {
    for file in ["score.txt", "nextpass.in"] {
        let project = guessing("", &format!("echo 0 > \"$3/{file}\"; exit 42"), "true");
        project.edit("fixtures/s/suite.toml", |text| text.replace("testlib", "kattis"));
        project.run("s").code(2).stderr(contains(format!("wrote {file}")));
    }
}
