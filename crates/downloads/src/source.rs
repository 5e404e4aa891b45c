//! The inputs listed in `data-raw/sources.toml`. Each is downloaded once, and checked at every use.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::{FileDigest, paths, sha256, whole_file};
use bugsmith_messages::{JobError as Error, Progress};
use serde::Deserialize;

use crate::download::{self, Wheel};

/// The name of HumanEval's one file in the list.
pub const HUMANEVAL: &str = "humaneval";
/// The name of the three small files from which a subset of buggy-FixEval is built.
pub const FIXEVAL: &str = "fixeval";

/// The options of [`fetch`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FetchOptions {
    /// `humaneval` or `fixeval`.
    pub source: String,
    /// The interpreter whose pip may be asked. By default, `python3` on the path.
    pub python: Option<PathBuf>,
}

impl FetchOptions {
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            python: None,
        }
    }
}

/// Where a source's files are.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fetched {
    pub files: Vec<PathBuf>,
}

/// Downloads the files of a source, unless they are there already, and checks them.
pub fn fetch(options: &FetchOptions, progress: &dyn Progress) -> Result<Fetched, Error> {
    let python = options.python.as_deref();
    let mut files = Vec::new();
    for source in Source::named(&options.source)? {
        files.push(source.fetch(&paths::downloads(), python, progress)?);
    }
    Ok(Fetched { files })
}

/// Like [`fetch`], for the one listed file with this name.
pub fn fetch_file(
    file: &str,
    python: Option<&Path>,
    progress: &dyn Progress,
) -> Result<PathBuf, Error> {
    for source in Source::all()? {
        if source.file == file {
            return source.fetch(&paths::downloads(), python, progress);
        }
    }
    Err(Error::machine(format!("{file} is not among the sources")))
}

/// One file that bugsmith can download.
#[derive(Debug, Deserialize)]
pub struct Source {
    /// The files of one build share their name.
    pub name: String,
    pub file: String,
    pub sha256: String,
    licence: String,
    url: String,
    wheel: Option<Wheel>,
}

#[derive(Deserialize)]
struct SourceList {
    source: Vec<Source>,
}

impl Source {
    pub fn all() -> Result<Vec<Self>, Error> {
        let list: SourceList =
            toml::from_str(include_str!("../sources.toml")).map_err(Error::machine)?;
        Ok(list.source)
    }

    /// The files of the source called `name`.
    pub fn named(name: &str) -> Result<Vec<Self>, Error> {
        let mut found = Vec::new();
        let mut other_names = Vec::new();
        for source in Self::all()? {
            if source.name == name {
                found.push(source);
            } else if !other_names.contains(&source.name) {
                other_names.push(source.name);
            }
        }
        if found.is_empty() {
            let names = other_names.join(", ");
            return Err(Error::input(format!(
                "there is no source called `{name}`; choose from: {names}"
            )));
        }
        Ok(found)
    }

    /// The path of the checked file in `folder`, which is downloaded now if it is not there.
    fn fetch(
        &self,
        folder: &Path,
        python: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<PathBuf, Error> {
        let path = folder.join(&self.file);
        if let Ok(bytes) = fs::read(&path) {
            // A file with another hash may be the user's own work, so it is not replaced.
            if let Err(cause) = self.check(bytes) {
                let path = path.display();
                return Err(Error::input(format!(
                    "{path}: {cause}. Remove it to download it again"
                )));
            }
            return Ok(path);
        }

        let Self { file, licence, .. } = self;
        progress.note(&format!(
            "Downloading {file} ({licence}) to {}",
            folder.display()
        ));
        match self.download(python) {
            Ok(bytes) => {
                whole_file::write(&path, &bytes)?;
                Ok(path)
            }
            Err(failures) => {
                let path = std::path::absolute(&path).unwrap_or(path);
                Err(Error::machine(format!(
                    "cannot download {file}:\n  {}\nGet it another way and put it at {}",
                    failures.join("\n  "),
                    path.display()
                )))
            }
        }
    }

    /// Tries each way to get the file. The error says how each of them failed.
    fn download(&self, python: Option<&Path>) -> Result<Vec<u8>, Vec<String>> {
        let mut failures = Vec::new();
        if let Some(wheel) = &self.wheel {
            match download::from_wheel(wheel, python).and_then(|bytes| self.check(bytes)) {
                Ok(bytes) => return Ok(bytes),
                Err(cause) => failures.push(format!("pip: {cause:#}")),
            }
        }
        match download::from_url(&self.url).and_then(|bytes| self.check(bytes)) {
            Ok(bytes) => return Ok(bytes),
            Err(cause) => failures.push(format!("{}: {cause:#}", self.url)),
        }
        Err(failures)
    }

    /// Returns the bytes if they have the listed hash.
    fn check(&self, bytes: Vec<u8>) -> anyhow::Result<Vec<u8>> {
        let found = sha256(&bytes);
        if found != self.sha256 {
            anyhow::bail!("its SHA-256 is {found}, not {}", self.sha256);
        }
        Ok(bytes)
    }
}

/// Whether the first of a build's `inputs` is OpenAI's own file, whatever it was called.
pub fn is_from_humaneval(inputs: &[FileDigest]) -> Result<bool, Error> {
    let Some(input) = inputs.first() else {
        return Ok(false);
    };
    let sources = Source::named(HUMANEVAL)?;
    Ok(sources.iter().any(|source| source.sha256 == input.sha256))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// A source that should hold "right", and whose address answers once with `body`.
    fn serving(body: &'static str) -> Source {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/data", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            for header in BufReader::new(&stream).lines() {
                if header.unwrap().is_empty() {
                    break;
                }
            }
            let length = body.len();
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{body}"
            )
            .unwrap();
        });
        Source {
            name: "s".into(),
            file: "data".into(),
            licence: "MIT".into(),
            sha256: sha256(b"right"),
            url,
            wheel: None,
        }
    }

    #[test]
    fn a_file_is_downloaded_once() {
        let folder = tempfile::tempdir().unwrap();
        let source = serving("right");
        for _ in 0..2 {
            let path = source.fetch(folder.path(), None, &()).unwrap();
            assert_eq!(fs::read(path).unwrap(), b"right");
        }
    }

    #[test]
    fn a_download_with_another_hash_is_not_saved() {
        let folder = tempfile::tempdir().unwrap();
        let result = serving("wrong").fetch(folder.path(), None, &());

        let error = result.unwrap_err().to_string();
        assert!(error.contains("its SHA-256 is"), "{error}");
        assert!(error.contains("put it at"), "{error}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
