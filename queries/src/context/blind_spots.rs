//! What a question looked at → the files that kg could not read whole, where they could change its answer.

use std::collections::BTreeSet;

use kg_languages::HasSpec;
use kg_model::occurrence::is_in_word;
use kg_model::{Family, Language, RepoPath, Role, SkipReason};
use kg_project::{
    PartlyParsed, Syntax, Worktree, family_of_manifest, has_word_between_nuls, language_of,
    role_of_text,
};
use kg_reply::Coverage;
use kg_reply::listing::{counted, some_of};
use rayon::prelude::*;

use crate::Context;

const MAX_PATHS_NAMED: usize = 3;

impl Context {
    /// Of the uses of `names`: each name is in one family of languages, or in any.
    pub(crate) fn looked_for<'a>(
        &self,
        names: impl Iterator<Item = (Option<Family>, &'a str)> + Clone,
    ) -> Coverage {
        let names_for = |path: &RepoPath| {
            let own = self.language_of(path).map(|language| language.family());
            names.clone().filter(move |(family, _)| own.is_some() && family.or(own) == own)
        };
        self.note_invalid_for_names(|path| names_for(path).map(|(_, name)| name));
        let skipped = self.skipped_source(|path, reason| match language_of(path) {
            _ if matches!(
                reason,
                SkipReason::Binary | SkipReason::Minified | SkipReason::Unparsable
            ) =>
            {
                names_for(path).next().is_some()
                    && has_word_between_nuls(self.root(), path, names_for(path).map(|it| it.1))
            }
            Some(_) => names_for(path).next().is_some(),
            // A folder that could not be listed may hold any language, and a template use any name.
            None => true,
        });
        let partly = self.summary().partly_parsed.iter().filter(|file| {
            names_for(&file.path).next().is_some()
                && (self.project().read(&file.path))
                    .is_ok_and(|text| names_for(&file.path).any(|(_, name)| text.contains(name)))
        });
        let families: BTreeSet<_> = names.clone().filter_map(|it| it.0).collect();
        let outlined = only_outlined(&families);
        let manifests = self.broken_manifests(|family| families.contains(&family));
        // A template in any language may use a name.
        let sparse = self.left_out(|path| match language_of(path) {
            Some(language) => families.contains(&language.family()),
            None => !families.is_empty() && Syntax::of(path).is_some(),
        });
        Coverage::default()
            .gaps(outlined.chain(skipped).chain(partly_parsed(partly)).chain(sparse))
            .and(manifests)
    }

    /// Of what these indexed files declare and use.
    pub(crate) fn looked_in(&self, files: BTreeSet<&RepoPath>) -> Coverage {
        self.note_invalid_where(|file| files.contains(file));
        let partly = self.summary().partly_parsed.iter().filter(|file| files.contains(&file.path));
        Coverage::default().gaps(partly_parsed(partly))
    }

    /// As [`Self::looked_in`], for an answer that lists what these files use.
    pub(crate) fn looked_at_uses_in(&self, files: BTreeSet<&RepoPath>) -> Coverage {
        let languages = files.iter().filter_map(|file| self.language_of(file));
        let families = languages.filter(|it| it.is_code()).map(Language::family).collect();
        self.looked_in(files).gaps(only_outlined(&families))
    }

    /// Of all the source that `admit` accepts, as a list of files. A minified file is a copy of other code.
    pub fn looked_through(&self, admit: impl Fn(&RepoPath) -> bool) -> Coverage {
        let is_source = |reason| !matches!(reason, SkipReason::Binary | SkipReason::Minified);
        Coverage::default()
            .gaps(self.skipped_source(|path, reason| is_source(reason) && admit(path)))
    }

