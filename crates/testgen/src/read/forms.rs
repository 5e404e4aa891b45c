//! Reads an input format that is shown in several blocks: one for the whole, and then one for each
//! case, or one for each form of query.
//!
//! ```text
//! T                N              N Q          1 i x
//! case_1           A_1 ... A_N    Query_1
//! :                               :            2 l r
//! case_T                          Query_Q
//! ```

use super::Wording;
use super::layout;
use super::math::Term;
use super::math::parse_term;
use super::notation;
use super::pattern::Pattern;
use super::scope::Scope;
use crate::expression::{Expression, Place};
use crate::format::{Format, Part, QueryForm, ROW};
use crate::variable::VariableId;

static COUNT_OF_CASES: Pattern =
    Pattern::new(r"^([A-Za-z])(\n(?i:(test ?)?case)_\{?\w\}?|\n[…:. ]+)*$");
static SPEAKS_OF_CASES: Pattern = Pattern::new(r"(?i)\b(each case|test ?cases?)\b");
static QUERY: Pattern = Pattern::new(r"\b[Qq]uery_");
/// Constraints mostly call the number with which a query starts by one of these names.
const TAG_NAMES: [&str; 2] = ["T", "t"];

/// A format, and what else its blocks say.
pub(super) struct Layout {
    pub(super) format: Format,
    pub(super) scope: Scope,
    /// The variable that counts an input's cases, if it has any.
    pub(super) cases: Option<VariableId>,
    pub(super) queries: Vec<QueryForm>,
}

impl Layout {
    pub(super) fn of_one_block(shown: &str) -> Option<Self> {
        let (format, scope) = layout::read(shown)?;
        Some(Self {
            format,
            scope,
            cases: None,
            queries: Vec::new(),
        })
    }

    pub(super) fn of_several_blocks(wording: &Wording) -> Option<Self> {
        let (whole, forms) = wording.formats.split_first()?;
        let lines: Vec<String> = whole.trim().lines().map(notation::normalise).collect();
        let whole = lines.join("\n");
        let remarks = wording.constraints.join("\n");

        if let [case] = forms
            && let Some(count) = COUNT_OF_CASES.captures(&whole)
            && SPEAKS_OF_CASES.is_in(&remarks)
        {
            let mut layout = Self::of_one_block(&format!("{}\n{case}", &count[1]))?;
            layout.cases = layout.scope.find(&count[1]);
            return Some(layout);
        }
        Self::of_queries(&whole, forms, &remarks)
    }

    /// The queries' lines are read as a list of the numbers with which they start.
    fn of_queries(whole: &str, forms: &[String], remarks: &str) -> Option<Self> {
        let is_shown = |name| mentions(whole, name) || forms.iter().any(|it| mentions(it, name));
        let mut names = TAG_NAMES.into_iter();
        let name = names.find(|&name| mentions(remarks, name) && !is_shown(name));
        let name = name.unwrap_or("Query");
        if !QUERY.is_in(whole) {
            return None;
        }

        let mut layout = Self::of_one_block(&QUERY.replace(whole, &format!("{name}_")))?;
        let tag = layout.scope.find(name)?;
        let mut parts = Vec::new();
        for form in forms {
            parts.extend(layout.read_form(form, tag)?);
        }
        let blocks = layout.format.blocks.iter_mut();
        let mut lines = blocks
            .filter(|block| block.rows.is_some())
            .flat_map(|block| &mut block.lines);
        let line = lines.find(|line| matches!(&line[..], [part] if part.place.variable == tag))?;
        line.extend(parts);
        Some(layout)
    }

    /// The parts of a form such as `2 l_i r_i`. Each name becomes a list that has a gap wherever a
    /// query has another form.
    fn read_form(&mut self, shown: &str, tag: VariableId) -> Option<Vec<Part>> {
        let shown = notation::normalise(shown);
        let mut words = shown.split(' ');
        let number = words.next()?.parse().ok()?;
        if self.queries.iter().any(|earlier| earlier.number == number) {
            return None;
        }
        let form = QueryForm { tag, number };
        self.queries.push(form);

        let mut parts = Vec::new();
        for word in words {
            let Term::Name(name) = parse_term(word)? else {
                return None;
            };
            if self.scope.find(&name.letters).is_none() {
                self.scope.declare(name.letters.clone(), 1);
            }
            let variable = self.scope.find(&name.letters)?;
            let is_same = |part: &Part| part.place.variable == variable;
            if self.format.parts().any(is_same) || parts.iter().any(is_same) {
                return None;
            }
            parts.push(Part {
                place: Place {
                    variable,
                    subscripts: vec![Expression::Index(ROW)],
                },
                last: None,
                is_packed: false,
                form: Some(form),
            });
        }
        Some(parts)
    }
}

/// Whether `text` has `name` as a word, or with a subscript.
fn mentions(text: &str, name: &str) -> bool {
    let mut words = text.split(|next: char| !next.is_alphanumeric());
    words.any(|word| word == name)
}
