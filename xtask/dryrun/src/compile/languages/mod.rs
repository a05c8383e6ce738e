//! One recipe for each language that builds with no `[build]`.

mod c;
mod includes;
mod java;
mod java_outline;
mod javascript;
mod language;
mod mentioned;
mod preprocessor;
mod python;
mod rust;
mod shared_objects;
mod spares;
mod table;

pub use c::{lacks_define, own_files, with_defines, with_staffs_main};
pub use language::{BuildJob, OUTPUT};
pub use python::ENV as PYTHON_ENV;
pub use shared_objects::SharedObjects;
pub use table::{opener, quirks, recipe_for};
