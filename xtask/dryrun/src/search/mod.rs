//! Searches for inputs on which a program differs from its reference: making them, shrinking them,
//! and planting mistakes for them to find.

mod choices;
mod chunks;
mod cover;
mod finding;
mod generate;
mod grid;
pub mod hunt;
mod pair;
mod patience;
mod pool;
mod reduce;
mod save;
mod setup;
mod shape;
mod shortcut;
mod shrink;
mod simpler;
mod size;
pub mod strength;

pub use cover::cover;
pub use finding::Finding;
pub use generate::Inputs;
pub use pair::{Compared, Pair};
pub use pool::{Pool, Sweep};
pub use save::{NewTest, Saved, save};
pub use setup::{Search, inputs_of, seed_or_new};
