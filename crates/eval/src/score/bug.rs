//! Finds what an instance's bug is and where it lies, by which a report sorts the instances.

use bugsmith_records::{Change, Row};
use bugsmith_syntax::{Family, line_and_column, tokens};
use serde::{Deserialize, Serialize};

use crate::kind::ProgramKind;

const FLIP_ARROW: &str = " → ";

/// An instance's bug and cut. Lines count from 1, and are all 0 if only its kind is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bug {
    /// A flip's two operators, as in `+ → -`, or the family of any other change.
    pub(crate) kind: String,
    pub(crate) line: usize,
    /// The line of the function's header, or the last line of a contest program's statement.
    pub(crate) header_line: usize,
    /// The last line of the prefix.
    pub(crate) cut_line: usize,
    /// The number of lines in the whole program.
    pub(crate) lines: usize,
}

impl Bug {
    /// Takes the bug from the row's evidence. A bare file of instances has none, so there it is the
    /// first token in which the prefixes differ.
    pub(super) fn of(row: &Row, program_kind: &ProgramKind) -> Option<Self> {
        if let Some(lone_prefix) = &row.lone_prefix {
            return Some(Self {
                kind: lone_prefix.method.clone()?,
                ..Self::default()
            });
        }

        let clean = &row.instance.clean_prompt;
        let suffix = row.suffix()?;
        let cut_line = clean.lines().count();
        let lines = format!("{clean}{suffix}").lines().count();

        if let Some(evidence) = &row.evidence {
            return Some(Self {
                kind: change_label(&evidence.change),
                line: evidence.position.line,
                header_line: evidence.position.header_line,
                cut_line,
                lines,
            });
        }

        let (from, to) = tokens(clean)
            .zip(tokens(&row.instance.buggy_prompt))
            .find(|(from, to)| from.text != to.text)?;
        let kind = match program_kind {
            ProgramKind::Function { .. } | ProgramKind::InFile { .. } => {
                flip_label(from.text, to.text)
            }
            ProgramKind::Contest => Change::SUBMISSION.to_owned(),
        };
        let header_offset = match program_kind {
            ProgramKind::Function { name } | ProgramKind::InFile { name } => {
                clean.rfind(&format!("def {name}(")).unwrap_or(0)
            }
            ProgramKind::Contest => row.instance.prompt.trim_end().len(),
        };
        let (line, _) = line_and_column(clean, from.range.start);
        let (header_line, _) = line_and_column(clean, header_offset);
        Some(Self {
            kind,
            line,
            header_line,
            cut_line,
            lines,
        })
    }

    pub(crate) fn is_located(&self) -> bool {
        self.line > 0
    }

    /// A flip's two operators.
    pub(crate) fn operators(&self) -> Option<&str> {
        self.kind.contains(FLIP_ARROW).then_some(&self.kind)
    }

    pub(crate) fn family(&self) -> &str {
        match self.operators() {
            Some(_) => Family::Flip.name(),
            None => &self.kind,
        }
    }
}

fn change_label(change: &Change) -> String {
    if Family::from_name(&change.family) == Some(Family::Flip) {
        flip_label(&change.from, &change.to)
    } else {
        change.family.clone()
    }
}

fn flip_label(from: &str, to: &str) -> String {
    format!("{from}{FLIP_ARROW}{to}")
}
