use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bugsmith_model::{self as model, Client, Finish, Request, Sampling, Server};
use bugsmith_records::{Error, FileDigest, Manifest, OutputFolder, Progress, sha256};
use bugsmith_repro::run::{
    Fixed, Jdk, Project, Roots, Settings, Template, Trial, Tried, read_samples,
};
use bugsmith_repro::{BugReport, BugRun, DEFAULT_THRESHOLD, Ranked, Style, rank};
use bugsmith_sandbox::{Jail, Options};
use serde_json::json;

use super::findings::{Findings, patch_name};
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::running;
use crate::server::ServerArgs;

const KIND: &str = "reproduction";

/// The options that have no meaning without a model.
const MODEL_OPTIONS: [&str; 11] = [
    "n",
    "temperature",
    "max_tokens",
    "seed",
    "prompt_template",
    "model",
    "api",
    "api_key_env",
    "concurrency",
    "retries",
    "request_timeout",
];

/// Try a model's tests on a Java project, and rank those that fail
#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("candidates").args(["endpoint", "samples"]).required(true)))]
#[command(after_help = "\
Examples:
  bugsmith reproduce run --report bug.md --project . --endpoint http://127.0.0.1:8080/v1 --model NAME --out found
  bugsmith reproduce run --report bug.md --project . --samples found/runs.jsonl --fixed fixed.jar --out checked")]
pub(crate) struct Run {
    /// Markdown, plain text, GitHub's issue JSON or LIBRO's
    #[arg(long, value_name = "FILE")]
    report: PathBuf,
    /// The project, or one module of it, with the bug. It is never changed
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    /// Candidates from a file instead of a model: lines with a `test`, or an earlier runs.jsonl
    #[arg(long, value_name = "FILE", conflicts_with_all = MODEL_OPTIONS)]
    samples: Option<PathBuf>,
    /// The project without the bug, as a tree or a jar, to mark the tests that really reproduce it
    #[arg(long, value_name = "PATH")]
    fixed: Option<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Show tests if more than this many fail alike
    #[arg(long, value_name = "N", default_value_t = DEFAULT_THRESHOLD)]
    threshold: usize,
    /// How many tests to print; every one gets a patch
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
    /// Inject exactly as LIBRO does: no added `throws`, no JDK imports, no skipping of hosts
    #[arg(long)]
    original: bool,
    #[command(flatten)]
    java: JavaArgs,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Building and running")]
struct JavaArgs {
    /// The project's libraries, JUnit among them [default: ask Maven or Gradle]
    #[arg(long, value_name = "PATHS")]
    classpath: Option<OsString>,
    /// A folder of main sources, from the project's; may be repeated [default: src/main/java]
    #[arg(long, value_name = "DIR")]
    source_root: Vec<PathBuf>,
    /// A folder of tests, from the project's; may be repeated [default: src/test/java]
    #[arg(long, value_name = "DIR")]
    test_root: Vec<PathBuf>,
    /// An argument for the compiler, such as --release=8; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    javac_option: Vec<String>,
    /// A shell command that builds the project and runs the test {class} {method}, in a copy
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["classpath", "javac_option"])]
    test_command: Option<String>,
    /// Something else that tests may read; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// The JDK [default: that of `java` on the PATH]
    #[arg(long, value_name = "DIR", env = "JAVA_HOME")]
    java_home: Option<OsString>,
    /// The CPU time that a test gets [default: 10, or 120 by the clock for a test command]
    #[arg(long, value_name = "SECONDS", value_parser = running::seconds)]
    timeout: Option<Duration>,
    /// How many tests run at once [default: the number of processors]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Go on where the system lacks a protection that `bugsmith doctor` lists
    #[arg(long)]
    allow_weak_sandbox: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingArgs {
    /// How many candidates to ask for
    #[arg(short, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    n: u16,
    /// From 0 to 2
    #[arg(long, value_name = "T", default_value_t = 0.7, value_parser = temperature)]
    temperature: f64,
    /// The most tokens in a candidate
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// That of the first candidate; the others count on from it
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..1 << 30))]
    seed: u32,
    /// A prompt of your own, with {{title}} and {{content}} in it
    #[arg(long, value_name = "FILE")]
    prompt_template: Option<PathBuf>,
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=2.0).contains(value))
        .ok_or("expected a number from 0 to 2")
}

