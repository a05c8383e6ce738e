//! Programs that overrun a limit, and what they leave behind.

use crate::support::*;
use std::process::Stdio;

/// Calls `check` as this user and, under root, as an ordinary one; with namespaces and without.
pub fn in_every_sandbox(project: &mut Project, check: impl Fn(&Project)) {
    let users =
        [None].into_iter().chain(rustix::process::geteuid().is_root().then_some(Some(65534)));
    for user in users {
        for without in ["", "namespaces"] {
            eprintln!("as {user:?}, without {without:?}");
            (project.user, project.env) = (user, vec![("DRYRUN_WITHOUT", without.into())]);
            check(project);
        }
    }
}

/// The last argument of each test is the project's path, by which its processes are found.
fn acting(settings: &str, verbs: &[&str]) -> Project {
    let project = Project::new(settings, "");
    let body = |verb: &&str| {
        format!("args = {:?}", verb.split(' ').chain(project.root.to_str()).collect::<Vec<_>>())
    };
    project.write("fixtures/s/tests.toml", tests(verbs.iter().map(body)));
    project.script("reference", "echo ok").run("record s --reference reference").success();
    project.with_actor()
}

fn running(project: &Project) -> usize {
    let commands = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| std::fs::read(entry.path().join("cmdline")));
    commands
        .filter(|command| {
            command.starts_with(b"./p\0")
                && String::from_utf8_lossy(command).contains(project.root.to_str().unwrap())
        })
        .count()
}

fn verdicts(project: &Project, flags: &str) -> Vec<String> {
    let output = project.run(&format!("s --quiet {flags}")).get_output().stdout.clone();
    String::from_utf8(output)
        .unwrap()
        .lines()
        .filter_map(|line| Some(line.split_once(" - failed ")?.1.into()))
        .collect()
}

const LIMITS: &str =
    "[limits]\nmemory = '32MiB'\noutput = '1MiB'\nfile_size = '4MiB'\nprocesses = 10";

#[test]
fn each_limit_stops_the_program_and_is_named() {
    let cases = [
        ("flood", "output"),
        ("flood-stderr", "output"),
        ("allocate 500", "memory"),
        ("allocate 33", "memory"),
        ("big-file", "file size"),
        ("big-file-unsignalled", "file size"),
        ("many-files", "file size"),
        ("unlinked-files", "file size"),
        ("children", "process"),
    ];
    let mut project = acting(LIMITS, &cases.map(|(verb, _)| verb));
    let check = |project: &Project, flags: &str| {
        assert_eq!(
            verdicts(project, flags),
            cases.map(|(_, limit)| format!("({limit} limit exceeded)"))
        );
        assert_eq!(running(project), 0);
    };
    check(&project, "--no-sandbox");
    in_every_sandbox(&mut project, |project| check(project, ""));
}

#[test]
fn an_endless_loop_or_sleep_reaches_the_time_limit() {
    in_every_sandbox(&mut acting("limits.time = '100ms'", &["spin", "sleep", "stop"]), |project| {
        assert_eq!(verdicts(project, ""), ["(time limit exceeded)"; 3]);
        assert_eq!(running(project), 0);
    });
}

#[test]
fn a_detached_child_or_litter_changes_no_verdict_and_does_not_last() {
    in_every_sandbox(
        &mut acting("", &["orphan", "litter", "litter", "note", "note", "allocate 8"]),
        |project| {
            let scratch = project.path("scratch");
            project.shell("rm -rf scratch; mkdir scratch");
            assert_cmd::Command::from_std(project.command("s --jobs 1"))
                .env("TMPDIR", &scratch)
                .assert()
                .success();
            assert_eq!((running(project), std::fs::read_dir(scratch).unwrap().count()), (0, 0));
        },
    );
}

#[test]
fn nothing_carries_from_one_test_to_the_next() {
    let verbs = ["backdate", "backdate", "note", "note", "litter", "litter"];
    let mut project = acting("", &verbs);
    in_every_sandbox(&mut project, |project| _ = project.run("s --jobs 1").success());
    // The control: in one folder, the second of a pair sees the first.
    project.shell("mkdir shared; cd shared; ../p backdate; ../p backdate | grep escaped");
}

