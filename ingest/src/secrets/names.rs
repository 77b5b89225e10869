//! Files that are named as secrets.
//!
//! A name is read as words, without those that mark a copy. So `.npmrc`, `.npmrc.bak` and
//! `Copy of .npmrc (2)` are one name.

use kg_languages::manifests::has_manifest_name;
use kg_languages::{HasSpec, language_of};
use kg_model::RepoPath;

/// What editors, file managers and people add to the name of a copy, besides numbers.
const COPY_MARKS: &[&str] = &[
    "autosave", "back", "backup", "bak", "bck", "bk", "bkp", "copy", "disabled", "new", "of",
    "old", "orig", "original", "prev", "previous", "rej", "save", "saved", "swn", "swo", "swp",
    "temp", "tmp",
];
/// Words that name a deployment, as in `secrets.prod.yaml`.
const STAGES: &[&str] = &[
    "ci",
    "dev",
    "development",
    "live",
    "local",
    "prod",
    "production",
    "qa",
    "stage",
    "staging",
    "test",
];
/// Words that mark a template with no real secret in it, as in `.env.example`.
const TEMPLATE_MARKS: &[&str] = &["dist", "example", "pub", "sample", "template", "tmpl", "tpl"];

/// A hidden file is secret if its name starts with these words, whatever follows.
const HIDDEN_FILES: &[&[&str]] = &[
    &["bash", "history"],
    &["boto"],
    &["credentials"],
    &["dev", "vars"],
    &["dockercfg"],
    &["dockerconfigjson"],
    &["env"],
    &["envrc"],
    &["flaskenv"],
    &["git", "credentials"],
    &["my", "cnf"],
    &["mylogin"],
    &["npmrc"],
    &["pgpass"],
    &["pypirc"],
    &["s3cfg"],
    &["secret"],
    &["secrets"],
    &["terraformrc"],
    &["vault", "pass"],
    &["vault", "token"],
    &["zsh", "history"],
];
/// A file that is not source code is secret if its name contains these words.
const CREDENTIAL_FILES: &[&[&str]] = &[
    &["adminsdk"],
    &["client", "secret"],
    &["htpasswd"],
    &["id", "dsa"],
    &["id", "ecdsa"],
    &["id", "ed25519"],
    &["id", "rsa"],
    &["kubeconfig"],
    &["netrc"],
    &["service", "account"],
    &["serviceaccountkey"],
];
/// A data file is secret if its name ends in these words, as `db_password.txt` does.
const SUBJECTS: &[&[&str]] = &[
    &["access", "key"],
    &["access", "token"],
    &["accesskeys"],
    &["api", "key"],
    &["api", "keys"],
    &["api", "token"],
    &["apikey"],
    &["apikeys"],
    &["auth", "token"],
    &["credential"],
    &["credentials"],
    &["creds"],
    &["passwd"],
    &["password"],
    &["passwords"],
    &["private", "key"],
    &["secret"],
    &["secret", "key"],
    &["secrets"],
];
/// These extensions mark a secret wherever they follow a dot, as in `prod.tfvars.json`.
const EXTENSIONS: &[&str] = &[
    "env", "gpg", "jceks", "jks", "kdbx", "key", "keystore", "keytab", "ovpn", "p12", "p8", "pem",
    "pfx", "pkcs", "ppk", "tfstate", "tfvars",
];
const DATA_EXTENSIONS: &[&str] = &[
    "cfg",
    "cnf",
    "conf",
    "config",
    "csv",
    "dat",
    "edn",
    "enc",
    "ini",
    "json",
    "jsonc",
    "plist",
    "properties",
    "text",
    "tfrc",
    "toml",
    "txt",
    "xcconfig",
    "xml",
    "yaml",
    "yml",
];
/// Source and documentation in languages that kg has no grammar for.
const OTHER_SOURCE_EXTENSIONS: &[&str] = &[
    "adoc", "astro", "bazel", "bzl", "clj", "cmake", "cshtml", "erb", "erl", "fs", "gradle",
    "graphql", "groovy", "hbs", "hs", "html", "jl", "less", "m", "mdx", "ml", "mm", "nim", "nix",
    "pl", "pm", "ps1", "r", "razor", "rst", "scss", "twig", "vb", "xaml", "zig",
];
const BUILD_FILES: &[&str] = &["cmakelists", "dockerfile", "makefile", "pom", "tsconfig"];

/// All that these hidden folders hold is secret.
const KEY_FOLDERS: &[&str] = &["aws", "credentials", "gnupg", "kube", "secret", "secrets", "ssh"];
/// Code packages have these names too, so in these folders only the files that are not source are
/// secret.
const DATA_FOLDERS: &[&str] = &["credentials", "creds", "secret", "secrets"];
/// A tool's folder, and the first word of the file in which it keeps its login.
const LOGINS: &[(&str, &str)] = &[
    (".docker", "config"),
    (".m2", "settings"),
    (".composer", "auth"),
    (".codex", "auth"),
    ("gh", "hosts"),
];
/// In these folders a file without an extension, such as `rotate-secrets`, is a program.
const PROGRAM_FOLDERS: &[&str] = &["bin", "hack", "libexec", "script", "scripts", "tools"];

