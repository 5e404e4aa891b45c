//! Checks that plain pytest would import the project's own code, and no other copy of it.

use std::path::Path;

use bugsmith_python::PytestReport;

use crate::{Error, Layout};

pub(super) fn check(
    report: &PytestReport,
    layout: &Layout,
    folder: Option<&Path>,
) -> Result<(), Error> {
    for imported in &report.imported {
        let path = Path::new(&imported.path);
        // A module may stand in for another, and then has that one's file.
        let name = &imported.module;
        if !path.ends_with(format!("{name}.py")) && !path.ends_with(format!("{name}/__init__.py")) {
            continue;
        }

        let own = layout.modules.get(&imported.module).map_or("", |it| it);
        let is_own = match folder {
            _ if path.is_relative() => path.starts_with(own),
            Some(folder) => path.starts_with(folder.join(own)),
            // Nothing says where a snapshot was taken, and its own files come first in all runs.
            None => true,
        };
        if !is_own {
            return Err(Error::OtherCopy {
                module: imported.module.clone(),
                path: imported.path.clone(),
            });
        }
    }
    Ok(())
}
