//! The edit distance between two texts, in characters and without the white space that does not
//! count.
//!
//! Every dropped pair records its exact distance, however large, and filling in the textbook table
//! as `strsim` does would be most of a large build's time. So this is Myers's bit-parallel form of
//! the same table. Neighbouring cells differ by at most one, so a column of 64 cells fits in two
//! words: the rows at which it rises, and those at which it falls.

use bugsmith_edits::CommonEnds;

use crate::spacing::Spacing;

/// How many rows of the table are filled in at once.
const BLOCK_ROWS: usize = u64::BITS as usize;

pub(crate) fn distance(one: &str, other: &str, spacing: Spacing) -> usize {
    let one = visible_characters(one, spacing);
    let other = visible_characters(other, spacing);
    let common = CommonEnds::of(&one, &other);
    levenshtein(common.middle(&one), common.middle(&other))
}

fn visible_characters(text: &str, spacing: Spacing) -> Vec<char> {
    let visible = spacing.visible(text);
    visible.chars().filter(|&next| next != '\n').collect()
}

fn levenshtein(rows: &[char], columns: &[char]) -> usize {
    // For the last row that is done, by how much each cell exceeds the one on its left. The top row
    // of the table counts up from zero.
    let mut edge = vec![1i8; columns.len()];
    for block in rows.chunks(BLOCK_ROWS) {
        fill_block(block, columns, &mut edge);
    }

    // The last row starts with the number of rows, and ends with the distance.
    let growth: isize = edge.iter().map(|&step| isize::from(step)).sum();
    rows.len().saturating_add_signed(growth)
}

/// Moves `edge` down past the rows of one block. Bit `n` of each word stands for its row `n`.
fn fill_block(block: &[char], columns: &[char], edge: &mut [i8]) {
    let rows = RowFinder::new(block);
    let last_row = 1 << (block.len() - 1);

    // The rows whose cell is one more, or one less, than the cell above it (Myers's Pv and Mv). The
    // first column of the table counts up from zero.
    let mut rises = u64::MAX;
    let mut falls = 0;
    for (&character, step) in columns.iter().zip(edge) {
        let grows_above = u64::from(*step > 0);
        let shrinks_above = u64::from(*step < 0);

        // These are Myers's Eq, Xv and Xh.
        let mut equal = rows.holding(character);
        let vertical = equal | falls;
        equal |= shrinks_above;
        let horizontal = ((equal & rises).wrapping_add(rises) ^ rises) | equal;

        // The rows whose cell is one more, or one less, than the cell on its left (Ph and Mh).
        let mut grows = falls | !(horizontal | rises);
        let mut shrinks = rises & horizontal;
        *step = i8::from(grows & last_row != 0) - i8::from(shrinks & last_row != 0);

        grows = (grows << 1) | grows_above;
        shrinks = (shrinks << 1) | shrinks_above;
        rises = shrinks | !(vertical | grows);
        falls = grows & vertical;
    }
}

/// Tells which rows of a block hold a character. For ASCII that is looked up and not searched for.
struct RowFinder<'a> {
    block: &'a [char],
    ascii: [u64; 128],
}

impl<'a> RowFinder<'a> {
    fn new(block: &'a [char]) -> Self {
        let mut ascii = [0; 128];
        for (row, &character) in block.iter().enumerate() {
            if character.is_ascii() {
                ascii[character as usize] |= 1 << row;
            }
        }
        Self { block, ascii }
    }

    fn holding(&self, wanted: char) -> u64 {
        if let Some(&rows) = self.ascii.get(wanted as usize) {
            return rows;
        }
        let mut rows = 0;
        for (row, &character) in self.block.iter().enumerate() {
            rows |= u64::from(character == wanted) << row;
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn assert_agrees_with_strsim(one: &str, other: &str) {
        let visible_one = one.replace([' ', '\n'], "");
        let visible_other = other.replace([' ', '\n'], "");
        let expected = strsim::levenshtein(&visible_one, &visible_other);
        assert_eq!(distance(one, other, Spacing::NeverCounts), expected);
        assert_eq!(distance(other, one, Spacing::NeverCounts), expected);
    }

    proptest! {
        #[test]
        fn agrees_with_strsim(parts in prop::array::uniform4("[abcé日 \n]{0,90}")) {
            let [shared, a, b, c] = &parts;
            assert_agrees_with_strsim(a, b);
            assert_agrees_with_strsim(&format!("{a}{shared}{c}"), &format!("{b}{shared}"));
            assert_agrees_with_strsim(&a.repeat(3), &format!("x{a}{a}y"));
        }
    }
}
