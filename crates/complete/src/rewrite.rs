//! Rewriting, then completion: finds the prefix's most surprising line, and replaces it or cuts the
//! prefix before it.

use bugsmith_messages::Progress;
use bugsmith_model::{Client, Error, Prompt, Request, Sampling, Scorer, TokenGap};
use bugsmith_records::Language;
use bugsmith_replies::{InstanceToComplete, before_end_mark, layout};
use serde::Serialize;
use serde_json::{Value, json};

/// The most tokens that the model gets for one line.
const LINE_TOKENS: u32 = 64;
/// Scores are rounded to six decimal places.
const SCORE_SCALE: f64 = 1e6;

const CANNOT_INFILL: &str =
    "the server refuses or ignores `suffix`; give --fill-template, or --rewrite cut";
const CUTTING_INSTEAD: &str = "the server refuses or ignores `suffix`: cutting before the line \
    instead of infilling it (--fill-template infills with a model that can)";

/// What to do with a line whose score is over the threshold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rewrite {
    /// Infill if the server can, and else cut.
    Auto,
    /// Infill through the `suffix` parameter.
    Infill,
    /// Infill through a prompt with `{prefix}` and `{suffix}` in it.
    Template(String),
    /// End the prefix before the line.
    Cut,
}

/// The line of a prefix with the highest likelihood gap.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Gap {
    /// It counts from 1.
    pub(crate) line: usize,
    score: f64,
}

/// What was done with that line.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(crate) enum RewriteAction {
    /// No line is over the threshold.
    None,
    Infill {
        from: String,
        to: String,
    },
    Cut,
}

#[derive(Clone)]
pub(crate) struct Rewritten {
    pub(crate) prefix: String,
    /// A prefix without code has none.
    pub(crate) gap: Option<Gap>,
    pub(crate) action: RewriteAction,
}

pub(crate) struct Rewriter<'a> {
    client: &'a Client<'a>,
    scorer: Scorer<'a>,
    how: Rewrite,
    threshold: f64,
}

impl<'a> Rewriter<'a> {
    /// Finds out how the server can score a prefix, and whether it can infill.
    pub(crate) fn probe(
        client: &'a Client<'a>,
        how: &Rewrite,
        threshold: f64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let scorer = client.scorer()?;
        let how = match how {
            Rewrite::Auto | Rewrite::Infill if client.has_suffix()? => Rewrite::Infill,
            Rewrite::Infill => return Err(Error::Unsupported(CANNOT_INFILL.into())),
            Rewrite::Auto => {
                progress.warn(CUTTING_INSTEAD);
                Rewrite::Cut
            }
            Rewrite::Template(_) | Rewrite::Cut => how.clone(),
        };
        Ok(Self {
            client,
            scorer,
            how,
            threshold,
        })
    }

    /// What a sample records about it.
    pub(crate) fn settings(&self) -> Value {
        let (how, template) = match &self.how {
            Rewrite::Auto | Rewrite::Infill => ("infill", None),
            Rewrite::Template(template) => ("infill", Some(template)),
            Rewrite::Cut => ("cut", None),
        };
        json!({
            "rewrite_model": self.client.model(),
            "threshold": self.threshold,
            "scoring": self.scorer.scoring(),
            "rewrite": how,
            "fill_template": template,
        })
    }

    pub(crate) fn rewrite(
        &self,
        instance: &InstanceToComplete,
        prefix: &str,
    ) -> Result<Rewritten, Error> {
        let prefix = prefix.trim_end();
        let code_start = instance.split(prefix).statement.len();
        let token_gaps = self.scorer.gaps(prefix, code_start)?;
        let gap = highest_gap(prefix, code_start, &token_gaps);

        let Some(surprising) = gap.filter(|gap| gap.score > self.threshold) else {
            return Ok(Rewritten {
                prefix: prefix.to_owned(),
                gap,
                action: RewriteAction::None,
            });
        };

        // The gap's line was counted in this prefix, so it is one of these.
        let mut lines: Vec<&str> = prefix.split('\n').collect();
        let index = surprising.line - 1;
        let old_line = lines[index];
        let before = lines[..index].join("\n");
        let after = format!("\n{}", lines[index + 1..].join("\n"));

        let reply = self.infill(instance.problem.language, &before, &after)?;
        let Some(new_line) = replacement_line(&reply, old_line) else {
            return Ok(Rewritten {
                prefix: before,
                gap,
                action: RewriteAction::Cut,
            });
        };
        lines[index] = &new_line;
        Ok(Rewritten {
            prefix: lines.join("\n"),
            gap,
            action: RewriteAction::Infill {
                from: old_line.to_owned(),
                to: new_line,
            },
        })
    }

