//! Changes a finished draft so that it holds what it must. Chance alone would seldom do that.

use super::Draft;
use crate::content::Content;
use crate::draw::style::pick;
use crate::rule::Rule;
use crate::values::Value;
use crate::variable::{Cell, VariableId};

impl Draft<'_> {
    pub(super) fn mend_contents(&mut self) {
        for rule in self.description.rules() {
            if let Rule::Content(content) = rule
                && (matches!(content, Content::Among { .. }) || !content.holds(&self.values))
            {
                self.mend(content);
            }
        }
    }

    pub(super) fn is_among_others(&self, variable: VariableId) -> bool {
        self.description.rules().any(|rule| {
            matches!(rule, Rule::Content(Content::Among { single, .. }) if *single == variable)
        })
    }

    fn mend(&mut self, content: &Content) {
        match content {
            Content::Count {
                variable,
                item,
                least,
                most,
            } => {
                if *most < usize::MAX {
                    self.take_out(*variable, item);
                }
                for _ in 0..(*least).min(self.room) {
                    self.put_in(*variable, item);
                }
            }
            Content::Among { single, others } => {
                let cells = Vec::from_iter(others.iter().flat_map(|&other| self.cells_of(other)));
                let value = self
                    .rng
                    .choice(cells)
                    .and_then(|cell| self.values.get(cell));
                if let (Some(value), [cell]) = (value.cloned(), &self.cells_of(*single)[..]) {
                    self.values.set(*cell, value);
                }
            }
            Content::End {
                variable,
                is_last,
                letters,
            } => {
                for cell in self.cells_of(*variable) {
                    let letter = pick(letters, self.rng);
                    self.set_letter(cell, letter, |length| if *is_last { length - 1 } else { 0 });
                }
            }
            // Nearly every draft satisfies it.
            Content::NotJust { .. } => {}
        }
    }

    /// Replaces a letter by others of its alphabet, wherever it occurs.
    fn take_out(&mut self, variable: VariableId, item: &Value) {
        let Value::Text(unwanted) = item else {
            return;
        };
        for cell in self.cells_of(variable) {
            let mut others = self.alphabet(cell).unwrap_or_default().to_vec();
            others.retain(|&letter| !unwanted.contains(letter));
            if let Some(Value::Text(text)) = self.values.get(cell)
                && let Some(other) = self.rng.choice(others)
            {
                let text = text.replace(unwanted, &other.to_string());
                self.values.set(cell, Value::Text(text));
            }
        }
    }

    fn put_in(&mut self, variable: VariableId, item: &Value) {
        let Some(cell) = self.rng.choice(self.cells_of(variable)) else {
            return;
        };
        if let Value::Text(text) = item
            && let Ok(letter) = text.parse()
            && self.alphabet(cell).is_some()
        {
            let chance = self.rng.usize(..);
            self.set_letter(cell, letter, |length| chance % length);
        } else {
            self.values.set(cell, item.clone());
        }
    }

    /// `index_in` is given the length of the cell's string, which is not zero.
    fn set_letter(&mut self, cell: Cell, letter: char, index_in: impl Fn(usize) -> usize) {
        if let Some(Value::Text(text)) = self.values.get(cell)
            && !text.is_empty()
        {
            let mut letters: Vec<char> = text.chars().collect();
            let index = index_in(letters.len());
            letters[index] = letter;
            self.values
                .set(cell, Value::Text(String::from_iter(letters)));
        }
    }
}
