//! Pairs the public symbols of two trees by their keys.

use std::collections::HashSet;

use kg_languages::HasSpec;
use kg_languages::api::Offer;
use kg_model::facts::BaseKind;
use kg_model::{Flag, SymbolKind, SymbolRef};
use kg_resolvers::boundary::last_name;

use super::BreakKind::{Narrowed, Removed};
use super::side::{Side, owner_key};
use super::{Break, Finding, declarations};

/// With the ids of the symbols that have lost a key. One that has several is reported under the
/// shortest, and one that goes with its owner is not reported.
pub(super) fn compare(base: &Side, head: &Side) -> (Vec<Break>, Vec<String>) {
    let mut keys = Vec::from_iter(&base.public);
    keys.sort_by_key(|(key, _)| key.len());
    let (mut breaks, mut gone, mut said) = (Vec::new(), HashSet::new(), HashSet::new());
    for (key, old) in keys {
        if owner_key(key).is_some_and(|it| gone.contains(it)) {
            gone.insert(key.as_str());
            continue;
        }
        let reached = head.surface.resolve(key);
        let new = head.public.get(key).cloned().or_else(|| {
            // A type that only results have may now be listed under another of them.
            let is_offered = |it: &SymbolRef| {
                head.offered.contains(it) && !base.surface.exports.iter().any(|it| it.key == *key)
            };
            reached.iter().any(is_offered).then(|| reached.clone())
        });
        let found = match &new {
            Some(new) => old
                .iter()
                .enumerate()
                .flat_map(|(nth, &it)| changes(base, head, (old, nth, it), new))
                .collect(),
            None => {
                gone.insert(key.as_str());
                vec![(
                    old.first().copied(),
                    reached.first().copied(),
                    removal(base, head, key, old.first().copied(), &reached),
                )]
            }
        };
        for (old, new, Finding { kind, message, certain, member }) in found {
            let place = member.or(new).map(|it| head.node(it)).or(old.map(|it| base.node(it)));
            let module = || {
                base.surface
                    .exports
                    .iter()
                    .find(|it| it.key == *key)
                    .map(|it| base.analysis.files[it.file.index()].path.clone())
            };
            let id = old.map(|it| base.node(it).id.clone()).unwrap_or_default();
            let name = old.map_or(key.split_once(':').map_or(key.as_str(), |it| it.1), |it| {
                &base.node(it).qualified_name
            });
            let [key, name] = [key, name].map(|it| {
                member.map_or(it.to_owned(), |member| format!("{it}.{}", head.node(member).name))
            });
            if said.insert((
                if id.is_empty() { key.clone() } else { id.clone() },
                last_name(&key).to_owned(),
                message.clone(),
            )) {
                let (file, line) = place.map_or_else(
                    || (module().unwrap_or_default(), 1),
                    |it| (it.file.clone(), it.line),
                );
                breaks.push(Break { key, name, kind, message, certain, file, line, id });
            }
        }
    }
    let ended =
        gone.into_iter().flat_map(|key| &base.public[key]).map(|&it| base.node(it).id.clone());
    (breaks, ended.collect())
}

type Placed = (Option<SymbolRef>, Option<SymbolRef>, Finding);

/// `old` is the `nth` of `all`, which are the overloads, accessors or variants for other builds.
fn changes(
    base: &Side,
    head: &Side,
    (all, nth, old): (&[SymbolRef], usize, SymbolRef),
    new: &[SymbolRef],
) -> Vec<Placed> {
    let shape = |side: &Side, it: SymbolRef| {
        (side.declared(it).symbol.distinction.clone(), side.node(it).kind)
    };
    let own = shape(base, old);
    let earlier = all[..nth].iter().filter(|&&it| shape(base, it) == own).count();
    let alike = Vec::from_iter(new.iter().copied().filter(|&it| shape(head, it) == own));
    let against = |new: SymbolRef| {
        Vec::from_iter(
            declarations::compare(base, head, old, new)
                .into_iter()
                .map(|it| (Some(old), Some(new), it)),
        )
    };
    let candidates = if alike.is_empty() { new } else { &alike };
    // Any of them will do, since their order says nothing.
    let each = Vec::from_iter(candidates.iter().map(|&it| against(it)));
    match each.len() {
        _ if new.iter().any(|&it| against(it).is_empty()) => Vec::new(),
        0 => Vec::new(),
        _ if alike.is_empty() && all.len() > 1 => {
            let message = format!("no longer has the form `{}`", base.declared(old).signature);
            vec![(Some(old), None, Finding::new(Removed, !own.0.is_empty(), message))]
        }
        count => each.into_iter().nth(earlier.min(count - 1)).unwrap_or_default(),
    }
}

