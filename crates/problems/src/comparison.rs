//! How an answer to a problem of HumanEval+ or MBPP+ is compared with the reference's.

use bugsmith_syntax::tokens;

/// A problem that has other right answers than its reference's, though its file does not show it.
struct Exception {
    task_id: &'static str,
    entry_point: &'static str,
    comparison: Comparison,
}

/// These are part of the two sets' definition: their authors judge the same problems in these ways.
const EXCEPTIONS: [Exception; 5] = [
    // Any root of the polynomial is right.
    Exception {
        task_id: "HumanEval/32",
        entry_point: "find_zero",
        comparison: Comparison::Oracle(
            "lambda actual, expected, xs: \
             abs(sum(x * float(actual) ** power for power, x in enumerate(xs))) <= _TOLERANCE",
        ),
    },
    // The shorter number may be filled up with zeros.
    Exception {
        task_id: "Mbpp/558",
        entry_point: "digit_distance_nums",
        comparison: Comparison::Oracle(
            "lambda actual, expected, a, b: actual == expected or actual == sum(\
             abs(a // 10**place % 10 - b // 10**place % 10) for place in range(len(f'{a}{b}')))",
        ),
    },
    // The order of these two references' answers is only that of a set.
    Exception {
        task_id: "Mbpp/579",
        entry_point: "find_dissimilar",
        comparison: Comparison::AnyOrder,
    },
    Exception {
        task_id: "Mbpp/769",
        entry_point: "Diff",
        comparison: Comparison::AnyOrder,
    },
    // The pyramid's height may be the upright one, and not the slant height.
    Exception {
        task_id: "Mbpp/581",
        entry_point: "surface_Area",
        comparison: Comparison::Oracle(
            "lambda actual, expected, edge, height: actual == expected or \
             actual == round(edge**2 + 2 * edge * ((edge / 2) ** 2 + height**2) ** 0.5)",
        ),
    },
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// Values are equal, and floats nearly so.
    Close,
    /// Neither the order of the items counts, nor how often one comes.
    AnyOrder,
    /// As `Close`, and any false value stands for `None`.
    Truth,
    /// A Python function of the actual value, the expected one, and the arguments.
    Oracle(&'static str),
}

impl Comparison {
    /// The `assertions` are the problem's own, if it has any.
    pub(crate) fn of(task_id: &str, entry_point: &str, prompt: &str, assertions: &str) -> Self {
        for exception in &EXCEPTIONS {
            if exception.task_id == task_id && exception.entry_point == entry_point {
                return exception.comparison;
            }
        }
        // The statement's own example says whether order matters.
        if prompt.contains(&format!("assert set({entry_point}(")) {
            return Self::AnyOrder;
        }
        if asserts_truth_alone(assertions, entry_point) {
            return Self::Truth;
        }
        Self::Close
    }

    /// A Python expression for the function that compares.
    pub(crate) fn function(self) -> &'static str {
        match self {
            Self::Close => "_is_close",
            Self::AnyOrder => "_has_same_items",
            Self::Truth => "_has_same_truth",
            Self::Oracle(function) => function,
        }
    }
}

/// Whether there is an `assert not f(x)`, and nothing is compared with what `f` returns.
fn asserts_truth_alone(assertions: &str, entry_point: &str) -> bool {
    let words: Vec<&str> = tokens(assertions).map(|token| token.text).collect();
    let denies = words.windows(2).any(|pair| pair == ["not", entry_point]);
    denies && !words.contains(&"==") && !words.contains(&"is")
}
