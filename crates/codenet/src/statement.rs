//! Turns a problem's HTML page into readable text and samples.
//!
//! The page is flattened into blocks, which are grouped into sections at the headings. The
//! sections then give the score, the text and the samples.

mod blocks;
mod docstring;
mod headings;
mod html;
mod samples;
mod score;
mod sections;
#[cfg(test)]
mod tests;
mod text;

use bugsmith_records::IoTest;

/// What a problem's page says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement {
    /// The parts labelled `Problem Statement:`, `Input:` and `Output:`. It is empty if the page has
    /// no text.
    pub text: String,
    /// The page's samples, named `sample 1`, `sample 2` and so on.
    pub samples: Vec<IoTest>,
    /// The points that an AtCoder page announces.
    pub score: Option<u32>,
}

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
        }
    }

    /// `text` as a Python docstring, followed by a line break. The docstring's value is `text`
    /// between two line breaks.
    pub fn docstring(&self) -> String {
        docstring::quote(&self.text)
    }
}
