//! Puts a sentence into words that the other readers know. None becomes weaker by that.

use super::pattern::Pattern;

/// Each pattern is replaced by its text, in this order. A line break parts two sentences.
static PARAPHRASES: [(Pattern, &str); 16] = [
    // It repeats the sentence before, which must be understood in any case.
    (Pattern::new(r"^\(?That is, .*"), ""),
    (
        Pattern::new(r"^\((?:It may contain [\w -]+\.|1 ?≤ ?[ij] ?≤ ?\w+)\)$"),
        "",
    ),
    (
        Pattern::new(r" \(without leading zeros\)|, if provided"),
        "",
    ),
    (Pattern::new(r"^(If [^,]+), then "), "$1, "),
    // The names in a query have values only in the queries of their form.
    (
        Pattern::new(r"^(?:In|For) (?:an?|each) query of type \d, "),
        "",
    ),
    (Pattern::new(r"^All (\w+) values are "), "$1 are "),
    (
        Pattern::new(r"^\((\w_\d, ?(?:\w_\d, ?)?…,? ?\w_[^,()]+)\) (is a permutation)"),
        "$1 $2",
    ),
    (
        Pattern::new(r"(\w_i) ?≠ ?(\w_j) or (\w_i) ?≠ ?(\w_j)"),
        "($1, $3) ≠ ($2, $4)",
    ),
    (
        Pattern::new(r"^(\w_i) = ([A-Za-z]) or (\w_i) = "),
        "$1=$2 or $3=",
    ),
    (
        Pattern::new(r"^The (?:given )?graph (?:given (?:in|as) input|defined by \w+ and \w+) "),
        "The graph ",
    ),
    (Pattern::new(r"^G (does not|has|is) "), "The graph $1 "),
    (
        Pattern::new(r"^There are (no|neither) (.+) in the given graph"),
        "The graph has $1 $2",
    ),
    (
        Pattern::new(
            r"^The first and last characters (?:of|in) (\w+) are (\S) and (\S), respectively",
        ),
        "The first character of $1 is $2\nThe last character of $1 is $3",
    ),
    (
        Pattern::new(
            r"^(\w+) is an integer with (\w) digits in binary, possibly with leading zeros",
        ),
        "$1 is a string of length $2 consisting of 0 and 1",
    ),
    (
        Pattern::new(r"^At least one of (.+) and (.+) holds"),
        "$1 or $2",
    ),
    // No year has fewer days than one without a leap day.
    (
        Pattern::new(r"^\d{4}-(\w+)-(\w+) is a valid date in (?:the )?Gregorian calendar\.?$"),
        "1 ≤ $1 ≤ 12\n1 ≤ $2 ≤ 31\nIf $1 = 2, $2 ≤ 28\nIf $1 = 4, $2 ≤ 30\nIf $1 = 6, $2 ≤ 30\n\
         If $1 = 9, $2 ≤ 30\nIf $1 = 11, $2 ≤ 30",
    ),
];

/// The sentences that say what the normalised `sentence` says.
pub(super) fn of(sentence: &str) -> Vec<String> {
    let mut text = sentence.to_owned();
    for (pattern, paraphrase) in &PARAPHRASES {
        text = pattern.replace(&text, paraphrase);
    }
    text.split('\n').map(str::to_owned).collect()
}
