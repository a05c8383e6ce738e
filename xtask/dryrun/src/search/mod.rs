//! Searches for inputs on which a program differs from its reference: making them, shrinking them,
//! and planting mistakes for them to find.

mod carry;
mod choices;
mod cover;
mod dice;
mod finding;
mod generate;
pub mod hunt;
mod input;
mod pair;
mod pool;
mod save;
mod seeds;
mod setup;
mod shortcut;
mod shrink;
mod source;
pub mod strength;
mod vary;

pub use cover::cover;
pub use finding::{Finding, origin};
pub use input::Input;
pub use pair::{Compared, Pair};
pub use pool::{Pool, Sweep};
pub use save::{NewTest, Saved, save};
pub use setup::{Search, nothing_to_vary, seed_or_new};
pub use source::Source;
pub use vary::Daring;
