//! Which generated cases become tests.

use super::trier::Catch;
use crate::ops::hunt::{Pool, cover};

/// Each hole comes as the cases that catch it.
pub fn choose(pool: &Pool, holes: &[&[Catch]]) -> Vec<usize> {
    if let Ok(path) = std::env::var("DUMP") {
        let cases = Vec::from_iter(pool.drawn.iter().zip(&pool.samples).map(|(d, s)| serde_json::json!({"vars": crate::suite::write::variables(&d.variables), "branches": d.branches, "out": s.expected.stdout().len()})));
        let holes = Vec::from_iter(
            holes
                .iter()
                .map(|h| Vec::from_iter(h.iter().map(|c| (c.case, c.circumstances.clone())))),
        );
        std::fs::write(path, serde_json::json!({"cases": cases, "holes": holes}).to_string())
            .unwrap();
    }
    let mut by_case = vec![Vec::new(); pool.samples.len()];
    for (hole, catches) in holes.iter().enumerate() {
        catches.iter().for_each(|catch| by_case[catch.case].push(hole));
    }
    cover(&by_case)
}
