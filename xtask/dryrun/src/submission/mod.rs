//! From a file, a folder or an archive to the program in it, with the files that it is made of.

mod archive;
mod choose;
mod declared;
pub mod kinds;
mod locate;
pub mod names;
mod opener;
mod overlay;
mod program;
mod resent;
pub mod sources;
mod tree;

pub use archive::{Unpacker, Zip, entry_name, is_archive};
pub use choose::{Audience, file_names};
pub use locate::Needs;
pub use opener::Opener;
pub use overlay::Overlay;
pub use program::{Form, Opened, Program};
pub use resent::Loose;
pub use sources::{Sources, is_header, is_work, settle};
pub use tree::Tree;
