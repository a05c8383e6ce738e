//! Results into format 1, and back.

use super::format1 as json;
use crate::model::{Identity, Moment, Scheme, Shard};
use crate::results::{
    ClassRow, Detail, Failure, FailureKind, Outcome, Row, Score, Span, Step, SuiteResult, Topic,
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
both_ways!(Scheme => json::Scheme { out_of, curve, other, late_caps, late_penalty, due: written });
both_ways!(json::Scheme => Scheme { out_of, curve, other, late_caps, late_penalty, due: read });
both_ways!(Span, json::Span { text, changed });
both_ways!(Row, json::Row { line, expected: side, actual: side });
both_ways!(Step, json::Step { number, input, label });
both_ways!(
    Detail,
    json::Detail { input, step: optional, before, rows: all, messages, diff, source, lead }
);
both_ways!(
    Failure,
    json::Failure {
        kind: Into::into,
        reason,
        summary,
        cause,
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
        let json::Suite { suite, program, scheme, weight, notes, topics: _, topic_order, tests } =
            saved;
        let (scheme, tests) = (scheme.into(), all(tests));
        Self { suite, program, scheme, weight, notes, topic_order, not_run: Vec::new(), tests }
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
        let SuiteResult { suite, program, scheme, weight, notes, topic_order, not_run: _, tests } =
            result;
        Self {
            suite,
            program,
            scheme: scheme.into(),
            weight,
            notes,
            topics,
            topic_order,
            tests: all(tests),
        }
    }
}

impl From<FailureKind> for json::Kind {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Output => Self::Output,
            FailureKind::Exit => Self::Exit,
            FailureKind::Crash => Self::Crash,
            FailureKind::Time => Self::Time,
            FailureKind::Limit => Self::Limit,
            FailureKind::Build => Self::Build,
            FailureKind::Golden => Self::Golden,
            FailureKind::Sanitizer => Self::Sanitizer,
        }
    }
}

impl From<json::Kind> for FailureKind {
    fn from(kind: json::Kind) -> Self {
        match kind {
            json::Kind::Output => Self::Output,
            json::Kind::Exit => Self::Exit,
            json::Kind::Crash => Self::Crash,
            json::Kind::Time => Self::Time,
            json::Kind::Limit => Self::Limit,
            json::Kind::Build => Self::Build,
            json::Kind::Golden => Self::Golden,
            json::Kind::Sanitizer => Self::Sanitizer,
        }
    }
}

impl From<Outcome> for json::Test {
    fn from(outcome: Outcome) -> Self {
        let (known, fixed) = (outcome.is_known(), outcome.is_fixed());
        let Outcome {
            id,
            name,
            file,
            line,
            topic,
            tags,
            weight,
            hidden,
            is_listed: _,
            is_skipped,
            seconds,
            failure,
        } = outcome;
        let status = match failure {
            Some(_) => json::Status::Failed,
            None if is_skipped => json::Status::Skipped,
            None => json::Status::Passed,
        };
        let failure = failure.map(|failure| Box::new((*failure).into()));
        Self {
            id,
            name,
            file,
            line,
            weight,
            hidden,
            topic: Some(topic),
            tags,
            status,
            known,
            fixed,
            seconds,
            failure,
        }
    }
}

impl From<json::Test> for Outcome {
    fn from(test: json::Test) -> Self {
        let json::Test {
            id,
            name,
            file,
            line,
            weight,
            hidden,
            topic,
            tags,
            status,
            known,
            fixed,
            seconds,
            failure,
        } = test;
        let topic = topic.unwrap_or_else(|| Identity::topic_of(file.as_ref()));
        let failure = failure.map(|failure| Box::new((*failure).into()));
        Self {
            id,
            name,
            file,
            line,
            topic,
            tags,
            weight,
            hidden,
            is_listed: known || fixed,
            is_skipped: matches!(status, json::Status::Skipped),
            seconds,
            failure,
        }
    }
}

impl From<ClassRow> for json::ClassRow {
    fn from(row: ClassRow) -> Self {
        let ClassRow {
            submission,
            id,
            score,
            is_ambiguous: ambiguous,
            has_later_file,
            note,
            other,
            days_late,
            total,
        } = row;
        let (passed, failed) = score.map(|score| (score.passed, score.failed)).unzip();
        let automarks = score.map(|score| score.automarks);
        Self {
            submission,
            passed,
            failed,
            automarks,
            note,
            other,
            days_late,
            total,
            id,
            ambiguous,
            has_later_file,
        }
    }
}

impl From<json::ClassRow> for ClassRow {
    fn from(row: json::ClassRow) -> Self {
        let json::ClassRow {
            submission,
            passed,
            failed,
            automarks,
            note,
            other,
            days_late,
            total,
            id,
            ambiguous,
            has_later_file,
        } = row;
        let score = (passed.zip(failed).zip(automarks))
            .map(|((passed, failed), automarks)| Score { passed, failed, automarks });
        Self {
            submission,
            id,
            score,
            is_ambiguous: ambiguous,
            has_later_file,
            note,
            other,
            days_late,
            total,
        }
    }
}
