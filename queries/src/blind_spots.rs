//! Warnings about files that were not read whole or were only outlined, where they could bear on an answer.

use std::collections::BTreeSet;

use kg_model::{Family, Language, RepoPath, SkipReason};
use kg_project::{PartlyParsed, has_word_between_nuls, language_of};

use crate::Context;
use crate::listing::{counted, some_of};

const MAX_PATHS_NAMED: usize = 3;

impl Context {
    /// Of the files that could use one of `names`: each name is in one family of languages, or in any.
    pub(crate) fn unread_files<'a>(
        &self,
        names: impl Iterator<Item = (Option<Family>, &'a str)> + Clone,
    ) -> Vec<String> {
        let names_for = |path: &RepoPath| {
            let own = self.language_of(path).map(|language| language.family());
            names.clone().filter(move |(family, _)| own.is_some() && family.or(own) == own)
        };
        self.note_invalid_for_names(|path| names_for(path).map(|(_, name)| name));
        let skipped = self.skipped_source(|path, reason| match language_of(path) {
            _ if reason == SkipReason::Binary => {
                names_for(path).next().is_some()
                    && has_word_between_nuls(self.root(), path, names_for(path).map(|it| it.1))
            }
            Some(_) => names_for(path).next().is_some(),
            // A folder that could not be listed may hold any language.
            None => reason == SkipReason::Unreadable,
        });
        let partly = self.summary().partly_parsed.iter().filter(|file| {
            names_for(&file.path).next().is_some()
                && (self.project().read(&file.path))
                    .is_ok_and(|text| names_for(&file.path).any(|(_, name)| text.contains(name)))
        });
        let outlined: BTreeSet<_> =
            names.clone().filter_map(|it| it.0).filter(|it| !it.is_resolved()).collect();
        let outlined = outlined.into_iter().map(|family| {
            let language =
                if family == Family::Data { "SQL and data files" } else { family.as_str() };
            format!("kg only outlines {language}, so there may be uses that it does not see")
        });
        outlined.chain(skipped).chain(partly_parsed(partly)).collect()
    }

    /// The index knows better than the name does.
    pub(crate) fn language_of(&self, path: &RepoPath) -> Option<Language> {
        let is_open = language_of(path).is_none_or(|it| matches!(it, Language::C | Language::Bash));
        let indexed = is_open.then(|| self.file(path).ok().flatten()).flatten();
        indexed.map(|file| file.language).or_else(|| language_of(path))
    }

    pub(crate) fn partly_parsed(&self, files: BTreeSet<&RepoPath>) -> Vec<String> {
        self.note_invalid_where(|file| files.contains(file));
        let partly = self.summary().partly_parsed.iter().filter(|file| files.contains(&file.path));
        partly_parsed(partly).into_iter().collect()
    }

    pub(crate) fn skipped_within(&self, folder: &RepoPath) -> Option<String> {
        self.skipped_source(|path, reason| reason != SkipReason::Binary && path.is_within(folder))
    }

    /// A link hides no code of this checkout.
    fn skipped_source(&self, matters: impl Fn(&RepoPath, SkipReason) -> bool) -> Option<String> {
        let skipped = self.summary().skipped.iter().filter(|file| {
            file.reason != SkipReason::Symlink
                && RepoPath::new(&file.path).is_some_and(|path| matters(&path, file.reason))
        });
        warning("skipped", skipped.map(|file| format!("{} ({})", file.path, file.reason)).collect())
    }
}

fn partly_parsed<'a>(files: impl Iterator<Item = &'a PartlyParsed>) -> Option<String> {
    let place =
        |it: &PartlyParsed| format!("{}:{} ({})", it.path, it.problem.line, it.problem.kind);
    warning("only partly parsed", files.map(place).collect())
}

fn warning(what: &str, files: Vec<String>) -> Option<String> {
    (!files.is_empty()).then(|| {
        format!("{} {what}: {}", counted(files.len(), "file"), some_of(&files, MAX_PATHS_NAMED))
    })
}
