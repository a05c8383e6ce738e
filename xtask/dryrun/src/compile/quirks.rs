//! What certain compilers and interpreters need in order to be found, and to keep within limits.

use crate::model::Limits;
use crate::submission::kinds::family;
use std::path::{Path, PathBuf};

pub struct Quirks {
    /// Arguments that make it print where it really lies, and the path from that to the program.
    pub ask: &'static [&'static str],
    pub locate: fn(answer: &str, name: &str) -> Option<PathBuf>,
    pub sized_by: Option<fn(&Limits) -> Vec<String>>,
    pub on_full_heap: Option<fn(&str) -> Vec<String>>,
    pub env: &'static [(&'static str, &'static str)],
}

pub fn of(tool: &str) -> Option<Quirks> {
    match family(tool) {
        "python" | "pypy" => Some(PYTHON),
        "node" | "nodejs" => Some(NODE),
        "java" => Some(JAVA),
        "javac" => Some(JAVAC),
        "rustc" => Some(RUSTC),
        "cargo" => Some(CARGO),
        _ => None,
    }
}

pub const PYTHON: Quirks = Quirks {
    ask: &["-I", "-c", "import sys; print(sys.executable)"],
    locate: |answer, _| Some(answer.into()),
    sized_by: None,
    on_full_heap: None,
    env: &[
        // Without it, a set of strings is in another order on each run.
        ("PYTHONHASHSEED", "0"),
        // It is shown once, as a compiler's warning is, and is no part of what the program prints.
        ("PYTHONWARNINGS", "ignore::SyntaxWarning"),
    ],
};

const NODE: Quirks = Quirks {
    ask: &["-p", "process.execPath"],
    locate: |answer, _| Some(answer.into()),
    // Node sizes its heap by the machine, and collects garbage only as that fills.
    sized_by: Some(|limits| {
        vec![
            format!("--max-old-space-size={}", (limits.memory >> 20) * 3 / 4),
            format!("--stack-size={}", (limits.stack >> 10) * 3 / 4),
        ]
    }),
    on_full_heap: Some(|path| {
        vec!["--report-on-fatalerror".into(), format!("--report-filename={path}")]
    }),
    // They are Node's own, and change from one release to the next.
    env: &[("NODE_NO_WARNINGS", "1")],
};

const RUSTC: Quirks = Quirks {
    ask: &["--print", "sysroot"],
    locate: |sysroot, name| Some(Path::new(sysroot).join("bin").join(name)),
    sized_by: None,
    on_full_heap: None,
    env: &[],
};

/// Cargo has no way to print its own path, but lies beside the rustc that it would use.
const CARGO: Quirks = Quirks {
    ask: &["--version"],
    locate: |_, name| (RUSTC.locate)(&ask("rustc".as_ref(), RUSTC.ask)?, name),
    env: &[("CARGO_HOME", ".dryrun-cargo"), ("CARGO_NET_OFFLINE", "true")],
    ..RUSTC
};

/// A JVM otherwise sizes its heap and its threads by the machine, and writes to /tmp.
const SMALL_JVM: [&str; 3] = ["-XX:+UseSerialGC", "-XX:ActiveProcessorCount=2", "-XX:-UsePerfData"];
/// What a JVM may need beside its heap, in MiB. A small program needs about 40.
const JVM_OVERHEAD: u64 = 64;

const JAVA: Quirks = Quirks {
    ask: &["-XshowSettings:properties", "-version"],
    locate: |settings, name| {
        let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?;
        Some(Path::new(home).join("bin").join(name))
    },
    sized_by: Some(jvm_flags),
    on_full_heap: Some(|path| {
        // The JVM would announce the command on stdout, even to a program that catches the error.
        let quiet = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-DisplayVMOutput"].map(String::from);
        quiet.into_iter().chain([format!("-XX:OnOutOfMemoryError=: >'{path}'")]).collect()
    }),
    // The locale decides how arguments and file names are read.
    env: &[("LC_ALL", "C.UTF-8")],
};

const JAVAC: Quirks = Quirks {
    ask: &["-J-XshowSettings:properties", "-J-version"],
    sized_by: Some(|limits| {
        let flags = jvm_flags(limits).into_iter().chain(["-XX:TieredStopAtLevel=1".into()]);
        flags.map(|flag| format!("-J{flag}")).collect()
    }),
    on_full_heap: None,
    ..JAVA
};

fn jvm_flags(limits: &Limits) -> Vec<String> {
    let memory = limits.memory >> 20;
    let heap = memory.saturating_sub(JVM_OVERHEAD + memory / 64).max(memory * 3 / 8).max(8);
    // One array must fit in the old generation, which gets what the young one leaves.
    let young = (heap / 16).clamp(2, 64);
    let encodings = ["file", "stdout", "stderr"].map(|stream| format!("-D{stream}.encoding=UTF-8"));
    let sizes = [
        format!("-Xmx{heap}m"),
        format!("-Xms{}m", heap.min(3 * young)),
        format!("-Xmn{young}m"),
        format!("-Xss{}k", (limits.stack >> 10).clamp(256, 1 << 20)),
    ];
    SMALL_JVM.map(String::from).into_iter().chain(encodings).chain(sizes).collect()
}

/// What one of the user's own tools prints, outside the sandbox.
pub fn ask(tool: &Path, args: &[&str]) -> Option<String> {
    let mut command = std::process::Command::new(tool);
    command.args(args).stdin(std::process::Stdio::null());
    tracing::debug!("{command:?}");
    let _spawning = crate::exec::spawning();
    let output = command.output().ok()?;
    let answer = if output.stdout.is_empty() { output.stderr } else { output.stdout };
    Some(String::from_utf8_lossy(&answer).trim().into())
}
