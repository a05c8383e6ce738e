//! The HTML reports in a real browser.

use crate::reports::HOSTILE;
use crate::support::*;

/// Loads a report in a frame, follows its last link, and prints what the browser made of it.
const PROBE: &str = r#"<iframe src="REPORT" width="1200" height="800" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  all('a').at(-1)?.click();
  setTimeout(() => {
    const [expected, actual] = [...all('.pair').at(-1).children].map(side => side.getBoundingClientRect());
    document.body.textContent = JSON.stringify({
      title: page.title,
      injected: all('script, img').length,
      fetched: this.contentWindow.performance.getEntriesByType('resource').length,
      bars: all('.bar').filter(bar => bar.offsetHeight > 1).length,
      sideBySide: expected.top === actual.top && expected.right <= actual.left && expected.width > 0,
      shown: page.body.innerText.includes('<script>document.title'),
    });
  });
"></iframe>"#;

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn both_pages_render_with_hostile_text_as_text() {
    let project = Project::recorded("", &tests([""]), "echo right");
    project
        .script("class/a/p", "echo right")
        .script("class/b <img src=x>/p", HOSTILE)
        .script("p", HOSTILE);
    project.run("mark s class --csv marks.csv --html class.html").success();
    project.run("s --html run.html").code(1);
    for (report, title, bars) in
        [("class.html", "Marks for s", 2), ("run.html", "dryrun: 0 tests passed 1 tests failed", 0)]
    {
        project.write("probe.html", PROBE.replace("REPORT", report));
        let mut browser =
            assert_cmd::Command::new(std::env::var("CHROMIUM").unwrap_or("chromium".into()));
        browser.args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
        ]);
        browser.args([
            "--disable-component-update",
            "--disable-sync",
            "--allow-file-access-from-files",
            "--virtual-time-budget=2000",
        ]);
        browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        browser
            .arg(format!("--user-data-dir={}", project.path("profile").display()))
            .arg("--dump-dom")
            .arg(project.path("probe.html"));
        let expected = format!(
            r#"{{"title":"{title}","injected":0,"fetched":0,"bars":{bars},"sideBySide":true,"shown":true}}"#
        );
        browser.assert().success().stdout(predicates::str::contains(expected));
    }
}
