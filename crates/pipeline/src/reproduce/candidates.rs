//! The candidate tests for a bug report: read from a file, or drawn from a model.

use std::path::PathBuf;

use bugsmith_files::sha256;
use bugsmith_messages::{Progress, WarningLog, counts};
use bugsmith_model::{Choice, Client, Finish, Request, Sampling, Server};
use bugsmith_rank::BugReport;
use bugsmith_records::Manifest;
use bugsmith_repro::{Template, read_samples};
use serde_json::json;

use crate::{Error, json};

/// Where the candidate tests come from.
#[derive(Clone)]
#[non_exhaustive]
pub enum Candidates {
    /// Lines with a `test`, or the `runs.jsonl` of an earlier run.
    File(PathBuf),
    Model(ModelCandidates),
}

/// How candidates are drawn from a model. The defaults are LIBRO's.
#[derive(Clone)]
#[non_exhaustive]
pub struct ModelCandidates {
    pub server: Server,
    /// How many candidates to ask for.
    pub n: usize,
    pub temperature: f64,
    /// The most tokens in a candidate.
    pub max_tokens: u32,
    /// The seed of the first candidate. The others count on from it.
    pub seed: u32,
    /// A prompt in place of ours, with `{{title}}` and `{{content}}` in it.
    pub prompt_template: Option<PathBuf>,
    /// How many requests are under way at once.
    pub concurrency: usize,
}

impl ModelCandidates {
    pub fn new(server: Server) -> Self {
        Self {
            server,
            n: 50,
            temperature: 0.7,
            max_tokens: 256,
            seed: 0,
            prompt_template: None,
            concurrency: 4,
        }
    }
}

/// Candidates, each with its number.
type Numbered = Vec<(u64, String)>;

/// A source of candidates whose files have been read. A model is asked only once the project has
/// been seen to compile, since its answers may cost money.
pub(super) enum Supply<'a> {
    Given(Numbered),
    Model(&'a ModelCandidates, Template),
}

impl<'a> Supply<'a> {
    /// Also records in the `manifest` where the candidates come from.
    pub(super) fn open(
        candidates: &'a Candidates,
        report: &BugReport,
        manifest: &mut Manifest,
    ) -> Result<Self, Error> {
        let model = match candidates {
            Candidates::File(path) => {
                let (given, digest) = read_samples(path, &report.bug_id)?;
                manifest.inputs.push(digest);
                return Ok(Self::Given(given));
            }
            Candidates::Model(model) => model,
        };
        counts::check_not_zero("the number of candidates", model.n)?;
        counts::check_at_once("the concurrency", model.concurrency)?;
        let template = match &model.prompt_template {
            Some(path) => Template::read(path)?,
            None => Template::default(),
        };
        manifest.settings = json::to_settings(&json!({
            "model": model.server.model,
            "api": model.server.api,
            "n": model.n,
            "temperature": model.temperature,
            "max_tokens": model.max_tokens,
            "seed": model.seed,
            "prompt_sha256": sha256(template.text().as_bytes()),
        }))?;
        Ok(Self::Model(model, template))
    }

    /// The name of the run in `runs.jsonl`.
    pub(super) fn run_name(&self) -> String {
        match self {
            Self::Given(_) => "samples".to_owned(),
            Self::Model(model, _) => model.server.model.clone(),
        }
    }

    pub(super) fn take(self, report: &BugReport, log: &WarningLog<'_>) -> Result<Numbered, Error> {
        match self {
            Self::Given(given) => Ok(given),
            Self::Model(model, template) => {
                draw(model, &template, report, log).map_err(without_advice_to_resume)
            }
        }
    }
}

fn draw(
    model: &ModelCandidates,
    template: &Template,
    report: &BugReport,
    log: &WarningLog<'_>,
) -> Result<Numbered, bugsmith_model::Error> {
    let n = model.n;
    log.start("Sampling", Some(n));
    let sampling = Sampling::at(model.temperature);
    // The server's warnings may hold its address, so they stay out of the manifest.
    let client = Client::connect(model.server.clone(), log.listener(), sampling, n)?;
    let request = template.request(report, client.api(), sampling, model.max_tokens);

    let batch_starts = (0..n).step_by(client.batch());
    let batches = bugsmith_workers::map(model.concurrency.min(n), batch_starts, |start| {
        let request = Request {
            seed: model.seed.wrapping_add(start as u32),
            ..request.clone()
        };
        let batch = client.sample(&request, client.batch().min(n - start))?;
        log.advance(batch.len());
        Ok(batch)
    })?;
    let replies: Vec<Choice> = batches.concat();

    let cut_off = replies
        .iter()
        .filter(|reply| reply.finish != Finish::Stop)
        .count();
    let is_over_a_quarter = cut_off * 4 > n;
    if is_over_a_quarter {
        log.warn(&format!(
            "{cut_off} of {n} candidates were cut off by --max-tokens, the context or a filter"
        ));
    }

    let mut candidates = Vec::new();
    for (number, reply) in (1..).zip(replies) {
        candidates.push((number, template.candidate(client.api(), &reply.text)));
    }
    Ok(candidates)
}

/// The usual advice after a server has failed is to resume, which this job cannot do.
fn without_advice_to_resume(error: bugsmith_model::Error) -> Error {
    if matches!(error, bugsmith_model::Error::Failed { .. }) {
        Error::machine(error)
    } else {
        error.into()
    }
}
