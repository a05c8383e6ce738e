//! The supervisor's side: a small copy of this executable, which starts one program after another and
//! holds each to its limits.

pub mod clock;
pub mod serve;
pub mod servers;
pub mod watchdog;
