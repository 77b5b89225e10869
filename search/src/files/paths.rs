//! Finds the file and the symbol that a path means. The path may be from another machine, so it is
//! matched by its end, and its line may be that of another version.

use kg_languages::frames::{Frame, below_installed};
use kg_model::Role;
use rustc_hash::FxHashMap;

use super::clues::Spot;
use crate::symbols::SymbolIndex;
use crate::words;

const LAYOUT_FOLDERS: &[&str] = &["src", "lib", "source", "Sources", "app", "include"];

pub(super) struct Paths<'a> {
    index: &'a SymbolIndex,
    /// The name of the checkout's folder, folded.
    project: String,
    by_stem: FxHashMap<&'a str, Vec<usize>>,
}

/// How a path fits one file.
struct Fit {
    file: usize,
    /// How many parts at their ends are equal.
    shared: usize,
    /// Whether the one path is all of the other's end.
    is_whole: bool,
    /// Whether they share all below a folder like `src`, which a build or a package leaves out.
    is_below_layout: bool,
}

impl<'a> Paths<'a> {
    pub fn new(index: &'a SymbolIndex, project: &str) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        for (number, file) in index.files().iter().enumerate() {
            by_stem.entry(stem_of(file.path.file_name())).or_default().push(number);
        }
        Self { index, project: words::folded(project), by_stem }
    }

    /// The files that fit a path best, where the text names it outside a trace.
    pub fn files(&self, path: &str) -> Vec<usize> {
        let mut fits = self.fits(path);
        fits.retain(|fit| fit.shared > 0 && self.is_likely(path, fit, false));
        let most = fits.iter().map(|it| it.shared).max();
        fits.into_iter().filter(|it| Some(it.shared) == most).map(|it| it.file).collect()
    }

    /// The files of a module that is written with dots, as in `shop.cart`.
    pub fn module(&self, dotted: &str) -> Vec<usize> {
        let (end, last) = (dotted.replace('.', "/"), dotted.rsplit('.').next().unwrap_or(dotted));
        let fits = |&&file: &&usize| {
            let path = self.index.files()[file].path.as_str();
            let bare = path.rsplit_once('.').map_or(path, |it| it.0);
            bare.strip_suffix(&end).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        self.by_stem.get(last).into_iter().flatten().filter(fits).copied().collect()
    }

    /// `None` for a frame outside the project, or one that fits several files alike.
    pub fn frame(&self, frame: &Frame) -> Option<Spot> {
        let found = self.fits(&frame.path).into_iter().filter_map(|fit| {
            let named = frame.function.as_ref().and_then(|it| self.function(fit.file, it, frame));
            let is_at_line = named.is_some_and(|it| it.line.is_some());
            // A file's name alone is too common, unless the function or its very line agrees.
            let is_confirmed = is_at_line || named.is_some() && (fit.is_whole || fit.shared != 1);
            let is_refuted = frame.function.is_some() && named.is_none() && fit.shared < 2;
            let is_outside = below_installed(&frame.path).is_some();
            let is_likely = self.is_likely(&frame.path, &fit, is_confirmed);
            let at_line = || Some(Spot::at(self.index, fit.file, frame.line?));
            let spot = named.or_else(at_line).filter(|_| is_likely && !(is_refuted && is_outside));
            Some(((fit.shared, is_at_line, named.is_some()), spot?))
        });
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|it| it.0);
        let (best, spot) = found.pop()?;
        found.last().is_none_or(|next| next.0 < best).then_some(spot)
    }

    /// Those with the same name, but perhaps another extension, as compiled code has.
    fn fits(&self, path: &str) -> Vec<Fit> {
        let typed = Vec::from_iter(parts(path));
        let namesakes = typed.first().and_then(|name| self.by_stem.get(stem_of(name)));
        let fits = namesakes.into_iter().flatten().map(|&file| {
            let own = self.index.files()[file].path.as_str();
            let shared = parts(own).zip(&typed).take_while(|(a, b)| a == *b).count();
            let is_whole = shared == typed.len().min(parts(own).count());
            let mut edge = parts(own).skip(shared.saturating_sub(1)).take(2);
            let is_below_layout = shared >= 2 && edge.any(|it| LAYOUT_FOLDERS.contains(&it));
            Fit { file, shared, is_whole, is_below_layout }
        });
        fits.collect()
    }

    /// `is_confirmed` says that the file has the function that goes with the path.
    fn is_likely(
        &self,
        path: &str,
        &Fit { file, shared, is_whole, is_below_layout }: &Fit,
        is_confirmed: bool,
    ) -> bool {
        // People name their own files as the examples do.
        if !is_whole && self.index.files()[file].role == Role::Doc {
            return false;
        }
        let Some(installed) = below_installed(path) else {
            return is_whole || is_below_layout || is_confirmed;
        };
        // The project may itself be installed there. Its folder may carry a version, as `gin@v1.9` does.
        let is_own = parts(installed).skip(1).any(|folder| {
            let name = folder.split('@').next().unwrap_or(folder);
            words::folded(name.trim_end_matches(|it: char| !it.is_alphabetic())) == self.project
        });
        let has_package = shared >= parts(installed).count().max(2);
        has_package || is_own && (is_whole || is_confirmed) || is_confirmed && shared >= 2
    }

    /// It has a line only if that lies in the function.
    fn function(&self, file: usize, name: &str, frame: &Frame) -> Option<Spot> {
        let (index, line) = (self.index, frame.line.unwrap_or(0));
        let distance = |at: usize| {
            let entry = index.entry(at);
            entry.start_line.saturating_sub(line).max(line.saturating_sub(entry.end_line))
        };
        let named = index.symbols_of(file).filter(|&at| index.entry(at).name == name);
        let symbol = named.min_by_key(|&at| (!index.kind(at).is_function(), distance(at)))?;
        Some(Spot { symbol, line: (distance(symbol) == 0).then_some(line) })
    }
}

/// From its end.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').filter(|part| !matches!(*part, "" | "." | ".."))
}

fn stem_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |it| it.0)
}
