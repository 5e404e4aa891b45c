//! Finds out whether a server shows its model the text after a gap.

use crate::reply::read_answers;
use crate::{Choice, Client, Error, Prompt, Request, Sampling};

/// Two texts that could follow `def`, and that differ much in length.
const SHORT_SUFFIX: &str = "():\n    pass\n\nmain()\n";
const LONG_SUFFIX: &str = "(width, height):\n    return width * height\n\n\
    assert area(2, 3) == 6\nassert area(4, 5) == 20\n";

/// What a server made of a request to fill in code.
struct InfillReply {
    prompt_tokens: Option<u64>,
    answers: Vec<Choice>,
}

impl Client<'_> {
    /// Whether the server shows the model what comes after a [`Prompt::Infill`].
    pub fn has_suffix(&self) -> Result<bool, Error> {
        match self.suffix_makes_a_difference() {
            Err(error) if error.objection().is_some() => Ok(false),
            result => result,
        }
    }

    /// A longer suffix must make a longer prompt. If the server counts no tokens, it must at least
    /// change the answer.
    fn suffix_makes_a_difference(&self) -> Result<bool, Error> {
        let short = self.fill_in_before(SHORT_SUFFIX)?;
        let long = self.fill_in_before(LONG_SUFFIX)?;
        if let Some(short_tokens) = short.prompt_tokens
            && let Some(long_tokens) = long.prompt_tokens
            && long_tokens > 0
        {
            return Ok(long_tokens > short_tokens);
        }
        Ok(short.answers != long.answers)
    }

    fn fill_in_before(&self, suffix: &str) -> Result<InfillReply, Error> {
        let prompt = Prompt::Infill {
            before: "def".into(),
            after: suffix.into(),
        };
        let request = Request::new(prompt, Sampling::GREEDY, self.probe_tokens);
        self.post(&request, &[], |reply| {
            Ok(InfillReply {
                prompt_tokens: reply["usage"]["prompt_tokens"].as_u64(),
                answers: read_answers(reply, &request)?,
            })
        })
    }
}
