//! What breaks the users of a Go package, and what a rename must know.

use kg_model::{RepoPath, SymbolKind};

use super::manifest::{arguments, directives};
use crate::api::{Api, Declared, Offer, Passing, ScipPaths, TypeChange};
use crate::manifests::Manifests;
use crate::packaging::{Packaging, Release, Requirement};
use crate::renaming::{DocExamples, Renaming};

pub(super) const API: Api = Api {
    offer: Offer::Modules,
    packaging: Some(Packaging { release, locked: |_, _, _| None, required }),
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Breaks,
    is_hidden: |_| false,
    is_required: |member, owner| {
        owner.symbol.kind.is_interface() && member.symbol.kind == SymbolKind::Method
    },
    private_parts_seal: true,
    is_exhaustive: |_| false,
    promises,
    restrictions: |_| Vec::new(),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "break case chan const continue default defer else fallthrough for func go goto if \
        import interface map package range return select struct switch type var _",
    names_files: false,
    follower,
    has_reflection: true,
    variants_have_names: true,
    formats: "",
    has_format: |ty| {
        ty.symbol.kind == SymbolKind::Struct && ty.after.lines().any(|it| tags(it).next().is_some())
    },
    is_pinned: |field| {
        let names = Vec::from_iter(tags(field.after).map(|it| it.split(',').next()));
        !field.symbol.is_exported() || !names.is_empty() && !names.contains(&Some(""))
    },
    encoders: "Marshal MarshalIndent Unmarshal Encode Decode JSON IndentedJSON XML Bind BindJSON \
        ShouldBind ShouldBindJSON BodyParser",
    decoders: "",
    getters: "",
    setters: "",
    publishers: "",
    file_stem: |_, _| None,
    examples: DocExamples::None,
};

/// A method with a pointer receiver is no method of the plain value.
fn promises(declared: &Declared) -> Vec<String> {
    let receiver = declared.signature.strip_prefix("func (").and_then(|it| it.split(')').next());
    Vec::from_iter(receiver.filter(|it| !it.contains('*')).map(|_| "a value receiver".to_owned()))
}

/// The values of the tags that give a field its name in some format.
fn tags(line: &str) -> impl Iterator<Item = &str> {
    const KEYS: [&str; 9] =
        ["json", "xml", "yaml", "toml", "bson", "db", "form", "mapstructure", "msgpack"];
    let tags = line.split('`').nth(1).unwrap_or_default();
    KEYS.iter().filter_map(move |key| tags.split_once(&format!("{key}:\""))?.1.split('"').next())
}

/// `go test` fails for an `ExampleCart_Total` once there is no `Cart.Total`.
fn follower(function: &str, qualified: &str, new: &str) -> Option<String> {
    let old = qualified.rsplit('.').next()?;
    let rest = function.strip_prefix("Example")?.strip_prefix(&qualified.replace('.', "_"))?;
    let before = &function[..function.len() - rest.len() - old.len()];
    (rest.is_empty() || rest.starts_with('_')).then(|| [before, new, rest].concat())
}

fn release(manifests: &mut Manifests, folder: &RepoPath) -> Option<Release> {
    let text = manifests.text(&folder.join("go.mod")?)?;
    let directives = directives(&text);
    let name = arguments(&directives, "module").find_map(|it| it.first())?;
    Some(Release { name: (*name).to_owned(), version: None })
}

fn required(manifests: &mut Manifests, folder: &RepoPath, module: &str) -> Option<Requirement> {
    let text = manifests.text(&folder.join("go.mod")?)?;
    let directives = directives(&text);
    let about = |verb| arguments(&directives, verb).find(|it| it.first() == Some(&module));
    about("replace").or(about("require"))?.last().map(|it| Requirement::exact(it))
}