/// Whether kg leaves this file alone, whatever ignore rules say.
pub fn is_secret(path: &RepoPath) -> bool {
    let lowered = path.as_str().to_lowercase();
    let (folders, file) = lowered.rsplit_once('/').unwrap_or(("", &lowered));
    let name = Name::of(file);
    let parent = folders.rsplit('/').next().unwrap_or_default();
    let is_data = || !name.is_source() && !has_manifest_name(path);
    let hides = |folder: &str| {
        let folder = Name::of(folder);
        let is = |names: &[&str]| matches!(folder.words[..], [only] if names.contains(&only));
        folder.is_hidden && is(KEY_FOLDERS)
            || (is(DATA_FOLDERS) || folder.is_hidden && is(&["env", "envs"])) && is_data()
    };
    let is_named = name.is_hidden && HIDDEN_FILES.iter().any(|start| name.words.starts_with(start))
        || name.extension().is_some_and(|it| EXTENSIONS.contains(&it))
        || name.is_of_a_family(parent) && is_data()
        // `auth.json` at the root is Composer's login. In a subfolder it is usually a file of
        // translations.
        || folders.is_empty() && name.words == ["auth", "json"]
        || name.words == ["local", "settings", "json"]
        || folders.split('/').any(hides);
    is_named && !name.is_template()
}

struct Name<'a> {
    is_hidden: bool,
    words: Vec<&'a str>,
    /// For each word, whether a dot stands before it.
    follows_dot: Vec<bool>,
}

impl<'a> Name<'a> {
    /// `name` is in lower case.
    fn of(name: &'a str) -> Self {
        let name = name.strip_prefix("copy of ").unwrap_or(name).trim_start_matches('#');
        let (mut words, mut follows_dot, mut is_after_dot) = (Vec::new(), Vec::new(), false);
        let is_separator = |it: char| !it.is_alphanumeric();
        for part in name.split_inclusive(is_separator) {
            let word = part.trim_end_matches(is_separator);
            let letters = word.trim_end_matches(|it: char| it.is_ascii_digit());
            if !letters.is_empty() && !COPY_MARKS.contains(&letters) {
                // `.env2` is a copy, while the digits of `p12` and `ed25519` belong to them.
                words.push(if letters.len() > 2 { letters } else { word });
                follows_dot.push(is_after_dot);
            }
            is_after_dot = part.ends_with('.');
        }
        Self { is_hidden: name.starts_with('.'), words, follows_dot }
    }

    fn extension(&self) -> Option<&'a str> {
        self.words.last().copied().filter(|_| self.follows_dot.last() == Some(&true))
    }

    /// Where the first of these extensions stands among the words.
    fn position_of(&self, extensions: &[&str]) -> Option<usize> {
        let mut words = self.words.iter().zip(&self.follows_dot);
        words.position(|(word, follows_dot)| *follows_dot && extensions.contains(word))
    }

    fn is_source(&self) -> bool {
        let is_source = |extension: &str| {
            let language = RepoPath::new(&format!("a.{extension}")).as_ref().and_then(language_of);
            language.is_some_and(|it| it.is_code() || it.spec().files.is_prose)
                || OTHER_SOURCE_EXTENSIONS.contains(&extension)
        };
        let builds = matches!(self.words[..], [first, ..] if BUILD_FILES.contains(&first));
        builds || self.words == ["build"] || self.extension().is_some_and(is_source)
    }

    /// Whether the name marks a template, like `.env.example`. `example.com.key` and `sample.pem`
    /// are real keys.
    fn is_template(&self) -> bool {
        let mark = self.words.iter().rposition(|word| TEMPLATE_MARKS.contains(word));
        mark.is_some_and(|at| match self.words[at] {
            "dist" | "pub" if at + 1 < self.words.len() => false,
            _ => self.words[at + 1..].iter().all(|word| {
                ["env", "tfvars"].contains(word)
                    || !EXTENSIONS.contains(word) && !["com", "net", "org"].contains(word)
            }),
        })
    }

    fn is_of_a_family(&self, parent: &str) -> bool {
        let words = &self.words[..];
        let has = |wanted: &&[&str]| words.windows(wanted.len()).any(|it| it == *wanted);
        let is_login =
            |&(folder, file): &(&str, &str)| folder == parent && words.first() == Some(&file);
        // As in `secrets.anything`.
        let opens_with_secret =
            matches!(words, ["credentials" | "secret" | "secrets", _, ..]) && self.follows_dot[1];
        opens_with_secret
            || matches!(words, ["env", stage] if STAGES.contains(stage))
            || CREDENTIAL_FILES.iter().any(has)
            || LOGINS.iter().any(is_login)
            || self.position_of(EXTENSIONS).is_some()
            || self.subject(parent).is_some_and(|subject| {
                matches!(subject, ["credentials" | "secrets", ..] | ["token"])
                    || SUBJECTS.iter().any(|end| subject.ends_with(end))
            })
    }

    /// What a file of data is about: its words without its stage and its extension.
    fn subject(&self, parent: &str) -> Option<&[&'a str]> {
        let data = self.position_of(DATA_EXTENSIONS);
        let mut length = data.unwrap_or(self.words.len());
        while length > 0 && STAGES.contains(&self.words[length - 1]) {
            length -= 1;
        }
        let is_program = length > 1 && PROGRAM_FOLDERS.contains(&parent);
        (data.is_some() || !is_program).then_some(&self.words[..length])
    }
}
