//! Applies a unified diff that a model wrote.
//!
//! Models miscount lines, leave out headers and abridge the context, which `patch` and the crates
//! like it refuse. So a hunk is found by its lines, and its number only chooses among equal places.

use std::ops::Range;

use crate::layout::indentation;

const HEADERS: [&str; 6] = ["--- ", "+++ ", "diff ", "index ", "*** ", "\\ "];
/// What git writes between a patch and its own version.
const SIGNATURE: &str = "-- ";

#[derive(Default)]
struct Hunk<'a> {
    /// The line of the program at which its header says that it starts. It counts from 1.
    start: Option<usize>,
    lines: Vec<HunkLine<'a>>,
}

#[derive(Clone, Copy)]
enum HunkLine<'a> {
    Context(&'a str),
    Removed(&'a str),
    Added(&'a str),
}

/// What takes the place of some lines of the program.
#[derive(PartialEq)]
struct Replacement {
    old: Range<usize>,
    new: Vec<String>,
}

/// Whether `text` has a hunk's header, or else lines that are marked as removed or added and no
/// other code at the top level.
pub fn is_diff(text: &str) -> bool {
    let is_change = |line: &str| line.starts_with(['+', '-']) && !is_header(line);
    let is_marked = |line: &str| line.is_empty() || line.starts_with([' ', '+', '-']);
    let has_header = text.lines().any(|line| line.starts_with("@@"));
    text.lines().any(is_change) && (has_header || text.lines().all(is_marked))
}

/// Whether `line` is `--- a/file` or the like. A removed line can start so only in a string.
fn is_header(line: &str) -> bool {
    HEADERS.iter().any(|header| line.starts_with(header))
}

/// It is `None` if a change fits nowhere, or in several places with nothing to choose among them.
pub(crate) fn apply(diff: &str, program: &str) -> Option<String> {
    let old: Vec<&str> = program.lines().collect();
    let mut replacements = Vec::new();
    for hunk in hunks(diff) {
        replacements.extend(hunk.without_prose(&old).replacements(&old)?);
    }
    replacements.sort_by_key(|it| (it.old.start, it.old.end));
    // A reply may show its change twice.
    replacements.dedup();

    let mut new: Vec<&str> = Vec::new();
    let mut next = 0;
    for replacement in &replacements {
        new.extend(old.get(next..replacement.old.start)?);
        new.extend(replacement.new.iter().map(String::as_str));
        next = replacement.old.end;
    }
    new.extend(&old[next..]);
    Some(new.join("\n"))
}

fn hunks(diff: &str) -> Vec<Hunk<'_>> {
    // Prose before the first header may be a list.
    let has_header = diff.lines().any(|line| line.starts_with("@@"));
    let lines = diff
        .lines()
        .skip_while(|line| has_header && !line.starts_with("@@"));

    let mut hunks = Vec::new();
    let mut hunk = Hunk::default();
    for line in lines.filter(|&line| !is_header(line) && line != SIGNATURE) {
        if let Some(header) = line.strip_prefix("@@") {
            hunks.push(std::mem::take(&mut hunk));
            let number = header
                .trim_start_matches([' ', '-'])
                .split([',', ' '])
                .next();
            hunk.start = number.and_then(|number| number.parse().ok());
        } else if let Some(text) = line.strip_prefix('+') {
            hunk.lines.push(HunkLine::Added(text));
        } else if let Some(text) = line.strip_prefix('-') {
            hunk.lines.push(HunkLine::Removed(text));
        } else {
            hunk.lines
                .push(HunkLine::Context(line.strip_prefix(' ').unwrap_or(line)));
        }
    }
    hunks.push(hunk);
    hunks.retain(|hunk| hunk.lines.iter().any(|line| line.is_change()));
    hunks
}

impl<'a> HunkLine<'a> {
    fn is_change(self) -> bool {
        !matches!(self, Self::Context(_))
    }

    /// The line that the program must have. Blank lines need not match.
    fn old_text(self) -> Option<&'a str> {
        match self {
            Self::Context(text) | Self::Removed(text) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }
}

impl Hunk<'_> {
    /// Without a fence, a list that explains a diff looks like more removed lines. It follows the
    /// last added line and a line that is not the program's.
    fn without_prose(mut self, old: &[&str]) -> Self {
        let is_known = |text: &str| old.iter().any(|line| line.trim() == text.trim());
        let last_added = self
            .lines
            .iter()
            .rposition(|line| matches!(line, HunkLine::Added(_)));
        let first_change = self.lines.iter().position(|line| line.is_change());
        for place in last_added.or(first_change).unwrap_or(0)..self.lines.len() {
            let next = self.lines.get(place + 1).and_then(|line| line.old_text());
            if let HunkLine::Context(text) = self.lines[place]
                && (text.is_empty() || !is_known(text))
                && next.is_some_and(|next| !is_known(next))
            {
                self.lines.truncate(place);
                break;
            }
        }
        self
    }

    /// If the whole does not fit, each run of changes is tried with less and less of its context.
    fn replacements(&self, old: &[&str]) -> Option<Vec<Replacement>> {
        if let Some(start) = self.find(&self.lines, old) {
            return Some(replacements_at(&self.lines, old, start));
        }

        let mut replacements = Vec::new();
        let mut end = 0;
        for run in self
            .lines
            .chunk_by(|one, next| one.is_change() == next.is_change())
        {
            let start = end;
            end += run.len();
            if !run[0].is_change() {
                continue;
            }
            let (before, after) = (start.saturating_sub(1), self.lines.len().min(end + 1));
            let parts = [before..after, before..end, start..after, start..end];
            replacements.extend(parts.into_iter().find_map(|part| {
                let lines = &self.lines[part];
                // A number that was wrong for the whole cannot place added lines by itself.
                lines.iter().find_map(|line| line.old_text())?;
                Some(replacements_at(lines, old, self.find(lines, old)?))
            })?);
        }
        Some(replacements)
    }

    /// The index in the program of the first of these `lines` of it.
    fn find(&self, lines: &[HunkLine<'_>], old: &[&str]) -> Option<usize> {
        let wanted = Vec::from_iter(lines.iter().filter_map(|line| line.old_text()));
        if wanted.is_empty() {
            // The header of a hunk that only adds names the line before it.
            return self.start.filter(|&start| start <= old.len());
        }
        let visible = Vec::from_iter((0..old.len()).filter(|&index| !old[index].trim().is_empty()));

        // A model may give all lines a space too many or too few.
        for trim in [str::trim_end, str::trim] {
            let mut starts = Vec::new();
            for indices in visible.windows(wanted.len()) {
                let mut pairs = indices.iter().zip(&wanted);
                if pairs.all(|(&index, line)| trim(old[index]) == trim(line)) {
                    starts.push(indices[0]);
                }
            }
            match (starts.len(), self.start) {
                (0, _) => {}
                (1, _) => return starts.pop(),
                (_, Some(line)) => {
                    return starts.into_iter().min_by_key(|it| line.abs_diff(it + 1));
                }
                (_, None) => return None,
            }
        }
        None
    }
}

/// One for each run of changes in `lines`, which were found at `start`.
fn replacements_at(lines: &[HunkLine<'_>], old: &[&str], start: usize) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    let mut next = start;
    // How the nearest old line is indented in the hunk, and how in the program.
    let first = lines.iter().find_map(|line| line.old_text());
    let mut shift = first.map(|text| (indentation(text), indentation(old[start])));
    for run in lines.chunk_by(|one, next| one.is_change() == next.is_change()) {
        let mut run_start = next;
        let mut new = Vec::new();
        for &line in run {
            if let Some(text) = line.old_text() {
                while old[next].trim().is_empty() {
                    // A blank line above a removed one stays.
                    run_start += usize::from(run_start == next);
                    next += 1;
                }
                shift = Some((indentation(text), indentation(old[next])));
                next += 1;
            } else if let HunkLine::Added(text) = line {
                let (in_hunk, in_program) = shift.unwrap_or_default();
                new.push(shifted(text, in_hunk, in_program));
            } else if next > start && old.get(next).is_some_and(|line| line.trim().is_empty()) {
                next += 1;
            }
        }
        if run[0].is_change() {
            replacements.push(Replacement {
                old: run_start..next,
                new,
            });
        }
    }
    replacements
}

/// `line` moved by as much as `in_program` is deeper than `in_hunk`.
fn shifted(line: &str, in_hunk: &str, in_program: &str) -> String {
    if let Some(more) = in_program.strip_prefix(in_hunk) {
        return format!("{more}{line}");
    }
    let excess = in_hunk.strip_prefix(in_program).unwrap_or_default();
    line.strip_prefix(excess).unwrap_or(line).to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PROGRAM: &str = "def f(a):\n    a += 1\n\n    if a:\n        a += 1\n    return a";

    #[test]
    fn a_hunk_is_found_whatever_its_header_says() {
        let mended = PROGRAM.replace("if a:", "if not a:");
        for diff in [
            "--- a/f.py\n+++ b/f.py\n@@ -4,1 +4,1 @@\n-    if a:\n+    if not a:\n",
            "@@ -40,7 +40,2 @@ def f(a):\n     a += 1\n-    if a:\n+    if not a:\n         a += 1",
            "Changes:\n- the test\n@@\n-    if a:\n+    if not a:",
            "-     if a:\n+     if not a:",
            "- if a:\n+ if not a:",
            "@@ -4 +4 @@\n-    if a:\n+    if not a:\n\nThis mends it:\n- the test\n- no more",
            "@@ -4 +4 @@\n-    if a:\n+    if not a:\n\n- the test\n-- \n2.39.1",
            "@@\n def f(a):\n     ...\n-    if a:\n+    if not a:\n     return a",
            "@@\n-    if a:\n+    if not a:\n@@\n     a += 1\n\n-    if a:\n+    if not a:",
        ] {
            assert!(is_diff(diff), "{diff}");
            assert_eq!(apply(diff, PROGRAM).as_ref(), Some(&mended), "{diff}");
        }
    }

    #[test]
    fn only_a_number_chooses_among_equal_places() {
        assert_eq!(apply("-a += 1\n+a -= 1", PROGRAM), None);
        let mended = apply("@@ -5 +5 @@\n-a += 1\n+a -= 1", PROGRAM).unwrap();
        assert_eq!(mended, PROGRAM.replace("        a += 1", "        a -= 1"));
    }

    #[test]
    fn a_hunk_for_other_code_is_not_applied() {
        assert_eq!(
            apply("@@ -4 +4 @@\n-    if b:\n+    if not b:", PROGRAM),
            None
        );
    }

    #[test]
    fn code_is_no_diff() {
        assert!(!is_diff("a = (b\n- c)"));
        assert!(!is_diff("    return a\n"));
    }

    proptest! {
        #[test]
        fn a_true_diff_gives_the_new_text(
            old in prop::collection::vec(" {0,2}[abc]\n", 1..9),
            new in prop::collection::vec(" {0,2}[abc]\n", 1..9),
            context in 0..3_usize,
        ) {
            let [old, new] = [old, new].map(|lines| lines.concat());
            let diff = bugsmith_diffs::hunks(&bugsmith_diffs::lines(&old), &bugsmith_diffs::lines(&new), context);
            prop_assert_eq!(apply(&diff, &old).map(|text| text + "\n"), Some(new));
        }

        #[test]
        fn any_text_can_be_tried(diff in "([-+ ]|@@ -[0-9]|[aé\n]){0,20}", program in "[aé \n]{0,12}") {
            apply(&diff, &program);
        }
    }
}
