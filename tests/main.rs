//! End-to-end tests of the binary. They are one program, since each would otherwise be linked on its own.
#![cfg(test)]

mod audit;
mod build_fixeval;
mod build_humaneval;
mod build_wide;
mod complete;
mod complete_llama;
mod complete_methods;
mod decisions;
mod fetch;
mod machine;
mod mock_server;
mod output_folder;
mod rank;
mod reference;
mod reproduce;
mod reproduce_real;
mod review_browser;
mod review_decisions;
mod review_page;
mod review_support;
mod score;
mod shards;
mod slurm;
mod stored;
mod support;