#[test]
fn a_hidden_test_shares_no_supervisor_with_a_shown_one() {
    let project = Project::new("", &tests(["hidden = true", "", ""]));
    project.script("p", "stat -c %i . >&2").run("s --jobs 1").code(1);
    let seen = [0, 1, 2].map(|id| project.read(&format!("golden/s/00{id}.snap.new")));
    assert!(seen[0] != seen[1] && seen[1] == seen[2], "{seen:?}");
}

/// The other jobs keep the supervisors from looking when they mean to.
#[test]
fn a_sleep_past_the_limit_fails_under_any_load() {
    let jobs = 12 * std::thread::available_parallelism().unwrap().get().min(4);
    let verbs = ["compute 150", "nap 390"].repeat(jobs);
    let project = acting("limits.time = '300ms'", &verbs);
    assert_eq!(verdicts(&project, &format!("--jobs {jobs}")), vec!["(time limit exceeded)"; jobs]);
}

#[test]
fn litter_is_found_in_a_folder_that_had_long_been_empty() {
    acting("", &["compute 100", "compute 1", "litter", "litter"]).run("s --jobs 1").success();
}

#[test]
fn large_input_and_output_do_not_deadlock() {
    let input = format!("stdin = '{}'", "y".repeat(1 << 20));
    let project = Project::new(
        "",
        &tests([
            format!("args = ['ignore']\n{input}"),
            format!("args = ['write-then-read']\n{input}"),
        ]),
    )
    .with_actor();
    project.run("record s --reference p").success();
    project.run("s").success();
    assert!(project.read("golden/s/001.transcript").len() > 1 << 20);
}

/// Each needs a fifth of its limit, and with 24 to a processor waits for nearly five times it.
#[test]
fn waiting_for_a_processor_is_not_a_time_out() {
    let jobs = 24 * std::thread::available_parallelism().unwrap().get().min(4);
    acting("limits.time = '250ms'", &vec!["compute 50"; jobs])
        .run(&format!("s --jobs {jobs}"))
        .success();
}

#[test]
fn ctrl_c_leaves_nothing_running_and_exits_130() {
    in_every_sandbox(&mut acting("limits.time = '60s'", &["sleep"; 4]), |project| {
        let mut runner = project.command("s --jobs 2").stdout(Stdio::null()).spawn().unwrap();
        eventually(|| running(project) == 2);
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&runner),
            rustix::process::Signal::INT,
        )
        .unwrap();
        assert_eq!((runner.wait().unwrap().code(), running(project)), (Some(130), 0));
    });
}

#[test]
fn killing_the_runner_also_ends_its_programs() {
    let project = acting("limits.time = '60s'", &["spin"]);
    let mut runner =
        project.command("s").env("TMPDIR", &project.root).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| running(&project) == 1);
    runner.kill().unwrap();
    runner.wait().unwrap();
    eventually(|| running(&project) == 0);
}

#[test]
fn the_portable_path_keeps_the_limits_and_warns_once() {
    let verbs = ["compute 1", "sleep", "flood", "allocate 100", "big-file", "children", "segfault"];
    let mut project = acting(&format!("{LIMITS}\ntime = '1s'"), &verbs);
    project.edit("fixtures/s/tests.toml", |text| {
        text.replace("id = 5", "id = 5\nlimits.processes = 100")
    });
    project.env.push(("DRYRUN_WITHOUT", "linux".into()));
    let limits =
        ["time", "output", "memory", "file size"].map(|limit| format!("({limit} limit exceeded)"));
    assert_eq!(
        verdicts(&project, ""),
        [&limits[..], &["(crashed: segmentation fault)".into()]].concat()
    );
    eventually(|| running(&project) == 0);
    let stderr =
        String::from_utf8(project.run("s 0").success().get_output().stderr.clone()).unwrap();
    assert_eq!(stderr.lines().count(), 1);
    assert_says(&stderr, &["can read and change your files", "can use the network"]);
}
