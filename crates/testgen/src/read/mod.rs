//! Turns a statement's words into a [`Description`].
//!
//! 1. `notation` gives each of LaTeX's many spellings one form.
//! 2. `layout` reads the input format, which declares the variables.
//! 3. `sentence` turns each constraint into claims, with the help of `subject`, `predicate` and
//!    `math`. `story` finds the claims that stand outside the constraints.
//! 4. `resolve` turns claims into rules, once the claims have said which variables are text.

mod chain;
mod claim;
mod graph;
mod layout;
mod math;
mod notation;
mod pattern;
mod predicate;
mod remarks;
mod resolve;
mod scope;
mod sentence;
mod story;
mod subject;
mod words;

use self::claim::Sentence;
use crate::description::{Constraint, Description};
use crate::{Obstacle, draw};

/// No real statement has so many constraints, and each costs time in every draw.
const MAX_SENTENCES: usize = 100;
const MAX_RULES: usize = 300;

/// The parts of a statement, as plain text with LaTeX.
#[derive(Debug, Clone, Default)]
pub struct Wording {
    /// The preformatted blocks of the Input section. Only a statement with one can be read.
    pub formats: Vec<String>,
    /// The paragraphs of the Constraints section and of the Input section.
    pub constraints: Vec<String>,
    /// All other paragraphs, except those about samples. They may promise more of the input.
    pub story: Vec<String>,
}

impl Description {
    /// Reads a statement, all or nothing.
    pub fn read(wording: &Wording) -> Result<Self, Obstacle> {
        let [shown] = wording.formats.as_slice() else {
            return Err(Obstacle::NoFormat);
        };
        let Some((format, mut scope)) = layout::read(shown) else {
            return Err(Obstacle::Format(shown.trim().to_owned()));
        };

        let mut sentences = Vec::new();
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

        let description = Self {
            format,
            variables: scope.into_variables(),
            constraints,
        };
        story::check_nothing_is_missed(&story, &description)?;
        draw::check_drawable(&description)?;
        Ok(description)
    }
}
