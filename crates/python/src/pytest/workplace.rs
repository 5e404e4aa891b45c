//! Where a project's tests run: a copy of the project in a scratch folder, and what they see
//! besides.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use bugsmith_jail::Calls;
use bugsmith_records::Project;

use crate::helper::{Place, python_command};
use crate::runtime::Runtime;

/// The copy's folder in the scratch folder.
pub(super) const ROOT: &str = "project";
const REACH_SCRIPT: &str = include_str!("../../python/bugsmith_reach.py");
/// The programs that tests may start, besides those of their Python environment.
const SYSTEM_PROGRAMS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// Makes a helper run in a copy of a project, with all that the user's environment has installed.
#[derive(Clone, Copy)]
pub(crate) struct InProject<'a> {
    pub(crate) project: &'a Project,
    pub(crate) hash_seed: u32,
}

impl InProject<'_> {
    /// Copies the project into `scratch`. The interpreter is started as the user would start it.
    pub(crate) fn prepare(self, runtime: &Runtime, scratch: &Path) -> io::Result<Place> {
        // pytest looks for settings in each folder above the root, until it finds some.
        fs::write(scratch.join("pytest.ini"), "")?;
        self.project.snapshot().unpack(&scratch.join(ROOT))?;

        fs::create_dir(scratch.join("reach"))?;
        fs::write(scratch.join("reach/sitecustomize.py"), REACH_SCRIPT)?;

        let python = &runtime.python;
        let mut programs = Vec::from_iter(python.command.parent().map(Path::to_owned));
        programs.extend(SYSTEM_PROGRAMS.map(PathBuf::from));
        let mut command = self.command(runtime, scratch)?;
        command.env(
            "PATH",
            env::join_paths(&programs).map_err(io::Error::other)?,
        );

        let siblings = runtime.siblings(self.project);
        let folders = siblings.files.iter().filter_map(|file| file.parent());
        Ok(Place {
            command,
            listable: folders.map(Path::to_owned).collect(),
            readable: [
                programs,
                vec![python.command.clone()],
                siblings.files.clone(),
            ]
            .concat(),
            calls: match runtime.jail.why_no_namespaces() {
                None => Calls::ServerInNamespaces,
                Some(_) => Calls::ServerOfGroups,
            },
        })
    }

    fn command(self, runtime: &Runtime, scratch: &Path) -> io::Result<Command> {
        let [root, home, temporary] = [ROOT, "home", "tmp"].map(|name| scratch.join(name));
        fs::create_dir(&home)?;
        fs::create_dir(&temporary)?;
        // These put the copy before any that is installed.
        let mut import_roots = vec![root.clone()];
        for folder in &self.project.facts().import_roots {
            import_roots.push(root.join(folder));
        }

        let mut command = python_command(&runtime.python.command, &[], &root);
        command
            .env(
                "PYTHONPATH",
                env::join_paths(import_roots).map_err(io::Error::other)?,
            )
            .env("PYTHONHASHSEED", self.hash_seed.to_string())
            // The home folder is another, and what `pip install --user` has put there is still
            // needed.
            .env("PYTHONUSERBASE", &runtime.python.user_base)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("HYPOTHESIS_STORAGE_DIRECTORY", scratch.join("hypothesis"))
            .env("HOME", home)
            .env("TMPDIR", temporary)
            .env("LC_ALL", "C.UTF-8")
            // pytest names its temporary folders after the user.
            .env("USER", "user");
        Ok(command)
    }
}
