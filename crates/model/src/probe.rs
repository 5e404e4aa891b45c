//! Finds out what a server really does with a parameter: many accept one and then ignore it.

use std::collections::HashSet;

use crate::{Api, Choice, Client, Error, Message, Prompt, Request, Sampling, Server};

/// Larger batches would lose more work when the process is killed, and would gain little.
const MAX_BATCH: usize = 16;
/// The `max_tokens` of a probe.
const PROBE_TOKENS: u32 = 4;
/// How many seeds are tried to see whether answers vary. Two answers can differ by rounding alone.
const SEEDS: usize = 3;
/// At this temperature no model gives three equal answers to an open question.
const HOT: Sampling = Sampling::at(1.9);
/// These parameters are not in OpenAI's API, which refuses what it does not know.
const EXTENSIONS: [&str; 3] = ["top_k", "min_p", "repetition_penalty"];

/// Two texts that could follow `def`, and that differ much in length.
const SHORT_SUFFIX: &str = "():\n    pass\n\nmain()\n";
const LONG_SUFFIX: &str = "(width, height):\n    return width * height\n\n\
    assert area(2, 3) == 6\nassert area(4, 5) == 20\n";

/// What a server made of a request to fill in code.
struct InfillReply {
    prompt_tokens: Option<u64>,
    choices: Vec<Choice>,
}

impl Client {
    /// Finds out, with a few short requests, what the server makes of `sampling` and of `n` samples
    /// at once.
    pub fn connect(server: Server, sampling: Sampling, n: usize) -> Result<Self, Error> {
        let mut client = Self::unprobed(server)?;
        client.agree_on_parameters(sampling)?;
        if sampling.temperature > 0.0 {
            client.find_ignored_parameters(sampling)?;
            client.check_that_samples_vary()?;
        }
        client.find_batch(sampling, n)?;
        Ok(client)
    }

    /// Whether the server shows the model what comes after a [`Prompt::Infill`].
    pub fn has_suffix(&self) -> Result<bool, Error> {
        match self.suffix_makes_a_difference() {
            Err(error) if error.objection().is_some() => Ok(false),
            result => result,
        }
    }

    /// Leaves out what the server refuses, as long as that cannot change what was asked for.
    fn agree_on_parameters(&mut self, sampling: Sampling) -> Result<(), Error> {
        let request = self.open_question(sampling);
        let mut optional = optional_parameters(sampling);
        let tokens = loop {
            match self.count_completion_tokens(&request) {
                Ok(tokens) => break tokens,
                Err(error) => self.give_way(error, &mut optional)?,
            }
        };

        if !self.refused.is_empty() {
            let refused = self.refused.join(", ");
            self.warn(&format!(
                "the server refuses {refused}: left out of every request"
            ));
        }
        if tokens.is_some_and(|tokens| tokens > u64::from(2 * PROBE_TOKENS)) {
            self.warn("the server ignores max_tokens: its own limit applies");
            self.ignored.push("max_tokens");
        }
        Ok(())
    }

    /// How many tokens the server makes for `request`, if it says.
    fn count_completion_tokens(&self, request: &Request) -> Result<Option<u64>, Error> {
        self.post(request, &[], |reply| {
            Choice::read_all(reply, request)?;
            Ok(reply["usage"]["completion_tokens"].as_u64())
        })
    }

    /// Changes later requests so that the server may take them. If there is nothing left to change,
    /// it gives `error` back.
    fn give_way(&mut self, error: Error, optional: &mut Vec<&'static str>) -> Result<(), Error> {
        let Some(message) = error.objection() else {
            return Err(error);
        };
        if message.contains("max_completion_tokens") && !self.renames_max_tokens {
            self.renames_max_tokens = true;
            return Ok(());
        }

        // The message may name the parameters. If it does not, the extensions are the suspects.
        let mut refused: Vec<_> = optional
            .extract_if(.., |name| message.contains(*name))
            .collect();
        if refused.is_empty() {
            refused = optional
                .extract_if(.., |name| EXTENSIONS.contains(name))
                .collect();
        }
        if refused.is_empty() {
            return Err(error);
        }
        self.refused.extend(refused);
        Ok(())
    }

