//! A problem's page as readable text, and its samples.

mod blocks;
mod docstring;
mod samples;
mod sections;
#[cfg(test)]
mod tests;
mod text;

use bugsmith_records::IoTest;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement {
    /// The parts labelled `Problem Statement:`, `Input:` and `Output:`. Empty if the page has no text.
    pub text: String,
    /// Named `sample 1`, `sample 2` and so on.
    pub samples: Vec<IoTest>,
    /// The points that an AtCoder page announces.
    pub score: Option<u32>,
}

impl Statement {
    pub fn parse(html: &str) -> Self {
        let mut sections = sections::split(blocks::read(html));
        let score = text::take_score(&mut sections);
        Self {
            text: text::write(&sections),
            samples: samples::pair(&sections),
            score,
        }
    }

    /// `text` as a Python docstring, ending in a line break. Its value is `text` between two line breaks.
    pub fn docstring(&self) -> String {
        docstring::quote(&self.text)
    }
}
