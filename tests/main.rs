//! End-to-end tests of the binary. They are one program, since each would otherwise be linked on
//! its own.
#![cfg(test)]

mod audit;
mod build;
mod cluster;
mod complete;
mod earlier_releases;
mod floors;
mod languages;
mod library;
mod limits;
mod machine;
mod project;
mod publish;
mod repair;
mod reproduce;
mod review;
mod score;
mod shell_completions;
mod support;
mod tutorial;
mod verbose;
