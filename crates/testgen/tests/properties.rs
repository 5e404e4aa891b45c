//! Seeded property tests of the parsers.
#![cfg(test)]

mod common;

use bugsmith_testgen::{Description, Drawer, Hints};
use proptest::prelude::*;
use proptest::sample::select;

use common::wording;

const PIECES: &[&str] = &[
    "N",
    "S",
    "A",
    "A_i",
    "A_1",
    "A_{i+1}",
    "A_N",
    "B_{i,j}",
    "B_{11}",
    "B_{NN}",
    "_",
    "^",
    "{",
    "}",
    "(",
    ")",
    "|",
    ",",
    "+",
    "-",
    "/",
    "*",
    "≤",
    "<",
    "=",
    "≠",
    "...",
    ":",
    "\n",
    " ",
    " ",
    "0",
    "1",
    "0.5",
    "10^{40}",
    "170141183460469231731687303715884105727",
    " is ",
    " are ",
    " and ",
    " or ",
    "distinct",
    "a string",
    " of length ",
    "between ",
    "a permutation of ",
    "a multiple of ",
    "é",
    "If ",
    " if ",
    " contains exactly one ",
];
const FORMAT: &str = "N S\nA_1 ... A_N\nB_{1,1} ... B_{1,N}\n:\nB_{N,1} ... B_{N,N}";
const BOUNDS: [&str; 2] = ["1 ≤ N, A_i, B_{i,j}, |S| ≤ 3", "S consists of a and b."];

fn jumble(most_pieces: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 1..most_pieces).prop_map(|pieces| pieces.concat())
}

/// A formula in LaTeX, with its value.
fn formula() -> impl Strategy<Value = (String, i128)> {
    let number = (0..20_i128).prop_map(|number| (number.to_string(), number));
    number.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..5).prop_map(|((one, a), (other, b), shape)| match shape {
            0 => (format!("({one}+{other})"), a + b),
            1 => (format!(r"\left({one} - 2 \times {other}\right)"), a - 2 * b),
            2 => (format!(r"({one} \cdot {other})"), a * b),
            3 => (format!(r"\min({one}, {other})"), a.min(b)),
            _ => (format!("(-{one}^{{2}})"), -(a * a)),
        })
    })
}

proptest! {
    #[test]
    fn a_bound_has_its_formulas_value((text, value) in formula()) {
        let constraint = format!("-10^{{20}} ≤ X ≤ {text}");
        let description = Description::read(&wording("X", &[&constraint])).unwrap();
        prop_assert!(description.check(&value.to_string()).is_ok());
        prop_assert!(description.check(&(value + 1).to_string()).is_err());
    }

    /// Each is read or refused, without a panic.
    #[test]
    fn any_constraint_only_narrows_the_inputs(
        left in jumble(4),
        sign in select(&["≤", "≠", " is ", " = 1, N ≤ ", " = 1 or N = "][..]),
        right in jumble(5),
    ) {
        let extra = format!("{left}{sign}{right}");
        let with_extra = wording(FORMAT, &[BOUNDS[0], BOUNDS[1], &extra]);
        let Ok(narrowed) = Description::read(&with_extra) else {
            return Ok(());
        };
        let plain = Description::read(&wording(FORMAT, &BOUNDS)).unwrap();
        for input in Drawer::new(&narrowed, &Hints::default(), 0).take(3) {
            prop_assert_eq!(plain.check(&input), Ok(()));
        }
    }

    #[test]
    fn no_format_is_read_without_bounds(format in jumble(12)) {
        prop_assert!(Description::read(&wording(&format, &[])).is_err());
    }

    #[test]
    fn an_input_with_more_on_its_last_line_is_refused(more in jumble(6), seed: u64) {
        let description = Description::read(&wording(FORMAT, &BOUNDS)).unwrap();
        let input = Drawer::new(&description, &Hints::default(), seed).nth(2).unwrap();
        let longer = format!("{} {more}", input.trim_end());
        prop_assert_eq!(description.check(&longer).is_ok(), more.trim().is_empty());
    }
}
