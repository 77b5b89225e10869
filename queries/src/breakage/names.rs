//! Tells a use that has lost its edge because it is broken from one that now means something that
//! is outside the checkout, or that kg cannot follow.

use std::collections::BTreeSet;

use kg_languages::HasSpec;
use kg_languages::modules::standard_types;
use kg_languages::semantics::UnknownNames;
use kg_model::facts::{Expr, ExprIx, Meaning, Reference, ScopeIx, Usage};
use kg_model::{
    Description, Edge, FileFacts, FileIx, Flag, ImportTarget, ReferenceKind, Rule, Symbol,
    SymbolIx, SymbolRef, UnresolvedReason,
};

use super::pair::{Pair, Site};

pub(super) fn of<'a>(pair: &Pair<'a>, edge: &Edge) -> &'a str {
    &edge.to.get(&pair.before.files).qualified_name
}

/// For an edge whose target is no longer in its file.
pub(super) fn is_surely_gone(pair: &Pair, edge: &Edge, site: Site) -> bool {
    let target = edge.to.get(&pair.before.files);
    // The language or a base supplies these where a type does not.
    let has_default = [Flag::Override, Flag::RuntimeCalled, Flag::TraitItem, Flag::Operator];
    let reference = reference_at(pair.new_facts(site.0), site);
    let mut bases = pair.new_facts(site.0).symbols.iter().flat_map(|it| &it.bases);
    let is_still_code = reference.is_some() || bases.any(|it| it.position == site.1);
    if !is_still_code
        || has_default.into_iter().any(|flag| target.flags.has(flag))
        || edge.evidence.rule == Rule::Constructor
        || has_new_meaning(pair, edge, site)
    {
        return false;
    }
    let is_call = reference.is_some_and(|it| it.usage == Usage::Call);
    match owner(pair, edge.to).map(|owner| pair.symbols_now(owner)) {
        // The uses of the type itself say it all.
        Some(owners) if owners.is_empty() => false,
        Some(owners) if owners.iter().any(|it| !it.get(&pair.after.files).bases.is_empty()) => {
            unresolved(pair, site) == Some(UnresolvedReason::UnknownMember)
        }
        None if edge.evidence.rule == Rule::Scope && unresolved(pair, site).is_none() => {
            !(is_built_in(pair, edge.to) || is_call && may_be_global(pair, edge.to))
        }
        _ => true,
    }
}

/// Whether the language has that name too, as Go has `any` and `min`.
fn is_built_in(pair: &Pair, gone: SymbolRef) -> bool {
    let (family, name) =
        (pair.old(gone.file).language.family(), &gone.get(&pair.before.files).name);
    standard_types(family).bindings.iter().any(|it| it.scope == ScopeIx::FILE && it.name == *name)
}

/// Whether a function that is gone may have stood in for one of the platform's, which kg does not
/// list. One that was only renamed was no such stand-in.
fn may_be_global(pair: &Pair, gone: SymbolRef) -> bool {
    let old = pair.old(gone.file);
    let unnamed =
        |it: &Symbol, shown: &Description| shown.signature.replacen(it.name.as_str(), "", 1);
    let own = unnamed(&old[gone.symbol], old.description(gone.symbol));
    let is_renamed = |file| {
        let mut alike =
            pair.new_facts(file).described_symbols().filter(|it| unnamed(it.0, it.1) == own);
        alike.any(|(it, _)| old.symbols.iter().all(|known| known.name != it.name))
    };
    old.language.spec().rules.semantics.names.unknown != UnknownNames::External
        && !pair.file_now(gone.file).is_some_and(is_renamed)
}

/// For an edge whose target is still there, as after an import or an export was removed.
pub(super) fn is_no_longer_imported(pair: &Pair, edge: &Edge, site: Site) -> bool {
    use ReferenceKind::{Import, Reexport};
    use UnresolvedReason::{UnknownImport, UnknownMember, UnknownName};
    let is_lost = |reference: &Reference| match reference.usage {
        Usage::Call => {
            matches!(unresolved(pair, site), Some(UnknownName | UnknownImport | UnknownMember))
        }
        Usage::Other(kind) => matches!(kind, Import | Reexport),
    };
    edge.evidence.rule == Rule::Import
        && reference_at(pair.new_facts(site.0), site).is_some_and(is_lost)
        && !has_new_meaning(pair, edge, site)
}

