//! A thread of the supervisor that answers the system calls which the kernel's rules alone would get
//! wrong. It does for a program what is harmless, and notes what it refuses, so that a refusal is
//! never taken for the program's mistake.

mod caller;
pub mod calls;
mod paths;
mod policy;
mod sockets;
mod test_folders;

use crate::exec::sys::listener::{Held, Listener};
use crate::model::{Denial, Seen};
use crate::parallel::lock;
use caller::Caller;
use calls::{Call, Kind};
use policy::Answer;
pub use policy::Policy;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketType};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};

pub struct Broker {
    listener: Arc<Listener>,
    policy: Arc<Mutex<Policy>>,
    has_lost_a_call: Arc<AtomicBool>,
}

impl Broker {
    /// `install` puts this thread under the filter. The broker's own thread is started first, and so
    /// stays free of it.
    pub fn start(
        policy: Policy,
        install: impl FnOnce() -> io::Result<Listener>,
    ) -> io::Result<Self> {
        let policy = Arc::new(Mutex::new(policy));
        let (sender, receiver) = mpsc::channel::<Arc<Listener>>();
        let has_lost_a_call = Arc::<AtomicBool>::default();
        let theirs = (policy.clone(), has_lost_a_call.clone());
        std::thread::Builder::new().spawn(move || {
            if let Ok(listener) = receiver.recv() {
                serve(&listener, &theirs.0, &theirs.1);
            }
        })?;
        let listener = Arc::new(install()?);
        sender.send(listener.clone()).map_err(io::Error::other)?;
        // The first number is a random one.
        make_a_held_call();
        Ok(Self { listener, policy, has_lost_a_call })
    }

    /// All that the next program may read.
    pub fn set_reach(&self, reach: Arc<[PathBuf]>) {
        lock(&self.policy).reach = reach;
    }

    /// Until the broker has received a call, a signal can make it fail with EINTR. Such a call leaves
    /// only a gap in the numbers, so we make one of our own to show any gap at the end.
    pub fn has_lost_a_call(&self) -> bool {
        make_a_held_call();
        self.has_lost_a_call.swap(false, Ordering::SeqCst)
    }

    /// Since the last time that it was asked.
    pub fn take_seen(&self) -> Seen {
        lock(&self.policy).take_seen()
    }

    /// A program that waits for the broker is not asleep, and that time is not its own.
    pub fn is_busy(&self) -> bool {
        let mut waiting = [PollFd::new(&*self.listener, PollFlags::IN | PollFlags::OUT)];
        poll(&mut waiting, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }
}

/// Every filter holds this one, and the kernel then refuses it.
fn make_a_held_call() {
    let _ = rustix::net::socket(AddressFamily::UNSPEC, SocketType::STREAM, None);
}

fn serve(listener: &Listener, policy: &Mutex<Policy>, has_lost_a_call: &AtomicBool) {
    let mut next_id = None;
    loop {
        match listener.receive() {
            Ok(call) => {
                if next_id.replace(call.id.wrapping_add(1)).is_some_and(|next| next != call.id) {
                    has_lost_a_call.store(true, Ordering::SeqCst);
                }
                // The supervisor's own calls go through at once, since it may be holding the lock.
                let is_own = call.thread == std::process::id();
                let answer =
                    if is_own { Ok(None) } else { answer(&mut lock(policy), listener, &call) };
                listener.answer(&call, answer);
            }
            // A signal came, or the caller has died.
            Err(Errno::INTR | Errno::NOENT) => {}
            // Every held call would wait for ever. The runner reports the closed link.
            Err(_) => std::process::exit(1),
        }
    }
}

fn answer(policy: &mut Policy, listener: &Listener, held: &Held) -> Answer {
    let (_, kind, decode) =
        calls::all().find(|(number, ..)| *number == held.number).ok_or(Errno::NOSYS)?;
    if *kind == Kind::Kills {
        policy.seen.sent_kill = Some(true);
    }
    let Some(caller) = Caller::of(listener, held, &policy.proc) else {
        // The program, or the system, keeps its memory from us.
        if !matches!(kind, Kind::Connects | Kind::Describes) {
            return Ok(None);
        }
        policy.deny(Denial::Unnamed);
        return Err(Errno::PERM);
    };
    match decode(held.args) {
        Call::File(name, action) => policy.on_file(&caller, name, action),
        Call::Rename(from, to, flags) => policy.on_move(&caller, [from, to], Some(flags)),
        Call::Link(from, to) => policy.on_move(&caller, [from, to], None),
        // Programs that copy files are used to file systems that have none.
        Call::SetAttribute => Err(Errno::NOTSUP),
        Call::Socket { family, kind } => policy.on_socket(&caller, family, kind),
        Call::Bind(address) => policy.on_bind(&caller, &address),
        Call::Connect(address) => policy.on_connect(&caller, &address),
        Call::Kill => Ok(None),
        Call::Sharing => {
            policy.deny(Denial::Sharing);
            Err(Errno::PERM)
        }
    }
}
