//! Reads a whole tree into facts and a layout.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use kg_languages::{
    Syntax, extract, has_generated_header, language_in, name_after, occurrences_in, role_of,
    role_of_text,
};
use kg_model::occurrence::TextFile;
use kg_model::{Checkout, FileFacts, Language, RepoPath, SkipReason, SourceFile};
use rayon::prelude::*;

use crate::{ReadError, Text, check_real_path, discover, read_layout, read_text};

/// Reads every source file and manifest below `root`, without a cache.
///
/// Fails only when `root` itself cannot be listed. A bad file ends up in [`Checkout::skipped`].
pub fn ingest(root: &Path) -> io::Result<Checkout> {
    let root = &root.canonicalize()?;
    let listing = discover(root)?;
    let layout = read_layout(&listing, |path| {
        check_real_path(root, path)?;
        read_text(root, path)
    });
    let outcomes: Vec<_> = (listing.sources.par_iter())
        .map(|(file, language)| (&file.path, source_file(root, &file.path, *language)))
        .collect();
    let mut checkout = Checkout { layout, skipped: listing.skipped, ..Checkout::default() };
    for (path, outcome) in outcomes {
        match outcome {
            Ok(file) => checkout.files.push(file),
            Err(error) => checkout.skipped.extend(error.into_skipped(path)),
        }
    }
    let texts = listing.texts.par_iter().filter(|(file, _)| is_text(&checkout.files, &file.path));
    let texts = texts.filter_map(|(file, syntax)| {
        Some(text_file(&file.path, *syntax, &Text::read(root, &file.path).ok()?))
    });
    checkout.texts = texts.collect();
    checkout.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(checkout)
}

/// Whether a listed text file should be searched as text, because it did not turn out to be code.
/// `sources` must be sorted by path.
pub fn is_text(sources: &[SourceFile], path: &RepoPath) -> bool {
    let source = sources.binary_search_by(|it| it.path.cmp(path));
    !source.is_ok_and(|at| sources[at].facts.language.is_code())
}

pub fn text_file(path: &RepoPath, syntax: Syntax, text: &str) -> TextFile {
    let occurrences = isolate(|| Ok(occurrences_in(syntax, text))).unwrap_or_default();
    TextFile { path: path.clone(), role: role_of_text(path), occurrences: occurrences.into() }
}

/// The facts that the file at `path` would have with this text.
pub fn facts_of(path: &RepoPath, text: &str) -> Result<FileFacts, ReadError> {
    let mut facts = extract_isolated(language_in(path, text).ok_or(ReadError::NotSource)?, text)?;
    name_after(path, &mut facts);
    Ok(facts)
}

/// Like [`extract`], but a panic costs only this file.
pub fn extract_isolated(language: Language, text: &str) -> Result<FileFacts, ReadError> {
    isolate(|| extract(language, text).map_err(|failure| failure.to_string()))
}

fn source_file(root: &Path, path: &RepoPath, language: Language) -> Result<SourceFile, ReadError> {
    let text = Text::read_source(root, path, language)?;
    let mut facts = facts_of(path, &text)?;
    text.restore_hashes(&mut facts);
    let role = role_of(path, facts.language, has_generated_header(&text));
    Ok(SourceFile { path: path.clone(), role, facts: facts.into() })
}

fn isolate<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, ReadError> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(format!("a bug in kg: {message}"))
    });
    outcome.map_err(|detail| ReadError::skipped(SkipReason::Unparsable, detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_reason_to_skip() {
        assert_eq!(
            isolate::<()>(|| panic!("node {} is gone", 7)),
            Err(ReadError::skipped(SkipReason::Unparsable, "a bug in kg: node 7 is gone"))
        );
    }
}
