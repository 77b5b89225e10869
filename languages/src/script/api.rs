//! What breaks the users of a JavaScript or TypeScript package, and what a rename must know.

use kg_model::{Flag, RepoPath, SymbolKind};

use crate::api::{Api, Declared, Offer, Passing, ScipPaths, TypeChange};
use crate::manifests::Manifests;
use crate::packaging::{Packaging, Release, Requirement};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Modules,
    packaging: Some(Packaging {
        release: |manifests, folder| Release::of(&*manifests.json(&folder.join("package.json")?)?),
        locked,
        required,
    }),
    scip_paths: ScipPaths::Declarations(|package| package.trim_start_matches("@types/").to_owned()),
    types: TypeChange::MayBreak,
    is_hidden: |it| it.symbol.kind == SymbolKind::Method && it.symbol.name.starts_with('_'),
    is_required,
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |it| it.modifiers("abstract protected"),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "await break case catch class const continue debugger default delete do else enum \
        export extends false finally for function if implements import in instanceof interface let \
        new null package private protected public return static super switch this throw true try \
        typeof var void while with yield",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: false,
    formats: "Entity Schema ObjectType InputType",
    has_format: |_| false,
    is_pinned: |it| has_any(it, &["({name:", ",name:", "@Entity('", "@Entity(\""]),
    encoders: "stringify json",
    decoders: "json parse get< post< put< patch< request< $fetch< useFetch< useSWR<",
    getters: "",
    setters: "",
    publishers: "Query Mutation Subscription ResolveField",
    file_stem: |_, _| None,
    examples: DocExamples::None,
};

fn is_required(member: &Declared, owner: &Declared) -> bool {
    let is_optional = member
        .after
        .strip_prefix(member.symbol.name.as_str())
        .is_some_and(|it| it.starts_with('?'));
    let is_shape = matches!(owner.symbol.kind, SymbolKind::Interface | SymbolKind::Type);
    !is_optional && (is_shape || member.symbol.flags.has(Flag::Abstract))
}

fn locked(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<String> {
    let lock = manifests.json(&folder.join("package-lock.json")?)?;
    lock["packages"][format!("node_modules/{package}")]["version"].as_str().map(String::from)
}

/// npm joins bounds with spaces, and takes a bare version as exact.
fn required(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<Requirement> {
    let json = manifests.json(&folder.join("package.json")?)?;
    let mut tables = ["dependencies", "peerDependencies", "devDependencies"].into_iter();
    let written = tables.find_map(|it| json[it][package].as_str())?;
    let range = |written: &str| {
        let joined = written.replace("> ", ">").replace("< ", "<").replace("= ", "=");
        let is_bare =
            |it: &str| it.starts_with(|it: char| it.is_ascii_digit()) && !it.contains(['x', '*']);
        let bounds = joined
            .split_whitespace()
            .map(|it| if is_bare(it) { format!("={it}") } else { it.to_owned() });
        Vec::from_iter(bounds).join(",")
    };
    Some(Requirement {
        written: written.to_owned(),
        ranges: written.split("||").map(range).collect(),
    })
}
