//! Reads the input format that a statement shows:
//!
//! ```text
//! N M
//! A_1 A_2 ... A_N
//! x_1 y_1
//! :
//! x_M y_M
//! ```

use std::ops::Range;

use super::math::{self, Name};
use super::notation::{self, DOTS};
use super::scope::{Scope, split_subscript};
use crate::expression::Expression;
use crate::format::{Block, Format, Part, ROW, Span};
use crate::variable::VariableId;

/// Real formats are under a tenth of this.
const MAX_FORMAT_BYTES: usize = 4000;
/// So many lines together may be repeated.
const MAX_BLOCK_LINES: usize = 3;

/// A name or dots on a line of the format.
struct Word {
    /// Dots have none.
    name: Option<Name>,
    /// Whether no space parts it from the word before.
    is_attached: bool,
}

/// A line of the format. One of dots alone has no parts.
type PartsOfLine = Vec<Part>;

pub(super) fn read(shown: &str) -> Option<(Format, Scope)> {
    if shown.len() > MAX_FORMAT_BYTES {
        return None;
    }

    let mut scope = Scope::default();
    let mut lines: Vec<PartsOfLine> = Vec::new();
    for text in shown.lines().map(notation::normalise) {
        let is_dots = text
            .chars()
            .all(|next| matches!(next, DOTS | ':' | '.' | ' '));
        if !is_dots {
            let words = split_words(&text)?;
            declare(&words, &mut scope);
            lines.push(read_line(&words, &scope)?);
        } else if !text.is_empty() && !lines.last()?.is_empty() {
            lines.push(PartsOfLine::new());
        }
    }

    let format = Format {
        blocks: into_blocks(&lines)?,
    };
    (!lines.is_empty() && !repeats_a_place(&format)).then_some((format, scope))
}

fn split_words(line: &str) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let is_attached = !words.is_empty() && !rest.starts_with(' ');
        rest = rest.trim_start();
        let mut name = None;
        match rest.strip_prefix(DOTS) {
            Some(after) => rest = after,
            None => name = Some(math::name(&mut rest).ok()?),
        }
        words.push(Word { name, is_attached });
    }
    Some(words)
}

/// A variable's first mention tells how many indices it takes.
fn declare(words: &[Word], scope: &mut Scope) {
    for name in words.iter().filter_map(|word| word.name.as_ref()) {
        scope.note_shown(name);
        if scope.variable_of(name).is_some() {
            continue;
        }
        match name.subscript.as_deref() {
            Some("11" | "00") => scope.declare(name.letters.clone(), 2),
            Some(text) if text.contains(',') => scope.declare(name.letters.clone(), 2),
            Some(text) if text.parse::<u32>().is_ok() => scope.declare(name.letters.clone(), 1),
            _ => scope.declare(name.spelling(), 0),
        }
    }
}

fn read_line(words: &[Word], scope: &Scope) -> Option<PartsOfLine> {
    let mut line = PartsOfLine::new();
    let mut start = 0;
    while start < words.len() {
        let name = words[start].name.as_ref()?;
        let alike = words[start..].iter().take_while(|word| match &word.name {
            Some(other) => other.letters == name.letters,
            None => true,
        });
        let alike = &words[start..start + alike.count()];

        if alike.iter().any(|word| word.name.is_none()) {
            line.push(read_run(alike, scope)?);
            start += alike.len();
        } else {
            let next_is_attached = words.get(start + 1).is_some_and(|next| next.is_attached);
            line.push(Part {
                place: scope.place(name)?,
                last: None,
                is_packed: words[start].is_attached || next_is_attached,
                form: None,
            });
            start += 1;
        }
    }
    Some(line)
}

/// Words such as `A_1 A_2 … A_N`, of which only the last index varies.
fn read_run(words: &[Word], scope: &Scope) -> Option<Part> {
    let first = scope.place(words.first()?.name.as_ref()?)?;
    let mut last = scope.place(words.last()?.name.as_ref()?)?.subscripts;
    let last_index = last.pop()?;
    if !first.subscripts.starts_with(&last) || !counts_by_one(words, scope) {
        return None;
    }
    Some(Part {
        place: first,
        last: Some(last_index),
        is_packed: words.get(1)?.is_attached,
        form: None,
    })
}

