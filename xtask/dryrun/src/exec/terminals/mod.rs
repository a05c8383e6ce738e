//! Programs on a pseudo-terminal: typed at by lines or by keys, and read as text or as a screen.

pub mod emulator;
pub mod pty;
pub mod screen;
pub mod styles;
pub mod terminal;
pub mod typist;
