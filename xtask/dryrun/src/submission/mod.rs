//! From a file, a folder or an archive to the program in it, with the files that it is made of.

mod archive;
mod budget;
mod choose;
mod data;
mod declared;
mod in_project;
pub mod kinds;
mod locate;
pub mod names;
mod opener;
mod overlay;
mod packed;
mod program;
mod resent;
mod rivals;
pub mod sources;
mod tree;
mod unpacker;

pub use budget::Member;
pub use choose::{Audience, file_names};
pub use in_project::InProject;
pub use locate::Needs;
pub use names::is_archive;
pub use opener::Opener;
pub use overlay::{Overlay, is_kept_back};
pub use program::{Form, Opened, Program};
pub use resent::Loose;
pub use sources::{Sources, is_header, is_work, settle};
pub use tree::Tree;
pub use unpacker::{Unpacker, Zip, zip_member};
