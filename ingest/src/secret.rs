//! Files that hold credentials. kg neither indexes, searches nor shows them, whatever ignore rules say.

use kg_model::{Language, RepoPath};

use crate::language_of;

const NAMES: &[&str] = &[
    ".dev.vars",
    ".dockercfg",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    "_netrc",
    "credentials",
    "kubeconfig",
];
const EXTENSIONS: &[&str] = &[
    "env", "gpg", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate",
    "tfvars",
];
/// These start the name of a secret, unless the file is source or documentation.
const STARTS: &[&str] = &[
    "client_secret",
    "credentials.",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "secret.",
    "secrets.",
    "service-account",
    "service_account",
];
const FOLDERS: &[&str] = &[".aws", ".gnupg", ".kube", ".ssh"];
/// A file with such an end shows the form of a secret, without one in it.
const TEMPLATE_EXTENSIONS: &[&str] = &["dist", "example", "pub", "sample", "template"];

pub fn is_secret(path: &RepoPath) -> bool {
    let (folder, name) = path.as_str().rsplit_once('/').unwrap_or(("", path.as_str()));
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_data =
        || !language_of(path).is_some_and(Language::is_code) && !matches!(extension, "md" | "rst");
    !TEMPLATE_EXTENSIONS.contains(&extension)
        && (NAMES.contains(&name.as_str())
            || EXTENSIONS.contains(&extension)
            || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']))
            || name.contains(".tfstate.")
            || STARTS.iter().any(|start| name.starts_with(start)) && is_data()
            || folder.contains('.') && folder.split('/').any(|it| FOLDERS.contains(&it)))
}

/// Whether `text` has a key in PEM form, and not only the line that starts one.
pub fn holds_private_key(text: &str) -> bool {
    /// Shorter than a line of any key.
    const RUN_OF_BASE64: usize = 40;
    const SEARCHED_BYTES: usize = 300;
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]
        .into_iter()
        .flat_map(|it| text.match_indices(it))
        .any(|(at, _)| {
            let after = &text.as_bytes()[at..text.len().min(at + SEARCHED_BYTES)];
            after.split(|byte| !is_base64(byte)).any(|run| run.len() >= RUN_OF_BASE64)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_code_about_them() {
        let is = |path| is_secret(&RepoPath::new(path).unwrap());
        for path in
            ".env a/.ENV.local prod.env .env.js tls/a.KEY id_rsa .aws/config secrets.yml".split(' ')
        {
            assert!(is(path), "{path}");
        }
        for path in ".env.example env.py secrets.py docs/secrets.md id_rsa.pub key.go .environment"
            .split(' ')
        {
            assert!(!is(path), "{path}");
        }
        let start = "-----BEGIN PRIVATE KEY-----";
        assert!(holds_private_key(&format!("{{\"key\": \"{start}\\n{}\"}}", "A".repeat(64))));
        assert!(!holds_private_key(&format!("The file starts with `{start}`.")));
    }
}