    /// Tries each parameter that `sampling` uses at its extreme, where it leaves one token to
    /// choose.
    fn find_ignored_parameters(&mut self, sampling: Sampling) -> Result<(), Error> {
        self.check_parameter("temperature", Sampling::GREEDY)?;
        if sampling.top_p < 1.0 {
            self.check_parameter("top_p", Sampling { top_p: 1e-4, ..HOT })?;
        }
        if sampling.top_k.is_some() {
            let top_k = Some(1);
            self.check_parameter("top_k", Sampling { top_k, ..HOT })?;
        }
        if sampling.min_p > 0.0 {
            self.check_parameter("min_p", Sampling { min_p: 1.0, ..HOT })?;
        }
        Ok(())
    }

    /// If the answers all differ even at the parameter's `extreme`, the server ignores it.
    fn check_parameter(&mut self, name: &'static str, extreme: Sampling) -> Result<(), Error> {
        if self.refused.contains(&name) {
            return Ok(());
        }
        if self.count_distinct_answers(extreme)? == Some(SEEDS) {
            self.warn(&format!("the server ignores {name}: its own value applies"));
            self.ignored.push(name);
        }
        Ok(())
    }

    fn check_that_samples_vary(&self) -> Result<(), Error> {
        if self.count_distinct_answers(HOT)? == Some(1) {
            self.warn(
                "the server gave one answer to three seeds at a high temperature: \
                 samples may be copies",
            );
        }
        Ok(())
    }

    /// Asks one question with each seed. It gives `None` if the server objects to `sampling`.
    fn count_distinct_answers(&self, sampling: Sampling) -> Result<Option<usize>, Error> {
        let mut request = self.open_question(sampling);
        let mut answers = HashSet::new();
        for seed in 1..=SEEDS {
            request.seed = seed as u32;
            let choices = match self.ask(&request, 1) {
                Ok(choices) => choices,
                Err(error) if error.objection().is_some() => return Ok(None),
                Err(error) => return Err(error),
            };
            if let Some(first) = choices.into_iter().next() {
                answers.insert(first.text);
            }
        }
        Ok(Some(answers.len()))
    }

    /// Finds how many of `n` samples one request can bring.
    fn find_batch(&mut self, sampling: Sampling, n: usize) -> Result<(), Error> {
        let mut request = self.open_question(sampling);
        request.max_tokens = 1;

        let wanted = n.clamp(1, MAX_BATCH);
        let mut batch = wanted;
        while batch > 1 {
            match self.ask(&request, batch) {
                Ok(choices) => {
                    batch = batch.min(choices.len());
                    break;
                }
                // The next try is the largest power of two below this one.
                Err(error) if error.objection().is_some() => batch = batch.next_power_of_two() / 2,
                Err(error) => return Err(error),
            }
        }

        if batch < wanted {
            self.warn(&format!(
                "the server does not take n = {wanted}: asking for {batch} at a time"
            ));
        }
        self.batch = batch;
        Ok(())
    }

    /// A short request to which there are many likely answers.
    fn open_question(&self, sampling: Sampling) -> Request {
        let text = "Some random words:";
        let prompt = match self.api() {
            Api::Completions => Prompt::Text(text.to_owned()),
            Api::Chat => {
                let question = format!("{text} reply with ten and nothing else.");
                Prompt::Chat(vec![Message::User(question)])
            }
        };
        let mut request = Request::new(prompt, sampling, PROBE_TOKENS);
        request.stop = vec!["\n\n\n".into()];
        request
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
        Ok(short.choices != long.choices)
    }

    fn fill_in_before(&self, suffix: &str) -> Result<InfillReply, Error> {
        let prompt = Prompt::Infill {
            before: "def".into(),
            after: suffix.into(),
        };
        let request = Request::new(prompt, Sampling::GREEDY, PROBE_TOKENS);
        self.post(&request, &[], |reply| {
            Ok(InfillReply {
                prompt_tokens: reply["usage"]["prompt_tokens"].as_u64(),
                choices: Choice::read_all(reply, &request)?,
            })
        })
    }
}

/// The parameters that can be left out without changing what `sampling` asks for.
fn optional_parameters(sampling: Sampling) -> Vec<&'static str> {
    let mut optional = vec![
        "repetition_penalty",
        "frequency_penalty",
        "presence_penalty",
        "seed",
        "stop",
    ];
    if sampling.top_k.is_none() {
        optional.push("top_k");
    }
    if sampling.min_p == 0.0 {
        optional.push("min_p");
    }
    if sampling.top_p == 1.0 {
        optional.push("top_p");
    }
    if sampling.temperature == 1.0 {
        optional.push("temperature");
    }
    optional
}
