//! Where a project's tests run: a copy of the project in a scratch folder, and what they see
//! besides.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use bugsmith_jail::{Calls, OWN_FOLDER};
use bugsmith_records::Project;

use crate::helper::{Place, python_command};
use crate::runtime::Runtime;

/// The copy's folder, in the process's own.
const ROOT: &str = "project";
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
        let own = &scratch.join(OWN_FOLDER);
        fs::create_dir(own)?;
        // pytest looks for settings in each folder above the root, until it finds some.
        fs::write(own.join("pytest.ini"), "")?;
        self.project.snapshot().unpack(&own.join(ROOT))?;

        fs::create_dir(own.join("reach"))?;
        fs::write(own.join("reach/sitecustomize.py"), REACH_SCRIPT)?;

        let python = &runtime.python;
        let mut programs = Vec::from_iter(python.command.parent().map(Path::to_owned));
        programs.extend(SYSTEM_PROGRAMS.map(PathBuf::from));
        let mut command = self.command(runtime, own)?;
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

    fn command(self, runtime: &Runtime, own: &Path) -> io::Result<Command> {
        let [root, home, temporary] = [ROOT, "home", "tmp"].map(|name| own.join(name));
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
            .env("HYPOTHESIS_STORAGE_DIRECTORY", own.join("hypothesis"))
            .env("HOME", home)
            .env("TMPDIR", temporary)
            .env("LC_ALL", "C.UTF-8")
            // pytest names its temporary folders after the user.
            .env("USER", "user");
        Ok(command)
    }
}

/// Where a file of the project lies in the scratch folder.
pub(super) fn place_of(path: &str) -> PathBuf {
    Path::new(OWN_FOLDER).join(ROOT).join(path)
}
