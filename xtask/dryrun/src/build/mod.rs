//! From a program as the user gives it to a command that can be started. It knows no test.

mod builder;
mod compiler;
mod interpreter;
mod program;
mod source;

pub use builder::Builder;
pub use compiler::{Compiler, LIMITS};
pub use program::{Opened, Program};
