//! Ruby: constants are global and classes are open, whichever file requires which.

use kg_model::facts::Expr;
use kg_model::{FileIx, Name};
use rustc_hash::FxHashSet;

use crate::modules::paths::Paths;
use crate::modules::reads::Table;
use crate::modules::{Imported, Module, Modules, reads};

/// The folders that gems and test runners put on the load path.
const LOADED_FOLDERS: &[&str] = &["lib", "test", "spec"];
/// How many required files, nearest first, lend a file their top-level methods.
const MAX_FILES_IN_SIGHT: usize = 32;

pub(super) struct LoadPath<'a>(pub Paths<'a>);

impl Modules for LoadPath<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let has_extension = [".rb", ".rake"].iter().any(|it| specifier.ends_with(it));
        let written = if has_extension { specifier.into() } else { format!("{specifier}.rb") };
        let as_module = |file| Imported::Module(Module::File(file));
        if specifier.starts_with(['.', '/']) {
            return self.0.beside(from, &written).map_or(Imported::Missing, as_module);
        }
        // `require "json"` does not mean `lib/mine/json.rb`, but `require "mine/json"` can only mean it.
        let is_loaded = |&(folder, _): &(&str, FileIx)| {
            let name = folder.rsplit('/').next().unwrap_or_default();
            folder.is_empty() || LOADED_FOLDERS.contains(&name)
        };
        let found = self.0.ending_in(from, &written);
        let is_own_root = |&&(folder, _): &&(&str, FileIx)| {
            specifier.contains('/') && !folder.split('/').any(|it| LOADED_FOLDERS.contains(&it))
        };
        let best = found.iter().find(|it| is_loaded(it)).or_else(|| found.iter().find(is_own_root));
        best.map_or(Imported::External, |&(_, file)| as_module(file))
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first()?.split('/').next().map(Name::from)
    }

    fn table(&self) -> Table {
        self.0.table()
    }

    fn visible_files(&self, file: FileIx) -> FxHashSet<FileIx> {
        let (mut seen, mut next) = (vec![file], 0);
        while let Some(&from) = seen.get(next).filter(|_| seen.len() <= MAX_FILES_IN_SIGHT) {
            reads::note_file(from);
            let facts = &self.0.files[from.index()].facts;
            for import in facts.imports.iter().take(MAX_FILES_IN_SIGHT) {
                if let Expr::Module(specifier) = &facts[import.source]
                    && let Imported::Module(Module::File(required)) = self.resolve(from, specifier)
                    && !seen.contains(&required)
                {
                    seen.push(required);
                }
            }
            next += 1;
        }
        seen.into_iter().collect()
    }
}
