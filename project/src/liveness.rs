//! Applies `[dead_code]` to the search for entry points.

use kg_model::liveness::Liveness;
use kg_model::{FileIx, Layout, Links, SourceFile, SymbolIx, SymbolRef};
use kg_resolvers::liveness::{self, Settings};
use kg_resolvers::unexplained::Unexplained;

use crate::config::DeadCodeConfig;

pub(crate) fn of(
    files: &[SourceFile],
    layout: &Layout,
    links: &Links,
    unexplained: &Unexplained,
    config: &DeadCodeConfig,
) -> Liveness {
    let mut entries = Vec::new();
    for (index, source) in files.iter().enumerate() {
        let (file, is_whole) = (FileIx::new(index), config.entry.select_file(&source.path));
        let symbols = source.facts.symbols.iter().enumerate().filter(|(_, symbol)| {
            is_whole || config.entry.select_symbol(&symbol.qualified_name, &symbol.decorators)
        });
        entries.extend(symbols.map(|(index, _)| SymbolRef { file, symbol: SymbolIx::new(index) }));
    }
    let settings = Settings { library: config.library, entries: &entries };
    liveness::of(files, layout, links, unexplained, &settings)
}
