//! Why no inputs can be drawn for a problem.

/// Why a statement's inputs cannot be described.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the statement does not show one input format")]
    NoFormat,
    #[error("this input format is not understood: {0}")]
    Format(String),
    #[error("this sentence is not understood: {0}")]
    Sentence(String),
    /// It holds the variable's name.
    #[error("the constraints do not say which values {0} can take")]
    Unbounded(String),
    #[error("no small input was found that satisfies the constraints")]
    NoSmallInput,
}
