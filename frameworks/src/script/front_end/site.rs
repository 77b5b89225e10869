//! What the routers that follow the names of files have in common.

use kg_languages::script::layout::NodePackage;
use kg_model::facts::{Meaning, ScopeIx, ScopeKind};
use kg_model::{FileIx, RepoPath, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Identity, In, Output, Route};

use super::exports::{Exported, exported};
use crate::notation::parameter;

const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mjs", "mts", "cjs", "vue", "svelte"];
const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// One application of a framework.
pub(super) struct Site {
    pub root: RepoPath,
    config: Option<FileIx>,
    /// The option that puts all of its routes under a prefix.
    base_option: &'static str,
}

impl Site {
    /// The one that this file is in. It starts at the nearest `config` file, or else at the nearest
    /// manifest that depends on `package`.
    pub fn around(
        code: &Code,
        package: &str,
        config: &str,
        base_option: &'static str,
    ) -> Option<Self> {
        let manifest = code.folder_using(package);
        let mut folders =
            code.path().ancestors().filter(|it| manifest.is_none_or(|top| it.is_within(top)));
        let configured = folders.find_map(|it| Some((Some(module_at(code, &it, config)?), it)));
        let (config, root) = configured.or_else(|| Some((None, manifest?.clone())))?;
        Some(Self { root, config, base_option })
    }

    /// This file's path from `folder` of the site, if it lies there.
    pub fn path_below<'w>(&self, code: &Code<'_, 'w>, folder: &str) -> Option<&'w str> {
        below(code.path(), &self.root.join(folder)?)
    }

    /// The value of an option, such as `app.baseURL`. The configuration may be wrapped in any way, so its
    /// first key is looked for in each object of the file that stands in no other.
    pub fn option(&self, code: &mut Code, path: &str) -> Option<ExprRef> {
        let (file, facts, mut keys) = (self.config?, code.facts_of(self.config?), path.split('.'));
        let is_object = |scope: ScopeIx| facts[scope].kind == ScopeKind::Members;
        let is_outermost = |scope| is_object(scope) && !facts[scope].parent.is_some_and(is_object);
        let first = keys.next()?;
        let binding =
            facts.bindings.iter().find(|it| it.name == first && is_outermost(it.scope))?;
        let (Meaning::Local(value) | Meaning::Alias { target: value, .. }) = binding.meaning else {
            return None;
        };
        keys.try_fold(In(file, value), |object, key| code.entry(object, key))
    }

    /// A prefix that only the environment gives is left out, since it is empty unless someone sets it.
    pub fn base(&self, code: &mut Code) -> String {
        let text = self.option(code, self.base_option).and_then(|it| code.text(it));
        text.filter(|it| it.starts_with('/')).unwrap_or_default().trim_end_matches('/').to_owned()
    }

    pub fn router(&self) -> Identity {
        Identity::Named(format!("site at {}", self.root).into())
    }

    /// Adds a route of this file. `path` is written as files are named: `(shop)/items/[id]`.
    pub fn route(&self, code: &mut Code, out: &mut Output, path: &str, served: Served) {
        let Served { method, export, mut middleware, is_page } = served;
        let Exported { function, wrappers, variables } = export;
        let own = variables.iter().chain([&function]).find(|it| it.file == code.file());
        let at = code.spot_of(own.copied().unwrap_or(code.module()));
        variables.into_iter().for_each(|it| out.entry(it));
        middleware.extend(wrappers);
        let route = Route::new(method, self.base(code) + &from_brackets(path), at, Some(function));
        out.route(Route { router: Some(self.router()), middleware, is_page, ..route });
        out.serve(self.router());
    }

    /// Adds a route for each export that is named after a method. The export `any` takes all methods.
    pub fn method_routes(
        &self,
        code: &mut Code,
        out: &mut Output,
        path: &str,
        any: &str,
        middleware: &[SymbolRef],
    ) {
        for (method, name) in METHODS.iter().map(|&it| (it, it)).chain([("ANY", any)]) {
            if let Some(export) = exported(code, code.file(), name) {
                self.route(code, out, path, Served::api(method, export, middleware.to_vec()));
            }
        }
    }

