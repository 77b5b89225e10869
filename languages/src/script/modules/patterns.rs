//! The patterns of `paths`, `exports` and `imports`, which may hold one `*`.

use kg_model::RepoPath;

use crate::script::layout::{PathMapping, PathTable};

/// A list of mappings, which may have an index.
pub(super) trait Mappings<T> {
    /// At least those that fit `specifier`.
    fn candidates<'m>(&'m self, specifier: &str) -> impl Iterator<Item = &'m T>
    where
        T: 'm;
}

impl<T, List: AsRef<[T]> + ?Sized> Mappings<T> for List {
    fn candidates<'m>(&'m self, _specifier: &str) -> impl Iterator<Item = &'m T>
    where
        T: 'm,
    {
        self.as_ref().iter()
    }
}

impl Mappings<PathMapping> for PathTable {
    fn candidates<'m>(&'m self, specifier: &str) -> impl Iterator<Item = &'m PathMapping>
    where
        PathMapping: 'm,
    {
        self.starting_like(specifier)
    }
}

/// The exact pattern, or else the one with the longest prefix, and what its `*` stands for.
pub(super) fn best_match<'m, 's, T>(
    mappings: &'m (impl Mappings<T> + ?Sized),
    pattern: impl Fn(&T) -> &String,
    specifier: &'s str,
) -> Option<(&'m T, &'s str)> {
    let matches = mappings.candidates(specifier).filter_map(|mapping| {
        match pattern(mapping).split_once('*') {
            Some((prefix, suffix)) => {
                let star = specifier.strip_prefix(prefix)?.strip_suffix(suffix)?;
                Some(((prefix.len(), suffix.len()), mapping, star))
            }
            None => (pattern(mapping) == specifier).then_some(((usize::MAX, 0), mapping, "")),
        }
    });
    matches.max_by_key(|(lengths, ..)| *lengths).map(|(_, mapping, star)| (mapping, star))
}

pub(super) fn filled(target: &RepoPath, star: &str) -> Option<RepoPath> {
    RepoPath::new(target.as_str().replace('*', star).trim_start_matches('/'))
}
