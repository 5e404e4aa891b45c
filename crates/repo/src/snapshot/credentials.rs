//! Knows the files in which people keep keys and passwords.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Files and folders that hold nothing else.
#[rustfmt::skip]
const NAMES: [&str; 30] = [
    ".aws", ".azure", ".docker", ".dockercfg", ".env", ".envrc", ".flaskenv", ".git-credentials",
    ".gnupg", ".htpasswd", ".kaggle", ".kube", ".my.cnf", ".netrc", ".npmrc", ".pgpass", ".pypirc",
    ".s3cfg", ".secrets", ".ssh", ".vault-token", "_netrc", "auth.toml", "credentials.json",
    "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "kaggle.json", "token.json",
];
/// Stores of keys and of passwords, and files of environment variables.
const ENDINGS: [&str; 8] = [
    "env", "jks", "kdbx", "keystore", "p12", "pfx", "ppk", "tfstate",
];
/// Such a file is a credential if it is one of settings, and not a module or a page of the docs.
const STEMS: [&str; 5] = [
    "client_secret",
    "client_secrets",
    "credentials",
    "secret",
    "secrets",
];
const SETTINGS_ENDINGS: [&str; 6] = ["cfg", "ini", "json", "toml", "yaml", "yml"];
/// `.env.example` shows the names of variables, without their values.
const TEMPLATE_ENDINGS: [&str; 4] = ["dist", "example", "sample", "template"];

/// So much of a file is searched for a private key, which may follow a chain of certificates.
const SEARCHED_BYTES: u64 = 64 << 10;
/// What a private key has in its first line.
const KEY_MARKS: [&str; 2] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];
/// Code and docs speak of keys and show made-up ones, and the project cannot do without them.
const PROSE_ENDINGS: [&str; 5] = ["md", "py", "pyi", "rst", "so"];

/// Whether `path`, which is from the `root`, is a credential or lies in a folder of them.
pub(super) fn is_credential(root: &Path, path: &Path) -> bool {
    let mut names = path
        .iter()
        .map(|name| name.to_string_lossy().to_lowercase());
    names.any(|name| is_name_of_credential(&name)) || holds_private_key(&root.join(path))
}

fn is_name_of_credential(name: &str) -> bool {
    if NAMES.contains(&name) {
        return true;
    }
    let Some((stem, ending)) = name.rsplit_once('.') else {
        return false;
    };
    if name.starts_with(".env.") {
        return !TEMPLATE_ENDINGS.contains(&ending);
    }
    let is_of_settings = SETTINGS_ENDINGS.contains(&ending);
    ENDINGS.contains(&ending) || (is_of_settings && STEMS.contains(&stem.trim_start_matches('.')))
}

fn holds_private_key(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
    if !is_file || PROSE_ENDINGS.iter().any(|known| ending == *known) {
        return false;
    }

    // A file that cannot be read is an error once it is copied.
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(SEARCHED_BYTES).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    KEY_MARKS.iter().any(|mark| start.contains(mark))
}
