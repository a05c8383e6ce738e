//! Mistakes in a suite: each gets its file, its line and its mend.

use super::{Root, load};
use crate::error::Error;
use std::fs;

const PAIRS: &str = "[[corpus]]\nglob = '../../data/**/*.in'\nstdin = { file = '{path}' }\nexpect.stdout = { file = '{stem}.ans' }\n";

/// The line that refuses a suite of these two files, beside which lie four pairs of input and answer.
fn complaint(settings: &str, tests: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    write("fixtures/s/suite.toml", &format!("program = 'p'\n{settings}"));
    write("fixtures/s/tests.toml", tests);
    for name in ["sample/10", "sample/2", "secret/1", "secret/2"] {
        write(&format!("data/{name}.in"), "a\n");
        write(&format!("data/{name}.ans"), "a\n");
    }
    let root = Root::at(folder.path()).unwrap();
    let made = load(&root, "s")
        .and_then(|suite| suite.tests.iter().try_for_each(|test| suite.case(test).map(drop)));
    let Err(Error::Suite(problem)) = made else { panic!("{settings} {tests}: {made:?}") };
    problem.replace(&format!("{}/", root.path.display()), "") + "\n"
}

#[test]
fn each_mistake_is_placed_and_explained() {
    let one = "[[test]]\nid = 0\n";
    let cases = [
        ("progam = 'x'", one),
        ("stdin = '{board}'", "[[test]]\nid = 0\n\nbaord = 'x'"),
        ("stdin = '{board}'", one),
        ("stdin = '{board}'", "[[test]]\nid = 0\nstdin = ''\nboard = 'x'"),
        ("[defaults]\nsize = 4", one),
        ("[limits]\ntmie = '1s'", one),
        ("[limits]\ntime = 2", one),
        ("limits.output = '1GiB'", one),
        ("exit = 0", one),
        ("exit =\u{a0}'any'", one),
        ("args = 'a b'", one),
        ("extends = 's'", one),
        ("marks.curve = [[0, 0], [50, 101]]", one),
        ("generate.a = { like = 'a' }", one),
        ("generate.a = { one_of = [] }", one),
        ("", "[[test]]\nname = ' '"),
        ("", "[[test]]\nid = -1"),
        ("", "[[test]]\nid = 3\n[[test]]\nid = 3"),
        ("", "[test]\nid = 0"),
        ("", "[[tests]]\nid = 0"),
        ("", "[[test]]\nid = 0\nname = \"x"),
        ("", "[[test]]\nid = 0\nfiles = { '../x' = '' }"),
        ("", "[[test]]\nid = 0\nargs = [\"\\u0000\"]"),
        ("", "[[test]]\nid = 0\nweight = nan"),
    ];
    let message = |(settings, tests)| complaint(settings, tests);
    insta::assert_snapshot!(cases.map(message).concat(), @r#"
    fixtures/s/suite.toml:2: unknown key `progam`; did you mean `program`?
    fixtures/s/tests.toml:4: unknown key `baord`; did you mean `board`?
    fixtures/s/tests.toml:1: test 0 has no `board`; give it one, or add one to [defaults] in suite.toml
    fixtures/s/tests.toml:4: `board` is unused, as this test replaces the template that uses it; remove it
    fixtures/s/suite.toml:3: unknown key `size`; nothing uses it, so remove it
    fixtures/s/suite.toml:3: unknown key `tmie`; did you mean `time`?
    fixtures/s/suite.toml:3: `time` must be a time such as "500ms", "2s" or "1m", up to 24h
    fixtures/s/suite.toml:2: `output` must be a size such as "8MiB", up to 256 MiB
    fixtures/s/suite.toml:2: `exit` must be one of: same, any
    fixtures/s/suite.toml:2: this is not valid TOML: missing opening quote, expected `'`; the line holds the invisible U+00A0, so retype it
    fixtures/s/suite.toml:2: `args` must be a list in square brackets
    fixtures/s/suite.toml:2: `extends` must be the name of another suite, which does not itself extend this one
    fixtures/s/suite.toml:2: `curve` must be [percentage, marks] points that rise from 0% to 100%, such as [[0, 0], [100, 100]]
    fixtures/s/suite.toml:2: `a` must be described higher up in [generate]
    fixtures/s/suite.toml:2: `a` must be at least one choice, with one weight for each, not all 0
    fixtures/s/tests.toml:1: a test with no `id` goes by its `name`, which must have 1 to 120 bytes
    fixtures/s/tests.toml:2: `id` must be a whole number from 0 to 4294967295
    fixtures/s/tests.toml:3: id 3 is already taken at fixtures/s/tests.toml:1; use 4, or leave the id out
    fixtures/s/tests.toml:1: `test` must be written [[test]], with two brackets
    fixtures/s/tests.toml:1: unknown key `tests`; did you mean `test`?
    fixtures/s/tests.toml:3: this is not valid TOML: invalid basic string, expected `"`
    fixtures/s/tests.toml:3: `../x` must be a plain path inside the working directory, such as data/in.txt
    fixtures/s/tests.toml:3: `args` must be free of NUL, which only input and files can hold
    fixtures/s/tests.toml:3: `weight` must be a number from 0 to 1000000
    "#);
}

#[test]
fn each_mistake_in_a_corpus_is_placed_and_explained() {
    let with = |more: &str| format!("{PAIRS}{more}");
    let corpora = [
        PAIRS.replace("*.in", "*.txt"),
        PAIRS.replace("*.in", "[.in"),
        with("exclude = '*.in'"),
        PAIRS.replace(".ans", ".out"),
        with("each = '(?<a>'"),
        with("each = '^zzz$'"),
        with("collect.out = '(zzz)'"),
        with("collect.out = 'a'"),
        with("args = ['{steam}']"),
        with("id = 3"),
        with("expect.exit = 'failure'"),
        with("compare.as = 'json'"),
        with("compare = { as = 'unordered', tolerance = 1 }"),
        with("compare.mask = { '(' = '' }"),
        with("compare.checker = { program = 'none.py', protocol = 'kattis' }"),
        with(PAIRS),
        PAIRS.replace("[[corpus]]", "[corpus]"),
    ];
    let message = |corpus: String| complaint("", &corpus);
    insta::assert_snapshot!(corpora.map(message).concat(), @r#"
    fixtures/s/tests.toml:2: `../../data/**/*.txt` matches no file; it is relative to this file, so dryrun looked in data
    fixtures/s/tests.toml:2: `../../data/**/[.in` is no glob: unclosed character class; missing ']'
    fixtures/s/tests.toml:2: `../../data/**/*.in` matches no file that `exclude` leaves; it is relative to this file, so dryrun looked in data
    fixtures/s/tests.toml:4: there is no file data/sample/2.out; add it, say `optional = true`, or leave its test out with `exclude`
    fixtures/s/tests.toml:5: `(?<a>` is no regular expression: unclosed group; put it in 'single quotes', and a \ before a sign that is meant as text
    fixtures/s/tests.toml:5: the pattern for `each` matches nowhere in 4 files; try it on one of them. ^ and $ work on lines only after (?m), and . takes a newline only after (?s)
    fixtures/s/tests.toml:5: the pattern for `out` matches nowhere in 4 files; try it on one of them. ^ and $ work on lines only after (?m), and . takes a newline only after (?s)
    fixtures/s/tests.toml:5: `out` must be a pattern with a group in round brackets, which is what it collects
    fixtures/s/tests.toml:1: this corpus has no value for {steam}; it has path, stem, name, file, dir. For the text itself, write {{steam}}
    fixtures/s/tests.toml:5: unknown key `id`; the nearest is `hint`, of: glob, exclude, each, collect, replace, name, topic, tags, weight, hidden, format, hint, records, when, args, argv0, compare, env, expect, exit, files, limits, outputs, stdin, terminal, terminal_size, keys, interactor, ignore, shell, call, network
    fixtures/s/tests.toml:5: `exit` is `failure`, but must be a number from 0 to 255, a signal such as "SIGABRT", "nonzero", "any" or "waiting"
    fixtures/s/tests.toml:4: data/sample/2.ans is to be compared as JSON, but is none: expected value at line 1 column 1 (the test is `sample/2`)
    fixtures/s/tests.toml:5: `tolerance` must be used with `as` of "tokens", "json" or "value", or alone
    fixtures/s/tests.toml:5: `(` is no regular expression: unclosed group; put it in 'single quotes', and a \ before a sign that is meant as text
    fixtures/s/tests.toml:5: `program` must be a file or a folder that exists, relative to this file
    fixtures/s/tests.toml:5: two tests are named `sample/2`, from data/sample/2.in and data/sample/2.in; `exclude` one, or give this corpus name = "other/{name}"
    fixtures/s/tests.toml:1: `corpus` must be written [[corpus]], with two brackets
    "#);
}

#[test]
fn a_pattern_that_says_nothing_or_is_none_is_refused() {
    for (stated, words) in [
        ("contains = ''", "tests.toml:3: `contains` is empty"),
        ("lacks = []", "a list that is not empty"),
        ("matches = '('", "is no regular expression"),
        ("contain = 'x'", "did you mean `contains`"),
    ] {
        let said = complaint("", &format!("[[test]]\nid = 0\nexpect.stdout.{stated}"));
        assert!(said.contains(words), "{said}");
    }
}
