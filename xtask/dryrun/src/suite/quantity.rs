//! Times and sizes, as people write them.

pub const DURATION: &str = "a time such as \"500ms\", \"2s\" or \"1m\", up to 24h";

pub fn milliseconds(text: &str) -> Option<u64> {
    quantity(text, &[("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)], 86_400_000)
}

pub fn bytes(text: &str, most: u64) -> Option<u64> {
    let binary = [("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)];
    let decimal = [("B", 1), ("KB", 1000), ("MB", 1_000_000), ("GB", 1_000_000_000)];
    quantity(text, &[&binary[..], &decimal].concat(), most)
}

fn quantity(text: &str, units: &[(&str, u64)], most: u64) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let amount = (number.trim().parse::<f64>().ok()? * *scale as f64).round() as u64;
    (1..=most).contains(&amount).then_some(amount)
}
