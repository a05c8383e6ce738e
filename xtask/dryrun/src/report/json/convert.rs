//! Results into format 1, and back.

use super::format1 as json;
use crate::model::{Identity, Moment, Scheme, Shard, Spoilt};
use crate::results::{
    Blank, ClassRow, Detail, Failure, Location, Outcome, Row, Score, Span, Step, SuiteResult, Topic,
};

pub fn all<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// `From` in both directions, for a type whose fields have the same names on both sides. A field is
/// moved as it is, or through the function after it. If `results` gains or renames one, this stops
/// compiling, and so the format cannot change by accident.
macro_rules! both_ways {
    ($ours:ty, $json:ty { $($field:ident $(: $through:expr)?),* }) => {
        both_ways!($ours => $json { $($field $(: $through)?),* });
        both_ways!($json => $ours { $($field $(: $through)?),* });
    };
    ($from:ty => $to:ty { $($field:ident $(: $through:expr)?),* }) => {
        impl From<$from> for $to {
            fn from(source: $from) -> Self {
                Self { $($field: $(($through))?(source.$field)),* }
            }
        }
    };
}

fn optional<A, B: From<A>>(item: Option<A>) -> Option<B> {
    item.map(B::from)
}

fn written(moment: Option<Moment>) -> Option<String> {
    moment.as_ref().map(Moment::to_string)
}

fn read(moment: Option<String>) -> Option<Moment> {
    Moment::read(&moment?)
}

fn side<A, B: From<A>>(spans: Option<Vec<A>>) -> Option<Vec<B>> {
    spans.map(all)
}

both_ways!(Shard, json::Shard { index, count });
both_ways!(Scheme => json::Scheme { out_of, curve, other, late_caps, late_penalty, is_by_topic, all_or_nothing, white_space, due: written });
both_ways!(json::Scheme => Scheme { out_of, curve, other, late_caps, late_penalty, is_by_topic, all_or_nothing, white_space, due: read });
both_ways!(Span, json::Span { text, changed });
both_ways!(Row, json::Row { line, expected: side, actual: side });
both_ways!(Location, json::Location { file, line, path });
both_ways!(Step, json::Step { number, input, label });
both_ways!(
    Detail,
    json::Detail {
        input,
        step: optional,
        before,
        rows: all,
        messages,
        diff,
        source,
        trace,
        exchanges,
        lead
    }
);
both_ways!(
    Failure,
    json::Failure {
        kind,
        reason,
        summary,
        cause,
        mistake,
        behaviour,
        location: optional,
        hint,
        only_white_space,
        size,
        changes_define,
        repeat,
        mend,
        detail: Into::into
    }
);
impl From<json::Suite> for SuiteResult {
    fn from(saved: json::Suite) -> Self {
        let json::Suite {
            suite,
            program,
            scheme,
            weight,
            notes,
            warnings,
            topics: _,
            topic_order,
            tests,
        } = saved;
        let (scheme, tests) = (scheme.into(), all(tests));
        Self {
            suite,
            program,
            scheme,
            weight,
            notes,
            warnings,
            topic_order,
            not_run: Vec::new(),
            tests,
        }
    }
}

impl From<SuiteResult> for json::Suite {
    fn from(result: SuiteResult) -> Self {
        let topic = |topic: Topic<'_>| json::Topic {
            topic: topic.name.into(),
            passed: topic.passed,
            failed: topic.total - topic.passed,
        };
        let topics = result.topics().into_iter().map(topic).collect();
        let SuiteResult {
            suite,
            program,
            scheme,
            weight,
            notes,
            warnings,
            topic_order,
            not_run: _,
            tests,
        } = result;
        Self {
            suite,
            program,
            scheme: scheme.into(),
            weight,
            notes,
            warnings,
            topics,
            topic_order,
            tests: all(tests),
        }
    }
}

