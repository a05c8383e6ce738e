//! Shell transcripts: cram files and Markdown.

use crate::support::*;
use predicates::str::contains;

pub fn corpus(format: &str, file: &str, text: impl AsRef<[u8]>) -> Project {
    let glob = format!("t/*.{}", file.rsplit('.').next().unwrap());
    let project = Project::new(
        &format!("limits.time = '1s'\n[[corpus]]\nglob = '{glob}'\nformat = '{format}'"),
        "",
    );
    project.write(&format!("fixtures/s/t/{file}"), text).script("p", "echo \"p got $*\"; exit $#");
    project
}

pub fn cram(text: &str) -> Project {
    corpus("cram", "a.t", text)
}

#[test]
fn a_cram_file_is_one_shell_with_all_of_crams_syntax() {
    let text = r#"Prose.

  $ x=1; mkdir in; cd in; alias q='p'
  $ q $x "$(basename "$PWD")"
  p got 1 in
  [2]
  $ cat; read line; echo "$TESTFILE $LANG $LC_ALL $TZ $COLUMNS" >&2
  a.t C C GMT 80
  $ cat <<END
  > one $x {
  > END
  one \d { (re)
  $ . "$TESTDIR/helper.sh"; ls "$TESTDIR" | wc -l
  *2 (glob)
  $ printf 'a\tb\377\n*?\n\nlast'
  a\tb\xff (esc)
  \*? (glob)
  
  last (no-eol)
  $ set -x
  $ set +x
  + set +x
  $ tr -d '\0' < /proc/$$/cmdline | grep -c printf
  \d+ (re)
  $ helped
  from beside
"#;
    let project = cram(text);
    project.write("fixtures/s/t/helper.sh", "helped() { echo from beside; }").run("s").success();
    project
        .write("fixtures/s/t/a.t", format!("\u{feff}{}", text.replace('\n', "\r\n")))
        .run("s")
        .success();
    project
        .write("fixtures/s/t/a.t", "  $ echo 1234567890\n  1234567890\n".repeat(2000))
        .run("s")
        .success();
}

#[test]
fn a_failure_names_its_command_and_its_line() {
    let texts = [
        "  $ true\n  $ echo 12; p\n  \\d+ (re)\n  p gets \n",
        "  $ p a\n  p got a\n",
        "  $ echo x\n  \\d (re)\n",
        "  $ true\n  $ echo so far; sleep 20\n  $ true\n",
        "  $ exit\n  $ echo a\n  a\n",
        "    $ false\n",
        "  $ true\n  ( (re)\n",
    ];
    let explained = |text: &str| {
        let output = cram(text).output("s", 1);
        let lines = output
            .lines()
            .filter(|line| line.starts_with("  ") && !line.starts_with("  To repeat"));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    insta::assert_snapshot!(texts.map(explained).join("\n"), @r"
    At fixtures/s/t/a.t:2 (`echo 12; p`): expected `gets`, got `got`
    Input
    $ echo 12; p
    Expected   Actual
    12         12
    p gets     p got
      ^^^^       ^^^
    If the change is right: dryrun review s

    At fixtures/s/t/a.t:1 (`p a`): it exited with status 1, but should have exited
    with status 0
    Input
    $ p a
    It printed
    p got a
    If the change is right: dryrun review s

    At fixtures/s/t/a.t:1 (`echo x`): nothing matches the pattern on line 2, `\d
    (re)`
    Input
    $ echo x
    Expected   Actual
    \d (re)    x
    ^^^^^^^    ^
    If the change is right: dryrun review s

    At fixtures/s/t/a.t:2 (`echo so far; sleep 20`): this command did not finish
    within 1 s; look for a loop that never ends, or a long sleep
    Input
    $ echo so far; sleep 20
    Expected   Actual
               so far

    At fixtures/s/t/a.t:2 (`echo a`): this command never ran, as the shell had
    ended in the one on line 1
    Input
    $ echo a

    fixtures/s/t/a.t:1: this output comes before any command; a command starts
    with exactly two spaces and `$ `

    fixtures/s/t/a.t:2: this is no regular expression: unclosed group; mend it, or
    use (glob)
    ");
}

#[test]
fn a_skipped_file_neither_passes_nor_fails_nor_counts() {
    let project = cram("  $ exit 80\n");
    assert_says(
        &project.output("s --json r.json --junit r.xml", 2),
        &["- skipped", "1 test skipped", "0 tests passed 0 tests failed"],
    );
    assert_eq!(project.json("r.json")["suites"][0]["tests"][0]["status"], "skipped");
    assert_says(&project.output("report r.json", 2), &["1 test skipped"]);
    project
        .script("class/ann/p", "")
        .run("mark s class --csv m.csv")
        .code(2)
        .stderr(contains("skipped itself"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_transcript_reads_what_lies_beside_it_but_no_transcript() {
    let project = cram(
        "  $ cd \"$TESTDIR\"; for f in a.t b.t b.t.err sub/c.t sub/data ../suite.toml; do cat $f >/dev/null 2>&1 && echo $f; done; true\n  sub/data\n",
    );
    ["b.t", "b.t.err", "sub/c.t", "sub/data"]
        .iter()
        .for_each(|name| _ = project.write(&format!("fixtures/s/t/{name}"), ""));
    project.run("s").success();
    project.run("s --no-sandbox").code(1).stdout(contains("b.t.err"));
}

#[test]
fn a_program_in_any_language_is_on_path_and_a_helpers_change_marks_again() {
    let project = cram("  $ env -i \"$(command -v p)\" 'a b'; cat \"$TESTDIR/data\"\n  a b\n");
    project.write("fixtures/s/t/data", "").write("class/ann/p.c", crate::marking::RIGHT);
    project.write("class/bo/p.py", "import sys\nprint(sys.argv[1])");
    project.run("mark s class --csv m.csv").success();
    assert_eq!(project.read("m.csv").matches("all tests passed").count(), 2);
    project.run("pack s --for students --runner /usr/bin/true --out s.zip").success();
    assert!(
        crate::archives::unzipped(&project, "s.zip")
            .iter()
            .any(|(name, _)| name.ends_with("t/data"))
    );
    assert_says(
        &project.write("fixtures/s/t/data", "x").output("mark s class --csv m.csv", 0),
        &["2 marks changed"],
    );
}

#[test]
fn review_changes_only_the_lines_that_differ() {
    let before = "Prose  \r\n\r\n  $ p 1\r\n  p got ? (glob)\r\n  old\r\n\r\nMore\n  $ seq 4; printf '$ \\t'\n  \\d (re)\n  9\n  3\n  [1]\n  $ p";
    let after = "Prose  \r\n\r\n  $ p 1\r\n  p got ? (glob)\r\n  [1]\r\n\r\nMore\n  $ seq 4; printf '$ \\t'\n  \\d (re)\n  2\n  3\n  4\n  \\x24 \\t (no-eol) (esc)\n  $ p\r\n  p got ";
    let project = cram(before);
    assert_says(&project.output("s", 1), &["dryrun review s"]);
    assert_says(&project.answer("review", "a\n").success().to_string(), &["$ p 1", "1 accepted"]);
    assert_eq!(project.read("fixtures/s/t/a.t"), after);
    project.run("s").success();
    // An edit made since the run is never overwritten.
    project.write("fixtures/s/t/a.t", before).run("s").code(1);
    project.write("fixtures/s/t/a.t", "mine").run("review --accept").code(1);
    assert_eq!(project.read("fixtures/s/t/a.t"), "mine");
}

#[test]
fn markdown_is_read_as_trycmd_reads_it() {
    let text = "# Title\n```sh\n$ p never\n```\n```console,ignore\n$ p never\n```\n\n\
        ```console\n$ p '$HOME; a'\n> * # comment\n? 2\np[EXE] got $HOME; a *\n\n$ p x\n? failed\n[..] x\n\n\
        $ NAME=v sh -c 'echo $NAME >&2; seq 9; pwd; cat in.txt > made'\nv\n...\n9\n[ROOT]\n\n$ cat made\ngiven\n\
        $ not-installed\n? skipped\n$ p 1\n? skipped\n$ sh -c 'kill $$'\n? interrupted\n$ echo\n\n\n```\n";
    let project = corpus("markdown", "a.md", text);
    project.write("fixtures/s/t/a.in/in.txt", "given").write("fixtures/s/t/a.out/made", "gi[..]");
    assert_says(
        &project.output("s", 0),
        &["were not run: fixtures/s/t/a.md:27 (not-installed), fixtures/s/t/a.md:29 (p 1)"],
    );
    project
        .write("fixtures/s/t/a.out/made", "other")
        .run("s")
        .code(1)
        .stdout(contains("incorrect file"));
    let project = corpus("markdown", "a.md", "```\n$ p\np got \n$ p\np got \n\n```");
    assert_says(
        &project.output("s", 1),
        &["a.md:2", "a blank line stands for an output's last newline"],
    );
}

#[test]
fn review_mends_markdown_in_its_own_style() {
    for end in ["", "\n"] {
        let file = |status: &str, last: &str, second: &str| {
            format!(
                "Prose\n```console\n$ p a\n{status}p [..]\n{end}$ seq 5\n1\n...\n{last}\n{end}$ echo '$ x'\n{second}\n{end}```\n"
            )
        };
        let project = corpus("markdown", "a.md", file("", "6", "? 3\ny"));
        project.run("s").code(1);
        project.run("review --accept").success();
        assert_eq!(project.read("fixtures/s/t/a.md"), file("? 1\n", "5", "[..] x"));
        project.run("s").success();
    }
}

#[test]
fn a_pending_snapshot_and_its_review_show_the_command() {
    let project = Project::new("", &tests(["args = ['-x', 'a b']\nstdin = 'typed'"]));
    project.script("p", "echo out").run("s").code(1);
    assert_says(
        &project.read("golden/s/000.snap.new"),
        &[r#"description: "$ ./p -x 'a b'\ntyped""#],
    );
    assert_says(&project.output("review --accept", 0), &["$ ./p -x 'a b' typed"]);
    project.run("s").success();
}

#[test]
fn a_cram_file_has_the_folders_that_prysk_gives() {
    let text = "  $ basename \"$PWD\"; cat given; mkdir ../other; ls \"$CRAMTMP\"; mktemp; echo /tmp\n  a.t\n  x\n  a.t\n  other\n  $TMPDIR/tmp.* (glob)\n  /tmp\n";
    let project = cram(text);
    project
        .edit("fixtures/s/suite.toml", |suite| suite + "\nfiles.given = \"x\\n\"\n")
        .run("s")
        .success();
    if has_namespaces() {
        let text = "  $ ls /dev/shm; touch /dev/shm/a; stat -c%d . /dev/shm | uniq | wc -l\n  2\n";
        project
            .write("fixtures/s/t/a.t", text)
            .write("fixtures/s/t/b.t", text)
            .run("s --jobs 1")
            .success();
        project.write(
            "fixtures/s/t/a.t",
            "  $ for f in a b c; do head -c 9000000 /dev/zero > /dev/shm/$f; done\n",
        );
        project.edit("fixtures/s/suite.toml", |suite| suite + "limits.file_size = '10MiB'\n");
        assert_says(&project.output("s", 1), &["file size"]);
    }
}

#[test]
fn a_block_that_trycmd_does_not_read_is_not_taken_for_tested() {
    for text in [
        "- a\n  ```console\n  $ p\n  ```\n",
        "\n~~~console\n$ p\n~~~\n",
        "\n> ```console\n> $ p\n> ```\n",
    ] {
        assert_says(
            &corpus("markdown", "a.md", text).output("s", 2),
            &["1 test skipped", "a.md:2 (a block that"],
        );
    }
}

#[test]
fn what_review_writes_passes_and_is_no_weaker() {
    for (printed, before, after) in [
        (r"HEAD\npid 7\nx\ntail\n", "head\npid [..]\n...\ntail\n", "HEAD\npid [..]\n...\ntail\n"),
        (r"a\n\n", "a\n", "a\n[..]\n"),
        (r"a\n\n", "a\n\nb\n", "a\n[..]\n"),
    ] {
        let file =
            |output: &str| format!("```console\n$ echo a\na\n$ printf '{printed}'\n{output}```\n");
        let project = corpus("markdown", "a.md", file(before));
        project.run("s").code(1);
        project.run("review --accept").success();
        assert_eq!(project.read("fixtures/s/t/a.md"), file(after));
        project.run("s").success();
    }
}

pub fn markdown(commands: &str) -> Project {
    corpus("markdown", "a.md", format!("```console\n{commands}```\n"))
}

#[test]
fn markdown_that_needs_a_shell_runs_in_one() {
    let commands = r#"$ echo abc | p
ABC
$ echo abc|p
ABC
$ echo one > f && p <f; p < f >> g
ONE
$ echo $(cat g) `cat f`
ONE one
$ p <<END
> it's
> END
IT'S
$ echo a \
>   b
a b
$ mkdir in
$ cd in
$ export A=1
$ B=2
$ sh -c 'echo $A; pwd'
1
[CWD]/in
$ echo $B ../f*;
2 ../f
$ echo '|' "a;b" \> $B ../f* # c | d
| a;b > $B ../f*
$ echo a | false
? 1
"#;
    markdown(commands).script("p", "tr a-z A-Z").run("s").success();
}

#[test]
fn review_mends_a_pipeline_with_what_all_of_it_printed() {
    let project = markdown("$ echo abc | p\nold\n");
    project.script("p", "tr a-z A-Z").run("s").code(1);
    project.run("review --accept").success();
    assert_eq!(project.read("fixtures/s/t/a.md"), "```console\n$ echo abc | p\nABC\n```\n");
}

#[test]
fn review_keeps_the_expectation_of_a_command_that_may_not_have_run_as_meant() {
    for (command, said) in [
        ("echo $HOME", "nothing in this command was expanded"),
        ("echo *.txt", "nothing in this command was expanded"),
        ("echo \"$(p)\"", "nothing in this command was expanded"),
        ("p Vec<T>", "the shell could not run this command: syntax error"),
        ("p < absent", "the shell could not run this command"),
        ("./absent", "the shell could not run this command"),
        ("echo a | mistyped", "`mistyped` is not found"),
    ] {
        let project = markdown(&format!("$ {command}\nmine\n"));
        let before = project.read("fixtures/s/t/a.md");
        assert_says(&project.output("s", 1), &["a.md:2", said]);
        project.run("review --accept").success();
        assert_eq!(project.read("fixtures/s/t/a.md"), before);
    }
}

#[test]
fn a_cram_pattern_is_read_as_python_reads_it() {
    let file = |printed: &str, pattern: &str| format!("  $ echo '{printed}'\n  {pattern} (re)\n");
    let project = cram(&file("{\"a\": 12}", r#"{"a": \d{2}}"#));
    project.write("fixtures/s/t/b.t", file("aaa", "a{,3}")).run("s").success();
    project.write("fixtures/s/t/b.t", file("aaaa", "a{,3}")).run("s").code(1);
    project.write("fixtures/s/t/b.t", file(&"a".repeat(60), r"(a|a|(?=a)a)+\1b"));
    assert_says(&project.output("s", 1), &["b.t:2: this pattern backtracks too much"]);
}

#[test]
fn among_very_many_gaps_the_line_that_is_missing_is_blamed() {
    let gaps = String::from_iter((1..4000).step_by(2).map(|number| format!("{number}\n...\n")));
    let project = markdown(&format!("$ seq 4000\n{gaps}wrong\n"));
    assert_says(&project.output("s", 1), &["expected `wrong`, got `4000`"]);
    project.run("review --accept").success();
    assert_eq!(
        project.read("fixtures/s/t/a.md"),
        format!("```console\n$ seq 4000\n{gaps}4000\n```\n")
    );
}
