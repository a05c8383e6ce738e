//! Whose a file or a folder is, by the name that a course system gave it.

use super::sakai;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
    Sakai,
}

#[derive(Debug, PartialEq)]
pub struct Owner<'a> {
    pub system: System,
    pub student: String,
    pub id: Option<&'a str>,
    /// The student's own name for it. It is empty for what the system itself wrote.
    pub file: &'a str,
    /// Canvas numbers each upload, and says which came late.
    pub upload: Option<u64>,
    pub is_late: bool,
    /// Blackboard and Brightspace give each attempt's time.
    pub attempt: Option<String>,
}

impl<'a> Owner<'a> {
    fn new(system: System, student: &str, id: Option<&'a str>, file: &'a str) -> Self {
        let student = student.into();
        Self { system, student, id, file, upload: None, is_late: false, attempt: None }
    }
}

/// Any part of a name may hold underscores and digits, so the rest of the export has to tell
/// where one part ends.
pub struct Reader<'a> {
    program: &'a str,
    /// What all of Blackboard's names start with, if they are of several students.
    title: Option<&'a str>,
    /// Whether more names are like Blackboard's than like Canvas's. Only then does a time in a name
    /// mark an attempt after any word, since a student may put one in a file's name too.
    is_blackboard: bool,
    /// A user's id and an upload's, from the middle of those of Canvas's names that are clear.
    typical: Option<[u64; 2]>,
}

impl<'a> Reader<'a> {
    pub fn new(names: &[&'a str], program: &'a str) -> Self {
        let (timed, untimed): (Vec<&str>, Vec<&str>) =
            names.iter().partition(|name| attempt(name, true).is_some());
        let is_numbered = |name: &&&str| !pairs(&Vec::from_iter(name.split('_'))).is_empty();
        let is_blackboard = timed.len() > untimed.iter().filter(is_numbered).count();
        let starts = timed.iter().filter_map(|name| Some(attempt(name, is_blackboard)?.0));
        let title = shared_title(&Vec::from_iter(starts));
        let mut clear = Vec::new();
        for name in names {
            if let [(_, numbers)] = pairs(&Vec::from_iter(name.split('_')))[..] {
                clear.push(numbers);
            }
        }
        clear.sort_unstable();
        Self { program, title, is_blackboard, typical: clear.get(clear.len() / 2).copied() }
    }

    pub fn owner<'n>(&self, name: &'n str, is_folder: bool) -> Option<Owner<'n>> {
        let owner = moodle(name).or_else(|| from_brightspace(name, is_folder));
        if is_folder {
            return owner;
        }
        owner
            .or_else(|| from_sakai(name))
            .or_else(|| self.blackboard(name))
            .or_else(|| self.canvas(name))
    }

    /// `Assignment_username_attempt_2026-03-01-16-59-03_file`, or `.txt` for its receipt.
    fn blackboard<'n>(&self, name: &'n str) -> Option<Owner<'n>> {
        let (start, time, file) = attempt(name, self.is_blackboard)?;
        let by_title = self.title.and_then(|title| start.strip_prefix(title));
        let user = by_title.or_else(|| start.rsplit('_').next())?;
        let owner = Owner::new(System::Blackboard, user, Some(user), file);
        Some(Owner { attempt: Some(time.into()), ..owner })
    }

    /// `name[_LATE]_USERID_ATTACHMENTID_file`, or `[LATE_]anon_ID_ATTACHMENTID_file`. A text or a
    /// link has no attachment.
    fn canvas<'n>(&self, name: &'n str) -> Option<Owner<'n>> {
        let parts = Vec::from_iter(name.split('_'));
        let is_late = |at: usize| parts[at].eq_ignore_ascii_case("late");
        let last = parts.len() - 1;
        let is_entry = ["text.html", "link.html"].contains(&parts[last]);
        let anonymous = usize::from(is_late(0)) + 1;
        let is_anonymous = anonymous < last
            && parts[anonymous - 1] == "anon"
            && !is_late(anonymous)
            && (is_entry || anonymous + 1 < last && number(parts[anonymous + 1]).is_some());
        // What follows LATE, and then what looks most like the others, is the likeliest.
        let unlikeness = |&(at, numbers): &(usize, [u64; 2])| {
            let digits = |number: u64| number.max(1).ilog10();
            let from_typical = self.typical.map_or(u32::from(numbers[0] < 100), |typical| {
                (0..2).map(|part| digits(numbers[part]).abs_diff(digits(typical[part]))).sum()
            });
            (!is_late(at - 1), parts[at + 1] == self.program, from_typical)
        };
        let of_entry =
            || (is_entry && last > 1 && number(parts[last - 1]).is_some()).then(|| last - 1);
        let at = match pairs(&parts).into_iter().min_by_key(unlikeness) {
            _ if is_anonymous => anonymous,
            // A number that ends the student's name can pass for an id, with theirs as its upload.
            Some((at, [user, _]))
                if !is_entry || user >= 100 || self.typical.is_some_and(|one| one[0] < 100) =>
            {
                at
            }
            other => of_entry().or(other.map(|(at, _)| at))?,
        };
        let upload = number(parts[at + 1]).filter(|_| at + 1 < last);
        let file = name.splitn(at + 2 + usize::from(upload.is_some()), '_').last()?;
        let late_after = at > 1 && is_late(at - 1);
        let student = if is_anonymous {
            "anon".into()
        } else {
            parts[..at - usize::from(late_after)].join("_")
        };
        let is_late = late_after || (is_anonymous && is_late(0));
        let owner = Owner::new(System::Canvas, &student, Some(parts[at]), file);
        Some(Owner { upload, is_late, ..owner })
    }
}

