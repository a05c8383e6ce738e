//! Keeps the latest of each student's attempts, where the export gives their times.

use super::owners::System;
use super::submissions::{Piece, Submission};
use crate::class::rosters::times::Time;
use crate::model::Language;
use crate::submission;
use std::collections::{BTreeMap, BTreeSet};

pub fn keep_latest(submissions: &mut [Submission]) {
    // All the times of a download are written in one way, so they are read as one column.
    let parts = submissions.iter().flat_map(|submission| &submission.pieces);
    let texts = BTreeSet::from_iter(parts.filter_map(|piece| piece.attempt.clone()));
    let column = Time::column(texts.iter().map(|text| Some(("the export".into(), text.clone()))));
    let times = BTreeMap::from_iter(texts.into_iter().zip(column.into_iter().flatten()));
    for submission in submissions {
        let own = submission.pieces.iter().filter_map(|piece| piece.attempt.clone());
        let mut own = Vec::from_iter(BTreeSet::from_iter(own));
        let is_brightspace = submission.system == Some(System::Brightspace);
        // Blackboard's times are in order as text.
        if is_brightspace && own.len() > 1 {
            if own.iter().any(|text| times[text].moment().is_none()) {
                submission.unordered = own;
                continue;
            }
            own.sort_by_key(|text| times[text].moment().map(|moment| moment.on_the_clock()));
        }
        let parts = std::mem::take(&mut submission.pieces).into_iter();
        let (latest, earlier): (Vec<_>, Vec<_>) =
            parts.partition(|piece| piece.attempt.as_ref() == own.last());
        if is_brightspace && !earlier.is_empty() {
            submission.left_behind =
                work_in(&earlier).difference(&work_in(&latest)).cloned().collect();
        }
        submission.pieces = latest;
        submission.attempts = own.iter().map(|text| times[text].clone()).collect();
    }
}

/// The names of what may be part of a program, unlike a report or a picture.
fn work_in(parts: &[Piece]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for piece in parts {
        if !piece.entry.is_folder {
            names.extend(may_be_work(&piece.file).then(|| piece.file.clone()));
            continue;
        }
        let inside = piece.entry.entries().unwrap_or_default().into_iter();
        let work = inside.filter(|entry| entry.is_folder || may_be_work(&entry.name));
        names.extend(work.map(|entry| entry.name));
    }
    names
}

fn may_be_work(name: &str) -> bool {
    let Some((_, ending)) = name.rsplit_once('.') else { return true };
    Language::of(name).is_some()
        || submission::is_archive(name)
        || ["h", "hpp", "sh"].contains(&ending)
}
