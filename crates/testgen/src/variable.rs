//! The variables of an input, and the places of their values.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Integer,
    /// It is held as a whole number of its last place.
    Decimal {
        places: u32,
    },
    Text,
}

/// A variable's place in the list of its description.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VariableId(pub(crate) usize);

/// The indices of one value. Those that its variable does not take are zero.
pub(crate) type Indices = [i64; 2];

/// Where one value belongs, such as `N` or `A_3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub(crate) variable: VariableId,
    pub(crate) indices: Indices,
}
