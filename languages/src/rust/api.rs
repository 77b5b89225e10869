//! What breaks the users of a crate, and what a rename must know.

use kg_model::{RepoPath, SymbolKind};

use super::manifest::DEPENDENCY_TABLES;
use crate::api::{Api, Declared, Offer, Passing, ScipPaths, TypeChange};
use crate::conventions::{has_decorator, last_part};
use crate::manifests::{Manifests, fields};
use crate::packaging::{Packaging, Release, Requirement, locked_in_toml};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Modules,
    packaging: Some(Packaging {
        release,
        locked: |manifests, folder, name| {
            locked_in_toml(manifests, folder.join("Cargo.lock"), |it| it == name)
        },
        required,
    }),
    scip_paths: ScipPaths::Declarations(|package| package.replace('-', "_")),
    types: TypeChange::Breaks,
    is_hidden: |it| it.before.contains("#[doc(hidden)]") && !has_decorator(it.symbol, "deprecated"),
    is_required: |member, owner| owner.symbol.kind == SymbolKind::Trait && has_no_default(member),
    private_parts_seal: true,
    is_exhaustive: |it| {
        matches!(it.symbol.kind, SymbolKind::Struct | SymbolKind::Enum | SymbolKind::Variant)
            && !has_decorator(it.symbol, "non_exhaustive")
    },
    promises,
    restrictions: |it| it.modifiers("unsafe"),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "as async await break const continue crate dyn else enum extern false fn for if impl in \
        let loop match mod move mut pub ref return self Self static struct super trait true type \
        unsafe use where while abstract become box do final gen macro override priv try typeof \
        unsized virtual yield _",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: false,
    variants_have_names: true,
    formats: "Serialize Deserialize FromRow Queryable Insertable DeriveEntityModel EnumString \
        Parser Args Subcommand ValueEnum",
    has_format: |_| false,
    is_pinned: |it| has_any(it, &["rename=", "rename(", "(skip)", "(flatten)", "long=", "name="]),
    encoders: "",
    decoders: "",
    getters: "",
    setters: "",
    publishers: "",
    file_stem: |_, _| None,
    examples: DocExamples::Fenced,
};

fn promises(declared: &Declared) -> Vec<String> {
    let lists = declared.before.split("derive(").skip(1).filter_map(|it| it.split(')').next());
    let derived = lists.flat_map(|it| it.split(',')).map(|it| last_part(it.trim()));
    let mut all = Vec::from_iter(derived.filter(|it| !it.is_empty()).map(String::from));
    if declared.symbol.kind.is_function() {
        all.extend(declared.modifiers("const"));
    }
    all
}

/// Whether a trait's item ends in `;` before it has a body or a value.
fn has_no_default(item: &Declared) -> bool {
    let mut depth = 0;
    for character in item.after.replace("->", "").chars() {
        match character {
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' => depth -= 1,
            '{' | '=' | ';' if depth == 0 => return character == ';',
            _ => {}
        }
    }
    false
}

fn release(manifests: &mut Manifests, folder: &RepoPath) -> Option<Release> {
    let mut release = Release::of(&manifests.toml(&folder.join("Cargo.toml")?)?["package"])?;
    let mut around = [folder.clone()].into_iter().chain(folder.ancestors());
    release.version = release.version.or_else(|| {
        around.find_map(|it| {
            let toml = manifests.toml(&it.join("Cargo.toml")?)?;
            toml["workspace"]["package"]["version"].as_str().map(String::from)
        })
    });
    Some(release)
}

fn required(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<Requirement> {
    let toml = manifests.toml(&folder.join("Cargo.toml")?)?;
    let tables =
        DEPENDENCY_TABLES.iter().map(|it| &toml[it]).chain([&toml["workspace"]["dependencies"]]);
    let mut entries = tables
        .flat_map(fields)
        .filter(|(key, it)| it["package"].as_str().unwrap_or(key) == package);
    let written = entries.find_map(|(_, it)| it.as_str().or(it["version"].as_str()))?;
    Some(Requirement { written: written.to_owned(), ranges: vec![written.to_owned()] })
}
