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
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

pub struct Broker {
    listener: Listener,
    policy: Mutex<Policy>,
    has_lost_a_call: AtomicBool,
    /// What /proc says of the broker's own thread.
    status: OnceLock<File>,
    /// What `sleeps` gave when it was last known that no call had been lost.
    sleeps_before: Mutex<Option<u64>>,
}

impl Broker {
    /// `install` puts this thread under the filter. The broker's own thread is started first, and so
    /// stays free of it.
    pub fn start(
        policy: Policy,
        install: impl FnOnce() -> io::Result<Listener>,
    ) -> io::Result<Arc<Self>> {
        let (sender, receiver) = mpsc::channel::<Arc<Self>>();
        std::thread::Builder::new().spawn(move || receiver.recv().map(|broker| broker.serve()))?;
        let (listener, policy) = (install()?, Mutex::new(policy));
        let (has_lost_a_call, status, sleeps_before) = Default::default();
        let broker = Arc::new(Self { listener, policy, has_lost_a_call, status, sleeps_before });
        sender.send(broker.clone()).map_err(io::Error::other)?;
        // The first number is a random one.
        make_a_held_call();
        Ok(broker)
    }

    fn serve(&self) {
        let (listener, supervisor) = (&self.listener, std::process::id());
        let _ = File::open("/proc/thread-self/status").map(|file| self.status.set(file));
        let mut next_id = None;
        loop {
            let call = match listener.receive() {
                Ok(call) => call,
                // A signal came, or the caller has died.
                Err(Errno::INTR | Errno::NOENT) => continue,
                // Every held call would wait for ever. The runner reports the closed link.
                Err(_) => std::process::exit(1),
            };
            // The kernel numbers a filter's calls one after another.
            if next_id.replace(call.id.wrapping_add(1)).is_some_and(|next| next != call.id) {
                self.has_lost_a_call.store(true, Ordering::SeqCst);
            }
            // The supervisor's own calls go through at once, since it may be holding the lock.
            let is_own = call.pid == supervisor;
            let answer =
                if is_own { Ok(None) } else { answer(&mut lock(&self.policy), listener, &call) };
            listener.answer(&call, answer);
        }
    }

    /// All that the next program may read.
    pub fn set_reach(&self, reach: Arc<[PathBuf]>) {
        lock(&self.policy).reach = reach;
    }

    /// Until the broker has received a call, a signal can make it fail with EINTR. Such a call leaves
    /// only a gap in the numbers, so we make one of our own to show any gap at the end.
    pub fn has_lost_a_call(&self) -> bool {
        // Any held call wakes the broker. Most programs make none, and ours would slow a short test by a twentieth.
        let before = *lock(&self.sleeps_before);
        if before.is_some() && before == self.sleeps() {
            return false;
        }
        *lock(&self.sleeps_before) = None;
        make_a_held_call();
        self.has_lost_a_call.swap(false, Ordering::SeqCst)
    }

    pub fn prepare_for_a_run(&self) {
        let mut before = lock(&self.sleeps_before);
        *before = before.or_else(|| self.sleeps());
    }

    /// How often the broker has gone to sleep, if it is asleep now. The file gives its state first, so a
    /// broker that wakes while it is read is either seen awake or has slept once more.
    fn sleeps(&self) -> Option<u64> {
        let mut status = [0; 4096];
        let length = self.status.get()?.read_at(&mut status, 0).ok()?;
        let (_, rest) = str::from_utf8(&status[..length]).ok()?.split_once("\nState:\tS")?;
        rest.split_once("\nvoluntary_ctxt_switches:\t")?.1.split_once('\n')?.0.parse().ok()
    }

    /// Since the last time that it was asked.
    pub fn take_seen(&self) -> Seen {
        lock(&self.policy).take_seen()
    }

    /// A program that waits for the broker is not asleep, and that time is not its own.
    pub fn is_busy(&self) -> bool {
        let mut waiting = [PollFd::new(&self.listener, PollFlags::IN | PollFlags::OUT)];
        poll(&mut waiting, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }
}

/// Every filter holds this one, and the kernel then refuses it.
fn make_a_held_call() {
    let _ = rustix::net::socket(AddressFamily::UNSPEC, SocketType::STREAM, None);
}

fn answer(policy: &mut Policy, listener: &Listener, held: &Held) -> Answer {
    let number = libc::c_long::from(held.data.nr);
    let (_, kind, decode) = calls::all().find(|call| call.0 == number).ok_or(Errno::NOSYS)?;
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
    match decode(held.data.args) {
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
