//! Downloads the inputs listed in `data-raw/sources.toml`, once, and checks them at every use.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bugsmith_records::{Error, sha256};
use serde::Deserialize;
use ureq::tls::{RootCerts, TlsConfig};

use crate::exit::Usage;
use crate::{console, paths};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Deserialize)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) licence: String,
    pub(crate) sha256: String,
    url: String,
    wheel: Option<Wheel>,
}

#[derive(Debug, Deserialize)]
struct Wheel {
    requirement: String,
    member: String,
}

impl Source {
    pub(crate) fn all() -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct List {
            source: Vec<Source>,
        }
        Ok(toml::from_str::<List>(include_str!("../sources.toml"))?.source)
    }

    /// The files of the source called `name`.
    pub(crate) fn named(name: &str) -> Result<Vec<Self>> {
        let (found, others): (Vec<_>, Vec<_>) = Self::all()?
            .into_iter()
            .partition(|source| source.name == name);
        let mut names: Vec<_> = others.into_iter().map(|source| source.name).collect();
        names.dedup();
        ensure!(
            !found.is_empty(),
            Usage(format!(
                "there is no source called `{name}`; choose from: {}",
                names.join(", ")
            ))
        );
        Ok(found)
    }

    /// The path of the checked file in `folder`, downloaded now if it is not there.
    pub(crate) fn fetch(&self, folder: &Path, python: Option<&Path>) -> Result<PathBuf> {
        let path = folder.join(&self.file);
        if let Ok(bytes) = fs::read(&path) {
            // It may be the user's own work, so it is not replaced.
            self.check(bytes).map_err(|cause| {
                Usage(format!(
                    "{}: {cause}. Remove it to download it again",
                    path.display()
                ))
            })?;
            return Ok(path);
        }
        console::note(&format!(
            "Downloading {} ({}) to {}",
            self.file,
            self.licence,
            folder.display()
        ));
        let mut failures = String::new();
        let mut attempt = |way: &str, bytes: Result<Vec<u8>>| {
            bytes
                .and_then(|bytes| self.check(bytes))
                .map_err(|cause| failures += &format!("\n  {way}: {cause:#}"))
                .ok()
        };
        let bytes = self
            .wheel
            .as_ref()
            .and_then(|wheel| attempt("pip", wheel.extract(python)));
        let Some(bytes) = bytes.or_else(|| attempt(&self.url, download(&self.url))) else {
            let path = std::path::absolute(&path).unwrap_or(path);
            bail!(
                "cannot download {}:{failures}\nGet it another way and put it at {}",
                self.file,
                path.display()
            );
        };
        paths::write_whole(&path, |mut file| {
            file.write_all(&bytes).map_err(Error::writing(&path))
        })?;
        Ok(path)
    }

    fn check(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let found = sha256(&bytes);
        ensure!(
            found == self.sha256,
            "its SHA-256 is {found}, not {}",
            self.sha256
        );
        Ok(bytes)
    }
}

impl Wheel {
    /// Takes the member from the wheel, which the user's own pip downloads. Nothing is installed or run.
    fn extract(&self, python: Option<&Path>) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let download = |mut pip: Command| {
            pip.args([
                "download",
                "--no-deps",
                "--only-binary",
                ":all:",
                "--no-input",
                "--disable-pip-version-check",
            ]);
            pip.arg("--dest")
                .arg(folder.path())
                .arg(&self.requirement)
                .stdin(Stdio::null())
                .output()
        };
        let mut module = Command::new(python.unwrap_or(Path::new("python3")));
        module.args(["-m", "pip"]);
        let output = match download(module) {
            Ok(output)
                if !String::from_utf8_lossy(&output.stderr).contains("No module named pip") =>
            {
                output
            }
            _ => download(Command::new("pip3"))
                .or_else(|_| download(Command::new("pip")))
                .context("it is not installed")?,
        };
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}",
            errors.trim().lines().last().unwrap_or("it failed")
        );
        let wheel = fs::read_dir(folder.path())?
            .next()
            .ok_or_else(|| anyhow!("it saved no wheel"))??;
        let mut bytes = Vec::new();
        zip::ZipArchive::new(File::open(wheel.path())?)?
            .by_name(&self.member)?
            .take(MAX_BYTES)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn download(url: &str) -> Result<Vec<u8>> {
    let config = ureq::Agent::config_builder()
        .tls_config(
            TlsConfig::builder()
                .root_certs(RootCerts::PlatformVerifier)
                .build(),
        )
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_global(Some(Duration::from_secs(300)));
    Ok(config
        .build()
        .new_agent()
        .get(url)
        .call()?
        .body_mut()
        .with_config()
        .limit(MAX_BYTES)
        .read_to_vec()?)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    /// A source whose address answers once with `body`, and which should hold "right".
    fn serving(body: &'static str) -> Source {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/data", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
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
        let (folder, source) = (tempfile::tempdir().unwrap(), serving("right"));
        for _ in 0..2 {
            assert_eq!(
                fs::read(source.fetch(folder.path(), None).unwrap()).unwrap(),
                b"right"
            );
        }
    }

    #[test]
    fn a_download_with_another_hash_is_not_saved() {
        let folder = tempfile::tempdir().unwrap();
        let error = serving("wrong")
            .fetch(folder.path(), None)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("its SHA-256 is") && error.contains("put it at"),
            "{error}"
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
