//! What statements are read as, shown by the inputs that they allow and refuse.
#![cfg(test)]

mod common;

use bugsmith_testgen::{Description, Drawer, Hints, Obstacle, Size};

use common::wording;

/// In its inputs, a slash stands for a line break.
struct Case {
    format: &'static str,
    constraints: &'static [&'static str],
    allowed: &'static [&'static str],
    refused: &'static [&'static str],
}

const CASES: &[Case] = &[
    Case {
        format: r"A \ B C",
        constraints: &[
            r"1 \leq A < B \le 2 \times 10^{5}",
            "|C| ≦ 100,000",
            r"A \neq C",
        ],
        allowed: &["1 200000 -100000"],
        refused: &[
            "2 2 0",
            "1 200001 0",
            "1 2 100001",
            "1 2 1",
            "1 2",
            "1 2 3 4",
            "1/2 3",
        ],
    },
    Case {
        format: "N M K",
        constraints: &[
            r"2 ≤ N ≤ 8, 0 ≤ M ≤ \min(\frac{N(N-1)}{2}, 20)",
            "1 ≤ K ≤ NM+1 ≤ 99",
        ],
        allowed: &["4 6 25", "8 0 1"],
        refused: &["4 7 1", "7 21 1", "4 6 26", "8 13 1"],
    },
    Case {
        format: "N\nA_0 A_1 ... A_{N-1}",
        constraints: &[
            "N is an even number between 2 and 6 (inclusive).",
            r"0 \leq A_i \leq 90 (0 \leq i < N)",
            "A_i are all multiples of 10.",
            r"If i \neq j, A_i \neq A_j.",
        ],
        allowed: &["2/90 0"],
        refused: &["3/0 10 20", "2/10 10", "2/10 15", "2/10"],
    },
    Case {
        format: "N\nP_1 P_2 \\ldots P_N",
        constraints: &[
            "2 ≤ N ≤ 50",
            r"P is a permutation of (1, 2, \ldots, N).",
            r"P_i \neq i",
        ],
        allowed: &["3/2 3 1"],
        refused: &["3/2 3 4", "3/2 1 2", "3/1 3 2"],
    },
    Case {
        format: "N\nx_1 y_1\n\\vdots\nx_N y_N",
        constraints: &[
            "1 ≤ N ≤ 9",
            r"0 ≤ x_1 < x_2 < \cdots < x_N ≤ 20",
            "9 ≥ y_i ≥ 0",
            "y_i ≥ y_{i+1}",
        ],
        allowed: &["2/0 5/20 5"],
        refused: &["2/3 5/3 4", "2/4 5/3 4", "2/3 4/4 5", "2/3 4/21 4"],
    },
    Case {
        format: "N\nx_1 y_1\n:\nx_N y_N",
        constraints: &[
            "1 ≤ N ≤ 5",
            "1 ≤ x_i, y_i ≤ 3",
            "The pairs (x_i, y_i) are distinct.",
            "(x_i, y_i) ≠ (1, 1)",
        ],
        allowed: &["2/1 2/2 1"],
        refused: &["2/1 2/1 2", "1/1 1"],
    },
    Case {
        format: "N X\nm_1\n:\nm_N",
        constraints: &["1 ≤ N ≤ 5", "1 ≤ m_i ≤ 9", "m_1 + m_2 + ... + m_N ≤ X ≤ 30"],
        allowed: &["2 9/4/5"],
        refused: &["2 8/4/5"],
    },
    Case {
        format: "N\nk_1 A_{1,1} ... A_{1,k_1}\n:\nk_N A_{N,1} ... A_{N,k_N}",
        constraints: &[
            "1 ≤ N, k_i, A_{i,j} ≤ 4",
            "For each i, A_{i,1}, ..., A_{i,k_i} are distinct.",
        ],
        allowed: &["2/1 4/2 4 3"],
        refused: &["2/1 4/2 3 3", "1/2 4"],
    },
    Case {
        format: "S op D",
        constraints: &[
            "S is Sunny, Cloudy, or Rainy.",
            "op is either + or -.",
            "D = 0 or 1",
        ],
        allowed: &["Rainy - 1"],
        refused: &["Snowy - 1", "Rainy * 1", "Rainy - 2"],
    },
    Case {
        format: "N\nS\nT",
        constraints: &[
            "1 ≤ N ≤ 9",
            "S is a string of length N consisting of lowercase English letters and ?.",
            "The length of T is at most that of S.",
            "Each character of T is 1, 2, ..., or 5.",
        ],
        allowed: &["3/a?z/15"],
        refused: &["3/a?/1", "3/aBc/1", "1/a/11", "1/a/6"],
    },
    Case {
        format: "A B",
        constraints: &[
            "1 ≤ A ≤ 9",
            "0.05 ≤ B < 10",
            "B is a number with two digits after the decimal point.",
        ],
        allowed: &["1 0.05", "9 9.99"],
        refused: &["1 0.04", "1 10.00", "1 1.001", "1.5 1.00"],
    },
    Case {
        format: "H W\nS_{11}...S_{1W}\n:\nS_{H1}...S_{HW}",
        constraints: &[
            "1 ≤ H, W ≤ 5",
            "S_{ij} is . or #.",
            "S_{1,1} and S_{H,W} are ..",
        ],
        allowed: &["2 3/.##/#.."],
        refused: &[
            "2 3/###/#..",
            "2 3/.##/#.#",
            "2 3/.#/#.",
            "1 2/. .",
            "1 3/.o.",
        ],
    },
    Case {
        format: "N\na_1 b_1\n:\na_{N-1} b_{N-1}",
        constraints: &[
            "2 ≤ N ≤ 30",
            "1 ≤ a_i, b_i ≤ N",
            "The given graph is a tree.",
        ],
        allowed: &["4/1 2/4 2/3 1"],
        refused: &["4/1 2/2 3/3 1", "3/1 1/2 3"],
    },
    Case {
        format: "N M\nu_1 v_1\n:\nu_M v_M",
        constraints: &[
            "2 ≤ N ≤ 9",
            "0 ≤ M ≤ 20",
            "1 ≤ u_i, v_i ≤ N",
            "The given graph contains neither self-loops nor double edges.",
        ],
        allowed: &["4 2/1 2/3 4", "2 0"],
        refused: &["3 2/1 2/2 1", "3 1/2 2"],
    },
    Case {
        format: "T X Y",
        constraints: &[
            "1 ≤ T ≤ 2",
            "If T = 1, then 1 ≤ X ≤ 5.",
            "10 ≤ X ≤ 50 if T = 2.",
            "0 ≤ Y ≤ 60",
            "Y = 0 or X < Y",
            "If X = 2 or X = 3, Y = 0.",
        ],
        allowed: &["1 5 0", "2 10 11"],
        refused: &["1 3 9", "1 6 0", "2 9 0", "2 10 10"],
    },
    Case {
        format: "m d",
        constraints: &["2019-m-d is a valid date in the Gregorian calendar."],
        allowed: &["1 31", "2 28"],
        refused: &["2 29", "11 31", "13 1"],
    },
    Case {
        format: "S",
        constraints: &[
            "4 ≤ N ≤ 9",
            "S is a string of length N-1 consisting of L, R and x.",
            "The first and last characters of S are R and L, respectively.",
            "S contains exactly one x.",
        ],
        allowed: &["RxL", "RLLLRxRL"],
        refused: &["LxL", "RxR", "RLL", "RxxL", "RLLLRxRLL"],
    },
    Case {
        format: "N X\nA_1 ... A_N",
        constraints: &[
            "1 ≤ N, A_i ≤ 9",
            "There exists an integer i such that A_i = X.",
            r"\{A_1, ..., A_N\} ≠ \{1, 2\}",
        ],
        allowed: &["2 3/1 3"],
        refused: &["2 2/1 3", "3 2/1 2 1"],
    },
    Case {
        format: "T\n\\mathrm{case}_1\n:\n\\mathrm{case}_T | N\nA_1 ... A_N",
        constraints: &[
            "1 ≤ T, N, A_i ≤ 9",
            "The sum of N over all test cases is at most 10.",
            "Each case is given in the following format:",
        ],
        allowed: &["2/1/5/2/9 9"],
        refused: &[
            "2/1/5",
            "1/1/5/1/5",
            "2/1/5/1/10",
            "2/5/1 1 1 1 1/6/1 1 1 1 1 1",
        ],
    },
    Case {
        format: "N Q\nQuery_1\n:\nQuery_Q | 1 x_i | 2 l_i r_i",
        constraints: &[
            "1 ≤ N, Q, x_i ≤ 9",
            "1 ≤ l_i ≤ r_i ≤ N",
            "There is at least one query of type 2.",
            "Each query is given in one of the following formats:",
        ],
        allowed: &["3 2/1 9/2 1 3"],
        refused: &[
            "3 1/1 9",
            "3 1/2 1",
            "3 1/2 2 1",
            "3 1/2 1 4",
            "3 2/3/2 1 1",
        ],
    },
];

