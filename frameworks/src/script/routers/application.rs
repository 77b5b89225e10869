//! Tells a program that serves requests from a library, for the sake of dead code.
//!
//! A server's package often holds a front end, migrations and scripts too, whose exports other tools use.
//! So only the folders that the server imports from count as its application.

use std::collections::BTreeSet;

use kg_languages::script::layout::NodePackage;
use kg_model::facts::{Expr, Meaning, Reference, Usage};
use kg_model::{FileIx, RepoPath, Role, SymbolIx};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, lists};

use super::{Kind, Router, autoload};

/// A file that calls one of these may load modules that no import names.
const FOLDER_READERS: &str = "readdir readdirSync glob globSync";

pub(super) fn link(code: &mut Code, out: &mut Output, kind: Kind) -> Option<()> {
    if code.role() != Role::Src || !starts_server(code, kind) {
        return None;
    }
    let package = package_of(code, code.path()).filter(|it| !is_imported_by_others(code, it))?;
    let reached = imported_files(code, package);
    let mut files = reached.clone();
    if !reached.iter().any(|&it| reads_folders(code, it)) {
        let folders = BTreeSet::from_iter(reached.iter().map(|&it| code.path_of(it).folder()));
        // The package's own folder holds the settings of its tools.
        for folder in folders.iter().filter(|&it| *it != package.folder) {
            let beside = code.files_in(folder).filter(|&it| code.path_of(it).folder() == *folder);
            files.extend(beside.filter(|&it| !may_be_loaded_by_path(code, it)));
        }
    }
    // A host calls what the starting file exports, so that file stays as it is.
    files.remove(&code.file());
    files.into_iter().for_each(|it| out.application(code.path_of(it).clone()));
    Some(())
}

/// A library only offers a function that starts a server, and does not call it as it loads.
fn starts_server(code: &mut Code, kind: Kind) -> bool {
    let is_started = code.calls().any(|call| {
        let served = match call.name {
            "listen" => call.receiver,
            "createServer" => call.positional().last(),
            "serve" => call.nth(0),
            _ => None,
        };
        served.is_some_and(|it| is_router(code, it, kind)) && runs_on_load(code, &call)
    });
    // Bun, Deno and Cloudflare serve the default export of a package's first file.
    is_started || kind == Kind::Hono && is_default_export_served(code)
}

fn is_default_export_served(code: &mut Code) -> bool {
    let (facts, folder) = (code.facts(), code.path().folder());
    let is_first = lists("index main server worker", code.path().stem())
        && package_of(code, code.path()).is_some_and(|it| {
            it.folder == folder || it.folder.join("src").as_ref() == Some(&folder)
        });
    let mut exports = facts.bindings.iter().filter(|it| it.scope == facts.exports);
    is_first
        && exports.any(|it| match it.meaning {
            Meaning::Local(value) | Meaning::Alias { target: value, .. } => {
                it.name == "default" && is_router(code, In(code.file(), value), Kind::Hono)
            }
            _ => false,
        })
}

/// Also takes `app.fetch` and `{ fetch: app.fetch }`.
fn is_router(code: &mut Code, given: ExprRef, kind: Kind) -> bool {
    let at = code.property(given, "fetch").unwrap_or(given);
    let at = match code.expr(at) {
        Expr::Member { object, name, .. } if name == "fetch" => In(at.0, *object),
        _ => at,
    };
    Router::of_kind(code, at, kind).is_some()
}

/// Follows the uses of the function around the call, as in `db.once("open", listen)`, up to the module.
fn runs_on_load(code: &Code, call: &Call) -> bool {
    let facts = code.facts();
    let mut pending = vec![code.spot(call.at).from.symbol];
    let mut seen = BTreeSet::new();
    while let Some(runner) = pending.pop() {
        let is_constant =
            facts[runner].kind.is_data() && facts[runner].parent == Some(SymbolIx::MODULE);
        if runner == SymbolIx::MODULE || is_constant {
            return true;
        }
        if seen.insert(runner) {
            // At the top of a file, a mere mention may be an export.
            let runs = |it: &&Reference| it.usage == Usage::Call || it.from != SymbolIx::MODULE;
            let uses = facts.references.iter().filter(runs);
            let own = uses.filter(|it| facts.last_name(it.expr) == Some(&facts[runner].name));
            pending.extend(own.map(|it| it.from));
        }
    }
    false
}

fn package_of<'w>(code: &Code<'_, 'w>, path: &RepoPath) -> Option<&'w NodePackage> {
    let around = code.layout().all::<NodePackage>().iter().filter(|it| path.is_within(&it.folder));
    around.max_by_key(|it| it.folder.as_str().len())
}

/// `npm init` writes `"main": "index.js"`, so a `main` that is missing, or is the server itself, offers nothing.
fn is_imported_by_others(code: &Code, package: &NodePackage) -> bool {
    let default = package.folder.join("index.js").filter(|_| package.entries.is_empty());
    let is_offered = |entry: &RepoPath| match code.file_at(entry) {
        Some(file) => file != code.file(),
        None => entry.folder() != package.folder,
    };
    !package.is_private
        && (!package.exports.is_empty() || package.entries.iter().chain(&default).any(is_offered))
}

/// This file, and those of its package that it imports or autoloads through any number of steps.
fn imported_files(code: &mut Code, package: &NodePackage) -> BTreeSet<FileIx> {
    let (mut reached, mut pending) = (BTreeSet::from([code.file()]), vec![code.file()]);
    while let Some(file) = pending.pop() {
        let imports = code.facts_of(file).imports.iter();
        let mut loaded =
            Vec::from_iter(imports.filter_map(|it| Some(code.target(In(file, it.source))?.file)));
        for call in code.calls_in(file).filter(|it| it.name == "register") {
            loaded.extend(autoload::plugins(code, &call).iter().map(|it| it.file));
        }
        for next in loaded {
            let owner = package_of(code, code.path_of(next));
            if owner.is_some_and(|it| it.folder == package.folder) && reached.insert(next) {
                pending.push(next);
            }
        }
    }
    reached
}

fn reads_folders(code: &Code, file: FileIx) -> bool {
    code.calls_in(file).any(|it| lists(FOLDER_READERS, it.name))
}

/// A worker has a default export, and a serverless function a `handler`.
fn may_be_loaded_by_path(code: &Code, file: FileIx) -> bool {
    let facts = code.facts_of(file);
    let mut exports = facts.bindings.iter().filter(|it| it.scope == facts.exports);
    facts.module_value.is_some() || exports.any(|it| it.name == "default" || it.name == "handler")
}
