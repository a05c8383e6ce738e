//! Giving up root, whom the kernel's limit on processes does not bind.

use crate::exec::layout::{HOME, USER, WRITABLE};
use rustix::process::{Gid, Pid, Uid, getegid, geteuid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The start of a range of user ids that distributions leave unassigned.
const UNASSIGNED: u32 = 0x7000_0000;
const NOBODY: u32 = 65534;

fn own_id(outer_pid: Pid) -> u32 {
    UNASSIGNED + outer_pid.as_raw_nonzero().get() as u32
}

/// Writes lists of users and of groups in `top`, in which all that programs might end up running as
/// have a name. Gives each with the system's list that it is to stand for.
pub fn name(top: &Path, outer_pid: Pid) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let others = if geteuid().is_root() { vec![own_id(outer_pid), NOBODY] } else { Vec::new() };
    let mut named = Vec::from_iter(others.into_iter().map(|id| (id, id)));
    named.push((geteuid().as_raw(), getegid().as_raw()));
    let users =
        named.iter().map(|(user, group)| format!("{USER}:x:{user}:{group}::{HOME}:/bin/sh\n"));
    let groups = named.iter().map(|(_, group)| format!("{USER}:x:{group}:\n"));
    let write = |(name, ours): (&str, String)| {
        let (own, real) = (top.join(name), Path::new("/etc").join(name));
        // Our lines come first, so that they win over the user's real name.
        fs::write(&own, [ours.into_bytes(), fs::read(&real)?].concat())?;
        Ok((own, real))
    };
    [("passwd", users.collect()), ("group", groups.collect())].into_iter().map(write).collect()
}

/// Becomes a user that no other supervisor shares, and says whether that was possible.
///
/// Unless it `obeys_modes`, one capability stays: to pass file permissions, since root's
/// interpreter may well live in /root. What a program can reach is decided by Landlock instead.
pub fn leave_root(top: &Path, outer_pid: Pid, obeys_modes: bool) -> io::Result<bool> {
    let own = own_id(outer_pid);
    let wanted = if obeys_modes { CapabilitySet::empty() } else { CapabilitySet::DAC_OVERRIDE };
    let kept = thread::capabilities(None)?.permitted & wanted;
    // Without this bit, `access` would ignore the capability and a change of user would drop it.
    let set_bit = || thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP);
    let may_switch = obeys_modes || (!kept.is_empty() && set_bit().is_ok());
    let switch_to = |id: u32| -> io::Result<()> {
        let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
        for name in WRITABLE {
            std::os::unix::fs::chown(top.join(name), Some(id), Some(id))?;
        }
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(group, group, group)?;
        Ok(thread::set_thread_res_uid(user, user, user)?)
    };
    // A container may map only the first 65,536 ids, or none but root's.
    let user = [own, NOBODY].into_iter().find(|&id| may_switch && switch_to(id).is_ok());
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: kept };
    thread::set_capabilities(None, sets)?;
    if user.is_some() && !obeys_modes {
        thread::configure_capability_in_ambient_set(kept, true)?;
    }
    Ok(user == Some(own))
}
