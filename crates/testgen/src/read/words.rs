//! Reads the words and the letters that a value may be made of.

use super::notation::DOTS;
use super::pattern::Pattern;

const NUMBER_WORDS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];

static CHOICE_OPENING: Pattern =
    Pattern::new(r"^(either|one of( the (letters|characters|strings|following))?:?) ");
static SEPARATOR: Pattern = Pattern::new(r"^(,? (and|or) |, ?)");
static SEPARATOR_WITHIN: Pattern = Pattern::new(r",? (and|or) |, ?");
static CLASS: Pattern = Pattern::new(
    r"(?x) ^ (?: (?:an?|the|only)\ )? (?:
        (?<both>(?:upper|lower)-?\ ?case\ (?:or|and)\ (?:upper|lower)-?\ ?case\ )
      | (?<upper>upper-?\ ?case\ ) | (?<lower>lower-?\ ?case\ )
    ) (?:English\ |Latin\ )? (?:letters?|alphabets?|characters?) \b",
);
static DIGITS: Pattern = Pattern::new(
    r"(?x) ^ (?:the\ )? digits? (?:\ (?:from|between)\ ([0-9])\ (?:through|to|and)\ ([0-9]))?
      (?: $ | (?<next>[\ ,]) )",
);
/// One character, perhaps after a word that says what it is.
static LETTER: Pattern =
    Pattern::new(r"^(?:(?:the )?(?:letters?|characters?|digits) )?(\S)(?:$|[ ,])");
static EXCEPTION: Pattern = Pattern::new(r"^ (?:that is not|other than|except) (\S)$");

/// A number in digits or as a word.
pub(super) fn small_number(word: &str) -> Option<i128> {
    match NUMBER_WORDS.iter().position(|known| *known == word) {
        Some(number) => Some(number as i128),
        None => word.parse().ok(),
    }
}

/// The words of a text that is nothing but a choice, such as "Sunny, Cloudy, or Rainy".
pub(super) fn choices(text: &str) -> Option<Vec<String>> {
    let opened = CHOICE_OPENING.after(text);
    let list = opened.unwrap_or(text);
    let words: Vec<&str> = SEPARATOR_WITHIN.regex().split(list).collect();
    if words.iter().any(|word| !is_plain_word(word)) {
        return None;
    }

    // A single word is a choice only if it cannot be English or a variable, as `#` cannot.
    let is_symbol = list.len() == 1 && !list.starts_with(char::is_alphanumeric);
    let has_alternatives = words.len() > 1 && (opened.is_some() || !list.contains(" and "));
    if !is_symbol && !has_alternatives {
        return None;
    }
    fill_in_dots(&words)
}

/// Any one character, or letters and digits. `T=U` and `N-1` are formulas.
fn is_plain_word(word: &str) -> bool {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    word.chars().count() == 1
        || (!unsigned.is_empty() && unsigned.chars().all(char::is_alphanumeric))
}

/// Turns "1, 2, …, 9" into all nine. Only single characters are counted through.
fn fill_in_dots(words: &[&str]) -> Option<Vec<String>> {
    let mut filled: Vec<String> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        if !word.contains(DOTS) {
            filled.push((*word).to_owned());
            continue;
        }
        let before: char = filled.last()?.parse().ok()?;
        let after: char = words.get(index + 1)?.parse().ok()?;
        if !before.is_ascii_alphanumeric() || !after.is_ascii_alphanumeric() {
            return None;
        }
        filled.extend((before..after).skip(1).map(String::from));
    }
    Some(filled)
}

pub(super) fn as_letters(words: &[String]) -> Option<Vec<char>> {
    words.iter().map(|word| word.parse().ok()).collect()
}

/// The letters of a text such as "lowercase English letters and ?", and what follows them.
pub(super) fn alphabet(text: &str) -> Option<(Vec<char>, &str)> {
    let mut letters = Vec::new();
    let mut rest = read_letters(text, &mut letters)?;
    while let Some(next) = SEPARATOR.after(rest)
        && let Some(after) = read_letters(next, &mut letters)
    {
        rest = after;
    }

    if let Some(exception) = EXCEPTION.captures(rest) {
        letters.retain(|letter| !exception[1].starts_with(*letter));
        rest = "";
    }
    letters.sort_unstable();
    letters.dedup();
    (!letters.is_empty()).then_some((letters, rest))
}

/// Adds the one letter or the class of letters at the start of `text`, and returns what follows.
fn read_letters<'a>(text: &'a str, letters: &mut Vec<char>) -> Option<&'a str> {
    if let Some(class) = CLASS.captures(text) {
        if class.name("lower").is_none() {
            letters.extend('A'..='Z');
        }
        if class.name("upper").is_none() {
            letters.extend('a'..='z');
        }
        return Some(&text[class[0].len()..]);
    }
    if let Some(found) = LETTER.captures(text) {
        let letter = found.get(1)?;
        letters.push(
            letter
                .as_str()
                .parse()
                .ok()
                .filter(|&letter| letter != DOTS)?,
        );
        return Some(&text[letter.end()..]);
    }

    let digits = DIGITS.captures(text)?;
    let first: char = digits
        .get(1)
        .map_or("0", |digit| digit.as_str())
        .parse()
        .ok()?;
    let last: char = digits
        .get(2)
        .map_or("9", |digit| digit.as_str())
        .parse()
        .ok()?;
    letters.extend(first..=last);
    Some(&text[digits.name("next").map_or(text.len(), |next| next.start())..])
}