/// The longest run of whole words that they all start with. There is no telling if all are the same.
fn shared_title<'a>(starts: &[&'a str]) -> Option<&'a str> {
    let first = *starts.first().filter(|first| starts.iter().any(|other| other != *first))?;
    let mut titles = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    titles.find(|title| starts.iter().all(|other| other.starts_with(title)))
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// Each place where two numbers stand together, between a name and a file.
fn pairs(parts: &[&str]) -> Vec<(usize, [u64; 2])> {
    let places = 1..parts.len().saturating_sub(2);
    places.filter_map(|at| Some((at, [number(parts[at])?, number(parts[at + 1])?]))).collect()
}

/// What comes before `_attempt_`, the time, and the file. The word is in the user's language.
fn attempt(name: &str, takes_any_word: bool) -> Option<(&str, &str, &str)> {
    const SHAPE: &str = "0000-00-00-00-00-00";
    name.match_indices('_').find_map(|(at, _)| {
        let (time, rest) = name[at + 1..].split_at_checked(SHAPE.len())?;
        if time.replace(|letter: char| letter.is_ascii_digit(), "0") != SHAPE {
            return None;
        }
        let (start, word) = name[..at].rsplit_once('_')?;
        let file = if rest == ".txt" { "" } else { rest.strip_prefix('_')? };
        let is_attempt = word == "attempt" || (takes_any_word && start.contains('_'));
        is_attempt.then_some((start, time, file))
    })
}

fn from_sakai(name: &str) -> Option<Owner<'_>> {
    let (owner, file) = sakai::owner_and_file(name)?;
    let (student, id) = sakai::student(owner);
    Some(Owner::new(System::Sakai, student, id, file))
}

/// `Full Name_123_assignsubmission_file`, then `_` and the file's name if the export is flat.
/// The default group has no number.
fn moodle(name: &str) -> Option<Owner<'_>> {
    let (owner, rest) = name.split_once("_assignsubmission_")?;
    let numbered = owner.rsplit_once('_').filter(|(_, id)| number(id).is_some());
    let (student, id) = numbered.map_or((owner, None), |(student, id)| (student, Some(id)));
    Some(Owner::new(System::Moodle, student, id, rest.split_once('_').map_or("", |(_, file)| file)))
}

