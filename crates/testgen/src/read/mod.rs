//! Turns a statement's words into a [`Description`].
//!
//! 1. `notation` gives each of LaTeX's many spellings one form.
//! 2. `layout` and `forms` read the input format, which declares the variables.
//! 3. `sentence` turns each constraint into claims. A plain one needs only `subject`, `predicate`
//!    and `math`, and the others `paraphrase`, `condition`, `contents` or `answer`. `story` finds
//!    the claims that stand outside the constraints.
//! 4. `resolve` turns claims into rules, once the claims have said which variables are text.

mod answer;
mod chain;
mod claim;
mod condition;
mod contents;
mod forms;
mod graph;
mod layout;
mod math;
mod notation;
mod paraphrase;
mod pattern;
mod predicate;
mod remarks;
mod resolve;
mod scope;
mod sentence;
mod story;
mod subject;
mod words;

use self::claim::{Claim, Sentence};
use self::forms::Layout;
use self::math::Name;
use self::scope::Scope;
use crate::description::{Cases, Constraint, Description, TotalOverCases};
use crate::expression::Expression;
use crate::promise::Promise;
use crate::{Obstacle, draw};

/// No real statement has so many constraints, and each costs time in every draw.
const MAX_SENTENCES: usize = 100;
const MAX_RULES: usize = 300;

/// The parts of a statement, as plain text with LaTeX.
#[derive(Debug, Clone, Default)]
pub struct Wording {
    /// The preformatted blocks of the Input section.
    pub formats: Vec<String>,
    /// The paragraphs of the Constraints section and of the Input section.
    pub constraints: Vec<String>,
    /// All other paragraphs, except those about samples. They may promise more of the input.
    pub story: Vec<String>,
}

impl Description {
    /// Reads a statement, all or nothing.
    pub fn read(wording: &Wording) -> Result<Self, Obstacle> {
        let mut layout = match wording.formats.len() {
            0 | 1 => only_block(wording)?,
            _ => Layout::of_several_blocks(wording).ok_or(Obstacle::NoFormat)?,
        };
        layout.scope.query_tag = layout.queries.first().map(|form| form.tag);
        layout
            .scope
            .learn_length_name(&notation::sentences(&wording.constraints));
        Self::read_sentences(wording, layout)
    }

    /// Reads only a statement with one block of format and plain constraints. The first release
    /// read no others, and its data sets are rebuilt with this.
    pub fn read_plain(wording: &Wording) -> Result<Self, Obstacle> {
        let mut layout = only_block(wording)?;
        layout.scope.is_plain = true;
        Self::read_sentences(wording, layout)
    }

    fn read_sentences(wording: &Wording, layout: Layout) -> Result<Self, Obstacle> {
        let Layout {
            format,
            mut scope,
            cases,
            queries,
        } = layout;

        let mut sentences = Vec::new();
        if let Some(tag) = scope.query_tag {
            let name = Name::plain(scope.variable(tag).name.clone());
            let numbers = queries.iter().map(|form| form.number.to_string()).collect();
            sentences.push(Sentence {
                text: "A query has one of the forms that are shown.",
                claims: vec![Claim::OneOf(name, numbers)],
            });
        }
        for text in notation::sentences(&wording.constraints) {
            let Some(claims) = sentence::read(text, &scope) else {
                return Err(Obstacle::Sentence(text.to_owned()));
            };
            sentences.push(Sentence { text, claims });
        }
        let story = notation::sentences(&wording.story);
        sentences.extend(story::promises(&story, &scope)?);
        if let Some(extra) = sentences.get(MAX_SENTENCES) {
            return Err(Obstacle::Sentence(extra.text.to_owned()));
        }
        scope.learn_kinds(&sentences);

        let resolver = resolve::Resolver::new(&scope, &format, story::is_directed(&story));
        let mut constraints = Vec::new();
        for (text, rules) in resolver.resolve(&sentences)? {
            for rule in rules {
                let sentence = text.to_owned();
                constraints.push(Constraint { sentence, rule });
            }
            if constraints.len() > MAX_RULES {
                return Err(Obstacle::Sentence(text.to_owned()));
            }
        }

        let mut cases = cases.map(|count| Cases {
            count,
            totals: Vec::new(),
        });
        let promises = beyond_one_case(&sentences, &scope, cases.as_mut())?;
        let description = Self {
            cases,
            promises,
            format,
            variables: scope.into_variables(),
            constraints,
        };
        story::check_nothing_is_missed(&story, &description)?;
        draw::check_drawable(&description)?;
        Ok(description)
    }
}

fn only_block(wording: &Wording) -> Result<Layout, Obstacle> {
    let [shown] = wording.formats.as_slice() else {
        return Err(Obstacle::NoFormat);
    };
    Layout::of_one_block(shown).ok_or_else(|| Obstacle::Format(shown.trim().to_owned()))
}

/// Returns the promises about the answer, and gives the `cases` their totals.
fn beyond_one_case(
    sentences: &[Sentence<'_>],
    scope: &Scope,
    mut cases: Option<&mut Cases>,
) -> Result<Vec<Promise>, Obstacle> {
    let mut promises = Vec::new();
    for Sentence { text, claims } in sentences {
        for claim in claims {
            let sentence = (*text).to_owned();
            match claim {
                Claim::Promise(kind) => promises.push(Promise {
                    sentence,
                    kind: *kind,
                }),
                Claim::TotalOverCases { summand, most } => {
                    let summand = scope.expression(summand).filter(is_of_single_values);
                    let (Some(cases), Some(summand)) = (&mut cases, summand) else {
                        return Err(Obstacle::Sentence(sentence));
                    };
                    cases.totals.push(TotalOverCases {
                        sentence,
                        summand,
                        most: *most,
                    });
                }
                _ => {}
            }
        }
    }
    Ok(promises)
}

fn is_of_single_values(expression: &Expression) -> bool {
    let mut has_index = false;
    expression.for_each_part(&mut |part| has_index |= matches!(part, Expression::Index(_)));
    !has_index
}
