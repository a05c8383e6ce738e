//! A date and a time of day, as suites, exports and spreadsheets write them.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use serde::{Deserialize, Serialize};

const CLEAR_DAYS: [&str; 6] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d-%B-%Y", "%B %d %Y", "%d.%m.%Y"];
const CLOCKS: [&str; 5] = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "-%H-%M-%S"];

/// How a date such as 3/4/2026 is meant.
#[derive(Debug, Clone, Copy)]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
}

impl DayOrder {
    pub const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];

    fn formats(self) -> [&'static str; 2] {
        match self {
            Self::DayFirst => ["%d/%m/%Y", "%d-%m-%Y"],
            Self::MonthFirst => ["%m/%d/%Y", "%m-%d-%Y"],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Moment {
    clock: NaiveDateTime,
    zone: Option<FixedOffset>,
}

impl Moment {
    /// `None` also for what could be either of two days, such as 3/4/2026.
    pub fn read(text: &str) -> Option<Self> {
        match DayOrder::BOTH.map(|order| Self::read_in(text, order)) {
            [Some(one), Some(other)] if one != other => None,
            [one, other] => one.or(other),
        }
    }

    pub fn read_in(text: &str, order: DayOrder) -> Option<Self> {
        let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
        let mut words = Vec::from_iter(words.filter(|word| !["", "at"].contains(word)));
        words.retain(|word| word.parse::<chrono::Weekday>().is_err());
        let mut text = words.join(" ");
        if text.get(10..11) == Some("T") {
            text.replace_range(10..11, " ");
        }
        let read = |format: String| {
            if let Ok(zoned) = DateTime::parse_from_str(&text, &format!("{format} %#z")) {
                return Some(Self { clock: zoned.naive_local(), zone: Some(*zoned.offset()) });
            }
            Some(Self { clock: NaiveDateTime::parse_from_str(&text, &format).ok()?, zone: None })
        };
        let days = CLEAR_DAYS.into_iter().chain(order.formats());
        let formats = days.flat_map(|day| CLOCKS.map(|clock| format!("{day}{clock}")));
        // A year of two digits would be read as one in antiquity, and so as on time.
        formats.filter_map(read).find(|one| chrono::Datelike::year(&one.clock) > 1970)
    }

    /// For putting moments of one zone in order.
    pub fn on_the_clock(self) -> NaiveDateTime {
        self.clock
    }

    /// Where only one of the two has a zone, both are taken to be in it.
    pub fn days_after(self, other: Self) -> f64 {
        let zones = self.zone.zip(other.zone);
        let shift =
            zones.map_or(0, |(ours, theirs)| ours.local_minus_utc() - theirs.local_minus_utc());
        ((self.clock - other.clock).num_seconds() - i64::from(shift)) as f64 / 86_400.0
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(output, "{}", self.clock)?;
        self.zone.iter().try_for_each(|zone| write!(output, "{zone}"))
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}

impl TryFrom<String> for Moment {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::read(&text).ok_or("a time cannot be read")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_the_same_moment() {
        let due = Moment::read("2014-08-15T23:59:00").unwrap();
        for text in [
            "Friday, 15 August 2014, 11:59 PM",
            "Friday, August 15, 2014, 11:59\u{202f}pm",
            "15 Aug 2014 23:59",
            "Aug 15, 2014 at 11:59pm",
            "2014-08-15 23:59",
            "2014-08-15-23-59-00",
            "2014/8/15 23:59:00",
            "15/08/2014 23:59",
            "8/15/2014 11:59:00 PM",
            "15.08.2014 23:59",
            "15-08-2014 23:59",
            "15-Aug-2014 23:59",
            "2014-08-15T23:59:00+10:00",
            "2014-08-15T23:59:00.000Z",
        ] {
            let read = Moment::read(text).expect(text);
            assert_eq!(read.days_after(due), 0.0, "{text}");
            assert_eq!(Moment::read(&read.to_string()), Some(read));
        }
    }

    #[test]
    fn what_is_unclear_is_not_read() {
        for text in [
            "",
            "-",
            "3/4/2026 10:00",
            "15/8/14 10:00",
            "2026-03-01",
            "2026-13-01 10:00",
            "Dienstag, 5. Oktober 2014, 23:59",
        ] {
            assert_eq!(Moment::read(text), None, "{text}");
        }
    }

    #[test]
    fn zones_count_where_both_have_one() {
        let [sydney, london] = ["2026-03-02T05:00:00+11:00", "2026-03-01T12:00:00Z"]
            .map(|text| Moment::read(text).unwrap());
        assert_eq!(sydney.days_after(london), 0.25);
    }
}
