//! Turns a problem's HTML page into readable text and samples.
//!
//! The page is flattened into blocks, which are grouped into sections at the headings. The
//! sections then give the score, the text, the samples and the way to judge answers.

mod answers;
mod blocks;
mod docstring;
mod headings;
mod html;
mod parts;
mod samples;
mod score;
mod sections;
#[cfg(test)]
mod tests;
mod text;

use bugsmith_records::{Comparison, IoTest, Language};

pub use self::parts::StatementParts;

/// What a problem's page says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Statement {
    /// The parts labelled `Problem Statement:`, `Input:` and `Output:`. It is empty if the page has
    /// no text.
    pub text: String,
    /// The page's samples, named `sample 1`, `sample 2` and so on.
    pub samples: Vec<IoTest>,
    /// The points that an AtCoder page announces.
    pub score: Option<u32>,
    /// The sentence by which it allows more than one answer to an input, if it does.
    pub several_answers: Option<String>,
    /// Its text by sections, with the constraints that `text` leaves out.
    pub parts: StatementParts,
    comparison: StatedComparison,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct StatedComparison(Comparison);

// An error that is read from digits is never NaN.
impl Eq for StatedComparison {}

impl Statement {
    /// Reads a page of AtCoder or AIZU. Any text is accepted, but may give an empty statement.
    pub fn parse(html: &str) -> Self {
        let blocks = html::flatten(html);
        let mut sections = sections::split(blocks);
        let score = score::take(&mut sections);
        Self {
            text: text::write(&sections),
            samples: samples::pair(&sections),
            score,
            several_answers: answers::several_answers(&sections),
            parts: StatementParts::of(&sections),
            comparison: StatedComparison(answers::comparison(&sections)),
        }
    }

    /// How it says that answers are compared.
    pub fn comparison(&self) -> Comparison {
        self.comparison.0
    }

    /// Whether `text` has the mark that stands for an image.
    pub fn has_image(&self) -> bool {
        self.text.contains(blocks::IMAGE)
    }

    /// Adds the constraints to `text`, if the problem cannot be solved without knowing them.
    pub fn add_needed_constraints(&mut self) {
        if !self.text.is_empty() && self.parts.leans_on_constraints() {
            self.text += &format!("\n\nConstraints:\n{}", self.parts.constraints.join("\n"));
        }
    }

    /// `text` as it stands above a program, followed by a line break. In Python that is a docstring,
    /// whose value is `text` between two line breaks. Elsewhere it is a comment.
    pub fn docstring(&self, language: Language) -> String {
        if language.is_python() {
            return docstring::quote(&self.text);
        }
        docstring::comment(&self.text)
    }
}
