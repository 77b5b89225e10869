//! Turns the locations that a server returns into the target of a site.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kg_languages::HasSpec;
use kg_model::{FileIx, Place, RepoPath, SymbolRef};
use lsp_types::{Location, Url};

use super::Fault;
use super::session::Session;
use crate::ladder::Target;

const MAX_IMPORT_HOPS: usize = 8;

/// Folders inside a checkout that hold other people's code.
const DEPENDENCY_FOLDERS: &[&str] = &[
    ".pnpm-store",
    ".venv",
    ".yarn",
    "bower_components",
    "dist-packages",
    "node_modules",
    "site-packages",
    "vendor",
];

/// Where the file of a location lies.
pub(super) enum FileLocation {
    Indexed(FileIx),
    /// With its path, unless it is inside an archive.
    Dependency(Option<PathBuf>),
    /// The file is a build product of the project, is not indexed, or does not exist.
    Elsewhere,
}

/// What one location turns out to be.
enum Destination {
    Symbol(SymbolRef),
    Import(Place),
    External,
    NoSymbol,
    Nothing,
    /// Its file has just changed.
    Stale,
}

impl Session<'_, '_> {
    /// Asks where `site` leads. Returns `None` when it is worth asking again later. `guesses` are
    /// the targets from the lower rungs.
    pub async fn target(
        &self,
        site: Place,
        guesses: &[SymbolRef],
        timeout: Duration,
    ) -> Result<Option<Target>, Fault> {
        let (mut asked, mut next) = (vec![site], 0);
        let (mut symbols, mut is_external, mut is_local) = (Vec::new(), false, false);
        while let Some(&place) = asked.get(next).filter(|_| next <= MAX_IMPORT_HOPS) {
            let Some(locations) = self.definitions(place, timeout).await? else { return Ok(None) };
            for location in &locations {
                match self.destination(place, location, guesses) {
                    Destination::Symbol(symbol) => symbols.push(symbol),
                    // For an import that it cannot follow, a server returns the import itself.
                    Destination::Import(binding) if asked.contains(&binding) => {}
                    Destination::Import(binding) => asked.push(binding),
                    Destination::External => is_external = true,
                    Destination::NoSymbol => is_local = true,
                    Destination::Nothing => {}
                    Destination::Stale => return Ok(None),
                }
            }
            next += 1;
        }
        symbols.sort();
        symbols.dedup();
        Ok(Some(match () {
            () if !symbols.is_empty() => Target::Symbols(symbols),
            () if is_local => Target::NoSymbol,
            () if is_external => Target::External,
            () => Target::Silent,
        }))
    }

    /// Compares real paths, since servers spell URIs in their own ways and follow links or not.
    pub fn locate(&self, uri: &Url) -> FileLocation {
        if uri.scheme() != "file" {
            return FileLocation::Dependency(None);
        }
        let Some(path) = uri.to_file_path().ok().and_then(|path| path.canonicalize().ok()) else {
            return FileLocation::Elsewhere;
        };
        let Some(inside) = RepoPath::below(self.sources.root, &path) else {
            let is_own = path.starts_with(self.sources.root) || is_cargo_output(&path);
            return if is_own {
                FileLocation::Elsewhere
            } else {
                FileLocation::Dependency(Some(path))
            };
        };
        let is_dependency = inside.as_str().split('/').any(|it| DEPENDENCY_FOLDERS.contains(&it));
        match self.sources.find(&inside) {
            Some(file) => FileLocation::Indexed(file),
            None if is_dependency => FileLocation::Dependency(Some(path)),
            None => FileLocation::Elsewhere,
        }
    }

    fn destination(&self, asked: Place, location: &Location, guesses: &[SymbolRef]) -> Destination {
        let is_copy_of = |path: &Path, guess: &SymbolRef| {
            let own = Path::new(self.sources.files()[guess.file.index()].path.as_str());
            path.iter().rev().take(2).eq(own.iter().rev().take(2))
                && self.sources.family(guess.file).spec().tools.finds_installed_copies
        };
        match self.locate(&location.uri) {
            FileLocation::Indexed(file) => self.destination_in(file, asked, location),
            // The server may have found an installed copy of this project, such as
            // `site-packages/shop/cart.py`. That does not make the target external.
            FileLocation::Dependency(Some(path))
                if guesses.iter().any(|it| is_copy_of(&path, it)) =>
            {
                Destination::Nothing
            }
            FileLocation::Dependency(_) => Destination::External,
            FileLocation::Elsewhere => Destination::Nothing,
        }
    }

    fn destination_in(&self, file: FileIx, asked: Place, location: &Location) -> Destination {
        let (Some(here), Some(there)) = (self.lines(asked.file), self.lines(file)) else {
            return Destination::Stale;
        };
        let family = self.sources.family(file);
        let position = there.decode(location.range.start, self.encoding);
        let Some(position) = position.filter(|_| family == self.sources.family(asked.file)) else {
            return Destination::Nothing;
        };
        let (place, ladder) = (Place { file, position }, self.sources.ladder);
        let name = here.word_at(asked.position);
        let has_the_name = !name.is_empty() && there.word_at(position) == name;
        // Servers use an empty range to mean a whole module, and not the symbol that happens to
        // start there.
        if location.range.start == location.range.end && !has_the_name {
            return Destination::Nothing;
        }
        match ladder.symbol_at(place) {
            Some(_) if !has_the_name && family.spec().tools.forwarders.contains(&name) => {
                Destination::External
            }
            Some(symbol) => Destination::Symbol(symbol),
            None if ladder.is_import_at(place) => Destination::Import(place),
            None if has_the_name && place != asked => Destination::NoSymbol,
            None => Destination::Nothing,
        }
    }
}

/// Matches `…/build/PACKAGE-HASH/out/…`, where Cargo's build scripts write. Such code is the
/// project's own, even outside the root.
fn is_cargo_output(path: &Path) -> bool {
    let parts: Vec<_> = path.iter().collect();
    parts.windows(3).any(|parts| parts[0] == "build" && parts[2] == "out")
}
