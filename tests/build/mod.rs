//! `bugsmith build`.

mod cuts;
mod decisions;
mod families;
mod fetch;
mod fixeval;
mod formats;
mod humaneval;
mod output_folder;
mod published;
mod repeatable;
mod size;
