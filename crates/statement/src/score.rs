//! Finds the points that an AtCoder page announces.

use crate::blocks::Block;
use crate::sections::Section;

/// The words, in lower case, with which the paragraph of the score starts.
const SCORE_LABELS: [&str; 3] = ["score", "max score", "配点"];

/// Removes a paragraph such as "Score : 100 points" from above the first heading, and returns its
/// number.
pub(crate) fn take(sections: &mut [Section]) -> Option<u32> {
    let blocks = &mut sections.first_mut()?.blocks;
    for (index, block) in blocks.iter().enumerate() {
        if let Block::Paragraph { text, .. } = block
            && let Some(score) = parse(text)
        {
            blocks.remove(index);
            return Some(score);
        }
    }
    None
}

fn parse(paragraph: &str) -> Option<u32> {
    let paragraph = paragraph.to_lowercase();
    let after_label = SCORE_LABELS
        .iter()
        .find_map(|label| paragraph.strip_prefix(label))?;

    // A dollar sign opens LaTeX's mathematics.
    let digits: String = after_label
        .trim_start_matches([' ', ':', '：', '$'])
        .chars()
        .take_while(char::is_ascii_digit)
        .collect();
    digits.parse().ok()
}
