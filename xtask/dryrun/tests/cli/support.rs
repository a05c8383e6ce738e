//! A throwaway project, and the programs that tests put in it.

use assert_cmd::assert::Assert;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

pub const REFERENCE: &str = include_str!("../../fixtures/2048/reference/2048.c");
/// Merges a tile with the one that the same move has just made.
pub const CHAINED_MERGE: (&str, &str) = (
    "result[placed++] = tile;",
    "if (placed > 0 && result[placed - 1] == tile && tiles[next] == tile && next >= 2 && tiles[next - 1] != tile) { result[placed - 1] *= 2; gain += 2 * tile; } else result[placed++] = tile;",
);

pub fn reference_with((original, mistake): (&str, &str)) -> String {
    assert!(REFERENCE.contains(original), "{original}");
    REFERENCE.replacen(original, mistake, 1)
}

/// The runner under test. `.ci/release` names the static one.
pub fn binary() -> PathBuf {
    std::env::var_os("DRYRUN_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_dryrun").into()).into()
}

pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub env: Vec<(&'static str, String)>,
    /// Runs as this user, from a copy of the binary that it can reach.
    pub user: Option<u32>,
}

impl Project {
    /// With no fixtures/, so the built-in suites apply.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            root: folder.path().canonicalize().unwrap(),
            _folder: folder,
            env: Vec::new(),
            user: None,
        }
    }

    /// Suite `s`, of the program `p`.
    pub fn new(settings: &str, tests: &str) -> Self {
        let project = Self::empty();
        project.write("fixtures/s/suite.toml", format!("program = \"p\"\n{settings}"));
        project.write("fixtures/s/tests.toml", tests);
        project
    }

    /// A project whose suite `s` runs the shell script `bin/p` where it lies.
    pub fn own(script: &str) -> Self {
        let project = Self::empty();
        project.script("bin/p", script).run("init s --run bin/p").success();
        project
    }

    /// As `new`, with goldens recorded from a shell script, which is also the program at first.
    pub fn recorded(settings: &str, tests: &str, script: &str) -> Self {
        let project = Self::new(&format!("reference = \"reference\"\n{settings}"), tests);
        project.script("fixtures/s/reference", script).script("p", script);
        project.run("record s").success();
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(String) -> String) -> &Self {
        self.write(name, change(self.read(name)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn shell(&self, script: &str) -> Assert {
        assert_cmd::Command::new("sh")
            .args(["-c", script])
            .current_dir(&self.root)
            .assert()
            .success()
    }

    /// Builds actor.c as the program.
    pub fn with_actor(self) -> Self {
        self.write("actor.c", include_str!("actor.c")).shell("rm -f p; cc -w -o p actor.c");
        self
    }

    /// The words of `line` are the arguments.
    pub fn command(&self, line: &str) -> Command {
        use std::os::unix::process::CommandExt;
        let binary = &binary();
        let mut command = Command::new(binary);
        if let Some(user) = self.user {
            self.shell(&format!(
                "[ -e dryrun ] || cp '{}' dryrun; chown -R {user}:{user} .",
                binary.display()
            ));
            command = Command::new(self.path("dryrun"));
            command.uid(user).gid(user);
        }
        for name in [
            "CI",
            "GITHUB_ACTIONS",
            "GITHUB_WORKSPACE",
            "GITHUB_STEP_SUMMARY",
            "DRYRUN_ROOT",
            "COLUMNS",
            "CLICOLOR_FORCE",
            "CC",
        ] {
            command.env_remove(name);
        }
        command.args(shlex::split(line).unwrap()).current_dir(&self.root);
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        for (name, value) in &self.env {
            // What the whole test run is without, a single test cannot have back.
            let inherited = std::env::var(name).ok().filter(|_| *name == "DRYRUN_WITHOUT");
            let all = inherited.iter().chain([value]).filter(|part| !part.is_empty());
            command.env(name, all.cloned().collect::<Vec<_>>().join(","));
        }
        command
    }

    /// Runs a shell script in which `dryrun` is the binary under test.
    pub fn in_shell(&self, launcher: &[&str], script: &str) -> Assert {
        let template = self.command("");
        let mut command = Command::new("env");
        for (name, value) in template.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let script = format!("dryrun() {{ \"$0\" \"$@\"; }}; {script}");
        command.args(launcher).args(["bash", "-c", &script]).arg(template.get_program());
        command.current_dir(&self.root);
        assert_cmd::Command::from_std(command).assert()
    }

    pub fn run(&self, line: &str) -> Assert {
        self.answer(line, "")
    }

    pub fn answer(&self, line: &str, typed: &str) -> Assert {
        assert_cmd::Command::from_std(self.command(line)).write_stdin(typed).assert()
    }

    /// Stdout, given that the exit status is `code`.
    pub fn output(&self, line: &str, code: i32) -> String {
        String::from_utf8(self.run(line).code(code).get_output().stdout.clone()).unwrap()
    }
}

/// Stderr without the warning that a system with part of a sandbox gives.
pub fn complaints(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let lines = text.split_inclusive('\n');
    lines.filter(|line| !line.starts_with("warning: the sandbox is incomplete")).collect()
}

/// Whether a script succeeds here. If not, says what is left untested, past the test harness,
/// which would swallow it.
pub fn machine_can(script: &str, untested: &str) -> bool {
    use std::io::Write;
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    if !output.status.success() {
        let notice = format!("\nLEFT OUT on this machine: {untested}\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    output.status.success()
}

pub fn has_tool(tool: &str) -> bool {
    let flag = if tool.starts_with("java") { "-version" } else { "--version" };
    machine_can(&format!("{tool} {flag}"), &format!("what needs {tool}"))
}

pub fn has_sanitizers() -> bool {
    machine_can("echo 'int main(void) {}' | cc -fsanitize=address,undefined -xc -", "sanitizers")
}

/// Whether programs get a /tmp of their own here. Asked of the system, not of the runner.
pub fn has_namespaces() -> bool {
    let script =
        "case $DRYRUN_WITHOUT in *namespaces*) exit 1; esac; unshare -rmpf --mount-proc true";
    machine_can(script, "what needs namespaces")
}

/// Tests 0, 1, … with these lines of TOML.
pub fn tests<S: AsRef<str>>(bodies: impl IntoIterator<Item = S>) -> String {
    bodies
        .into_iter()
        .enumerate()
        .map(|(id, body)| format!("[[test]]\nid = {id}\n{}\n", body.as_ref()))
        .collect()
}

/// Asserts that `text` holds every part, however its lines were wrapped.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    for part in parts {
        assert!(squeeze(text).contains(&squeeze(part)), "no {part:?} in:\n{text}");
    }
}

/// Waits for something that another process is about to do. The bound only keeps a broken build
/// from hanging.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    assert!((0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        has_happened()
    }));
}
