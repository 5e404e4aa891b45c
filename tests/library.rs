//! A program that calls `bugsmith_pipeline` gets what the command gives.

use std::sync::Mutex;

use bugsmith_pipeline::{
    Blame, CompleteOptions, ExportFormat, ExportOptions, FixEvalOptions, FixEvalRecipe,
    HumanEvalOptions, HumanEvalRecipe, MergeOptions, Progress, ReportOptions, ScoreOptions, Server,
    Submissions, VerifyOptions,
};
use serde_json::json;

use crate::support::Scratch;
use crate::support::mock_server::MockServer;

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Progress for Warnings {
    fn warn(&self, message: &str) {
        self.0.lock().unwrap().push(format!("warning: {message}\n"));
    }
}

/// A build of the scratch folder's problems. It must not touch the user's own cache.
fn build_options(scratch: &Scratch) -> HumanEvalOptions {
    let mut options = HumanEvalOptions::new(HumanEvalRecipe::Paper);
    options.input = Some(scratch.path("problems.jsonl"));
    options.output.folder = Some(scratch.path("called"));
    options.run.use_cache = false;
    options
}

#[test]
fn a_build_of_mutants_has_the_commands_files_and_warnings() {
    let scratch = Scratch::with_problems();
    let command = scratch.run_ok("build humaneval --input problems.jsonl --out typed");
    let warnings = Warnings::default();

    let built = bugsmith_pipeline::build_humaneval(&build_options(&scratch), &warnings).unwrap();

    assert_eq!(scratch.files("called"), scratch.files("typed"));
    assert_eq!(json!(built.manifest), scratch.json("typed/manifest.json"));
    assert_eq!(built.funnel.instances, 7);
    let warnings = warnings.0.into_inner().unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(command.stderr.starts_with(&warnings[0]), "{warnings:?}");
}

#[test]
fn a_build_of_pairs_has_the_commands_files_and_verifies() {
    let scratch = Scratch::new();
    scratch.run_ok("build fixeval --sample --out typed");
    let mut options = FixEvalOptions::new(FixEvalRecipe::Paper);
    options.submissions = Submissions::Sample;
    options.output.folder = Some(scratch.path("called"));
    options.run.use_cache = false;

    let built = bugsmith_pipeline::build_fixeval(&options, &()).unwrap();
    let verified = bugsmith_pipeline::verify(&VerifyOptions::new(&built.folder), &()).unwrap();

    assert_eq!(scratch.files("called"), scratch.files("typed"));
    assert_eq!(verified.verification.instances, built.funnel.instances);
    assert!(verified.verification.findings.is_empty());
}

#[test]
fn scores_and_their_report_have_the_commands_files() {
    let scratch = Scratch::with_mutants();
    let mut samples = Vec::new();
    for evidence in scratch.rows("set/evidence.jsonl") {
        for mode in ["clean", "buggy"] {
            samples.push(json!({
                "instance_id": evidence["instance_id"],
                "mode": mode,
                "completion": evidence["suffix"],
                "model": "reference",
                "method": "suffix",
            }));
        }
    }
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set --timeout 0.5 --out typed/scores");
    scratch.run_ok("report typed/scores --out typed/report");

    let out = scratch.path("called/scores");
    let mut options = ScoreOptions::new(scratch.path("samples.jsonl"), scratch.path("set"), out);
    options.settings.timeout = Some(std::time::Duration::from_millis(500));
    options.run.use_cache = false;
    let scored = bugsmith_pipeline::score(&options, &()).unwrap();
    let report = ReportOptions::new(vec![scored.folder], scratch.path("called/report"));
    bugsmith_pipeline::report(&report, &()).unwrap();

    assert_eq!(
        scratch.files("called/scores"),
        scratch.files("typed/scores")
    );
    assert_eq!(
        scratch.files("called/report"),
        scratch.files("typed/report")
    );
    let [buggy, clean] = scored.summary.groups() else {
        panic!("wanted a group for each mode");
    };
    assert_eq!(clean.model(), Some("reference"));
    assert_eq!(clean.method(), Some("suffix"));
    assert_eq!(clean.pass_at(1), Some(1.0));
    assert_eq!(buggy.pass_at(1), Some(0.0));
    assert_eq!(buggy.pass_at(10), None);
}