enum Candidates {
    Given(Vec<(u64, String)>),
    Model(Server, Template),
}

impl Run {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let report = BugReport::read(&self.report)?;
        let mut manifest = Manifest::new(KIND);
        manifest.inputs.push(digest(&self.report)?);
        let candidates = self.candidates(&report, &mut manifest)?;
        let roots = Roots {
            main: self.java.source_root.clone(),
            tests: self.java.test_root.clone(),
        };
        let project = Project::open(&self.project, &roots)?;
        let fixed = self
            .fixed
            .as_deref()
            .map(|path| Fixed::open(path, &roots))
            .transpose()?;
        let settings = self.java.settings(self.original)?;
        let mut folder = OutputFolder::begin(&self.out, KIND)?;
        let jdk = Jdk::find(
            self.java
                .java_home
                .as_ref()
                .filter(|home| !home.is_empty())
                .map(Path::new),
        )?;
        let jail = Jail::new(self.java.allow_weak_sandbox, console::warn)?;

        let console = Console::default();
        console.start("Compiling", None);
        let trial = Trial::prepare(
            &project,
            fixed.as_ref(),
            &settings,
            &jdk,
            &jail,
            &report.body,
        )?;
        let (name, samples) = match candidates {
            Candidates::Given(samples) => ("samples".to_owned(), samples),
            Candidates::Model(server, template) => (
                server.model.clone(),
                self.draw(server, &template, &report, &console)
                    .map_err(without_resuming)?,
            ),
        };
        let tried = trial.run(&samples, &console)?;

