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

pub struct Rules {
    pub ruleset: OwnedFd,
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
    /// Each terminal is a new device, so its ruleset cannot be kept.
    for_terminal: Option<Rules>,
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
        Some(Self {
            can_move: setup.features.moves && strict().handle_access(AccessFs::Refer).is_ok(),
            top: setup.seen_top().into(),
            secrets,
            system,
            cache: HashMap::new(),
            for_terminal: None,
        })
    }

    pub fn stops_signals(&self) -> bool {
        strict().scope(Scope::Signal).is_ok()
    }

    pub fn rules(&mut self, readable: &Readable, terminal: Option<&Path>) -> io::Result<&Rules> {
        if terminal.is_some() {
            let rules = self.build(readable, terminal)?;
            return Ok(self.for_terminal.insert(rules));
        }
        if !self.cache.contains_key(readable) {
            if self.cache.len() == MOST_CACHED {
                self.cache.clear();
            }
            self.cache.insert(readable.clone(), self.build(readable, None)?);
        }
        Ok(&self.cache[readable])
    }

    fn build(&self, readable: &Readable, terminal: Option<&Path>) -> io::Result<Rules> {
        let mut extra = vec![self.top.join("program")];
        extra.extend(readable.is_everything.then(|| "/".into()));
        let mut listed = None;
        if let Some((folder, endings)) = &readable.neighbours {
            listed = folder.path().canonicalize().ok();
            listed
                .iter()
                .for_each(|folder| allow_neighbours(folder, &self.secrets, endings, &mut extra));
        }
        extra.push(self.top.join("bin"));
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
        let reads = self.system.iter().chain(&extra).map(|path| (path.as_path(), read));
        let reads =
            reads.chain(listed.iter().map(|folder| (folder.as_path(), AccessFs::ReadDir.into())));
        let devices = DEVICES
            .iter()
            .map(Path::new)
            .chain(terminal)
            .map(|path| (path, AccessFs::from_file(NEWEST)));
        let writable = WRITABLE.map(|name| self.top.join(name));
        let ruleset =
            create(reads.chain(devices).chain(writable.iter().map(|path| (path.as_path(), all))))?;
        let ruleset = ruleset.ok_or_else(|| io::Error::other("Landlock gave no ruleset"))?;
        let given = readable.paths.iter().map(|path| path.path().to_owned());
        let reach = self.system.iter().cloned().chain(extra).chain(listed).chain(given).collect();
        Ok(Rules { ruleset, reach })
    }
}

fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn create<'a>(
    rules: impl Iterator<Item = (&'a Path, BitFlags<AccessFs>)>,
) -> io::Result<Option<OwnedFd>> {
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
    Ok(ruleset.into())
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
        endings
            .iter()
            .any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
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
    let is_real = |path: &&&str| !path.starts_with("/proc") && !path.starts_with("/sys");
    SYSTEM.iter().filter(is_real).map(PathBuf::from).collect()
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|system| path.starts_with(system))
}
