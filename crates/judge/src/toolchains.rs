//! Finds the toolchain of each language when it is first needed, so that nobody needs them all.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bugsmith_cpp::Gxx;
use bugsmith_files::content_key;
use bugsmith_jail::Jail;
use bugsmith_java::Java;
use bugsmith_javascript::Node;
use bugsmith_records::Language;
use bugsmith_toolchain::{Missing, Toolchain, Tools, Workshop};

use crate::Error;

type Finder = fn(&Tools) -> Result<Arc<dyn Toolchain>, Missing>;

const FINDERS: [(Language, Finder); 3] = [
    (Language::Java, |tools| Ok(Arc::new(Java::find(tools)?))),
    (Language::JavaScript, |tools| {
        Ok(Arc::new(Node::find(tools)?))
    }),
    (Language::Cpp, |tools| Ok(Arc::new(Gxx::find(tools)?))),
];

pub(crate) struct Toolchains {
    found: [OnceLock<Result<Found, Missing>>; FINDERS.len()],
    tools: Tools,
    jail: Arc<Jail>,
}

pub(crate) struct Found {
    pub(crate) workshop: Arc<Workshop>,
    /// A hash that changes when the toolchain or a library is replaced.
    pub(crate) identity: String,
}

impl Toolchains {
    pub(crate) fn new(tools: Tools, jail: Arc<Jail>) -> Self {
        Self {
            found: Default::default(),
            tools,
            jail,
        }
    }

    pub(crate) fn get(&self, language: Language) -> Result<&Found, Error> {
        for ((own, find), found) in FINDERS.iter().zip(&self.found) {
            if *own == language {
                let found = found.get_or_init(|| Ok(self.set_up(find(&self.tools)?)));
                return found
                    .as_ref()
                    .map_err(|missing| Error::Toolchain(missing.clone().into()));
            }
        }
        Err(Error::fault(
            "find a toolchain",
            format!("{language} has none"),
        ))
    }

    /// Those that have been found so far.
    pub(crate) fn in_use(&self) -> BTreeMap<Language, &Workshop> {
        let mut in_use = BTreeMap::new();
        for ((language, _), found) in FINDERS.iter().zip(&self.found) {
            if let Some(Ok(found)) = found.get() {
                in_use.insert(*language, &*found.workshop);
            }
        }
        in_use
    }

    fn set_up(&self, toolchain: Arc<dyn Toolchain>) -> Found {
        let with_time = |path: &Path| {
            format!(
                "{path:?} {:?}",
                path.metadata().and_then(|it| it.modified()).ok()
            )
        };
        let mut parts = vec![
            format!("{:?}", toolchain.facts()),
            with_time(toolchain.place()),
        ];
        parts.extend(self.tools.libraries.iter().map(|path| with_time(path)));
        Found {
            identity: content_key(&parts),
            workshop: Workshop::new(toolchain, Arc::clone(&self.jail)).into(),
        }
    }
}