    /// Of the edges that start in the files that `admit` accepts.
    pub(crate) fn looked_at_edges_from(
        &self,
        admit: impl Fn(&RepoPath) -> bool,
    ) -> Result<Coverage, kg_reply::Error> {
        let files = || Ok::<_, kg_reply::Error>(self.files()?.iter().filter(|it| admit(&it.path)));
        let families: BTreeSet<_> = files()?.map(|file| file.language.family()).collect();
        let parsed = self.looked_in(files()?.map(|file| &file.path).collect());
        let manifests = self.broken_manifests(|family| families.contains(&family));
        let sparse =
            self.left_out(|path| admit(path) && language_of(path).is_some_and(Language::is_code));
        Ok(self.looked_through(&admit).and(parsed).and(manifests).gaps(sparse))
    }

    /// Of the scripts that were skipped for their long lines, though their names do not call them built.
    pub(crate) fn looked_at_long_lines(&self, admit: impl Fn(&RepoPath) -> bool) -> Coverage {
        Coverage::default().gaps(self.skipped_source(|path, reason| {
            reason == SkipReason::Minified
                && admit(path)
                && language_of(path).is_some_and(Language::is_code)
                && role_of_text(path) == Role::Src
                && !path.file_name().contains(".min.")
        }))
    }

    /// Of the declarations that `query` could name, in the files that `admit` accepts.
    pub(crate) fn looked_up(
        &self,
        query: &str,
        admit: impl Fn(&RepoPath) -> bool + Sync,
    ) -> Coverage {
        let words = query.split(|it| !is_in_word(it)).filter(|word| !word.is_empty());
        let words: BTreeSet<_> = words.map(str::to_lowercase).collect();
        let minified = self.summary().skipped.iter().filter(|it| it.reason == SkipReason::Minified);
        let mut unparsed: Vec<_> = minified.filter_map(|it| RepoPath::new(&it.path)).collect();
        unparsed.extend(self.summary().unparsed.iter().cloned());
        let has_query = |path: &&RepoPath| {
            let text = admit(path).then(|| self.project().read_listed(path).ok()).flatten();
            let text = text.map(|text| text.to_lowercase());
            text.is_some_and(|text| {
                !words.is_empty() && words.iter().all(|word| text.contains(word))
            })
        };
        let holders: Vec<_> =
            unparsed.par_iter().filter(has_query).map(RepoPath::to_string).collect();
        let text_mode = self.audience().option("mode", "text");
        let holders = warning(
            &format!("not parsed, but with these words (search with {text_mode})"),
            holders,
        );
        self.looked_through(&admit).gaps(holders)
    }

    /// The index knows better than the name does.
    pub fn language_of(&self, path: &RepoPath) -> Option<Language> {
        let is_open = language_of(path).is_none_or(|it| it.spec().files.may_be_overruled());
        let indexed = is_open.then(|| self.file(path).ok().flatten()).flatten();
        indexed.map(|file| file.language).or_else(|| language_of(path))
    }

    /// Without its manifest, an import may lead nowhere.
    fn broken_manifests(&self, matters: impl Fn(Family) -> bool) -> Coverage {
        let summary = self.summary();
        let broken = summary
            .broken_manifests
            .iter()
            .filter(|it| family_of_manifest(it).is_none_or(&matters));
        let problem =
            |path: &RepoPath| summary.warnings.iter().find(|it| it.starts_with(path.as_str()));
        let problems = Vec::from_iter(broken.filter_map(problem));
        Coverage::default().gaps(
            (!problems.is_empty()).then(|| {
                format!("some imports may not have been followed: {}", some_of(&problems, 1))
            }),
        )
    }

    /// Where git cannot say which files a sparse checkout lacks, any may matter.
    fn left_out(&self, matters: impl Fn(&RepoPath) -> bool) -> Option<String> {
        let paths = Worktree::enclosing(self.root())?.left_out(self.root());
        paths.map_or(true, |paths| paths.iter().any(matters)).then(|| {
            "this checkout is sparse, so there may be uses in files that it lacks".to_owned()
        })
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

fn only_outlined(families: &BTreeSet<Family>) -> impl Iterator<Item = String> {
    families.iter().filter(|it| !it.is_resolved()).map(|&family| {
        let language = family.spec().title;
        format!("kg only outlines {language}, so there may be uses that it does not see")
    })
}