/// Brightspace's names are `1001-77 - Full Name - Mar 1, 2026 459 PM` for the folder of one upload,
/// and then ` - file` if the export is flat. 1001 is the student, and 77 the assignment.
fn from_brightspace(name: &str, is_folder: bool) -> Option<Owner<'_>> {
    let (numbers, rest) = name.split_once(" - ")?;
    let (id, assignment) = numbers.split_once('-')?;
    if !is_digits(id) || !is_digits(assignment) {
        return None;
    }
    // The student's name and the file's may hold dashes too, so the time is found by its year.
    for (at, dash) in rest.match_indices("- ") {
        let after = &rest[at + dash.len()..];
        let (time, file) = after.split_once("- ").unwrap_or((after, ""));
        let runs = time.split(|letter: char| !letter.is_ascii_digit());
        let numbers = Vec::from_iter(runs.filter(|run| !run.is_empty()));
        let has_year = numbers.iter().any(|number| number.len() == 4 && number.starts_with("20"));
        if has_year && numbers.len() >= 3 {
            let mut owner = Owner::new(System::Brightspace, rest[..at].trim(), Some(id), file);
            owner.attempt = Some(with_colon(time));
            return (is_folder || !file.is_empty()).then_some(owner);
        }
    }
    None
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A file's name cannot hold a colon. The clock is the last word that starts with a digit: `459`, `1659` or `4_59`.
fn with_colon(time: &str) -> String {
    let mut words = Vec::from_iter(time.split_whitespace().map(String::from));
    let is_numeric = |word: &&mut String| word.starts_with(|first: char| first.is_ascii_digit());
    if let Some(clock) = words.iter_mut().rfind(is_numeric) {
        *clock = clock.replace('_', ":");
        if is_digits(clock) && clock.len() > 2 {
            clock.insert(clock.len() - 2, ':');
        }
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &[&str]) -> String {
        let reader = Reader::new(names, "2048");
        let line = |name: &&str| match reader.owner(name, false) {
            Some(Owner { student, id, file, is_late, .. }) => {
                format!(
                    "{student} | {} | {file}{}\n",
                    id.unwrap_or("-"),
                    if is_late { " | late" } else { "" }
                )
            }
            None => "nobody's\n".into(),
        };
        names.iter().map(line).collect()
    }

    #[test]
    fn each_name_finds_its_student_and_its_file() {
        let names = [
            "Ann de_la Cruz_123_assignsubmission_file_my_2048.c",
            "Default group_assignsubmission_file_2048.c",
            "leeann_4567_89012_2048.c",
            "leeann_LATE_4567_89013_2048_v2.c",
            "leeann_4567_89014_1_main.c",
            "Group_1_4568_89015_2048.c",
            "Group_101_4569_89016_2048 (1)-1.c",
            "anon_a1B2c_89017_2048.c",
            "LATE_anon_12345_89018_2048.c",
            "anon_xYz12_text.html",
            "ngbo_LATE_4570_link.html",
            "Group_2_4571_text.html",
            "ngbo_4570_89019_text.html",
            "HW_1_2_ann_lee_attempt_2026-03-01-16-59-03_my_2048.c",
            "HW_1_2_bo_attempt_2026-03-01-16-59-03.txt",
            "notes_1.txt",
        ];
        insta::assert_snapshot!(read(&names), @"
        Ann de_la Cruz | 123 | my_2048.c
        Default group | - | 2048.c
        leeann | 4567 | 2048.c
        leeann | 4567 | 2048_v2.c | late
        leeann | 4567 | 1_main.c
        Group_1 | 4568 | 2048.c
        Group_101 | 4569 | 2048 (1)-1.c
        anon | a1B2c | 2048.c
        anon | 12345 | 2048.c | late
        anon | xYz12 | text.html
        ngbo | 4570 | link.html | late
        Group_2 | 4571 | text.html
        ngbo | 4570 | text.html
        ann_lee | ann_lee | my_2048.c
        bo | bo | 
        nobody's
        ");
    }

    #[test]
    fn a_name_by_itself_is_read_as_well_as_it_can_be() {
        let names = [
            "Group_1_456_789_2048.c",
            "lee_12_345_2048_final.c",
            "Lab_2_ann_attempt_2026-03-01-16-59-03_2048.c",
        ];
        insta::assert_snapshot!(names.map(|name| read(&[name])).concat(), @"
        Group_1 | 456 | 2048.c
        lee | 12 | 2048_final.c
        ann | ann | 2048.c
        ");
    }
}