    /// What the model puts between the two texts. That is nothing if lines are only to be cut.
    fn infill(&self, language: Language, before: &str, after: &str) -> Result<String, Error> {
        let prompt = match &self.how {
            Rewrite::Auto | Rewrite::Infill => Prompt::Infill {
                before: before.to_owned(),
                after: after.to_owned(),
            },
            Rewrite::Template(template) => Prompt::Text(fill_template(template, before, after)),
            Rewrite::Cut => return Ok(String::new()),
        };
        let request = Request::new(prompt, Sampling::GREEDY, LINE_TOKENS);
        let Some(choice) = self.client.sample(&request, 1)?.pop() else {
            return Ok(String::new());
        };
        let filled = format!("{before}{}", choice.text);
        Ok(before_end_mark(language, &filled, before.len())[before.len()..].to_owned())
    }
}

/// Fills in both placeholders in one pass, since the code may hold placeholders too.
fn fill_template(template: &str, before: &str, after: &str) -> String {
    let parts: Vec<String> = template
        .split("{prefix}")
        .map(|part| part.replace("{suffix}", after))
        .collect();
    parts.join(before)
}

/// The first line of the reply that is not blank, indented to take the place of `old_line`.
fn replacement_line(reply: &str, old_line: &str) -> Option<String> {
    let (index, line) = reply
        .lines()
        .enumerate()
        .find(|(_, line)| !line.trim().is_empty())?;
    let line = line.trim_end();

    // A reply that starts with neither a line break nor a space has left the indentation open.
    let has_own_indentation = index > 0 || line.starts_with([' ', '\t']);
    if has_own_indentation {
        return Some(line.to_owned());
    }
    Some(format!("{}{line}", layout::indentation(old_line)))
}

/// The line from `code_start` on that has the highest gap, or the first of them on a tie.
fn highest_gap(prefix: &str, code_start: usize, tokens: &[TokenGap]) -> Option<Gap> {
    // `max_by` takes the last of equals, so the search runs backwards.
    let token = tokens.iter().rev().max_by(|a, b| a.gap.total_cmp(&b.gap))?;

    // The surprise starts where the token departs from the likeliest one. So if the model wanted a
    // line break too, the next line is to blame. If not, it wanted this line to go on.
    let agreed_bytes = prefix[token.range.clone()]
        .bytes()
        .zip(token.likeliest.bytes())
        .take_while(|(written, wanted)| written == wanted)
        .count();
    let first_code_byte = prefix.len() - prefix[code_start..].trim_start().len();
    let surprise = first_code_byte.max(token.range.start + agreed_bytes);

    Some(Gap {
        line: layout::line_number(prefix, surprise),
        // It is rounded here, so that the recorded score is the one that met the threshold.
        score: (token.gap * SCORE_SCALE).round() / SCORE_SCALE,
    })
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    const STATEMENT: &str = "'''Do.'''";

    /// The line that is blamed if the model would have put `likeliest` in place of `range`.
    fn blamed_line(range: Range<usize>, likeliest: &str) -> usize {
        let prefix = format!("{STATEMENT}\nif a:\n    b\nc");
        let token = TokenGap {
            range,
            gap: 0.5,
            likeliest: likeliest.into(),
        };
        let gap = highest_gap(&prefix, STATEMENT.len(), &[token]);
        gap.unwrap().line
    }

    #[test]
    fn a_line_break_is_charged_to_the_line_that_the_model_would_have_changed() {
        assert_eq!(blamed_line(21..22, " +"), 3);
        assert_eq!(blamed_line(21..22, "\n   "), 4);
        assert_eq!(blamed_line(9..10, " #"), 2);
    }
}
