//! The little that kg reads from SCIP's symbol strings. Otherwise they are opaque.

use kg_languages::HasSpec;
use kg_languages::api::ScipPaths;
use kg_model::{Family, FileIx, Name};
use rustc_hash::FxHashMap;
use scip::symbol::{is_local_symbol, parse_symbol};
use scip::types::descriptor::Suffix;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What the indexers call the standard libraries. No checkout exports their symbols.
const STANDARD_PACKAGES: &[&str] = &[
    "github.com/golang/go/src",
    "python-stdlib",
    "jdk",
    "std",
    "core",
    "alloc",
    "typescript",
    "@types/node",
];

/// A hash of the symbol, and for a local one of its file too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u64);

#[derive(Default)]
pub(super) struct Symbols(FxHashMap<Key, Description>);

#[derive(Default)]
pub(super) struct Description {
    pub class: Class,
    pub name: Name,
    /// The type or function that it is declared in, if any.
    pub owner: Name,
    /// The last word of its module's name.
    pub module: Name,
    pub package: Name,
    /// Its namespaces, and then its types and its own name, each joined by dots.
    path: [Name; 2],
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Class {
    /// A local, whose only name is the text at its definition. Symbols that cannot be parsed count
    /// as locals too.
    #[default]
    Local,
    Named,
    Constructor,
    /// A property of an object literal, whose name scip-typescript numbers.
    Numbered,
    /// A module, or something else whose name need not stand at its occurrences.
    Nameless,
}

impl Key {
    pub fn of(symbol: &str, file: Option<FileIx>) -> Self {
        let path = python_path(symbol).map(|path| path.replace('`', ""));
        let scope = file.filter(|_| is_local_symbol(symbol)).map_or(0, |it| it.index() as u64 + 1);
        Self(xxh3_64_with_seed(
            path.as_deref().or(go_path(symbol)).unwrap_or(symbol).as_bytes(),
            scope,
        ))
    }
}

impl Symbols {
    pub fn add(&mut self, symbol: &str, file: FileIx) -> Key {
        let key = Key::of(symbol, Some(file));
        if !is_local_symbol(symbol) {
            self.0.entry(key).or_insert_with(|| describe(symbol).unwrap_or_default());
        }
        key
    }

    /// `None` for a local.
    pub fn get(&self, key: Key) -> Option<&Description> {
        self.0.get(&key).filter(|description| description.class != Class::Local)
    }
}

/// The package, which is the third field of a symbol. The rest is not parsed.
pub(super) fn package_of(symbol: &str) -> Option<&str> {
    symbol.split(' ').nth(2).filter(|_| !is_local_symbol(symbol))
}

/// scip-python spells one symbol in several ways: with the project's package or that of an installed
/// copy, and with `src.` or without. The rest of the path names it.
fn python_path(symbol: &str) -> Option<&str> {
    let [package, _version, path] =
        symbol.strip_prefix("scip-python python ")?.splitn(3, ' ').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let path = path.trim_start_matches('`');
    (package != "python-stdlib").then(|| path.strip_prefix("src.").unwrap_or(path))
}

/// scip-go gives a module one version in its own index, and another in those of its neighbours. The
/// import path tells symbols apart without it. It also defines an interface's method as `Area.`, and
/// uses it from another module as `Area().`.
fn go_path(symbol: &str) -> Option<&str> {
    let path = symbol.strip_prefix("scip-go gomod ")?.splitn(3, ' ').nth(2)?;
    Some(path.strip_suffix("().").or(path.strip_suffix('.')).unwrap_or(path))
}

fn describe(symbol: &str) -> Option<Description> {
    let parsed = parse_symbol(symbol).ok()?;
    let (last, outer) = parsed.descriptors.split_last()?;
    let is_module = |suffix| matches!(suffix, Suffix::Namespace | Suffix::Package);
    let (modules, owners): (Vec<_>, Vec<_>) =
        outer.iter().partition(|descriptor| is_module(descriptor.suffix.enum_value_or_default()));
    let name = last.name.trim_start_matches("<get>").trim_start_matches("<set>");
    let class = match last.suffix.enum_value_or_default() {
        _ if matches!(name, "<constructor>" | "<init>") => Class::Constructor,
        suffix if is_module(suffix) || !super::fit::is_name(name) => Class::Nameless,
        // rust-analyzer gives `Self` the symbol of its `impl`.
        Suffix::TypeParameter if owners.iter().any(|owner| owner.name == "impl") => Class::Nameless,
        Suffix::Meta if name.ends_with(|last: char| last.is_ascii_digit()) => Class::Numbered,
        Suffix::Meta => Class::Nameless,
        _ => Class::Named,
    };
    // rust-analyzer spells a method's owner `impl#[Type][Trait]`.
    let implementer = owners.iter().skip_while(|owner| owner.name != "impl").nth(1);
    let owner = implementer.or(owners.last()).and_then(|owner| owner.name.split('<').next());
    let types = match implementer {
        Some(_) => Vec::from_iter(owner),
        None => Vec::from_iter(owners.iter().map(|it| it.name.as_str())),
    };
    let names = dotted(types.into_iter().chain((class != Class::Constructor).then_some(name)));
    let module = modules.last().and_then(|module| module.name.rsplit(['/', '.']).next());
    Some(Description {
        class,
        name: name.into(),
        owner: owner.unwrap_or_default().into(),
        module: module.unwrap_or_default().into(),
        package: package_of(symbol)?.into(),
        path: [dotted(modules.iter().map(|it| it.name.as_str())), names],
    })
}

fn dotted<'a>(names: impl Iterator<Item = &'a str>) -> Name {
    Vec::from_iter(names).join(".").into()
}

impl Description {
    /// The key under which another checkout would export it. `None` for a standard library's symbol.
    pub fn key(&self, family: Family) -> Option<String> {
        let [namespaces, names] = &self.path;
        let root = match family.spec().api.scip_paths {
            ScipPaths::Imports => namespaces.to_string(),
            ScipPaths::Declarations(imported_as) => imported_as(&self.package),
        };
        let is_named = matches!(self.class, Class::Named | Class::Constructor) && !names.is_empty();
        (is_named && !STANDARD_PACKAGES.contains(&self.package.as_str()))
            .then(|| format!("{family}:{root}.{names}"))
    }
}
