//! Gets a data set ready for other people: its [`card`], subsets and splits, flat tables, and a
//! folder for the Hugging Face Hub.

pub mod card;
mod hub;
mod subset;
mod table;

pub use hub::{HubFolder, License, export_for_hub};
pub use subset::{Staged, errata_of, stage_subset, stage_subset_again};
pub use table::{Format, export};
