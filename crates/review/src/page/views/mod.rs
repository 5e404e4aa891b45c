//! Gathers what each template shows. Nothing here makes HTML, so the templates escape all text.

mod audit;
mod catches;
mod chart;
mod contest_tests;
mod detail;
mod docstring;
mod folding;
mod highlight;
mod histogram;
mod list;
mod matched;
mod overview;
mod paging;
mod parts;
mod preview;
mod problem;
mod problems;
mod programs;
mod set_aside;
mod side_by_side;
mod site;
mod strength;

pub(super) use detail::detail;
pub(super) use list::{form_with_faults, list};
pub(super) use overview::overview;
pub(super) use problem::problem;
pub(super) use problems::problems;
pub(super) use set_aside::set_aside;
pub(super) use site::site;
