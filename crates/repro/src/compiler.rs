//! Compiles a project and its candidates, each into a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use bugsmith_files::Scratch;
use parking_lot::Mutex;

use crate::error::Error;
use crate::events::{self, Subject};
use crate::source::Source;
use bugsmith_java::{Javac, JavacRequest, Launcher};

/// The time limit for compiling anything but a candidate.
pub(crate) const PROJECT_LIMIT: Duration = Duration::from_secs(1800);

const HEAP_GIB: u64 = 3;

/// What to compile, and how.
pub(crate) struct Compilation<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) files: &'a [PathBuf],
    pub(crate) classpath: &'a [PathBuf],
    /// Where to look for the sources of classes that are not on the class path.
    pub(crate) sourcepath: &'a [PathBuf],
    pub(crate) options: &'a [String],
    pub(crate) limit: Duration,
}

#[derive(Clone)]
pub(crate) enum Compiled {
    /// Holds the new folder with the class files.
    Classes(PathBuf),
    /// Holds the compiler's message.
    Failed(String),
}

/// The compiler, with the folder that holds its input and output. Workers take turns at it.
pub(crate) struct Compiler<'a> {
    /// As the first field, it is killed before its folder goes.
    javac: Mutex<Javac>,
    /// No other JVM can write here, so no candidate can touch the classes of another.
    build: Scratch,
    next_folder: AtomicUsize,
    launcher: Launcher<'a>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(launcher: Launcher<'a>, build: Scratch) -> Self {
        Self {
            javac: Mutex::new(Javac::new(HEAP_GIB)),
            build,
            next_folder: AtomicUsize::new(0),
            launcher,
        }
    }

    /// Makes an empty folder that the compiler can read and write.
    pub(crate) fn new_folder(&self) -> Result<PathBuf, Error> {
        let number = self.next_folder.fetch_add(1, Ordering::Relaxed);
        let folder = self.build.path().join(number.to_string());
        fs::create_dir(&folder).map_err(Error::in_temp_folder)?;
        Ok(folder)
    }

    pub(crate) fn compile(&self, compilation: &Compilation<'_>) -> Result<Compiled, Error> {
        let classes = self.new_folder()?;
        let request = JavacRequest {
            files: compilation.files,
            output: &classes,
            classpath: compilation.classpath,
            sourcepath: compilation.sourcepath,
            options: compilation.options,
            limit: compilation.limit,
        };

        let mut javac = self.javac.lock();
        let started = Instant::now();
        let complaint = javac.compile(&self.launcher, &self.build, &request)?;
        let message = complaint.map(|complaint| complaint.message);
        let succeeded = message.is_none();
        events::compiled(compilation.subject, compilation.limit, succeeded, started);

        match message {
            Some(message) => Ok(Compiled::Failed(message)),
            None => Ok(Compiled::Classes(classes)),
        }
    }
}

/// Copies sources into `folder`, and returns the new files. The compiler reads only such copies,
/// which are in UTF-8, so that each of the project's files may have its own encoding.
pub(crate) fn write_sources<'a>(
    folder: &Path,
    sources: impl IntoIterator<Item = &'a Source>,
) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for source in sources {
        let file = folder.join(&source.path);
        fs::create_dir_all(file.parent().unwrap_or(folder)).map_err(Error::in_temp_folder)?;
        write_java(&file, &source.text)?;
        files.push(file);
    }
    Ok(files)
}

/// Writes `text` without a byte order mark. Some builds accept one, but javac refuses it.
pub(crate) fn write_java(file: &Path, text: &str) -> Result<(), Error> {
    fs::write(file, text.trim_start_matches('\u{feff}')).map_err(Error::in_temp_folder)
}
