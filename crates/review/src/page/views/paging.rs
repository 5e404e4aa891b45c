//! Which page of a long list is shown.

use serde_json::{Value, json};

pub(super) const ROWS_PER_PAGE: usize = 50;

/// Pages count from 1.
pub(super) struct Paging {
    page: usize,
    pages: usize,
}

impl Paging {
    /// The page that is nearest to the `wanted` one, in a list of so many `rows`.
    pub(super) fn new(rows: usize, wanted: Option<usize>) -> Self {
        let pages = rows.div_ceil(ROWS_PER_PAGE).max(1);
        let page = wanted.unwrap_or(1).clamp(1, pages);
        Self { page, pages }
    }

    /// The rows of this page among `all`.
    pub(super) fn rows<T>(&self, all: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        all.skip((self.page - 1) * ROWS_PER_PAGE)
            .take(ROWS_PER_PAGE)
    }

    /// What the pager shows.
    pub(super) fn links(&self, address_of: impl Fn(usize) -> String) -> Value {
        let Self { page, pages } = *self;
        json!({
            "page": page,
            "pages": pages,
            "previous": (page > 1).then(|| address_of(page - 1)),
            "next": (page < pages).then(|| address_of(page + 1)),
        })
    }
}
