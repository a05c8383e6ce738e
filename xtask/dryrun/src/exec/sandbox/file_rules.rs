//! Which files a program may open, as Landlock rulesets.

use crate::exec::layout::WRITABLE;
use crate::exec::protocol::{Readable, Setup};
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::{fs, io};
use walkdir::WalkDir;

const NEWEST: ABI = ABI::V6;
const MOST_CACHED: usize = 32;

const SYSTEM: &[&str] = &[
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/proc",
    "/sbin",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/usr",
];
const DEVICES: &[&str] =
    &["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];

#[derive(Clone)]
pub struct Rules {
    pub ruleset: Rc<OwnedFd>,
    /// What it lets a program read, also by the names that were given.
    pub reach: Arc<[PathBuf]>,
}

pub struct FileRules {
    /// Landlock before Linux 5.19 lets no file move between folders.
    pub can_move: bool,
    /// The supervisor's own folder.
    top: PathBuf,
    secrets: Vec<PathBuf>,
    system: Vec<PathBuf>,
    cache: HashMap<Readable, Rules>,
}

impl FileRules {
    /// `None` if the kernel has no Landlock.
    pub fn new(setup: &Setup, secrets: Vec<PathBuf>) -> Option<Self> {
        strict().handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).ok()?;
        let mut system = Vec::new();
        for folder in SYSTEM.iter().flat_map(fs::canonicalize) {
            if !system.iter().any(|allowed| folder.starts_with(allowed)) {
                allow_around(folder, &secrets, &mut system);
            }
        }
        let can_move = setup.features.moves && strict().handle_access(AccessFs::Refer).is_ok();
        let top = setup.seen_top().into();
        Some(Self { can_move, top, secrets, system, cache: HashMap::new() })
    }

    pub fn rules(&mut self, readable: &Readable, terminal: Option<&Path>) -> io::Result<Rules> {
        // Each terminal is a new device, so its ruleset cannot be kept.
        if terminal.is_some() {
            return self.build(readable, terminal);
        }
        if let Some(known) = self.cache.get(readable) {
            return Ok(known.clone());
        }
        if self.cache.len() == MOST_CACHED {
            self.cache.clear();
        }
        let rules = self.build(readable, None)?;
        self.cache.insert(readable.clone(), rules.clone());
        Ok(rules)
    }

    fn build(&self, readable: &Readable, terminal: Option<&Path>) -> io::Result<Rules> {
        let mut extra = vec![self.top.join("program"), self.top.join("bin")];
        extra.extend(readable.is_everything.then(|| "/".into()));
        let mut listed = None;
        if let Some((folder, endings)) = &readable.neighbours
            && let Ok(folder) = folder.path().canonicalize()
        {
            allow_neighbours(&folder, &self.secrets, endings, &mut extra);
            listed = Some(folder);
        }
        for path in readable.paths.iter().flat_map(|path| path.path().canonicalize()) {
            if path.is_file() {
                extra.push(path);
            } else if !is_system(&path)
                || self.secrets.iter().any(|secret| path.starts_with(secret))
            {
                allow_around(path, &self.secrets, &mut extra);
            }
        }
        let (read, mut all) = (AccessFs::from_read(NEWEST), AccessFs::from_all(NEWEST));
        if !self.can_move {
            all.remove(AccessFs::Refer);
        }
        let writable = WRITABLE.map(|name| self.top.join(name));
        let devices = DEVICES.iter().map(Path::new).chain(terminal);
        let mut rules = Vec::new();
        rules.extend(self.system.iter().chain(&extra).map(|path| (path.as_path(), read)));
        rules.extend(listed.as_deref().map(|folder| (folder, AccessFs::ReadDir.into())));
        rules.extend(devices.map(|path| (path, AccessFs::from_file(NEWEST))));
        rules.extend(writable.iter().map(|path| (path.as_path(), all)));
        let ruleset = create(rules)?.into();
        let given = readable.paths.iter().map(|path| path.path().to_owned());
        let reach = self.system.iter().cloned().chain(extra).chain(listed).chain(given).collect();
        Ok(Rules { ruleset, reach })
    }
}

fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Whether this kernel's Landlock keeps a program from signalling other processes.
pub fn stops_signals() -> bool {
    strict().scope(Scope::Signal).is_ok()
}

fn create(rules: Vec<(&Path, BitFlags<AccessFs>)>) -> io::Result<OwnedFd> {
    let handled = || -> Result<_, RulesetError> {
        Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST))?
            .scope(Scope::from_all(NEWEST))?
            .create()
    };
    let mut ruleset = handled().map_err(io::Error::other)?;
    for (path, access) in rules {
        // A rule dropped for want of descriptors or memory would make a right program fail.
        match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Ok(file) => {
                ruleset =
                    ruleset.add_rule(PathBeneath::new(file, access)).map_err(io::Error::other)?;
            }
            Err(error @ (Errno::MFILE | Errno::NFILE | Errno::NOMEM)) => return Err(error.into()),
            Err(_) => {}
        }
    }
    Option::from(ruleset).ok_or_else(|| io::Error::other("Landlock gave no ruleset"))
}

/// Landlock can only allow, so a folder with a secret inside is allowed entry by entry.
fn allow_around(path: PathBuf, secrets: &[PathBuf], allowed: &mut Vec<PathBuf>) {
    if secrets.contains(&path) {
        return;
    }
    if !secrets.iter().any(|secret| secret.starts_with(&path)) {
        return allowed.push(path);
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        // A link is judged by where it leads.
        if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
            allow_around(entry.path(), secrets, allowed);
        }
    }
}

/// File by file wherever a secret, or a file with one of these endings, lies below.
fn allow_neighbours(
    folder: &Path,
    secrets: &[PathBuf],
    endings: &[String],
    allowed: &mut Vec<PathBuf>,
) {
    let is_closed = |path: &Path| {
        let path = path.as_os_str().as_encoded_bytes();
        endings.iter().any(|ending| path.ends_with(ending.as_bytes()))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        match entry.file_type() {
            _ if secrets.contains(&path) => {}
            Ok(kind) if kind.is_file() && !is_closed(&path) => allowed.push(path),
            Ok(kind) if kind.is_dir() => {
                let holds_closed = || {
                    WalkDir::new(&path).into_iter().flatten().any(|entry| is_closed(entry.path()))
                };
                if secrets.iter().any(|secret| secret.starts_with(&path)) || holds_closed() {
                    allow_neighbours(&path, secrets, endings, allowed);
                } else {
                    allowed.push(path);
                }
            }
            _ => {}
        }
    }
}

/// What /etc closes to ordinary users, which must stay closed although root's programs pass file
/// permissions.
pub fn closed_system_files() -> Vec<PathBuf> {
    let (mut closed, is_root) = (Vec::new(), rustix::process::geteuid().is_root());
    let mut settings = WalkDir::new("/etc").max_depth(2).into_iter();
    while let Some(entry) = settings.next().filter(|_| is_root) {
        let Some(entry) = entry.ok().filter(|entry| !entry.file_type().is_symlink()) else {
            continue;
        };
        if entry.path().metadata().is_ok_and(|found| found.permissions().mode() & 0o004 == 0) {
            if entry.file_type().is_dir() && entry.depth() < 2 {
                settings.skip_current_dir();
            }
            closed.push(entry.into_path());
        }
    }
    closed
}

/// Those that every program can read, and that hold real files.
pub fn system_folders() -> Vec<PathBuf> {
    let is_real = |path: &PathBuf| !path.starts_with("/proc") && !path.starts_with("/sys");
    SYSTEM.iter().map(PathBuf::from).filter(is_real).collect()
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|system| path.starts_with(system))
}
