//! The system calls that a program may not make. They fail with "operation not permitted".

use libc::c_long;
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::collections::BTreeMap;
use std::error::Error;

const ALWAYS: &[c_long] = &[
    // The network, local services included. io_uring can open sockets unseen.
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    // Memory that no process is charged for, or that would outlive the test.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semctl,
    libc::SYS_mq_open,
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
];

/// Changes by path that Landlock, or its older versions, would let through.
const METADATA: &[c_long] = &[
    libc::SYS_fchmodat,
    452, // fchmodat2
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    463, // setxattrat
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    466, // removexattrat
    libc::SYS_truncate,
];

#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// Set in the numbers of x86-64's second set of calls, which would otherwise be a way round.
const X32: c_long = 0x4000_0000;

#[allow(clippy::useless_conversion, reason = "c_long is narrower on 32-bit systems")]
pub fn restrict(owns_outside_files: bool) -> Result<(), Box<dyn Error>> {
    let when = |argument: u8, width: SeccompCmpArgLen, test: SeccompCmpOp, value: u64| {
        SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value)?])
    };
    let mut denied: Vec<(c_long, Vec<SeccompRule>)> =
        ALWAYS.iter().map(|&call| (call, Vec::new())).collect();
    // One of a pair of datagram sockets can still send to any named socket.
    let pair_of = |kind: i32| when(1, SeccompCmpArgLen::Dword, MaskedEq(0xf), kind as u64);
    denied.push((libc::SYS_socketpair, vec![pair_of(libc::SOCK_DGRAM)?, pair_of(libc::SOCK_RAW)?]));
    // Lowering the supervisor's limits would spoil the tests that come after.
    denied.push((libc::SYS_prlimit64, vec![when(0, SeccompCmpArgLen::Dword, Ne, 0)?]));
    if owns_outside_files {
        denied.extend(METADATA.iter().chain(OLD_METADATA).map(|&call| (call, Vec::new())));
        denied.push((libc::SYS_utimensat, vec![when(1, SeccompCmpArgLen::Qword, Ne, 0)?]));
    }
    let both_sets =
        denied.into_iter().flat_map(|(call, rules)| [(call, rules.clone()), (call | X32, rules)]);
    let rules: BTreeMap<i64, _> = both_sets.map(|(call, rules)| (call.into(), rules)).collect();
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
