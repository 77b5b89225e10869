//! Applies `[dead_code]` to the search for entry points.

use kg_model::liveness::Liveness;
use kg_model::{Checkout, FileIx, Links, SymbolIx, SymbolRef};
use kg_resolvers::liveness::{self, Settings};
use kg_resolvers::unexplained::Unexplained;

use crate::config::DeadCodeConfig;

pub(crate) fn of(
    checkout: &Checkout,
    links: &Links,
    unexplained: &Unexplained,
    config: &DeadCodeConfig,
) -> Liveness {
    let mut entries = Vec::new();
    for (index, source) in checkout.files.iter().enumerate() {
        let (file, is_whole) = (FileIx::new(index), config.entry.select_file(&source.path));
        let symbols = source.facts.symbols.iter().enumerate().filter(|(_, symbol)| {
            is_whole || config.entry.select_symbol(&symbol.qualified_name, &symbol.decorators)
        });
        entries.extend(symbols.map(|(index, _)| SymbolRef { file, symbol: SymbolIx::new(index) }));
    }
    let settings = Settings { library: config.library, entries: &entries };
    liveness::of(&checkout.files, &checkout.layout, links, unexplained, &settings)
}
