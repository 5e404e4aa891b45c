//! Takes out of a sentence what does not narrow the inputs.
//!
//! That includes conditions on indices, such as `(1 ≤ i ≤ N)`. Without its condition, a constraint
//! applies to more values, and so can only become stricter.

use super::pattern::Pattern;
use super::scope::Scope;

/// Parentheses, which may hold one more level of them.
static PARENTHESES: Pattern = Pattern::new(r"\(((?:[^()]|\([^()]*\))*)\)");
static REMARK: Pattern = Pattern::new(
    r"(?xi) ^ \ ? (
        inclusive | both\ inclusive | (a\ ?-\ ?z) | 0\ ?-\ ?9 | 0,\ ?…,\ ?9 | =[\d^{}*+…\ ]+
      | without\ leading\ zeros | (added|fixed|modified)\ (at\ )?[\d:]+(\ JST)? | [\d:]+,\ added
      | (here,\ )?\|\w+\|\ (is|denotes|represents)\ the\ length\ of\ (the\ )?(string\ )?\w+\.?
    ) \ ? $",
);
static ENDING: Pattern = Pattern::new(
    r"(?x) ,?\ inclusive$
    | ,?\ where\ [|\w,\ ]+\|\ (is|are|denotes)\ the\ lengths?\ of\ [\w,\ ]+$",
);
static CONDITION_BEFORE: Pattern =
    Pattern::new(r"^(?:If|When|For (?:each|every|all|any)(?: integer)?) ([^,]+), (.+)$");
static CONDITION_AFTER: Pattern =
    Pattern::new(r"^(.+?),? (?:if|when|for(?: each| every| all| any)?) (.+)$");
static CONDITION_WORD: Pattern = Pattern::new(r"\b(if|where|for|all|each|and|such that)\b");
static RELATION: Pattern = Pattern::new(r"[<≤=≠≥>]");
static NAME: Pattern = Pattern::new(r"\p{Alphabetic}+");

pub(super) fn strip(sentence: &str, scope: &Scope) -> String {
    // Where nothing has an index, `(N = 2^k)` is a constraint of its own.
    let is_condition = |text: &str| sentence.contains('_') && is_about_indices(text, scope);

    let without_parentheses =
        PARENTHESES
            .regex()
            .replace_all(sentence, |group: &regex::Captures| {
                let inside = &group[1];
                if REMARK.is_in(inside) || (RELATION.is_in(inside) && is_condition(inside)) {
                    String::new()
                } else {
                    group[0].to_owned()
                }
            });
    let words: Vec<&str> = without_parentheses.split_whitespace().collect();
    let text = words.join(" ").replace(" ,", ",");

    // A sentence may end in a dot that is a character of the input, as in "S consists of # and ..".
    let text = match text.strip_suffix('.') {
        Some(start) => start.trim_end(),
        None => &text,
    };
    let mut text = ENDING.replace(text, "");

    if let Some(parts) = CONDITION_BEFORE.captures(&text)
        && is_condition(&parts[1])
    {
        text = parts[2].to_owned();
    }
    if let Some(parts) = CONDITION_AFTER.captures(&text)
        && is_condition(&parts[2])
    {
        text = parts[1].to_owned();
    }
    text
}

/// Whether `text` has an index letter, and besides only single variables such as `N`.
fn is_about_indices(text: &str, scope: &Scope) -> bool {
    let text = CONDITION_WORD.replace(text, "");
    let mut has_index = false;
    for name in NAME.regex().find_iter(&text) {
        let name = name.as_str();
        match scope.find(name) {
            Some(variable) if scope.variable(variable).dimensions == 0 => {}
            None if name.len() == 1 => has_index = true,
            _ => return false,
        }
    }
    has_index
}
