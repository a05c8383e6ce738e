//! Every report format, fed with hostile output.

use crate::support::*;
use predicates::str::contains;

pub const HOSTILE: &str = r#"printf '\0\033[1m\357\277\277\377]]>\n````\n<script>document.title="owned"</script><img src=x>\n  ::error::a%%0A\nb ##[error]\n'"#;

fn hostile() -> Project {
    let project = Project::recorded(
        "",
        &tests(["name = '<b>a|b</b>, `c`: ##[d]'", "args = ['right']"]),
        "echo right",
    );
    project
        .script("p", &format!("[ $1 ] && exec echo right; {HOSTILE}; printf '::warning::e' >&2"));
    project
}

#[test]
fn json_and_junit_parse_and_hold_the_diff() {
    let project = hostile();
    project.run("s --json out/r.json --junit out/r.xml").code(1);
    let json = project.json("out/r.json");
    assert_eq!([&json["format"], &json["passed"], &json["failed"]], [1, 1, 1]);
    let test = &json["suites"][0]["tests"][0];
    assert_eq!(
        [&test["status"], &test["file"], &test["failure"]["kind"]],
        ["failed", "fixtures/s/tests.toml", "output"]
    );
    assert!(test["failure"]["detail"]["diff"].as_array().unwrap().contains(&"-out| right".into()));
    let xml = project.read("out/r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_says(failure.text().unwrap(), &[r"+out| \x00\x1b[1m\xef\xbf\xbf\xff]]>"]);
}

#[test]
fn output_stays_text_in_markdown_and_html() {
    let project = hostile();
    project.run("s --markdown r.md --html r.html").code(1);
    insta::assert_snapshot!(project.read("r.md"), @r#"
    ## dryrun: 1 tests passed 1 tests failed

    | Suite | Program | Passed | Failed |
    |---|---|--:|--:|
    | s | p | 1 | 1 |

    ### s: Test 0 (&lt;b&gt;a\|b&lt;/b&gt;, \`c\`\: \#\#\[d\])

    ```text
      Expected `right`, got `\x00\x1b[1m\u{ffff}\xff]]>`
      Input
      $ ./p
      To repeat it: dryrun s 0
    ```

    `````diff
    @@ -1,2 +1,8 @@
    -out| right
    +out| \x00\x1b[1m\xef\xbf\xbf\xff]]>
    +out| ````
    +out| <script>document.title="owned"</script><img src=x>
    +out|   ::error::a%0A
    +out| b ##[error]
    +err| ::warning::e
    +\ no newline
     exit 0
    `````
    "#);
    let html = project.read("r.html");
    assert!(
        html.contains("&lt;") && ["<script", "<img", "<b>"].iter().all(|tag| !html.contains(tag))
    );
}

#[test]
fn github_actions_gets_annotations_and_a_summary_and_obeys_nothing_else() {
    let mut project = hostile();
    project
        .env
        .extend([("GITHUB_ACTIONS", "true".into()), ("GITHUB_STEP_SUMMARY", "summary".into())]);
    let output = project.write("summary", "earlier\n").output("s", 1);
    let commands: Vec<_> = output
        .lines()
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect();
    assert_eq!(commands.len(), 1, "{output}");
    assert!(commands[0].starts_with("::error file=fixtures/s/tests.toml,line=1,title=s%3A Test 0 (<b>a|b</b>%2C `c`%3A ##\\x5bd])::"));
    assert!(
        commands[0].contains("a%250A")
            && project
                .read("summary")
                .starts_with("earlier\n## dryrun: 1 tests passed 1 tests failed")
    );
}

#[test]
fn github_actions_limits_are_kept() {
    let mut project = Project::recorded("", &tests([""; 60]), "seq 100");
    project
        .env
        .extend([("GITHUB_ACTIONS", "true".into()), ("GITHUB_STEP_SUMMARY", "summary".into())]);
    let output = project.script("p", "yes $(seq -s % 100) | head -n 200").output("s", 1);
    let annotations: Vec<_> = output.lines().filter(|line| line.starts_with("::error")).collect();
    assert!(annotations.len() == 10 && annotations.iter().all(|line| line.len() < 4096));
    let summary = project.read("summary");
    assert!(summary.len() <= 1 << 20 && summary.contains("The rest is left out"));
}

