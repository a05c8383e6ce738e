//! Times as a sheet or an export gives them. One date cannot always show whether its day or its
//! month comes first, but the others of its column may.

use crate::model::{DayOrder, Moment};
use crate::text;

#[derive(Debug, Clone)]
pub struct Time {
    /// Such as a file and its line.
    place: String,
    text: String,
    /// None if it cannot be read, and two if it could be either.
    pub readings: Vec<Moment>,
}

impl Time {
    /// Reads cells, each a place and a text, in the order of day and month that fits them all.
    pub fn column(cells: impl Iterator<Item = Option<(String, String)>>) -> Vec<Option<Self>> {
        let read = |(place, text): (String, String)| {
            let by_order = DayOrder::BOTH.map(|order| Moment::read_in(&text, order));
            (place, text, by_order)
        };
        let cells = Vec::from_iter(cells.map(|cell| cell.map(read)));
        let dates = cells.iter().flatten().map(|(.., by_order)| by_order);
        let dates = Vec::from_iter(dates.filter(|by_order| by_order.iter().any(Option::is_some)));
        let mut fits = [0, 1].map(|order| dates.iter().all(|by_order| by_order[order].is_some()));
        if !fits.contains(&true) {
            // The column mixes the two, so no date says anything about another.
            fits = [true; 2];
        }
        let time = |(place, text, by_order): (String, String, [Option<Moment>; 2])| {
            let fitting = by_order.into_iter().zip(fits).filter(|(_, fits)| *fits);
            let mut readings = Vec::from_iter(fitting.filter_map(|(moment, _)| moment));
            readings.dedup();
            Self { place, text, readings }
        };
        cells.into_iter().map(|cell| cell.map(time)).collect()
    }

    pub fn moment(&self) -> Option<Moment> {
        match self.readings[..] {
            [moment] => Some(moment),
            _ => None,
        }
    }

    /// Why it is not one moment.
    pub fn problem(&self) -> String {
        let why = if self.readings.is_empty() {
            "but only ISO and English ones with a whole year and a time of day are read"
        } else {
            "and the other dates there do not show whether the day or the month comes first"
        };
        format!("{} has the time `{self}`, {why}", self.place)
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str(&text::visible_start(&self.text, 60))
    }
}
