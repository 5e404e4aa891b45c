//! Values that are worth trying.

/// What makes some values more likely than others to show a bug.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    /// The numbers in the problem's programs.
    pub numbers: Vec<i128>,
    /// The strings in them.
    pub words: Vec<String>,
    /// Real inputs, of which variations are drawn.
    pub examples: Vec<String>,
}