    /// Says that the code in `folder` is run and not imported, unless the site's package is published.
    pub fn mark_application(&self, code: &Code, out: &mut Output, folder: &str) {
        if let Some(folder) = self.root.join(folder).filter(|_| !is_published(code, &self.root)) {
            out.application(folder);
        }
    }
}

/// How a file answers requests.
pub(super) struct Served<'a> {
    method: &'a str,
    export: Exported,
    middleware: Vec<SymbolRef>,
    is_page: bool,
}

impl<'a> Served<'a> {
    pub fn api(method: &'a str, export: Exported, middleware: Vec<SymbolRef>) -> Self {
        Self { method, export, middleware, is_page: false }
    }

    pub fn page(export: Exported, middleware: Vec<SymbolRef>) -> Self {
        Self { method: "GET", export, middleware, is_page: true }
    }
}

impl From<SymbolRef> for Exported {
    fn from(function: SymbolRef) -> Self {
        Self { function, wrappers: Vec::new(), variables: Vec::new() }
    }
}

/// Whether the package around `folder` offers an entry point to others.
pub(super) fn is_published(code: &Code, folder: &RepoPath) -> bool {
    let around =
        code.layout().all::<NodePackage>().iter().filter(|it| folder.is_within(&it.folder));
    let package = around.max_by_key(|it| it.folder.as_str().len());
    package.is_some_and(|it| !(it.is_private || it.entries.is_empty() && it.exports.is_empty()))
}

/// The module in `folder` that has this name and any extension.
pub(super) fn module_at(code: &Code, folder: &RepoPath, stem: &str) -> Option<FileIx> {
    EXTENSIONS.iter().find_map(|it| code.file_at(&folder.join(&format!("{stem}.{it}"))?))
}

/// The function that the module in `folder` exports under one of the words of `names`.
pub(super) fn export_at(
    code: &mut Code,
    folder: &RepoPath,
    stem: &str,
    names: &str,
) -> Option<SymbolRef> {
    let file = module_at(code, folder, stem)?;
    Some(names.split_ascii_whitespace().find_map(|it| exported(code, file, it))?.function)
}

pub(super) fn below<'p>(path: &'p RepoPath, folder: &RepoPath) -> Option<&'p str> {
    let rest = path.as_str().strip_prefix(folder.as_str())?;
    if folder.is_root() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The folders from `top` down to this file's own.
pub(super) fn folders_from(code: &Code, top: &RepoPath) -> Vec<RepoPath> {
    let mut folders = Vec::from_iter(code.path().ancestors().take_while(|it| it.is_within(top)));
    folders.reverse();
    folders
}

/// `shop/index.ts` and `shop.ts` both give `shop`.
pub(super) fn without_ending(path: &str) -> &str {
    without_index(path.rsplit_once('.').map_or(path, |it| it.0))
}

pub(super) fn without_index(path: &str) -> &str {
    path.strip_suffix("index").filter(|it| it.is_empty() || it.ends_with('/')).unwrap_or(path)
}

/// For `[id]`, `[id=matcher]`, `[[page]]`, `[...rest]` and `[[...rest]]`. A `(group)` is left out.
pub(super) fn from_brackets(path: &str) -> String {
    let mut pattern = String::new();
    let is_group = |it: &str| it.starts_with('(') && it.ends_with(')');
    for mut rest in path.split('/').filter(|it| !it.is_empty() && !is_group(it)) {
        pattern.push('/');
        while let Some((before, (inside, after))) =
            rest.split_once('[').and_then(|it| Some((it.0, it.1.split_once(']')?)))
        {
            let kind = match inside {
                _ if inside.contains("...") => ":*",
                _ if inside.starts_with('[') => ":?",
                _ => "",
            };
            let name = inside.trim_start_matches(['[', '.']).split('=').next().unwrap_or_default();
            pattern.extend([before, &parameter(name, kind)]);
            rest = after.trim_start_matches(']');
        }
        pattern += rest;
    }
    pattern
}
