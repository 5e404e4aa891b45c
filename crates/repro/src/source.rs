//! Reads a project's Java files, and remembers how each was encoded.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_syntax::java::tokens;
use walkdir::WalkDir;

/// A Java file.
#[derive(Debug)]
pub(crate) struct Source {
    /// Its path from the project's folder.
    pub(crate) path: PathBuf,
    /// Its path from its source root, such as `org/example/Main.java`.
    pub(crate) name: String,
    pub(crate) text: String,
    encoding: Encoding,
}

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Utf8,
    /// Any file that is not valid UTF-8 is taken for this.
    Latin1,
}

/// Reads the Java files below the `roots` of a project, those of each root in order of their names.
pub(crate) fn read_sources(project: &Path, roots: &[PathBuf]) -> Result<Vec<Source>, Error> {
    let mut sources = Vec::new();
    for root in roots {
        let folder = project.join(root);
        for entry in WalkDir::new(&folder).sort_by_file_name() {
            let entry = entry.map_err(|cause| Error::input(project, cause))?;
            let file = entry.path();
            if is_source(file) {
                let name = file.strip_prefix(&folder).unwrap_or(file);
                sources.push(Source::read(file, root, name)?);
            }
        }
    }
    Ok(sources)
}

fn is_source(file: &Path) -> bool {
    let is_java = file.extension().is_some_and(|ending| ending == "java");
    // Tests run on the class path, where a module's declaration has no place.
    is_java && !file.ends_with("module-info.java") && file.is_file()
}

impl Source {
    fn read(file: &Path, root: &Path, name: &Path) -> Result<Self, Error> {
        let bytes = fs::read(file).map_err(Error::reading(file))?;
        let (text, encoding) = match String::from_utf8(bytes) {
            Ok(text) => (text, Encoding::Utf8),
            Err(error) => (decode_latin1(error.as_bytes()), Encoding::Latin1),
        };
        Ok(Self {
            path: root.join(name),
            name: name.to_string_lossy().into_owned(),
            text,
            encoding,
        })
    }

    #[cfg(test)]
    pub(crate) fn of(name: &str, text: &str) -> Self {
        Self {
            path: name.into(),
            name: name.to_owned(),
            text: text.to_owned(),
            encoding: Encoding::Utf8,
        }
    }

    /// The name of the class that the file is named after, without its package.
    pub(crate) fn class_name(&self) -> &str {
        let file_name = self.name.rsplit('/').next().unwrap_or_default();
        file_name.trim_end_matches(".java")
    }

    /// The package that the file declares. It is empty if there is none.
    pub(crate) fn package(&self) -> String {
        tokens(&self.text)
            .skip_while(|&token| token != "package")
            .skip(1)
            .take_while(|&token| token != ";")
            .collect()
    }

    /// Encodes `text` as this file is encoded.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Latin1 => encode_latin1(text),
        }
    }
}

fn decode_latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// The characters that Latin-1 lacks become Java's escapes.
fn encode_latin1(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) => bytes.push(byte),
            Err(_) => bytes.extend(format!("\\u{unit:04x}").bytes()),
        }
    }
    bytes
}
