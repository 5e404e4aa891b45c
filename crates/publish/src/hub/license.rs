//! The licence of a data set on the Hub, which refuses a card with an id that it does not know.

use std::fs;
use std::path::PathBuf;

use bugsmith_files::Error as FileError;
use bugsmith_messages::JobError as Error;

/// The Hub's ids, without those that are for the weights of one model.
const IDS: &str = "afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bigcode-openrail-m \
    bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause \
    bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 \
    cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 \
    cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0 \
    cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 \
    eupl-1.1 eupl-1.2 gfdl gpl gpl-2.0 gpl-3.0 isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr lppl-1.3c mit \
    mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++ osl-3.0 pddl postgresql unknown \
    unlicense wtfpl zlib";
const OTHER: &str = "other";
/// The file in the Hub's folder that has the text of such a licence.
pub(super) const FILE: &str = "LICENSE";

/// The licence as the user names it.
#[derive(Debug, Clone, Default)]
pub struct License {
    pub id: Option<String>,
    /// These two are for the id `other`.
    pub name: Option<String>,
    pub file: Option<PathBuf>,
}

impl License {
    /// Returns the text of a licence that the Hub does not know.
    pub(super) fn check(&self) -> Result<Option<Vec<u8>>, Error> {
        match (self.id.as_deref(), &self.name, &self.file) {
            (Some(OTHER), Some(name), Some(file)) => {
                check_name(name)?;
                let text = fs::read(file).map_err(FileError::reading(file))?;
                if text.trim_ascii().is_empty() {
                    return Err(FileError::input(file, "is empty").into());
                }
                Ok(Some(text))
            }
            (Some(OTHER), ..) => Err(Error::input(
                "--license other needs --license-name and --license-file",
            )),
            (_, Some(_), _) | (_, _, Some(_)) => Err(Error::input(
                "--license-name and --license-file are for --license other",
            )),
            (Some(id), ..) if !IDS.split(' ').any(|known| known == id) => Err(unknown_id(id)),
            _ => Ok(None),
        }
    }

    /// The lines of a card's YAML for the licence with this `id`.
    pub(crate) fn front_matter(&self, id: &str) -> String {
        match &self.name {
            Some(name) => {
                format!("license: {id}\nlicense_name: \"{name}\"\nlicense_link: {FILE}\n")
            }
            None => format!("license: {id}\n"),
        }
    }
}

fn check_name(name: &str) -> Result<(), Error> {
    let is_allowed = |next: char| matches!(next, 'a'..='z' | '0'..='9' | '.' | '-');
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err(Error::input(format!(
            "the Hub takes only lower-case letters, digits, dots and hyphens in the name of a \
             licence, and not {name:?}"
        )));
    }
    Ok(())
}

fn unknown_id(id: &str) -> Error {
    let start: String = id
        .to_lowercase()
        .chars()
        .take_while(char::is_ascii_alphabetic)
        .collect();
    let mut alike = Vec::from_iter(IDS.split(' ').filter(|known| known.starts_with(&start)));
    if start.is_empty() || alike.is_empty() {
        alike = vec!["mit", "apache-2.0", "cc-by-4.0"];
    }
    Error::input(format!(
        "{id:?} is no id of a licence on the Hub; it has {}, and `other` for any that it lacks",
        alike.join(", ")
    ))
}