#[test]
fn each_kind_of_constraint_allows_and_refuses_what_it_says() {
    for case in CASES {
        let description = Description::read(&wording(case.format, case.constraints));
        let description = description.unwrap_or_else(|cause| panic!("{}: {cause}", case.format));
        for input in case.allowed {
            assert_eq!(
                description.check(&input.replace('/', "\n")),
                Ok(()),
                "{input}"
            );
        }
        for input in case.refused {
            assert!(
                description.check(&input.replace('/', "\n")).is_err(),
                "{input}"
            );
        }

        let drawn = Drawer::new(&description, &Hints::default(), 0)
            .take(12)
            .count();
        assert_eq!(drawn, 12, "{}", case.format);
    }
}

#[test]
fn one_constraint_that_is_not_understood_stops_the_reading() {
    for sentence in [
        "A is a prime number.",
        "A and B are coprime.",
        "A is different from B.",
        "A is even if B is odd.",
        "A ≤ 5 (unless B is 1)",
        "If A is a square, B ≤ 5.",
        "A = 1, 2 or B = 1",
        "A ≤ C",
        "A ≤ 8 (A = 2^k)",
        "The solution is unique.",
        "The minimum of A and B is at most 5.",
        "The absolute value of the answer is at most 5.",
        "The answer is at most 5, and A + B is at most 15.",
        "There exists an integer that divides A twice.",
        "The sum of A over all test cases is at most 9.",
        "The given graph is a tree.",
    ] {
        let read = Description::read(&wording("A B", &["1 ≤ A, B ≤ 9", sentence]));
        assert_eq!(read.unwrap_err(), Obstacle::Sentence(sentence.to_owned()));
    }
}

