//! Any page: the scripts that it loads, the global functions that it calls, and its links and forms.

use kg_languages::modules::shared_folders;
use kg_model::facts::template::Term;
use kg_model::facts::{Meaning as Bound, ScopeIx};
use kg_model::{FileFacts, FileIx, ReferenceKind, Role, SymbolRef};
use kg_resolvers::framework::{
    Address, Code, ExprRef, Framework, Meaning, Output, Provisions, Request,
};

use super::{files, link};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "html",
    families: &["html", "typescript"],
    is_shown_by: |files, _| files.iter().any(|it| files::has_template_extension(it.path.as_str())),
    provide,
    link,
    bare_name: Some(global),
    ..Framework::BLANK
};

/// How many pages that one extends or includes are searched for their scripts.
const MAX_LAYOUTS: usize = 16;
/// How many of the pages that load a script are searched for the other scripts.
const MAX_PAGES: usize = 16;

fn provide(code: &mut Code, provisions: &mut Provisions) {
    let (facts, module) = (code.facts(), code.module());
    if files::is_page(code) {
        files::provide(code, provisions);
        for term in terms(facts).filter(|_| is_served(code)) {
            if let Term::Script(path) = term {
                provisions.add(("loads script", file_name(&path.text)), module);
            }
        }
    } else if code.path().extension() == Some("js") {
        provisions.add(("script", code.path().file_name()), module);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if !files::is_page(code) || !is_served(code) {
        return;
    }
    let (from, mut loaded) = (code.module(), None);
    for term in terms(code.facts()) {
        match term {
            Term::Script(path) if let Some(file) = script(code, from.file, &path.text) => {
                let module = SymbolRef::module_of(file);
                out.reference(link::spot(from, path), module, ReferenceKind::Value);
                out.entry(module);
            }
            Term::Global(name) => {
                let scripts = loaded.get_or_insert_with(|| scripts_of(code, from.file));
                if let Some(function) = declared_in(code, scripts, &name.text) {
                    out.call(link::spot(from, name), function);
                }
            }
            Term::Link { method, url } if url.text != kg_model::routes::UNKNOWN => {
                let address = Address::Guess(url.text.to_string());
                let from = SymbolRef { symbol: code.facts().templates[0].links, ..from };
                out.request(Request::new(Some(method), address, link::spot(from, url)));
            }
            _ => {}
        }
    }
}

/// A script sees what the other scripts of its pages declare.
fn global(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    if code.binding(at).is_some() || !code.is_project(SymbolRef::module_of(at.0)) {
        return None;
    }
    let pages = code.provided(("loads script", code.path_of(at.0).file_name()));
    let all = pages.iter().take(MAX_PAGES).map(|page| scripts_of(code, page.symbol.file));
    let scripts = Vec::from_iter(all.filter(|it| it.contains(&at.0)).flatten());
    declared_in(code, &scripts, name).map(Meaning::symbol)
}

/// The only top-level declaration of this name. A module's declarations are not global.
fn declared_in(code: &Code, scripts: &[FileIx], name: &str) -> Option<SymbolRef> {
    let mut found = scripts.iter().filter_map(|&file| {
        let facts = code.facts_of(file);
        let is_module =
            !facts.imports.is_empty() || facts.bindings.iter().any(|it| it.scope == facts.exports);
        let binding =
            facts.bindings.iter().find(|it| it.scope == ScopeIx::FILE && it.name == name)?;
        let Bound::Symbol(symbol) = binding.meaning else { return None };
        (!is_module).then_some(SymbolRef { file, symbol })
    });
    let first = found.next()?;
    found.all(|it| it == first).then_some(first)
}

/// Those of the page, and of the pages that it extends or includes.
fn scripts_of(code: &Code, page: FileIx) -> Vec<FileIx> {
    let (mut pages, mut scripts) = (vec![page], Vec::new());
    for next in 0..MAX_LAYOUTS {
        let Some(&page) = pages.get(next) else { break };
        let Some(template) = code.facts_of(page).templates.first() else { continue };
        for term in &template.terms {
            match term {
                Term::Script(path) => scripts.extend(script(code, page, &path.text)),
                Term::Include(include) => {
                    let other = files::included(code, page, template.notation, include).sure();
                    pages.extend(other.filter(|it| !pages.contains(it)));
                }
                _ => {}
            }
        }
    }
    scripts
}

/// The file beside the page, or else the nearest whose path ends so, as one below `static` does.
fn script(code: &Code, page: FileIx, path: &str) -> Option<FileIx> {
    let (origin, relative) = (code.path_of(page), path.trim_start_matches('/'));
    if let Some(beside) = origin.folder().join(relative).and_then(|it| code.file_at(&it)) {
        return Some(beside);
    }
    let ends_so = |file: &FileIx| {
        let root = code.path_of(*file).as_str().strip_suffix(relative);
        root.is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    let named = code.provided(("script", file_name(path))).iter().map(|it| it.symbol.file);
    let ranked = Vec::from_iter(
        named.filter(ends_so).map(|it| (shared_folders(origin, code.path_of(it)), it)),
    );
    let best = ranked.iter().max()?;
    (ranked.iter().filter(|it| it.0 == best.0).count() == 1).then_some(best.1)
}

/// Documentation and the pages of other projects are many, and no part of the application.
fn is_served(code: &Code) -> bool {
    matches!(code.role(), Role::Src | Role::Test)
}

fn terms(facts: &FileFacts) -> impl Iterator<Item = &Term> {
    facts.templates.iter().flat_map(|it| &it.terms)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
