//! Which inputs are drawn. They are checked here by plain code, and not by their description.
#![cfg(test)]

mod common;

use std::collections::BTreeSet;

use bugsmith_testgen::{Description, Drawer, Hints};

use common::wording;

/// The numbers of each of the first 200 inputs.
fn draw(format: &str, constraints: &[&str], hints: &Hints, seed: u64) -> Vec<Vec<i64>> {
    let description = Description::read(&wording(format, constraints)).unwrap();
    let mut inputs = Vec::new();
    for input in Drawer::new(&description, hints, seed).take(200) {
        inputs.push(
            input
                .split_whitespace()
                .map(|word| word.parse().unwrap())
                .collect(),
        );
    }
    inputs
}

#[test]
fn bounds_equal_values_and_literals_come_up_among_a_billion() {
    let hints = Hints {
        numbers: vec![777_777],
        ..Hints::default()
    };
    let inputs = draw("A B", &["1 ≤ A, B ≤ 10^9"], &hints, 0);

    assert_eq!(inputs[..2], [[1, 1], [1_000_000_000, 1_000_000_000]]);
    assert!(
        inputs
            .iter()
            .any(|input| input[0] == input[1] && (1000..999_999_999).contains(&input[0]))
    );
    for near_literal in 777_776..=777_778 {
        assert!(inputs.iter().any(|input| input.contains(&near_literal)));
    }
}

#[test]
fn a_small_range_is_drawn_whole_and_then_ends() {
    let mut inputs = draw("N", &["3 ≤ N ≤ 11", "N is odd."], &Hints::default(), 0);
    inputs.sort();
    assert_eq!(inputs, [[3], [5], [7], [9], [11]]);
}

#[test]
fn the_seed_alone_decides() {
    let with_seed = |seed| draw("A B", &["1 ≤ A ≤ B ≤ 1000"], &Hints::default(), seed);
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1), with_seed(2));
}

#[test]
fn permutations_are_permutations() {
    let constraints = [
        "1 ≤ N ≤ 10^5",
        "p_1, ..., p_N is a permutation of 1, ..., N.",
    ];
    let inputs = draw("N\np_1 ... p_N", &constraints, &Hints::default(), 0);

    assert_eq!(inputs.len(), 200);
    for mut input in inputs {
        let size = input.remove(0);
        input.sort_unstable();
        assert_eq!(input, Vec::from_iter(1..=size));
    }
}

#[test]
fn trees_are_trees() {
    let constraints = [
        "2 ≤ N ≤ 10^5",
        "1 ≤ a_i < b_i ≤ N",
        "The given graph is a tree.",
    ];
    let inputs = draw(
        "N\na_1 b_1\n:\na_{N-1} b_{N-1}",
        &constraints,
        &Hints::default(),
        0,
    );

    assert_eq!(inputs.len(), 200);
    for input in inputs {
        let edges: Vec<&[i64]> = input[1..].chunks(2).collect();
        assert_eq!(edges.len() as i64, input[0] - 1);
        assert!(edges.iter().all(|edge| edge[0] < edge[1]));

        let mut reached = BTreeSet::from([1]);
        for edge in edges.iter().cycle().take(edges.len().pow(2)) {
            if edge.iter().any(|end| reached.contains(end)) {
                reached.extend(edge.iter());
            }
        }
        assert_eq!(reached, BTreeSet::from_iter(1..=input[0]));
    }
}
