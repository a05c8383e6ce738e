//! Timing in pairs, and peak memory.

use crate::cargo;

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

/// Prints the runner's peak resident memory, and the most that the peaks of it and its live
/// supervisors ever add up to.
pub fn print_memory(label: &str, command: &mut Command, status: i32) -> io::Result<()> {
    let mut runner = command.stdout(Stdio::null()).spawn()?;
    let (mut own, mut all) = (0, 0);
    while runner.try_wait()?.is_none() {
        (own, all) = (own.max(peak(runner.id())), all.max(family_peak(runner.id(), 0)));
        std::thread::sleep(Duration::from_millis(2));
    }
    if runner.wait()?.code() != Some(status) {
        return Err(io::Error::other(format!("{command:?} did not exit with {status}")));
    }
    let [own, all] = [own, all].map(|kibibytes| kibibytes as f64 / 1024.0);
    println!("{label:<40} {own:5.1} MiB, or {all:.1} MiB with the supervisors");
    Ok(())
}

fn read(pid: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn peak(pid: u32) -> u64 {
    let status = read(pid, "status");
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
        .unwrap_or(0)
}

/// Below the runner stand at most two levels of supervisor, one outside its namespace and one in.
fn family_peak(pid: u32, depth: usize) -> u64 {
    if depth > 2 || (depth > 0 && !read(pid, "cmdline").contains("--supervise")) {
        return 0;
    }
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    peak(pid)
        + children
            .split_whitespace()
            .flat_map(str::parse)
            .map(|child| family_peak(child, depth + 1))
            .sum::<u64>()
}
