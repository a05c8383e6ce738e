//! The supervisor's descendants, through Linux's /proc. Any of them may vanish as we read.

use super::usage::Usage;
use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

fn numbered_entries(folder: &str) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// The fields of a `stat` file from the state on. The name before them is the program's to choose.
fn stat(path: &str) -> Vec<String> {
    let bytes = fs::read(path).unwrap_or_default();
    let after_name = bytes.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    String::from_utf8_lossy(after_name).split_whitespace().map(String::from).collect()
}

/// Each thread's folder and state letter.
pub fn threads(pid: i32) -> impl Iterator<Item = (String, char)> {
    numbered_entries(&format!("/proc/{pid}/task")).into_iter().filter_map(move |thread| {
        let folder = format!("/proc/{pid}/task/{thread}");
        state(&folder).map(|state| (folder, state))
    })
}

pub fn state(thread_folder: &str) -> Option<char> {
    stat(&format!("{thread_folder}/stat")).first()?.chars().next()
}

/// Whether a thread in this state is running, or would be if a processor or the disk were free.
pub fn is_runnable(state: char) -> bool {
    matches!(state, 'R' | 'D')
}

pub fn descendants() -> Vec<i32> {
    // Not every kernel lists a thread's children. Then every process must name its parent.
    let mut by_parent: Option<HashMap<i32, Vec<i32>>> = None;
    if !Path::new("/proc/thread-self/children").exists() {
        let by_parent = by_parent.insert(HashMap::new());
        for pid in numbered_entries("/proc") {
            let parent =
                stat(&format!("/proc/{pid}/stat")).get(1).and_then(|field| field.parse().ok());
            by_parent.entry(parent.unwrap_or(0)).or_default().push(pid);
        }
    }
    let mut found = vec![getpid().as_raw_nonzero().get()];
    let mut visited = 0;
    while let Some(&pid) = found.get(visited) {
        visited += 1;
        if let Some(by_parent) = &mut by_parent {
            found.extend(by_parent.remove(&pid).unwrap_or_default());
            continue;
        }
        for thread in numbered_entries(&format!("/proc/{pid}/task")) {
            let children = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children"))
                .unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<i32>().ok()));
        }
    }
    found.split_off(1)
}

pub fn kill_descendants() {
    if getpid().is_init() {
        // This is kill(-1): everything in our own namespace, too fast for a fork to slip through.
        let _ = kill_process_group(Pid::INIT, Signal::KILL);
        return;
    }
    for pid in descendants().into_iter().filter_map(Pid::from_raw) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Of all descendants but the `others`.
pub fn usage(program: i32, memory_limit: u64, others: &[i32]) -> Usage {
    let mut usage = Usage::default();
    let mut resident = Vec::new();
    for pid in descendants().into_iter().filter(|pid| !others.contains(pid)) {
        let fields = stat(&format!("/proc/{pid}/stat"));
        // proc(5) numbers the state as field 3.
        let field = |number: usize| {
            fields.get(number - 3).and_then(|field| field.parse::<u64>().ok()).unwrap_or(0)
        };
        let ticks: u64 = (14..=17).map(field).sum();
        usage.cpu += Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        let mut live_thread = None;
        for (folder, state) in threads(pid) {
            usage.tasks += 1;
            usage.is_runnable |= is_runnable(state);
            live_thread = live_thread.or((state != 'Z').then_some(folder));
        }
        // A process whose first thread has ended shows no memory or files of its own.
        let Some(folder) = live_thread else {
            // A program that has just ended must not be taken for one that sleeps.
            usage.is_runnable |= pid == program;
            continue;
        };
        for fd in numbered_entries(&format!("{folder}/fd")) {
            let open = fs::metadata(format!("{folder}/fd/{fd}")).ok();
            let unlinked = open.filter(|file| file.is_file() && file.nlink() == 0);
            usage.unlinked += unlinked.map_or(0, |file| file.len());
        }
        resident.push((kibibytes(&format!("{folder}/status"), "VmRSS:").unwrap_or(0), folder));
    }
    usage.memory = resident.iter().map(|(bytes, _)| bytes).sum();
    if usage.memory > memory_limit && resident.len() > 1 {
        // Forked processes share pages. Counting each once is slow, so it waits until it matters.
        let share = |(bytes, folder): &(u64, String)| {
            kibibytes(&format!("{folder}/smaps_rollup"), "Pss:").unwrap_or(*bytes)
        };
        usage.memory = resident.iter().map(share).sum();
    }
    usage
}

/// The bytes in a line such as `VmRSS: 12 kB`.
pub fn kibibytes(path: &str, label: &str) -> Option<u64> {
    Some(number(path, label)? * 1024)
}

pub fn number(path: &str, label: &str) -> Option<u64> {
    let bytes = fs::read(path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    value.split_whitespace().next()?.parse().ok()
}
