//! Whether a mention is gone. In doubt it is not, since a false finding costs more than a missed one.

use std::collections::HashSet;

use kg_model::{RepoPath, Role};
use kg_project::{git_says, language_of, role_of_text};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::is_rule_file;
use super::mentions::{Form, Mention, is_in_name};
use crate::Context;
use crate::target::Target;

pub(super) struct Presence<'a> {
    context: &'a Context,
    listed: &'a [RepoPath],
    /// The mentioned words that some code has.
    in_code: HashSet<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Missing {
    /// `path` or `symbol`.
    pub kind: &'static str,
    /// What it may have become.
    pub nearest: Option<String>,
}

impl<'a> Presence<'a> {
    pub fn of<'m>(
        context: &'a Context,
        listed: &'a [RepoPath],
        mentions: impl Iterator<Item = &'m Mention>,
    ) -> Self {
        let names = mentions.filter(|mention| mention.form == Form::Name);
        let wanted: HashSet<_> = names.flat_map(|mention| words(&mention.text)).collect();
        let is_code = |it: &&RepoPath| {
            !wanted.is_empty() && role_of_text(it) != Role::Doc && !is_rule_file(it)
        };
        let project = context.project();
        let in_file = |file: &RepoPath| {
            let text = project.read_listed(file).map(String::from).unwrap_or_default();
            let found =
                words(&text).chain(words(file.as_str())).filter(|word| wanted.contains(word));
            found.map(str::to_owned).collect::<HashSet<_>>()
        };
        Self {
            context,
            listed,
            in_code: listed.par_iter().filter(is_code).flat_map_iter(in_file).collect(),
        }
    }

    pub fn missing(
        &self,
        rule_file: &RepoPath,
        Mention { text, form, .. }: &Mention,
    ) -> Option<Missing> {
        let path = text.trim_start_matches("./").trim_matches('/');
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_source = RepoPath::new(name).as_ref().and_then(language_of).is_some();
        let is_path = match form {
            Form::Link => true,
            Form::Slashed => {
                is_source || text.ends_with('/') || self.exists(rule_file, path.split('/').next()?)
            }
            // `Node.js` is a product, and `response.json` may be a method.
            Form::Name => {
                is_source
                    && (text.ends_with(".md")
                        || !self.is_in_code(text) && !text.starts_with(char::is_uppercase))
            }
        };
        if self.exists(rule_file, path) {
            None
        } else if is_path {
            let is_ignored =
                |it: &str| git_says(self.context.root(), &["check-ignore", "--", it]).is_some();
            let moved = self.listed.iter().find(|file| file.file_name() == name);
            let is_built = is_ignored(path) || is_ignored(&format!("{path}/"));
            (!is_built).then(|| Missing { kind: "path", nearest: moved.map(RepoPath::to_string) })
        } else if *form == Form::Name && !is_source && !self.is_in_code(text) {
            Some(Missing {
                kind: "symbol",
                nearest: Target::resolve(self.context, text).err()?.nearest(),
            })
        } else {
            None
        }
    }

    fn is_in_code(&self, name: &str) -> bool {
        words(name).all(|word| self.in_code.contains(word))
    }

    /// From the root, from the rule file, or as the end of a longer path.
    fn exists(&self, rule_file: &RepoPath, path: &str) -> bool {
        let starts = [RepoPath::default(), rule_file.folder()];
        let within = format!("/{path}/");
        // What lies outside the root cannot be looked at.
        let is_there = |start: &RepoPath| {
            start
                .join(path)
                .is_none_or(|it| it.on_disk(self.context.root()).symlink_metadata().is_ok())
        };
        starts.iter().any(is_there)
            || self.listed.iter().any(|file| format!("/{file}/").contains(&within))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_name(character)).filter(|word| !word.is_empty())
}
