//! From a file, a folder or an archive to the program in it, with the files that it is made of.

mod archive;
mod budget;
mod choose;
mod data;
mod declared;
mod in_project;
pub mod kinds;
mod listed;
mod locate;
pub mod names;
pub mod needs;
mod opener;
mod overlay;
mod packed;
mod program;
mod resent;
mod rivals;
mod sources;
mod tree;

pub use archive::{Unpacker, Zip, zip_member};
pub use budget::Member;
pub use choose::{Audience, file_names};
pub use in_project::InProject;
pub use names::{is_archive, is_header, is_work};
pub use opener::Opener;
pub use overlay::is_kept_back;
pub use program::{Form, Opened, Program};
pub use resent::Loose;
pub use sources::{Files, OrObstacle, Sources, settle};
pub use tree::Tree;