        let samples = tried.iter().map(|tried| tried.sample.clone()).collect();
        let run = BugRun {
            run: name,
            style: Style::Ghrb,
            bug_id: report.bug_id.clone(),
            samples,
        };
        let ranking = rank(&run, &report, self.threshold);
        let find = |test: &Ranked| tried.iter().find(|tried| tried.sample.n == test.n);
        let shown: Vec<(&Ranked, &Tried)> = ranking
            .tests
            .iter()
            .filter(|_| ranking.selected)
            .filter_map(|test| Some((test, find(test)?)))
            .collect();
        for (place, (_, tried)) in (1..).zip(&shown) {
            folder.write(&patch_name(place), &tried.patch)?;
        }
        let ranked = super::rank::row(&run, &ranking);
        for (name, row) in [
            ("runs.jsonl", json!(run)),
            ("reports.jsonl", json!(report)),
            ("ranking.jsonl", ranked),
        ] {
            let mut file = folder.create(name)?;
            file.write_row(&row)?;
            folder.finish(file)?;
        }
        manifest.settings.extend(fields(json!({
            "java_version": jdk.version(), "original": self.original, "threshold": self.threshold,
            "timeout": settings.timeout.as_secs_f64(), "javac_options": settings.javac_options,
            "test_command": settings.test_command.is_some(), "fixed": fixed.is_some(),
        })));
        (manifest.isolation, manifest.warnings) =
            (Some(jail.isolation().to_vec()), console.warnings());
        folder.commit(manifest)?;
        let findings = Findings {
            out: &self.out,
            has_fixed: fixed.is_some(),
            threshold: self.threshold,
            top: self.top,
        };
        console::print(&format!(
            "{}Wrote {}",
            findings.describe(&tried, &ranking, &shown)?,
            self.out.display()
        ))?;
        Ok(Exit::Done)
    }

    fn candidates(
        &self,
        report: &BugReport,
        manifest: &mut Manifest,
    ) -> anyhow::Result<Candidates> {
        if let Some(path) = &self.samples {
            let (samples, digest) = read_samples(path, &report.bug_id)?;
            manifest.inputs.push(digest);
            return Ok(Candidates::Given(samples));
        }
        let SamplingArgs {
            n,
            temperature,
            max_tokens,
            seed,
            prompt_template,
        } = &self.sampling;
        let template = prompt_template
            .as_deref()
            .map(Template::read)
            .transpose()?
            .unwrap_or_default();
        let server = self.server.server()?;
        manifest.settings = fields(json!({
            "model": server.model, "api": server.api, "n": n, "temperature": temperature, "max_tokens": max_tokens,
            "seed": seed, "prompt_sha256": sha256(template.text().as_bytes()),
        }));
        Ok(Candidates::Model(server, template))
    }

    fn draw(
        &self,
        server: Server,
        template: &Template,
        report: &BugReport,
        console: &Console,
    ) -> Result<Vec<(u64, String)>, model::Error> {
        let (n, sampling) = (
            usize::from(self.sampling.n),
            Sampling::at(self.sampling.temperature),
        );
        console.start("Sampling", Some(n));
        let client = Client::connect(server, sampling, n)?;
        let request = template.request(report, client.api(), sampling, self.sampling.max_tokens);
        let next = AtomicUsize::new(0);
        let work = || {
            let mut choices = Vec::new();
            loop {
                let first = next.fetch_add(client.batch(), Ordering::Relaxed);
                if first >= n {
                    return Ok(choices);
                }
                let request = Request {
                    seed: self.sampling.seed + first as u32,
                    ..request.clone()
                };
                let batch = client.sample(&request, client.batch().min(n - first));
                let batch = batch.inspect_err(|_| next.store(n, Ordering::Relaxed))?;
                console.advance(batch.len());
                choices.extend((first as u64 + 1..).zip(batch));
            }
        };
        let mut choices = std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..usize::from(self.server.concurrency).min(n))
                .filter_map(spawn)
                .collect();
            let joined = others.into_iter().map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            [work()]
                .into_iter()
                .chain(joined)
                .collect::<Result<Vec<_>, model::Error>>()
        })?
        .concat();
        choices.sort_by_key(|(n, _)| *n);
        let cut = choices
            .iter()
            .filter(|(_, choice)| choice.finish != Finish::Stop)
            .count();
        if cut * 4 > n {
            console.warn(&format!(
                "{cut} of {n} candidates were cut off by --max-tokens, the context or a filter"
            ));
        }
        Ok(choices
            .into_iter()
            .map(|(n, choice)| (n, template.candidate(client.api(), &choice.text)))
            .collect())
    }
}

impl JavaArgs {
    fn settings(&self, original: bool) -> Result<Settings, Error> {
        let real = |path: &PathBuf| {
            path.canonicalize()
                .map_err(|cause| Error::input(path, cause))
        };
        Ok(Settings {
            classpath: self.classpath.clone(),
            javac_options: self.javac_option.clone(),
            test_command: self.test_command.clone(),
            readable: self.allow_read.iter().map(real).collect::<Result<_, _>>()?,
            timeout: self
                .timeout
                .unwrap_or(Duration::from_secs(if self.test_command.is_some() {
                    120
                } else {
                    10
                })),
            jobs: self
                .jobs
                .map_or_else(|| Options::default().jobs, usize::from),
            original,
        })
    }
}

/// The usual advice for a server that failed is to resume, which this command cannot.
fn without_resuming(error: model::Error) -> anyhow::Error {
    if matches!(error, model::Error::Failed { .. }) {
        anyhow::anyhow!("{error}")
    } else {
        error.into()
    }
}

fn fields(object: serde_json::Value) -> serde_json::Map<String, serde_json::Value> {
    serde_json::from_value(object).unwrap_or_default()
}

fn digest(path: &Path) -> Result<FileDigest, Error> {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    Ok(FileDigest {
        name,
        sha256: sha256(&std::fs::read(path).map_err(|cause| Error::input(path, cause))?),
    })
}
