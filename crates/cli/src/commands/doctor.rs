use std::fs;

use bugsmith_records::sha256;
use bugsmith_sandbox::{Job, Limits, Options, Protection, Sandbox, Tests};

use crate::exit::Exit;
use crate::running::PythonArgs;
use crate::sources::Source;
use crate::{console, paths};

/// Check Python, the sandbox's protections and the downloads on this machine
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  bugsmith doctor --python .venv/bin/python\n\nExits with 3 if a protection is missing or programs cannot run."
)]
pub(crate) struct Doctor {
    #[command(flatten)]
    python: PythonArgs,
}

impl Doctor {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let row = |name: &str, state: &str, detail: &str| {
            console::print(&format!("{name:<10} {state:<8} {detail}"))
        };
        let python = self.python.find()?;
        row(
            "python",
            "ok",
            &format!(
                "CPython {} at {}",
                python.version(),
                python.executable().display()
            ),
        )?;
        let protections = Protection::survey(&python);
        for Protection {
            name,
            stops,
            missing,
            ..
        } in &protections
        {
            match missing {
                None => row(name, "ok", &format!("stops a program from {stops}"))?,
                Some(cause) => row(
                    name,
                    "MISSING",
                    &format!("nothing stops a program from {stops}: {cause}"),
                )?,
            }
        }

        let mut options = Options::default();
        options.allow_missing_protections = true;
        let sandbox = Sandbox::new(python, &options)?;
        let tests = Tests::function("def check(candidate):\n    assert candidate() == 1", "f");
        let passes = |program| {
            sandbox
                .run(Job {
                    program,
                    tests: &tests,
                    limits: Limits::default(),
                })
                .map(|run| run.passed())
        };
        let judges = passes("def f(): return 1")? && !passes("def f(): return 2")?;
        row(
            "trial",
            if judges { "ok" } else { "FAILED" },
            "a right program passes and a wrong one does not",
        )?;
        let numpy = passes("import numpy\ndef f(): return 1")?;
        row(
            "numpy",
            if numpy { "ok" } else { "absent" },
            "needed only by programs that import it",
        )?;

        let cache = paths::verdict_cache(false);
        let size = cache.metadata().map_or("empty".to_owned(), |file| {
            format!("{:.1} MB", file.len() as f64 / 1e6)
        });
        row("cache", &size, &cache.display().to_string())?;
        for source in Source::all()? {
            let path = paths::downloads().join(&source.file);
            let state = fs::read(&path).map_or("absent", |bytes| {
                if sha256(&bytes) == source.sha256 {
                    "ok"
                } else {
                    "DAMAGED"
                }
            });
            row(&source.name, state, &path.display().to_string())?;
        }

        let protected = protections
            .iter()
            .all(|protection| protection.missing.is_none());
        if !protected {
            console::note(
                "Commands that run programs will stop here unless given --allow-weak-sandbox.",
            );
        }
        Ok(if protected && judges {
            Exit::Done
        } else {
            Exit::Failed
        })
    }
}