#[test]
fn options_that_the_command_would_refuse_are_errors_of_the_input() {
    let scratch = Scratch::with_mutants();
    let mut no_python = build_options(&scratch);
    no_python.run.python = Some(scratch.path("no-python"));
    let mut k_of_zero = ScoreOptions::new("samples", scratch.path("set"), scratch.path("scores"));
    k_of_zero.k = vec![0];
    let mut too_many_jobs = build_options(&scratch);
    too_many_jobs.run.jobs = Some(usize::MAX);
    let mut no_instances = build_options(&scratch);
    no_instances.settings.max_per_problem = Some(0);
    let server = Server::new("no address, since none is asked", "m");
    let mut no_methods = CompleteOptions::new(scratch.path("set"), server, scratch.path("samples"));
    no_methods.settings.methods.clear();
    let no_shards = MergeOptions::new(Vec::new(), scratch.path("merged"));
    let no_scores = ReportOptions::new(Vec::new(), scratch.path("report"));
    let onto_a_folder =
        ExportOptions::new(scratch.path("set"), ExportFormat::Csv, scratch.path("."));

    let errors = [
        bugsmith_pipeline::build_humaneval(&no_python, &()).unwrap_err(),
        bugsmith_pipeline::build_humaneval(&too_many_jobs, &()).unwrap_err(),
        bugsmith_pipeline::build_humaneval(&no_instances, &()).unwrap_err(),
        bugsmith_pipeline::complete(&no_methods, &()).unwrap_err(),
        bugsmith_pipeline::score(&k_of_zero, &()).unwrap_err(),
        bugsmith_pipeline::report(&no_scores, &()).unwrap_err(),
        bugsmith_pipeline::export(&onto_a_folder, &()).unwrap_err(),
        bugsmith_pipeline::merge(&no_shards, &()).unwrap_err(),
    ];

    for error in errors {
        assert_eq!(error.blame(), Blame::Input, "{error}");
    }
}

#[test]
fn a_servers_warning_reaches_the_progress_and_the_servers_own_function() {
    static HEARD: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let scratch = Scratch::with_mutants();
    let mock = MockServer::raw(|request| request.reply_with("pass"));
    let mut server = Server::new(mock.endpoint(), "model");
    server.warn = |message| HEARD.lock().unwrap().push(format!("warning: {message}\n"));
    let options = CompleteOptions::new(scratch.path("set"), server, scratch.path("samples.jsonl"));
    let warnings = Warnings::default();

    bugsmith_pipeline::complete(&options, &warnings).unwrap();

    let warnings = warnings.0.into_inner().unwrap();
    assert!(warnings[0].contains("the server"), "{warnings:?}");
    assert_eq!(*HEARD.lock().unwrap(), warnings);
}

/// It fails to compile if a name that `docs/library.md` shows has moved. The page's examples are
/// doctests.
#[test]
fn the_manuals_names_keep_their_paths() {
    #[expect(unused_imports)]
    use {
        bugsmith_mutate::Family,
        bugsmith_pipeline::{
            Error, RunOptions, build_fixeval, build_humaneval, build_repo, complete, diff, doctor,
            export, fetch, merge, rank, rebuild, report, reproduce, save_corpus, score,
            score_stream, slurm::ShardedRun, subset, verify,
        },
        bugsmith_records::{Dataset, Shard},
        bugsmith_review::page::Page,
    };

    let warn: fn(&str) = |_| {};
    RunOptions::default().warn = warn;
    Server::new("http://127.0.0.1", "model").warn = warn;
    let error = Error::input("is bad");
    assert_eq!((error.blame(), error.advice()), (Blame::Input, None));
}
