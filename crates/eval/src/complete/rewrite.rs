//! Rewriting, then completion: finds the prefix's most surprising line, and replaces it or cuts before it.

use bugsmith_model::{Client, Error, Prompt, Request, Sampling, Scorer, TokenGap};
use bugsmith_records::Progress;
use serde::Serialize;
use serde_json::{Value, json};

use super::task::Task;
use super::{layout, stop};

const LINE_TOKENS: u32 = 64;

/// What to do with a line whose score is over the threshold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rewrite {
    /// Infill if the server can, and else cut.
    Auto,
    /// Infill through the `suffix` parameter.
    Infill,
    /// Infill through a prompt with `{prefix}` and `{suffix}` in it.
    Template(String),
    Cut,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Gap {
    line: usize,
    score: f64,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(super) enum Action {
    /// No line is over the threshold.
    None,
    Infill {
        from: String,
        to: String,
    },
    Cut,
}

#[derive(Clone)]
pub(super) struct Rewritten {
    pub(super) prefix: String,
    /// A prefix without code has none.
    pub(super) gap: Option<Gap>,
    pub(super) action: Action,
}

pub(super) struct Rewriter<'a> {
    client: &'a Client,
    scorer: Scorer<'a>,
    how: Rewrite,
    threshold: f64,
}

impl<'a> Rewriter<'a> {
    pub(super) fn probe(
        client: &'a Client,
        how: &Rewrite,
        threshold: f64,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let scorer = client.scorer()?;
        let how = match how {
            Rewrite::Auto | Rewrite::Infill if client.has_suffix()? => Rewrite::Infill,
            Rewrite::Infill => {
                let message = "the server refuses or ignores `suffix`; give --fill-template, or --rewrite cut";
                return Err(Error::Unsupported(message.into()));
            }
            Rewrite::Auto => {
                progress.warn(
                    "the server refuses or ignores `suffix`: cutting before the line instead of infilling it \
                     (--fill-template infills with a model that can)",
                );
                Rewrite::Cut
            }
            chosen => chosen.clone(),
        };
        Ok(Self {
            client,
            scorer,
            how,
            threshold,
        })
    }

    pub(super) fn settings(&self) -> Value {
        let (how, template) = match &self.how {
            Rewrite::Template(template) => ("infill", Some(template)),
            Rewrite::Cut => ("cut", None),
            Rewrite::Auto | Rewrite::Infill => ("infill", None),
        };
        json!({
            "rewrite_model": self.client.model(),
            "threshold": self.threshold,
            "scoring": self.scorer.scoring(),
            "rewrite": how,
            "fill_template": template,
        })
    }

    pub(super) fn rewrite(&self, task: &Task, prefix: &str) -> Result<Rewritten, Error> {
        let prefix = prefix.trim_end();
        let statement = task.split(prefix).0.len();
        let gap = highest(prefix, statement, &self.scorer.gaps(prefix, statement)?);
        let lines: Vec<_> = prefix.split('\n').collect();
        let over = gap
            .filter(|gap| gap.score > self.threshold)
            .and_then(|gap| lines.split_at_checked(gap.line - 1));
        let Some((before, [from, after @ ..])) = over else {
            return Ok(Rewritten {
                prefix: prefix.to_owned(),
                gap,
                action: Action::None,
            });
        };
        Ok(
            match self.infill(before.join("\n"), format!("\n{}", after.join("\n")))? {
                Some(code) => {
                    // A reply that does not start with a line break has left the indentation open.
                    let indent = if code.starts_with([' ', '\t']) {
                        ""
                    } else {
                        &from[..from.len() - from.trim_start().len()]
                    };
                    let to = code
                        .strip_prefix('\n')
                        .map_or_else(|| format!("{indent}{code}"), str::to_owned);
                    let prefix = [before, &[to.as_str()], after].concat().join("\n");
                    Rewritten {
                        prefix,
                        gap,
                        action: Action::Infill {
                            from: (*from).to_owned(),
                            to,
                        },
                    }
                }
                None => Rewritten {
                    prefix: before.join("\n"),
                    gap,
                    action: Action::Cut,
                },
            },
        )
    }

    /// The first line that the model puts between the two, after a line break if it gave one.
    fn infill(&self, before: String, after: String) -> Result<Option<String>, Error> {
        let prompt = match &self.how {
            Rewrite::Cut => return Ok(None),
            Rewrite::Template(template) => {
                // In one pass, since code may hold the placeholders too.
                let parts: Vec<_> = template
                    .split("{prefix}")
                    .map(|part| part.replace("{suffix}", &after))
                    .collect();
                Prompt::Text(parts.join(&before))
            }
            Rewrite::Auto | Rewrite::Infill => Prompt::Infill { before, after },
        };
        let stop = stop::END_MARKS.map(String::from).to_vec();
        let request = Request {
            stop,
            ..Request::new(prompt, Sampling::GREEDY, LINE_TOKENS)
        };
        let text = self
            .client
            .sample(&request, 1)?
            .pop()
            .map(|choice| choice.text)
            .unwrap_or_default();
        let found = text
            .lines()
            .enumerate()
            .find(|(_, line)| !line.trim().is_empty());
        Ok(found.map(|(number, line)| {
            format!("{}{}", if number > 0 { "\n" } else { "" }, line.trim_end())
        }))
    }
}

/// The line after the statement that has the highest gap, and the first of them on a tie.
fn highest(prefix: &str, statement: usize, tokens: &[TokenGap]) -> Option<Gap> {
    let first = prefix.len() - prefix[statement..].trim_start().len();
    let best = tokens.iter().rev().max_by(|a, b| a.gap.total_cmp(&b.gap))?;
    // If the model wanted the line break too, the surprise is the next line's. If not, it wanted this line to go on.
    let agreed = prefix[best.range.clone()]
        .bytes()
        .zip(best.likeliest.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let at = (best.range.start + agreed).max(first).min(prefix.len());
    // Rounded, so that the recorded score is the one that met the threshold.
    Some(Gap {
        line: layout::line_number(prefix, at),
        score: (best.gap * 1e6).round() / 1e6,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_break_is_charged_to_the_line_that_the_model_would_have_changed() {
        let prefix = "'''Do.'''\nif a:\n    b\nc";
        let line = |range, likeliest: &str| {
            highest(
                prefix,
                9,
                &[TokenGap {
                    range,
                    gap: 0.5,
                    likeliest: likeliest.into(),
                }],
            )
            .unwrap()
            .line
        };
        assert_eq!(line(21..22, " +"), 3);
        assert_eq!(line(21..22, "\n   "), 4);
        assert_eq!(line(9..10, " #"), 2);
    }
}
