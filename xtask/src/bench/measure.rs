//! Timing in pairs, and peak memory.

use crate::cargo;
use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

pub type Contender<'a> = &'a dyn Fn() -> io::Result<()>;

/// Fails if the command does, so that only passing runs are timed.
pub fn silently(command: &mut Command) -> io::Result<()> {
    cargo::succeed(command.stdout(Stdio::null()).stderr(Stdio::null()))
}

/// Each contender's seconds in each round. The order rotates, so that drift favours none.
pub fn rounds<const N: usize>(
    count: usize,
    contenders: [Contender<'_>; N],
) -> io::Result<[Vec<f64>; N]> {
    let mut seconds = [const { Vec::new() }; N];
    for round in 0..count {
        for index in (0..N).map(|offset| (round + offset) % N) {
            let started = Instant::now();
            contenders[index]()?;
            seconds[index].push(started.elapsed().as_secs_f64());
        }
    }
    Ok(seconds)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// Prints the median of the per-round ratios, their range, and both median times.
pub fn print_ratio(label: &str, top: &[f64], bottom: &[f64], target: &str) {
    let ratios = sorted(top.iter().zip(bottom).map(|(top, bottom)| top / bottom));
    let middle = ratios.len() / 2;
    let [top, bottom] = [top, bottom].map(|seconds| sorted(seconds.iter().copied())[middle]);
    let (median, lowest, highest) = (ratios[middle], ratios[0], ratios[ratios.len() - 1]);
    println!(
        "{label:<40} {median:5.2} ({lowest:.2} to {highest:.2})  {top:.3} s / {bottom:.3} s  target: {target}"
    );
}

/// Prints the runner's peak resident memory, and the sum of that and its supervisors' peaks.
pub fn print_memory(label: &str, command: &mut Command, status: i32) -> io::Result<()> {
    let mut runner = command.stdout(Stdio::null()).spawn()?;
    let mut peaks: HashMap<u32, u64> = HashMap::new();
    while runner.try_wait()?.is_none() {
        sample(runner.id(), 0, &mut peaks);
        std::thread::sleep(Duration::from_millis(2));
    }
    if runner.wait()?.code() != Some(status) {
        return Err(io::Error::other(format!("{command:?} did not exit with {status}")));
    }
    let [own, all] = [peaks.get(&runner.id()).copied().unwrap_or(0), peaks.values().sum()]
        .map(|kibibytes| kibibytes as f64 / 1024.0);
    println!("{label:<40} {own:5.1} MiB, or {all:.1} MiB with the supervisors");
    Ok(())
}

/// Below the runner stand at most two levels of supervisor, one outside its namespace and one in.
fn sample(pid: u32, depth: usize, peaks: &mut HashMap<u32, u64>) {
    let read = |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    if depth > 2 || (depth > 0 && !read("cmdline").contains("--supervise")) {
        return;
    }
    let status = read("status");
    peaks.extend(status.lines().find_map(|line| {
        Some((pid, line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok()?))
    }));
    for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children
            .split_whitespace()
            .flat_map(str::parse)
            .for_each(|child| sample(child, depth + 1, peaks));
    }
}