/// `reached` is what the key still leads to, though not as a part of the API.
fn removal(
    base: &Side,
    head: &Side,
    key: &str,
    old: Option<SymbolRef>,
    reached: &[SymbolRef],
) -> Finding {
    let Some(old) = old else { return Finding::new(Removed, true, "is removed") };
    let (node, family) = (base.node(old), base.node(old).family.spec());
    if let Some(&new) = reached.first() {
        let is_private = family.names.is_static
            && (!head.node(new).is_public || !(family.api.is_hidden)(&head.declared(new)));
        let is_enforced = is_private
            || !head.node(new).is_public
                && node.is_public
                && head.declared(new).signature != base.declared(old).signature;
        let message = if is_enforced {
            "is no longer public"
        } else {
            "is no longer a part of the API, though it can still be reached"
        };
        return Finding::new(Narrowed, is_enforced, message);
    }
    let owner = key.rsplit_once('.').map_or("", |it| it.0);
    let owners = head.surface.resolve(owner);
    let inherits = |&&it: &&SymbolRef| {
        family.dead_code.inherits_members
            || head.declared(it).symbol.bases.iter().any(|it| it.kind == BaseKind::Embeds)
    };
    let base_that_may_have_it =
        owners.iter().filter(inherits).find_map(|&it| head.outside_bases(it).pop_first());
    let fallback = family
        .api
        .fallback_member
        .filter(|it| !head.surface.resolve(&format!("{owner}.{it}")).is_empty());
    let is_generated = base.declared(old).symbol.flags.has(Flag::RuntimeCalled)
        && owners.iter().any(|&it| !head.declared(it).symbol.decorators.is_empty());
    let doubt = match (base_that_may_have_it, fallback) {
        _ if family.api.offer == Offer::Schema => return of_schema(base, head, old, &owners),
        _ if owners.iter().any(|&it| head.node(it).kind.is_data()) && !family.names.is_static => {
            "its owner is now a value that may have it".to_owned()
        }
        _ if is_generated => "a decorator of its owner may supply it".to_owned(),
        (Some(base), _) if base.is_empty() => "a base may now have it".to_owned(),
        (Some(base), _) => format!("it may now be inherited from {base}"),
        (_, Some(fallback)) => format!("{fallback} may supply it"),
        _ if node.kind == SymbolKind::Constructor && node.arity.is_some_and(|it| it.1 == 0) => {
            "the default one may do".to_owned()
        }
        _ if node.kind == SymbolKind::Constructor && !family.names.is_static => {
            "the class may take the same arguments without it".to_owned()
        }
        _ => return Finding::new(Removed, true, "is removed"),
    };
    Finding::new(Removed, false, format!("is removed, but {doubt}"))
}

fn of_schema(base: &Side, head: &Side, old: SymbolRef, owners: &[SymbolRef]) -> Finding {
    let number = |side: &Side, it: SymbolRef| side.declared(it).number();
    let mut fields = owners.iter().flat_map(|&it| &head.node(it).members);
    match fields.find(|&&it| number(base, old).is_some() && number(head, it) == number(base, old)) {
        Some(&heir) => Finding::new(
            super::BreakKind::ChangedField,
            true,
            format!("gave its number to {}", head.node(heir).name),
        ),
        None => Finding::new(Removed, true, "is removed"),
    }
}