impl From<Outcome> for json::Test {
    fn from(test: Outcome) -> Self {
        Self {
            known: test.is_known(),
            fixed: test.is_fixed(),
            status: match test.failure {
                Some(_) => json::Status::Failed,
                None if test.is_skipped => json::Status::Skipped,
                None => json::Status::Passed,
            },
            id: test.id,
            name: test.name,
            label: test.label,
            file: test.file,
            line: test.line,
            weight: test.weight,
            hidden: test.hidden,
            topic: Some(test.topic),
            tags: test.tags,
            seconds: test.seconds,
            peak_memory: test.peak_memory,
            repeats: test
                .repeats
                .iter()
                .map(|why| match why {
                    Spoilt::Overload => json::Repeat::Overload,
                    Spoilt::KilledFromOutside => json::Repeat::Killed,
                    Spoilt::PathNeedsRedirecting => json::Repeat::Redirect,
                    Spoilt::CallInterrupted => json::Repeat::Interrupted,
                })
                .collect(),
            nearly_right: test.is_nearly_right,
            failure: test.failure.map(|failure| Box::new((*failure).into())),
        }
    }
}

impl From<json::Test> for Outcome {
    fn from(test: json::Test) -> Self {
        Self {
            topic: test.topic.unwrap_or_else(|| Identity::topic_of(test.file.as_ref())),
            id: test.id,
            name: test.name,
            label: test.label,
            file: test.file,
            line: test.line,
            tags: test.tags,
            weight: test.weight,
            hidden: test.hidden,
            is_listed: test.known || test.fixed,
            is_skipped: matches!(test.status, json::Status::Skipped),
            seconds: test.seconds,
            peak_memory: test.peak_memory,
            repeats: test
                .repeats
                .iter()
                .map(|why| match why {
                    json::Repeat::Overload => Spoilt::Overload,
                    json::Repeat::Killed => Spoilt::KilledFromOutside,
                    json::Repeat::Redirect => Spoilt::PathNeedsRedirecting,
                    json::Repeat::Interrupted => Spoilt::CallInterrupted,
                })
                .collect(),
            is_nearly_right: test.nearly_right,
            failure: test.failure.map(|failure| Box::new((*failure).into())),
        }
    }
}

impl From<ClassRow> for json::ClassRow {
    fn from(row: ClassRow) -> Self {
        let (score, blank) = (row.score.ok(), row.score.err());
        Self {
            submission: row.submission,
            passed: score.map(|score| score.passed),
            failed: score.map(|score| score.failed),
            automarks: score.map(|score| score.automarks),
            note: row.note,
            other: row.other,
            days_late: row.days_late,
            total: row.total,
            id: row.id,
            ambiguous: blank == Some(Blank::Ambiguous),
            has_later_file: blank == Some(Blank::LaterFile),
            blank: blank.map(|blank| match blank {
                Blank::Trouble => json::Blank::Trouble,
                Blank::Refused => json::Blank::Refused,
                Blank::Unread => json::Blank::Unread,
                Blank::Ambiguous => json::Blank::Ambiguous,
                Blank::UndeclaredData => json::Blank::UndeclaredData,
                Blank::LaterFile => json::Blank::LaterFile,
                Blank::LatenessUnknown => json::Blank::LatenessUnknown,
            }),
            draft: row.is_draft,
        }
    }
}

impl From<json::ClassRow> for ClassRow {
    fn from(row: json::ClassRow) -> Self {
        let score = match (&row.blank, row.passed, row.failed, row.automarks) {
            // A file with no `blank` has these flags beside a mark that nobody had decided on.
            _ if row.ambiguous => Err(Blank::Ambiguous),
            _ if row.has_later_file => Err(Blank::LaterFile),
            (Some(json::Blank::Refused), ..) => Err(Blank::Refused),
            (Some(json::Blank::UndeclaredData), ..) => Err(Blank::UndeclaredData),
            (Some(json::Blank::Unread), ..) => Err(Blank::Unread),
            (Some(json::Blank::LatenessUnknown), ..) => Err(Blank::LatenessUnknown),
            (None, Some(passed), Some(failed), Some(automarks)) => {
                Ok(Score { passed, failed, automarks, has_run: true })
            }
            _ => Err(Blank::Trouble),
        };
        Self {
            submission: row.submission,
            id: row.id,
            score,
            note: row.note,
            other: row.other,
            days_late: row.days_late,
            total: score.ok().and(row.total),
            is_draft: row.draft,
        }
    }
}
