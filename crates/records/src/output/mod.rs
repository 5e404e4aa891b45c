//! Writing records, into a folder that appears whole or not at all.

mod dataset_writer;
mod decision_effects;
mod decision_log;
mod file;
mod folder;
mod lock;
mod merge;
mod missing_packages;
mod placement;
mod renumbering;
mod target;

pub use dataset_writer::DatasetWriter;
pub use file::OutputFile;
pub use folder::OutputFolder;
pub use merge::merge_datasets;
