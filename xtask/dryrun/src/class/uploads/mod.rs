//! What course systems take back: a filled gradebook, and feedback.

pub mod feedback;
pub mod gradebook;
pub mod recipients;
pub mod upload;
