//! Chooses a string of a given length and alphabet.
//!
//! A string of random letters has no repeats and holds no word, so few programs go wrong on it.

use fastrand::Rng;

use super::style::{Aim, Style, pick};

/// What a string may be made of.
pub(super) struct Material<'a> {
    /// It is not empty.
    pub(super) alphabet: &'a [char],
    /// The input's strings so far.
    pub(super) earlier: &'a [String],
    pub(super) literals: &'a [String],
}

pub(super) fn text(
    length: usize,
    style: Style<'_>,
    material: &Material<'_>,
    rng: &mut Rng,
) -> String {
    let alphabet = material.alphabet;
    let mut letters = match style.aim {
        Aim::Lowest => vec![alphabet[0]; length],
        Aim::Highest => vec![alphabet[alphabet.len() - 1]; length],
        _ => fill(length, material, rng),
    };
    letters.truncate(length);

    // A palindrome, or a string that is its first half twice.
    let half = length / 2;
    match rng.u8(..12) {
        0 => (0..half).for_each(|index| letters[length - 1 - index] = letters[index]),
        1 => letters.copy_within(..half, length - half),
        _ => {}
    }
    letters.into_iter().collect()
}

/// Changes, adds or removes one letter.
pub(super) fn vary(text: &str, alphabet: &[char], rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let letter = match rng.choice(&letters) {
        Some(&own) if rng.bool() => own,
        _ => pick(alphabet, rng),
    };
    let index = rng.usize(..letters.len().max(1));
    match rng.u8(..5) {
        0 if letters.len() > 1 => drop(letters.remove(index)),
        1 => letters.insert(rng.usize(..=letters.len()), letter),
        2 if index > 0 => letters.swap(index - 1, index),
        _ => drop(letters.splice(index..letters.len().min(index + 1), [letter])),
    }
    letters.into_iter().collect()
}

/// At least `length` letters.
fn fill(length: usize, material: &Material<'_>, rng: &mut Rng) -> Vec<char> {
    let palette = palette(material, rng);
    let words = match rng.u8(..4) {
        0 => material.literals,
        1 => material.earlier,
        _ => &[],
    };

    let mut letters = Vec::new();
    while letters.len() < length {
        if let Some(word) = rng.choice(words)
            && word
                .chars()
                .all(|letter| material.alphabet.contains(&letter))
            && rng.u8(..4) > 0
        {
            let skipped = if rng.u8(..4) == 0 {
                rng.usize(..=word.len())
            } else {
                0
            };
            letters.extend(word.chars().skip(skipped));
        } else {
            letters.push(pick(&palette, rng));
        }
    }
    letters
}

/// The whole alphabet, or a few letters: its ends, and those that programs or earlier strings have.
fn palette(material: &Material<'_>, rng: &mut Rng) -> Vec<char> {
    let alphabet = material.alphabet;
    if rng.u8(..4) == 0 {
        return alphabet.to_vec();
    }

    let mut notable = vec![
        alphabet[0],
        alphabet[alphabet.len() - 1],
        pick(alphabet, rng),
    ];
    for words in [material.literals, material.literals, material.earlier] {
        if let Some(word) = rng.choice(words) {
            notable.extend(
                word.chars()
                    .filter(|letter| alphabet.contains(letter))
                    .take(8),
            );
        }
    }
    let count = rng.usize(1..=5);
    (0..count).map(|_| pick(&notable, rng)).collect()
}