/// Rules out a run such as `A_1 A_3 … A_N`.
fn counts_by_one(words: &[Word], scope: &Scope) -> bool {
    let mut indices = Vec::new();
    for name in words.iter().map_while(|word| word.name.as_ref()) {
        let dimensions = scope
            .variable_of(name)
            .map(|id| scope.variable(id).dimensions);
        let text = name.subscript.as_deref().unwrap_or_default();
        let parts = split_subscript(text, dimensions.unwrap_or(1)).unwrap_or_default();
        indices.push(parts.last().and_then(|index| index.parse::<u32>().ok()));
    }
    indices.windows(2).all(|pair| match pair {
        [Some(one), Some(next)] => one.checked_add(1) == Some(*next),
        _ => false,
    })
}

/// Joins the lines around each line of dots into a block that repeats.
fn into_blocks(lines: &[PartsOfLine]) -> Option<Vec<Block>> {
    let mut blocks = Vec::new();
    let mut rest = lines;
    while let Some(dots) = rest.iter().position(PartsOfLine::is_empty) {
        let height = (1..=MAX_BLOCK_LINES)
            .find(|&height| height <= dots && are_alike(rest, dots - height, dots + 1, height))?;
        let shown = repetition_around(rest, dots, height);

        blocks.push(once(&rest[..shown.start]));
        let first = &rest[shown.start..shown.start + height];
        blocks.push(repeated(first, &rest[shown.end - height])?);
        rest = &rest[shown.end..];
    }
    blocks.push(once(rest));
    Some(blocks)
}

/// All lines that show the repetition whose dots are at this line.
fn repetition_around(lines: &[PartsOfLine], dots: usize, height: usize) -> Range<usize> {
    let model = dots + 1;
    let mut start = dots;
    while start >= height && are_alike(lines, start - height, model, height) {
        start -= height;
    }
    let mut end = model;
    while are_alike(lines, end, model, height) {
        end += height;
    }
    start..end
}

/// Whether the `height` lines from `one` have the same variables as those from `other`.
fn are_alike(lines: &[PartsOfLine], one: usize, other: usize, height: usize) -> bool {
    match (
        lines.get(one..one + height),
        lines.get(other..other + height),
    ) {
        (Some(one), Some(other)) => one.iter().map(variables).eq(other.iter().map(variables)),
        _ => false,
    }
}

fn variables(line: &PartsOfLine) -> Vec<VariableId> {
    let mut variables: Vec<_> = line.iter().map(|part| part.place.variable).collect();
    variables.dedup();
    variables
}

fn once(lines: &[PartsOfLine]) -> Block {
    Block {
        lines: lines.to_vec(),
        rows: None,
    }
}

/// `first` are the lines of the first round, and `last` is the first line of the last round.
fn repeated(first: &[PartsOfLine], last: &PartsOfLine) -> Option<Block> {
    let span = Span {
        first: first.first()?.first()?.place.subscripts.first()?.clone(),
        last: last.first()?.place.subscripts.first()?.clone(),
    };

    let mut lines = first.to_vec();
    for part in lines.iter_mut().flatten() {
        let is_run_along_a_list = part.last.is_some() && part.place.subscripts.len() == 1;
        let row = part.place.subscripts.first_mut()?;
        if *row != span.first || is_run_along_a_list {
            return None;
        }
        *row = Expression::Index(ROW);

        // Each row may have a length of its own, as in `k_1 A_{1,1} … A_{1,k_1}`.
        if let Some(Expression::Of(_, size)) = &mut part.last
            && size.subscripts == [span.first.clone()]
        {
            size.subscripts = vec![Expression::Index(ROW)];
        }
    }
    Some(Block {
        lines,
        rows: Some(span),
    })
}

/// A format that names one value twice has been misread.
fn repeats_a_place(format: &Format) -> bool {
    let parts: Vec<&Part> = format.parts().collect();
    for (index, part) in parts.iter().enumerate() {
        if parts[..index]
            .iter()
            .any(|earlier| earlier.place == part.place)
        {
            return true;
        }
    }
    false
}
