//! Gathers what each template shows. Nothing here makes HTML, so the templates escape all text.

mod audit;
mod chart;
mod detail;
mod docstring;
mod highlight;
mod histogram;
mod list;
mod overview;
mod preview;
mod programs;
mod side_by_side;
mod site;

pub(super) use detail::detail;
pub(super) use list::list;
pub(super) use overview::overview;
pub(super) use site::site;
