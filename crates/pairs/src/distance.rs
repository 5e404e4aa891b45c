//! Character edit distance, ignoring white space.
//!
//! Every dropped pair records its exact distance, however large, and the textbook table of `strsim` would be most of
//! a large build's time. This is Myers's bit-parallel form of the same table, 64 rows at once.

pub(crate) fn distance(one: &str, other: &str) -> usize {
    let visible = |text: &str| {
        text.chars()
            .filter(|next| !next.is_whitespace())
            .collect::<Vec<char>>()
    };
    let (one, other) = (visible(one), visible(other));
    let (start, end) = common_ends(&one, &other);
    levenshtein(
        &one[start..one.len() - end],
        &other[start..other.len() - end],
    )
}

/// How many items the two share at the start, and how many of the rest at the end.
pub(crate) fn common_ends<T: PartialEq>(one: &[T], other: &[T]) -> (usize, usize) {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    (
        start,
        one[start..]
            .iter()
            .rev()
            .zip(other[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count(),
    )
}

fn levenshtein(rows: &[char], columns: &[char]) -> usize {
    // Along the lower edge of the rows done so far: by how much each cell exceeds the one on its left.
    let mut edge = vec![1i8; columns.len()];
    for block in rows.chunks(64) {
        let mut ascii = [0u64; 128];
        for (row, &next) in block.iter().enumerate().filter(|(_, next)| next.is_ascii()) {
            ascii[next as usize] |= 1 << row;
        }
        let search = |wanted| {
            block.iter().enumerate().fold(0, |mask, (row, &next)| {
                mask | u64::from(next == wanted) << row
            })
        };
        let last = 1 << (block.len() - 1);
        // The rows at which a column rises or falls by one.
        let (mut rises, mut falls) = (u64::MAX, 0);
        for (&next, step) in columns.iter().zip(&mut edge) {
            let (rise_above, fall_above) = (u64::from(*step > 0), u64::from(*step < 0));
            let equal = ascii
                .get(next as usize)
                .copied()
                .unwrap_or_else(|| search(next));
            let vertical = equal | falls;
            let equal = equal | fall_above;
            let horizontal = ((equal & rises).wrapping_add(rises) ^ rises) | equal;
            let (more, less) = (falls | !(horizontal | rises), rises & horizontal);
            *step = i8::from(more & last != 0) - i8::from(less & last != 0);
            let (more, less) = (more << 1 | rise_above, less << 1 | fall_above);
            (rises, falls) = (less | !(vertical | more), more & vertical);
        }
    }
    rows.len()
        .saturating_add_signed(edge.iter().map(|&step| isize::from(step)).sum())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_strsim(parts in prop::array::uniform4("[abcé日 \n]{0,90}")) {
            let [shared, a, b, c] = &parts;
            for (one, other) in [(a.clone(), b.clone()), (format!("{a}{shared}{c}"), format!("{b}{shared}")), (a.repeat(3), format!("x{a}{a}y"))] {
                let expected = strsim::levenshtein(&one.replace([' ', '\n'], ""), &other.replace([' ', '\n'], ""));
                prop_assert_eq!((distance(&one, &other), distance(&other, &one)), (expected, expected));
            }
        }
    }
}
