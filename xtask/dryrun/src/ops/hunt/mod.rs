//! Searches for inputs on which a program differs from its reference, and shrinks them.

mod choices;
mod chunks;
mod class;
mod cover;
mod finding;
mod generate;
mod grid;
mod grounds;
mod hunter;
mod pool;
mod probe;
mod reduce;
mod save;
mod shape;
mod shrink;
mod simpler;
mod size;

pub use class::{ClassHunt, ClassProgress, Standing, hunt_class};
pub use cover::cover;
pub use finding::Finding;
pub use generate::Inputs;
pub use grounds::{Grounds, inputs_of, seed_or_new};
pub use hunter::{Hunted, Progress, Request, hunt};
pub use pool::{Pool, Sample, Sweep};
pub use probe::{Pair, Probe, Starts};
pub use save::{NewTest, Saved, check_takes_goldens, save};
