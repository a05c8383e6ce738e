//! Which members of an archive are unpacked. Sources come first, so that no extra file can crowd
//! them out.

use super::names::{self, depth, is_archive, is_litter, is_made_by_a_tool, is_work};
use super::sources::MAX_TOTAL;
use crate::digest::Digest;
use crate::files::MIB;
use crate::model::ArchiveProblem;
use crate::text;
use std::collections::{HashMap, HashSet};

/// These hold for all of one submission's archives together.
const MOST_BYTES: u64 = 256 * MIB;
const MOST_ENTRIES: usize = 20_000;
/// Once this many entries are unpacked, only sources and archives follow.
const MOST_WITH_EXTRAS: usize = 5000;
const MOST_PLACEHOLDERS: usize = 200;
/// File systems take 255 bytes.
const LONGEST_NAME: usize = 240;

pub struct Member {
    /// With `/` between its parts, and at the end of a folder's.
    pub name: String,
    pub size: u64,
}

/// Each name lies inside the folder that is unpacked to.
#[derive(Clone)]
pub enum Choice {
    Take(String),
    LeaveOut {
        name: String,
        why: String,
    },
    /// An empty folder of this name stands for it.
    Placeholder(String),
    PassOver,
}

#[derive(Default)]
pub struct Budget {
    bytes: u64,
    entries: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Work,
    Archive,
    Extra,
}

impl Budget {
    /// Gives a choice for each member. It fails only if the sources themselves are past a limit.
    pub fn choose(&mut self, members: &[Member]) -> Result<Vec<Choice>, ArchiveProblem> {
        let names = Vec::from_iter(members.iter().map(|member| safe_name(&member.name)));
        let generated = generated_folders(&names);
        let is_wanted = |name: &str| {
            !name.is_empty()
                && !name.split_terminator('/').any(is_litter)
                && !name.match_indices('/').any(|(at, _)| generated.contains(&name[..at]))
        };
        let mut order = Vec::from_iter((0..members.len()).filter(|&at| is_wanted(&names[at])));
        order.sort_by_cached_key(|&at| (rank(&names[at]), depth(&names[at]), members[at].size));

        let mut choices = vec![Choice::PassOver; members.len()];
        // Litter leaves an empty folder of its name, so that the folder around it is still there.
        let mut placeholders = HashSet::new();
        for (at, name) in names.iter().enumerate() {
            let parts = Vec::from_iter(name.split_terminator('/'));
            let Some(place) = parts.iter().position(|part| is_litter(part)) else { continue };
            let folder = parts[..=place].join("/") + "/";
            let is_plain = place == 0 || is_wanted(&(parts[..place].join("/") + "/"));
            if is_plain
                && placeholders.len() < MOST_PLACEHOLDERS
                && placeholders.insert(folder.clone())
            {
                choices[at] = Choice::Placeholder(folder);
            }
        }
        // That the archive is empty would be the wrong thing to say.
        let is_own_work = |name: &String| is_work(name) && !name.contains("__MACOSX/");
        if !order.iter().any(|&at| rank(&names[at]) != Rank::Extra)
            && let Some(at) = names.iter().position(is_own_work)
        {
            let why = "it lies in a hidden folder or in one that a tool made".into();
            choices[at] = Choice::LeaveOut { name: "the source".into(), why };
        }
        for at in order {
            let (name, size, rank) = (names[at].clone(), members[at].size, rank(&names[at]));
            // A name brings all the folders above it, so a deep one counts for more.
            self.entries += 1 + depth(&name) / 8;
            if self.entries > MOST_ENTRIES && rank != Rank::Extra {
                return Err(ArchiveProblem::TooManyFiles { most: MOST_ENTRIES });
            }
            if self.entries > MOST_WITH_EXTRAS && rank == Rank::Extra {
                let why = format!("the archive holds more than {MOST_WITH_EXTRAS} files");
                choices[at] = Choice::LeaveOut { name, why };
                break;
            }
            let has_room = self.bytes.saturating_add(size) <= MOST_BYTES;
            if !has_room && rank == Rank::Work {
                return Err(ArchiveProblem::TooLarge { most: MOST_BYTES });
            }
            choices[at] = if !has_room {
                let why = format!("past the limit of {} that is unpacked", text::size(MOST_BYTES));
                Choice::LeaveOut { name, why }
            } else if rank == Rank::Extra && size > MAX_TOTAL {
                // No build could take it.
                let why = format!("larger than the limit of {}", text::size(MAX_TOTAL));
                Choice::LeaveOut { name, why }
            } else {
                self.bytes += size;
                Choice::Take(name)
            };
        }
        Ok(choices)
    }
}

fn rank(name: &str) -> Rank {
    if is_work(name) {
        Rank::Work
    } else if is_archive(name) {
        Rank::Archive
    } else {
        Rank::Extra
    }
}

/// A name that the file system takes, and that cannot lead outside. What would have goes in a folder
/// of its own, where it overwrites nothing.
fn safe_name(name: &str) -> String {
    let inside = names::join("", name.trim_start_matches('/')).unwrap_or_else(|| {
        let parts = name.split('/').filter(|part| !["", ".", ".."].contains(part));
        format!("outside/{}", Vec::from_iter(parts).join("/"))
    });
    let parts = Vec::from_iter(inside.split_terminator('/').map(shortened)).join("/");
    if name.ends_with('/') && !parts.is_empty() { parts + "/" } else { parts }
}

/// It keeps its end, which says what kind of file it is.
fn shortened(part: &str) -> String {
    if part.len() <= LONGEST_NAME {
        return part.replace('\0', "_");
    }
    let end = (part.len() - LONGEST_NAME / 2..).find_map(|at| part.get(at..)).unwrap_or_default();
    Digest::default().add(part).finish() + &end.replace('\0', "_")
}

fn generated_folders(names: &[String]) -> HashSet<&str> {
    let mut contents: HashMap<&str, HashSet<&str>> = HashMap::new();
    for name in names {
        for (at, _) in name.match_indices('/') {
            let entry = name[at + 1..].split_terminator('/').next();
            contents.entry(&name[..at]).or_default().extend(entry);
        }
    }
    contents.retain(|_, inside| is_made_by_a_tool(&Vec::from_iter(inside.iter().copied())));
    contents.into_keys().collect()
}
