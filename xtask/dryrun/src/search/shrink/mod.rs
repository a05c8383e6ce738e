//! Making a failing input smaller. `descend` is the one loop, and the others offer it candidates.

mod by_choices;
pub mod by_texts;
mod by_variables;
mod descend;
mod grid;
mod shape;
mod simpler;

pub use by_choices::by_choices;
pub use by_texts::{by_texts, sized_by_texts};
pub use by_variables::by_variables;
pub use descend::{Failing, Shrinker};
