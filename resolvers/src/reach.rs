//! Whether a word that no edge explains could mean a symbol.

use kg_languages::HasSpec;
use kg_languages::conventions::Named;
use kg_model::facts::Visibility;
use kg_model::occurrence::{Setting, WordHash, is_compound, word_of};
use kg_model::{Family, SourceFile, Symbol, SymbolKind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What decides whether a word in some setting could mean a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reach {
    family: Family,
    is_data: bool,
    is_type: bool,
    is_exported: bool,
    is_member: bool,
    /// The name has several parts, like `send_mail`, so it is unlikely to occur by chance.
    is_compound: bool,
    /// The word is a property name such as `title`, and the symbol is its accessor `getTitle`.
    is_accessor: bool,
}

/// There may be millions of words, but they have few distinct sets of reaches.
pub(crate) struct ReachesByWord {
    /// Positions in `sets`, of which the first is empty.
    words: FxHashMap<WordHash, u32>,
    sets: Vec<Vec<Reach>>,
}

impl ReachesByWord {
    pub fn of(pairs: impl ExactSizeIterator<Item = (WordHash, Reach)>) -> Self {
        let mut words = FxHashMap::with_capacity_and_hasher(pairs.len(), <_>::default());
        let (mut sets, mut with_one_more) = (vec![Vec::new()], FxHashMap::default());
        for (word, reach) in pairs {
            let set: &mut u32 = words.entry(word).or_default();
            if !sets[*set as usize].contains(&reach) {
                *set = *with_one_more.entry((*set, reach)).or_insert_with(|| {
                    sets.push([&sets[*set as usize][..], &[reach]].concat());
                    sets.len() as u32 - 1
                });
            }
        }
        Self { words, sets }
    }

    pub fn get(&self, word: WordHash) -> &[Reach] {
        self.words.get(&word).map_or(&[], |&set| &self.sets[set as usize])
    }
}

impl Reach {
    /// The words that could stand for `symbol`.
    pub fn of(
        file: &SourceFile,
        symbol: &Symbol,
    ) -> impl Iterator<Item = (WordHash, Self)> + use<> {
        let family = file.facts.language.family();
        let names = &family.spec().names;
        let name = match symbol.kind {
            SymbolKind::Module | SymbolKind::Namespace | SymbolKind::Section => None,
            SymbolKind::Constructor => symbol.qualified_name.rsplit('.').nth(1),
            _ => Some(symbol.name.as_str()),
        };
        let word = name.and_then(word_of);
        let reach = Self {
            family,
            is_data: symbol.kind.is_data()
                || symbol.is_property
                || (names.is_setter)(&symbol.name)
                || matches!(symbol.kind, SymbolKind::Variant | SymbolKind::Column),
            is_type: symbol.kind.is_type(),
            is_exported: symbol.is_exported(),
            is_member: symbol.qualified_name.contains('.'),
            is_compound: word.is_some_and(is_compound),
            is_accessor: false,
        };
        let has_accessors = symbol.kind == SymbolKind::Method
            && symbol.visibility != Visibility::Private
            && names.has_accessors;
        let property = word.filter(|_| has_accessors).and_then(property_of);
        let property = property.map(|it| (WordHash::of(&it), Self { is_accessor: true, ..reach }));
        word.map(|word| (WordHash::of(word), reach)).into_iter().chain(property)
    }

    pub fn family(self) -> Family {
        self.family
    }

    /// Whether a word in `setting` could mean the symbol. `family` is the language family of the
    /// word's file, if kg resolves it.
    pub fn admits(self, setting: Setting, family: Option<Family>) -> bool {
        let names = &self.family.spec().names;
        let Self { is_exported, is_member, is_data, .. } = self;
        let can_be_looked_up = (names.can_be_looked_up)(Named { is_exported, is_member, is_data });
        let by_name = can_be_looked_up || self.is_compound;
        let is_own = family == Some(self.family);
        match setting {
            _ if self.is_accessor => setting == Setting::Template,
            Setting::Call | Setting::Code => {
                // Code in another language may use an exported function or field. It is unlikely to
                // mean a method with a one-word name such as `run`.
                let is_shared = self.is_compound || by_name && (self.is_data || !self.is_member);
                is_own || family.is_none() || self.is_exported && is_shared
            }
            Setting::Template => !names.templates_look_up || by_name,
            Setting::Name => by_name,
            Setting::Key if self.is_data => is_own || by_name,
            Setting::Key if self.is_type && family.is_none() => by_name,
            Setting::Key => self.is_compound && (!is_own || !names.is_static),
            Setting::Text => {
                !names.is_static || self.is_compound || self.is_data && can_be_looked_up
            }
            Setting::Path => self.is_compound,
            Setting::Echo => false,
        }
    }
}

fn property_of(accessor: &str) -> Option<String> {
    let rest = ["get", "set", "is", "has"].iter().find_map(|it| accessor.strip_prefix(it))?;
    let mut rest = rest.chars();
    let first = rest.next().filter(|it| it.is_uppercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}
