//! Samples completions of a data set's prefixes from a model, or repairs of its programs.

use std::path::PathBuf;

use bugsmith_complete::{Hint, Rewrite, Settings, Summary, Tasks};
use bugsmith_messages::{Progress, counts};
use bugsmith_model::{Client, Sampling, Server};
use bugsmith_problems::Subject;
use bugsmith_records::{Method, Mode};

use crate::Error;

/// The paper's temperature for CodeGen.
const TEMPERATURE: f64 = 0.6;
/// The paper rewrites a line whose likelihood gap is above this.
const THRESHOLD: f64 = 0.9;

/// The options of [`complete`].
#[derive(Clone)]
#[non_exhaustive]
pub struct CompleteOptions {
    /// A built folder, a file of instances, or a file of plain problems.
    pub dataset: PathBuf,
    /// The file of samples, which is created or added to.
    pub out: PathBuf,
    /// The model that completes.
    pub server: Server,
    /// The model that scores, infills and repairs. By default, it is the one that completes.
    pub rewrite_server: Option<Server>,
    /// Take only so many instances, chosen by the seed.
    pub limit: Option<usize>,
    /// Only for a repair set, where the default is none.
    pub hint: Option<Hint>,
    /// By default, they ask for one naive sample. No `modes` means all that the data set has.
    pub settings: Settings,
}

impl CompleteOptions {
    pub fn new(dataset: impl Into<PathBuf>, server: Server, out: impl Into<PathBuf>) -> Self {
        Self {
            dataset: dataset.into(),
            out: out.into(),
            server,
            rewrite_server: None,
            limit: None,
            hint: None,
            settings: Settings {
                modes: Vec::new(),
                methods: vec![Method::Naive],
                n: 1,
                sampling: Sampling::at(TEMPERATURE),
                max_tokens: None,
                seed: 0,
                threshold: THRESHOLD,
                rewrite: Rewrite::Auto,
                repair_command: None,
                concurrency: 4,
            },
        }
    }
}

/// Adds to the file of samples those that it lacks. After a kill or a fault, call it again.
pub fn complete(options: &CompleteOptions, progress: &dyn Progress) -> Result<Summary, Error> {
    let mut tasks = Tasks::read(Subject::open(&options.dataset, progress)?, options.hint)?;
    if let Some(limit) = options.limit {
        counts::check_not_zero("the limit", limit)?;
        tasks.limit(limit, options.settings.seed);
    }
    let mut settings = options.settings.clone();
    if tasks.task.is_repair() {
        refuse_settings_of_completion(&settings)?;
        settings.methods = vec![options.hint.unwrap_or(Hint::None).method()];
    } else if options.hint.is_some() || settings.methods.iter().any(|it| it.is_repair()) {
        return Err(Error::input(
            "--hint is for a data set that was built with --task repair",
        ));
    }
    let settings = settings_for(&tasks, settings)?;
    if settings.sampling.temperature == 0.0 && settings.n > 1 {
        progress.warn("at temperature 0 an instance's samples are all the same");
    }

    let client = Client::connect(
        options.server.clone(),
        progress,
        settings.sampling,
        settings.n as usize,
    )?;
    let rewrite_client = match &options.rewrite_server {
        Some(server) => Some(Client::connect_for_greedy_answers(
            server.clone(),
            progress,
        )?),
        None => None,
    };
    bugsmith_complete::complete(
        &tasks,
        &client,
        rewrite_client.as_ref().unwrap_or(&client),
        &settings,
        &options.out,
        progress,
    )
}

fn refuse_settings_of_completion(settings: &Settings) -> Result<(), Error> {
    let option = match settings.methods.iter().find(|&&it| it != Method::Naive) {
        Some(method) => format!("--method {method}"),
        None if settings.modes.contains(&Mode::Clean) => "--mode clean".to_owned(),
        None => return Ok(()),
    };
    Err(Error::input(format!(
        "{option} is for completion, and this data set is for repair"
    )))
}

/// Fills in the modes, and puts modes and methods in order without repeats.
fn settings_for(tasks: &Tasks, mut settings: Settings) -> Result<Settings, Error> {
    counts::check_not_zero("the number of samples", settings.n as usize)?;
    counts::check_not_zero("the number of methods", settings.methods.len())?;
    counts::check_at_once("the concurrency", settings.concurrency)?;

    if settings.modes.is_empty() {
        settings.modes = tasks.modes().to_vec();
    }
    for mode in &settings.modes {
        if !tasks.modes().contains(mode) {
            return Err(Error::input(match mode {
                Mode::Clean => "this file has no clean prefixes",
                Mode::Buggy => {
                    "this file has no buggy prefixes; `bugsmith build humaneval` makes them from \
                     plain problems"
                }
            }));
        }
    }
    settings.modes.sort_unstable();
    settings.modes.dedup();
    settings.methods.sort_unstable();
    settings.methods.dedup();
    Ok(settings)
}