#[test]
fn a_sum_over_part_of_a_list_is_not_taken_for_the_whole() {
    let sentence = "A_1 + ... + A_{N-1} ≥ 5";
    let read = Description::read(&wording("N\nA_1 ... A_N", &["2 ≤ N, A_i ≤ 9", sentence]));
    assert_eq!(read.unwrap_err(), Obstacle::Sentence(sentence.to_owned()));
}

#[test]
fn a_variable_needs_both_bounds_and_a_string_its_letters() {
    for constraint in [
        "1 ≤ X",
        "X ≤ 9",
        "X is a string of length 3.",
        "X consists of digits.",
    ] {
        let read = Description::read(&wording("N X", &["1 ≤ N ≤ 9", constraint]));
        assert_eq!(
            read.unwrap_err(),
            Obstacle::Unbounded("X".to_owned()),
            "{constraint}"
        );
    }
}

#[test]
fn a_promise_about_the_answer_is_handed_on() {
    for (sentence, kept, broken) in [
        (
            "The correct answer is at most 2^{31}-1.",
            "2147483647",
            "2147483648",
        ),
        (
            "It is guaranteed that the answer is less than 10^3.",
            "999",
            "1000",
        ),
        ("The answer is between 1 and 50.", "50", "0"),
        (
            "The answer fits in a 32-bit signed integer.",
            "-2147483648",
            "2147483648",
        ),
        ("It is guaranteed that an answer exists.", "0", "\n"),
    ] {
        let wording = wording("A", &["1 ≤ A ≤ 9", sentence]);
        let description = Description::read(&wording).unwrap();
        let [promise] = description.promises() else {
            panic!("{sentence}");
        };
        assert!(promise.is_kept_by(kept) && !promise.is_kept_by(broken));
        assert!(Description::read_plain(&wording).is_err());
    }
}

#[test]
fn the_largest_input_is_valid_and_fits_its_bytes() {
    let cases: [(&str, &[&str]); 6] = [
        ("N\nA_1 ... A_N", &["1 ≤ A_i ≤ 10^9"]),
        ("N\nA_1 ... A_N", &["A is a permutation of 1, ..., N."]),
        ("N\nA_1 ... A_N", &["1 ≤ A_1 < A_2 < ... < A_N ≤ 10^9"]),
        ("N\nl_1 r_1\n:\nl_N r_N", &["1 ≤ l_i < r_i ≤ 99"]),
        (
            "N\nS",
            &["S is a string of length N consisting of a and b."],
        ),
        (
            "N\na_1 b_1\n:\na_{N-1} b_{N-1}",
            &["1 ≤ a_i, b_i ≤ N", "The given graph is a tree."],
        ),
    ];
    for (format, constraints) in cases {
        let constraints = [&["2 ≤ N ≤ 10^5"], constraints].concat();
        let description = Description::read(&wording(format, &constraints)).unwrap();
        let hints = Hints::default();
        let mut drawer = Drawer::new(&description, &hints, 0);
        for size in [Size::LongLists, Size::WideValues] {
            let input = drawer.largest(size, 20_000).expect(format);
            assert_eq!(description.check(&input), Ok(()), "{format}");
            assert!((10_000..=20_000).contains(&input.len()), "{format}");
        }
    }
}

fn read_with_story(sentence: &str) -> Result<Description, Obstacle> {
    let mut wording = wording("A B", &["1 ≤ A, B ≤ 9"]);
    wording.story = vec![format!("Two friends play. {sentence} Who wins?")];
    Description::read(&wording)
}

#[test]
fn a_promise_in_the_story_is_followed_or_stops_the_reading() {
    for sentence in [
        "It is guaranteed that A < B.",
        "Here, A and B are different.",
    ] {
        let description = read_with_story(sentence).unwrap();
        assert!(description.check("2 2").is_err(), "{sentence}");
    }
    for sentence in [
        "It is guaranteed that the game is fair.",
        "You may assume that the game ends.",
        "Assume that B is a square.",
        "You are given two distinct integers A and B.",
    ] {
        let obstacle = read_with_story(sentence).unwrap_err();
        assert_eq!(obstacle, Obstacle::Sentence(sentence.to_owned()));
    }
    for sentence in [
        "We assume that both play well.",
        "Under the constraints, it is guaranteed that the game ends.",
    ] {
        assert_eq!(read_with_story(sentence).unwrap().check("2 2"), Ok(()));
    }
}
