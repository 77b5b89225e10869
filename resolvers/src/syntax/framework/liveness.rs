//! Applies what frameworks say of their decorators and base classes.

use kg_languages::HasSpec;
use kg_model::liveness::LivenessFacts;
use kg_model::{SymbolKind, SymbolRef};

use super::active::spelled_path;
use super::{Code, lists};

pub(super) fn note_decorated(code: &mut Code, facts: &mut LivenessFacts) {
    let (frameworks, conventions) = (code.engine.frameworks, code.engine.family.spec().dead_code);
    let is_entry = |name| frameworks.iter().any(|it| lists(it.spec.entry_decorators, name));
    let is_inert = |name| frameworks.iter().any(|it| lists(it.spec.inert_decorators, name));
    for at in code.symbols() {
        let symbol = code.symbol(at);
        if symbol.decorators.is_empty() {
            continue;
        }
        let names = || conventions.registering_decorators(symbol);
        // A decorator of the project may share its name with a framework's.
        let own = Vec::from_iter(code.annotations_of(at).filter(|it| it.parameter.is_none()));
        let is_known = names().all(|name| is_entry(name) || is_inert(name));
        if names().any(is_entry) {
            facts.of_frameworks.entries.push(at);
        }
        if is_known && own.iter().all(|it| code.target(it.call.callee).is_none()) {
            facts.of_frameworks.understood.push(at);
        }
    }
}

/// Replaces each outside base that a framework lists by the methods that it calls.
pub(super) fn note_known_bases(code: &mut Code, facts: &mut LivenessFacts) {
    let (frameworks, found) = (code.engine.frameworks, &mut facts.of_frameworks);
    facts.outside_bases.retain(|(ty, name)| {
        let bases = frameworks.iter().flat_map(|it| it.spec.bases);
        let path = path_of_base(code, *ty, name).unwrap_or_default();
        let bases =
            Vec::from_iter(bases.filter(|it| lists(it.names, name) || lists(it.names, &path)));
        for base in &bases {
            found.entries.extend(base.finds_subclasses.then_some(*ty));
            let called = methods(code, *ty).filter(|it| lists(base.calls, &code.symbol(*it).name));
            found.keeps.extend(called.map(|method| (*ty, method)));
        }
        bases.is_empty()
    });
}

/// How the class, or one that it derives from, spells the outside base with this last name.
fn path_of_base(code: &mut Code, ty: SymbolRef, name: &str) -> Option<String> {
    let lineage = code.lineage(ty);
    lineage.into_iter().flat_map(|class| code.engine.parts(class)).find_map(|part| {
        let (facts, mut bases) = (code.facts_of(part.file), code.symbol(part).bases.iter());
        let base = bases.rfind(|it| facts.spelled_name(it.ty) == Some(name))?;
        spelled_path(facts, base.ty).filter(|path| path != name)
    })
}

/// With those of the project's mixins and bases, which the framework can call as well.
fn methods(code: &mut Code, ty: SymbolRef) -> impl Iterator<Item = SymbolRef> + use<> {
    let members = code.lineage(ty).into_iter().flat_map(|class| code.children(class));
    Vec::from_iter(members.filter(|&it| code.symbol(it).kind == SymbolKind::Method)).into_iter()
}
