//! Makes the two halves of a splice fit, so that it can fail only for the bug in its prefix.
//!
//! Halves can be at odds in three ways: they end at different statements, they indent differently,
//! or they spell a name differently. It is always the accepted program that is changed to fit. A
//! run then shows that it is still right, and the buggy prefix stays as its author wrote it.

mod inline;
mod lines;
mod spelling;

use bugsmith_records::{Language, Reason};
use bugsmith_syntax::{Syntax, reindent};

use self::inline::PrefixBytes;
use self::lines::LineDiff;
use self::spelling::Spelling;
use crate::cut::{CutPair, CutProgram, PrefixLines};
use crate::spacing::Spacing;

/// The time to compare two programs can grow with the square of their size.
const MAX_PROGRAM_BYTES: usize = 20_000;

/// A cut whose halves are at odds, made to fit.
pub(crate) struct Mended {
    pub(crate) cut: CutPair,
    /// What was wrong with the cut before.
    pub(crate) flaw: Reason,
}

/// The two programs of a pair, with the accepted one in the rejected one's names.
pub(crate) struct Alignment<'a> {
    original: &'a CutPair,
    spelling: Spelling<'a>,
    accepted: String,
    diff: LineDiff,
}

impl<'a> Alignment<'a> {
    /// It is `None` for programs that are too large to compare.
    pub(crate) fn of(original: &'a CutPair) -> Option<Self> {
        let rejected = &original.rejected.code;
        if rejected.len().max(original.accepted.code.len()) > MAX_PROGRAM_BYTES {
            return None;
        }
        let spelling = Spelling::of(original);
        let accepted = spelling.respell(&original.accepted.code);
        Some(Self {
            original,
            diff: LineDiff::between(original.language, rejected, &accepted, original.spacing),
            spelling,
            accepted,
        })
    }

    /// The nearest cut whose halves fit, unless the original one is such a cut.
    pub(crate) fn mend(&self) -> Option<Mended> {
        let lines = self.original.prefix_lines();
        let aligned = self.diff.nearest_aligned(lines);

        let flaw = if self.spelling.differs_across(&self.original.accepted) {
            Reason::MisalignedNames
        } else if aligned != lines || !indents_agree(self.original) {
            Reason::MisalignedCut
        } else {
            return None;
        };
        let cut = self.at_line_ends(aligned);
        Some(Mended { cut, flaw })
    }

    /// The cut at the end of the first line by which every change has been made and the bug shows.
    pub(crate) fn after_all_changes(&self) -> Option<CutPair> {
        Some(self.at_line_ends(self.diff.after_all_changes()?))
    }

    /// The same, but at the end of a token.
    pub(crate) fn inside_line(&self) -> Option<CutPair> {
        self.at_token_ends(inline::cut)
    }

    /// The cut at the end of the token by which the first change shows.
    pub(crate) fn after_first_change(&self) -> Option<CutPair> {
        let mut cut = self.at_token_ends(inline::early_cut)?;
        cut.is_early = true;
        Some(cut)
    }

    fn at_token_ends(
        &self,
        find: fn(Language, &str, &str, Spacing) -> Option<PrefixBytes>,
    ) -> Option<CutPair> {
        let rejected = &self.original.rejected.code;
        let spacing = self.original.spacing;
        let language = self.original.language;
        let mut ends = find(language, rejected, &self.accepted, spacing)?;
        let mut accepted = self.accepted.clone();
        let blocks = language.open_blocks(&rejected[..ends.rejected]);
        if !agree(&blocks, &language.open_blocks(&accepted[..ends.accepted])) {
            accepted = reindent(&accepted, &blocks);
            ends = find(language, rejected, &accepted, spacing)?;
        }
        Some(CutPair::aligned(
            language,
            CutProgram::at_byte(rejected.clone(), ends.rejected),
            CutProgram::at_byte(accepted, ends.accepted),
            spacing,
        ))
    }

    fn at_line_ends(&self, lines: PrefixLines) -> CutPair {
        let rejected = CutProgram::after_lines(self.original.rejected.code.clone(), lines.rejected);
        let mut accepted = CutProgram::after_lines(self.accepted.clone(), lines.accepted);
        let language = self.original.language;
        let blocks = language.open_blocks(rejected.prefix());
        if !agree(&blocks, &language.open_blocks(accepted.prefix())) {
            accepted = CutProgram::after_lines(reindent(&accepted.code, &blocks), lines.accepted);
        }
        CutPair::aligned(language, rejected, accepted, self.original.spacing)
    }
}

fn indents_agree(cut: &CutPair) -> bool {
    agree(
        &cut.language.open_blocks(cut.rejected.prefix()),
        &cut.language.open_blocks(cut.accepted.prefix()),
    )
}

/// Whether the blocks that both prefixes have open are indented alike.
fn agree(one: &[&str], other: &[&str]) -> bool {
    one.iter().zip(other).all(|(one, other)| one == other)
}

/// Whether a splice failed for want of a name that its rejected program does not have at all. The
/// accepted suffix then asks for what the buggy prefix had no reason to define.
pub(crate) fn lacks_foreign_name(language: Language, message: &str, rejected: &str) -> bool {
    // Java and C++ would not have compiled the splice.
    if let Some(rest) = message.strip_prefix("ReferenceError: ") {
        return rest
            .strip_suffix(" is not defined")
            .is_some_and(|name| !spelling::mentions(language, rejected, name));
    }
    let is_unbound = message.starts_with("NameError") || message.starts_with("UnboundLocalError");
    let Some(name) = message.split('\'').nth(1) else {
        return false;
    };
    is_unbound && !spelling::mentions(language, rejected, name)
}
