//! The seccomp filters: the system calls that a program may not make, and those that wait for the broker.

use super::broker::calls::{self, Kind, WRITING};
use crate::exec::sys::listener::Listener;
use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use std::io;

/// No test turns on these. Runtimes try some of them, and do without.
const REFUSED: &[c_long] = &[
    // It can open sockets unseen.
    libc::SYS_io_uring_setup,
    // They use what others have shared, or keep what would outlive the test.
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semctl,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    // Parts of the kernel that a console program has no use for.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_setns,
    libc::SYS_unshare,
    libc::SYS_prlimit64,
];

/// Set in the numbers of x86-64's second set of calls, which would otherwise be a way round.
const X32: c_long = 0x4000_0000;

/// Makes those calls fail with "operation not permitted", and the broker's of these kinds too.
pub fn refuse(kinds: &[Kind]) -> io::Result<()> {
    let calls = REFUSED.iter().map(|&call| (call, None)).chain(of_kinds(kinds));
    let filter =
        filter(calls, SeccompAction::Errno(libc::EPERM as u32), false).map_err(io::Error::other)?;
    seccompiler::apply_filter(&filter).map_err(io::Error::other)
}

pub fn hold(kinds: &[Kind], every_socket: bool) -> io::Result<Listener> {
    // seccompiler has no action for this, so another is put in and then replaced.
    let mut filter =
        filter(of_kinds(kinds), SeccompAction::Trace(0), every_socket).map_err(io::Error::other)?;
    for step in &mut filter {
        if u32::from(step.code) == libc::BPF_RET && step.k == libc::SECCOMP_RET_TRACE {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    Listener::install(&filter)
}

/// Each with the argument that holds its flags, if it counts only when it opens a file for writing.
fn of_kinds(kinds: &[Kind]) -> impl Iterator<Item = (c_long, Option<u8>)> {
    calls::all().filter_map(|&(call, kind, _)| match kind {
        Kind::Opens(_) if kinds.contains(&Kind::Reads) => Some((call, None)),
        Kind::Opens(flags) if kinds.contains(&Kind::Writes) => Some((call, Some(flags))),
        _ => kinds.contains(&kind).then_some((call, None)),
    })
}

#[allow(clippy::useless_conversion, reason = "c_long is narrower on 32-bit systems")]
fn filter(
    calls: impl Iterator<Item = (c_long, Option<u8>)>,
    action: SeccompAction,
    every_socket: bool,
) -> Result<BpfProgram, BackendError> {
    let mut rules = std::collections::BTreeMap::<i64, _>::new();
    for (call, flags) in calls {
        let is_always = every_socket && call == libc::SYS_socket;
        let when = if is_always { Vec::new() } else { conditions(call, flags)? };
        rules.extend([(call.into(), when.clone()), ((call | X32).into(), when)]);
    }
    SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?
        .try_into()
}

/// The call is caught if any of them holds, or if there are none.
fn conditions(call: c_long, flags: Option<u8>) -> Result<Vec<SeccompRule>, BackendError> {
    let when = |argument: u8, test: SeccompCmpOp, value: u64| {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
        SeccompRule::new(vec![condition])
    };
    // A datagram socket, even one of a pair, can send to any named socket without connecting.
    let sends_anywhere =
        [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| when(1, MaskedEq(0xf), kind as u64));
    if let Some(flags) = flags {
        let bits = (0..32).map(|at| 1 << at).filter(|bit| u64::from(WRITING.bits()) & bit != 0);
        return bits.map(|bit| when(flags, MaskedEq(bit), bit)).collect();
    }
    let sends_kill = |argument: u8| Ok(vec![when(argument, Eq, libc::SIGKILL as u64)?]);
    match call {
        libc::SYS_kill | libc::SYS_tkill => sends_kill(1),
        libc::SYS_pidfd_send_signal | libc::SYS_rt_sigqueueinfo => sends_kill(1),
        libc::SYS_tgkill => sends_kill(2),
        libc::SYS_socketpair => sends_anywhere.into_iter().collect(),
        libc::SYS_socket => {
            let is_not_local = when(0, Ne, libc::AF_UNIX as u64);
            let sends_packets = when(1, MaskedEq(0xf), libc::SOCK_SEQPACKET as u64);
            sends_anywhere.into_iter().chain([is_not_local, sends_packets]).collect()
        }
        // Lowering the supervisor's limits would spoil the tests that come after.
        libc::SYS_prlimit64 => Ok(vec![when(0, Ne, 0)?]),
        _ => Ok(Vec::new()),
    }
}
