//! Sorts a page's text by what it may say about the input.

use crate::blocks::Block;
use crate::headings::Topic;
use crate::sections::Section;

/// The words of constraints that only give bounds.
const WORDS_OF_BOUNDS: &str = "all an and are at between both each given in inclusive input inputs \
    integer integers is least le leq leqq length lengths lt max min most number numbers of \
    positive satisfying string the times value values ge geq cdot left right exceeding not denotes";

/// A statement's text without its samples, as paragraphs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StatementParts {
    /// The preformatted blocks of the Input section.
    pub input_formats: Vec<String>,
    /// The rest of that section.
    pub input_remarks: Vec<String>,
    pub constraints: Vec<String>,
    /// The problem itself, its notes and its Output section.
    pub story: Vec<String>,
}

impl StatementParts {
    pub(crate) fn of(sections: &[Section]) -> Self {
        let mut parts = Self::default();
        for section in sections {
            for block in &section.blocks {
                let (Block::Paragraph { text, .. } | Block::Preformatted { text, .. }) = block
                else {
                    continue;
                };
                let part = match section.topic {
                    Topic::InputFormat if matches!(block, Block::Preformatted { .. }) => {
                        &mut parts.input_formats
                    }
                    Topic::InputFormat => &mut parts.input_remarks,
                    Topic::Constraints => &mut parts.constraints,
                    Topic::Statement | Topic::OutputFormat | Topic::Notes | Topic::Other => {
                        &mut parts.story
                    }
                    Topic::Omitted | Topic::Samples | Topic::SampleInput | Topic::SampleOutput => {
                        continue;
                    }
                };
                part.push(text.clone());
            }
        }
        parts
    }

    /// Whether a reader needs the constraints to solve the problem. They do if the text refers to
    /// them, or if they say more than bounds, such as which letters occur or that values differ.
    pub(crate) fn leans_on_constraints(&self) -> bool {
        let mut text = self.story.iter().chain(&self.input_remarks);
        let refers =
            text.any(|text| text.to_lowercase().contains("constraint") || text.contains("制約"));
        !self.constraints.is_empty()
            && (refers
                || self
                    .constraints
                    .iter()
                    .any(|text| says_more_than_bounds(text)))
    }
}

fn says_more_than_bounds(constraint: &str) -> bool {
    let lower_case = constraint.to_lowercase();
    let mut words = lower_case.split(|next: char| !next.is_alphabetic());
    // A word of one or two letters is a variable or a product of two, except for "or" and "no".
    let says_more = |word: &str| {
        let is_variable = word.len() <= 2 && !matches!(word, "or" | "no" | "ne");
        !is_variable && !WORDS_OF_BOUNDS.split(' ').any(|known| known == word)
    };
    words.any(says_more) || constraint.contains(['≠', '…']) || constraint.contains("...")
}