#[test]
fn shards_merge_into_the_whole_run_and_only_all_of_them_do() {
    let project =
        Project::recorded("args = ['{n}']", &tests((0..5).map(|n| format!("n = {n}"))), "echo $1");
    project.script("p", "[ $1 = 3 ] || echo $1").run("s --markdown whole.md").code(1);
    for shard in 1..=3 {
        project
            .run(&format!("s --shard {shard}/3 --json {shard}.json"))
            .code(i32::from(shard == 1));
    }
    project
        .run("report 3.json 1.json 2.json --markdown merged.md")
        .code(1)
        .stdout(contains("4 tests passed 1 tests failed"));
    assert_eq!(project.read("merged.md"), project.read("whole.md"));
    project.run("report 1.json 3.json").code(2).stderr(contains("shard 2 of 3 is missing"));
    project
        .run("report 1.json 2.json 2.json 3.json")
        .code(2)
        .stderr(contains("shard 2/3 is repeated"));
    project.run("s 0-3 --shard 2/3 --json other.json").success();
    project
        .run("report 1.json other.json 3.json")
        .code(2)
        .stderr(contains("not shards of one run"));
    project
        .edit("1.json", |text| text.replace("\"format\":1", "\"format\":2"))
        .run("report 1.json")
        .code(2)
        .stderr(contains("format 2"));
    project.run("s --shard 0/3").code(2);
    project.run("s --shard 9/9").success();
}

#[test]
fn gradescope_gets_the_curved_score_and_nothing_of_a_hidden_test() {
    let settings = "marks = { out_of = 20, curve = [[0, 0], [50, 5], [100, 20]] }";
    let project = Project::recorded(
        settings,
        &tests(["weight = 3\nstdin = 'a'", "hidden = true\nstdin = 'secret'"]),
        "cat",
    );
    let output =
        project.script("p", "tr e x").output("s --gradescope results.json --json r.json", 1);
    insta::assert_snapshot!(project.read("results.json"), @r#"
    {
      "output": "1 tests passed 0 tests failed\n1 hidden test will be shown when grades are published",
      "output_format": "text",
      "score": 12.5,
      "stdout_visibility": "hidden",
      "tests": [
        {
          "max_score": 15.0,
          "name": "input a",
          "number": "0",
          "output": "",
          "output_format": "text",
          "score": 15.0,
          "status": "passed",
          "visibility": "visible"
        },
        {
          "max_score": 5.0,
          "name": "tests",
          "number": "1",
          "output": "",
          "output_format": "text",
          "score": 0.0,
          "status": "failed",
          "visibility": "after_published"
        },
        {
          "name": "How the mark came about",
          "output": "  tests: 15 out of 20 (1 of 2 tests passed)\n  In all: 15 out of 20, which the curve makes 12.5\n  Some tests count for more than others.",
          "output_format": "text",
          "visibility": "after_published"
        }
      ]
    }
    "#);
    assert!(!(output + &project.read("r.json")).contains("cr"));
    assert_says(&project.output("s --reveal", 1), &["secret"]);
}

#[test]
fn gradescope_is_told_when_the_runner_fails_and_stale_reports_go() {
    let project = Project::new("", &tests([""]));
    project.script("p", "").run("s --json r.json").code(1);
    project.shell("rm p");
    for (line, words) in
        [("s --json r.json", "no program for suite s"), ("s --no-such-flag", "unexpected argument")]
    {
        project.run(&format!("{line} --gradescope results.json")).code(2);
        assert_says(project.json("results.json")["output"].as_str().unwrap(), &[words]);
    }
    assert!(!project.has("r.json"));
}