pub(super) fn reference_at(facts: &FileFacts, (_, position): Site) -> Option<&Reference> {
    let mut here = facts.references.iter().filter(|it| it.position == position);
    here.clone().find(|it| it.usage == Usage::Call).or_else(|| here.next())
}

/// The type that a symbol of the earlier tree is a member of.
pub(super) fn owner(pair: &Pair, member: SymbolRef) -> Option<SymbolRef> {
    let declared = pair.before.links.owners.iter().find(|it| it.member == member);
    let parent = member.get(&pair.before.files).parent.filter(|&it| it != SymbolIx::MODULE);
    declared.map(|it| it.owner).or(parent.map(|symbol| SymbolRef { symbol, ..member }))
}

/// Whether the edit has given the name another meaning, in the file of the use, in that of its old
/// target, or in one that lies between them.
pub(super) fn has_new_meaning(pair: &Pair, edge: &Edge, site @ (file, _): Site) -> bool {
    let (facts, name) = (pair.new_facts(file), &edge.to.get(&pair.before.files).name);
    let root = reference_at(facts, site).and_then(|it| {
        let used = match facts[it.expr] {
            Expr::Call { callee, .. } | Expr::New { class: callee, .. } => callee,
            _ => it.expr,
        };
        facts.spelled_name(facts.root_of(used))
    });
    let imports = pair.after.links.imports.iter().filter(|it| it.from == file);
    let imported = imports.filter_map(|it| match it.to {
        ImportTarget::File(file) => Some(file),
        ImportTarget::Package(_) => None,
    });
    let has_gained = |file: FileIx, name: &str, with_symbols: bool| {
        let Some(old) = pair.file_before(file).filter(|&old| pair.is_edited(old)) else {
            return false;
        };
        let [old, new] = [pair.old(old), pair.new_facts(file)];
        !meanings(new, name, with_symbols).is_subset(&meanings(old, name, with_symbols))
    };
    let home = pair.file_now(edge.to.file);
    root.is_some_and(|root| has_gained(file, root, true))
        || imported.chain(home).any(|file| has_gained(file, name, false))
        || home.is_some_and(|home| may_be_supplied(pair, edge.to, pair.new_facts(home)))
}

/// Whether a function such as `__getattr__` may now answer for the symbol. That of a module seldom
/// takes any name that the file does not spell.
fn may_be_supplied(pair: &Pair, old: SymbolRef, facts: &FileFacts) -> bool {
    let (symbol, fallback) =
        (old.get(&pair.before.files), facts.language.family().spec().api.fallback_member);
    let parent = symbol.parent.map(|it| &pair.old(old.file)[it].qualified_name);
    let is_spelled = || {
        facts.exprs.iter().any(|it| matches!(it, Expr::Text { text, .. } if *text == symbol.name))
    };
    let mut fallbacks = facts.symbols.iter().filter(|it| Some(it.name.as_str()) == fallback);
    fallbacks.any(|it| it.parent.map(|it| &facts[it].qualified_name) == parent)
        && (symbol.parent != Some(SymbolIx::MODULE) || is_spelled())
}

/// What `name` may stand for anywhere in a file, spelled so that two versions can be compared.
fn meanings(facts: &FileFacts, name: &str, with_symbols: bool) -> BTreeSet<String> {
    let bindings = facts.bindings.iter().filter(|it| it.name == name);
    let own = bindings.filter_map(|binding| match binding.meaning {
        Meaning::Alias { target, .. } => Some(spelling(facts, target)),
        _ => {
            with_symbols.then(|| format!("in {}", facts[facts[binding.scope].owner].qualified_name))
        }
    });
    own.chain(facts.globs.iter().map(|it| spelling(facts, it.source) + ".*")).collect()
}

fn spelling(facts: &FileFacts, expr: ExprIx) -> String {
    match &facts[expr] {
        Expr::Member { object: before, name, .. } | Expr::Path { qualifier: before, name } => {
            format!("{}.{name}", spelling(facts, *before))
        }
        Expr::First(choices) => choices.iter().map(|&it| spelling(facts, it)).collect(),
        Expr::Module(name) | Expr::Namespace(name) | Expr::Name { name, .. } => name.to_string(),
        _ => String::new(),
    }
}

fn unresolved(pair: &Pair, site: Site) -> Option<UnresolvedReason> {
    let mut calls = pair.after.links.unresolved.iter();
    calls.find(|it| (it.from.file, it.position) == site).map(|it| it.reason)
}
