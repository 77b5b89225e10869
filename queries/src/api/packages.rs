//! A package that is imported under a new name, as a Go module is in each major version.

use std::collections::{BTreeMap, BTreeSet};

use kg_languages::packaging::release_of;
use kg_model::{Family, RepoPath};
use kg_project::Analysis;
use kg_resolvers::boundary::Surface;

use super::{Break, BreakKind};

/// Gives the exports of the base their new keys, so that each is compared with its successor.
pub(super) fn follow_renames(
    base: (&Analysis, &mut Surface),
    head: (&Analysis, &Surface),
) -> Vec<Break> {
    let name = |analysis: &Analysis, family, file: &RepoPath| {
        release_of(family, file, &mut |path| Ok(analysis.shown_text(path))).map(|it| it.name)
    };
    let public =
        base.1.exports.iter().filter(|it| it.is_public).map(|it| &base.0.files[it.file.index()]);
    let folders = BTreeMap::<(Family, RepoPath), _>::from_iter(
        public.map(|it| ((it.facts.language.family(), it.path.folder()), &it.path)),
    );
    let (mut breaks, mut seen) = (Vec::new(), BTreeSet::new());
    for ((family, _), file) in folders {
        let Some((old, new)) = name(base.0, family, file).zip(name(head.0, family, file)) else {
            continue;
        };
        let [from, to] = [&old, &new].map(|it| format!("{family}:{it}"));
        let below = |key: &str, root: &str| {
            key.strip_prefix(root)
                .filter(|it| it.is_empty() || it.starts_with(['.', '/']))
                .map(String::from)
        };
        if old == new
            || !seen.insert(old.clone())
            || !head.1.exports.iter().any(|it| below(&it.key, &to).is_some())
        {
            continue;
        }
        for export in &mut base.1.exports {
            export.key = below(&export.key, &from)
                .map_or_else(|| export.key.clone(), |rest| to.clone() + &rest);
        }
        let (message, file) = (format!("is now imported as {new}"), file.clone());
        breaks.push(Break {
            key: from,
            name: old,
            kind: BreakKind::Narrowed,
            message,
            certain: true,
            file,
            line: 1,
            id: String::new(),
        });
    }
    base.1.exports.sort();
    breaks
}
