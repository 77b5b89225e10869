//! What has become of one public symbol.

use kg_languages::HasSpec;
use kg_languages::api::{Offer, TypeChange};
use kg_languages::semantics::Conformance;
use kg_model::{Symbol, SymbolKind, SymbolRef};

use super::BreakKind::{ChangedField, ChangedType, Narrowed, NewRequiredMember};
use super::side::Side;
use super::{Finding, signatures};

/// How users write it.
#[derive(PartialEq)]
enum Form {
    Called,
    Read,
    Type,
}

pub(super) fn compare(base: &Side, head: &Side, old: SymbolRef, new: SymbolRef) -> Vec<Finding> {
    let (before, after, api) = (base.declared(old), head.declared(new), base.api(old));
    let is_static = base.node(old).family.spec().names.is_static;
    let (was, is) = (before.symbol.kind, after.symbol.kind);
    if api.offer == Offer::Schema && !was.is_type() {
        let [before, after] = [before, after].map(|it| it.on_the_wire());
        let is_same = before.replace(' ', "") == after.replace(' ', "");
        return Vec::from_iter((!is_same).then(|| {
            Finding::new(ChangedField, true, format!("was `{before}`, and is now `{after}`"))
        }));
    }
    let is_alias = was == SymbolKind::Type || is == SymbolKind::Type;
    let forms = [before, after].map(|it| Form::of(it.symbol));
    if forms[0] != forms[1] || is_static && was != is && forms[0] != Form::Called && !is_alias {
        // A variable may hold a function or a class, and calling a class is like calling a function.
        let is_member = was == SymbolKind::Method && is == SymbolKind::Method;
        let certain = is_member || is_static && !(was.is_function() && is == SymbolKind::Variable);
        let title = |it: &Symbol| {
            if it.is_property && it.kind.is_function() { "property" } else { it.kind.as_str() }
        };
        return vec![Finding::new(
            ChangedType,
            certain,
            format!("was a {}, and is now a {}", title(before.symbol), title(after.symbol)),
        )];
    }
    let mut found = Vec::new();
    let mut narrowed =
        |certain, message: String| found.push(Finding::new(Narrowed, certain, message));
    let (promised, kept) = (base.promises(old), head.promises(new));
    for lost in promised.difference(&kept).filter(|_| !is_alias) {
        // A blanket implementation may derive it from one that is new, as `Into` follows from `From`.
        narrowed(
            kept.is_subset(&promised) || (api.promises)(&before).contains(lost),
            format!("no longer has {lost}"),
        );
    }
    let known = (api.restrictions)(&before);
    for added in (api.restrictions)(&after).into_iter().filter(|it| !known.contains(it)) {
        narrowed(true, format!("is now {added}"));
    }
    if is_static && before.symbol.is_static != after.symbol.is_static && was.is_function() {
        narrowed(
            true,
            format!("is {} static", if after.symbol.is_static { "now" } else { "no longer" }),
        );
    }
    if was.is_type() || was == SymbolKind::Variant {
        found.extend(lost_bases(base, head, old, new));
        found.extend(new_members(base, head, old, new));
    }
    found.extend(signatures::compare(base, head, old, new));
    found
}

fn lost_bases(base: &Side, head: &Side, old: SymbolRef, new: SymbolRef) -> Vec<Finding> {
    if base.conformance(old) == Conformance::MethodSets
        || base.conformance(old) == Conformance::Impls && !base.node(old).kind.is_interface()
    {
        return Vec::new();
    }
    let (kept, outside) = (
        Vec::from_iter(head.surface.ancestry(new).into_iter().map(|it| &head.node(it).name)),
        head.outside_bases(new),
    );
    let own = base.surface.ancestry(old).into_iter().skip(1).filter(|it| base.offered.contains(it));
    let lost = own
        .map(|it| &base.node(it).name)
        .filter(|it| !kept.contains(it) && !outside.contains(it))
        .map(|it| (it, true));
    let foreign = base
        .outside_bases(old)
        .into_iter()
        .filter(|it| !it.is_empty() && !outside.contains(it) && !kept.contains(it));
    let is_enforced = base.api(old).types != TypeChange::MayBreak;
    let all = lost.chain(foreign.map(|it| (it, false)));
    all.map(|(name, certain)| {
        Finding::new(Narrowed, certain && is_enforced, format!("no longer inherits from {name}"))
    })
    .collect()
}

fn new_members(base: &Side, head: &Side, old: SymbolRef, new: SymbolRef) -> Vec<Finding> {
    let (api, before, after) =
        (base.api(old), base.surface.members(old), head.surface.members(new));
    let is_required = |side: &Side, ty: SymbolRef, at: SymbolRef| {
        let mut holders = side.surface.ancestry(ty).into_iter();
        let holder = holders.find(|it| side.node(*it).members.contains(&at)).unwrap_or(ty);
        let is_implemented = holder != ty
            && side.node(holder).kind.is_interface()
            && !side.node(ty).kind.is_interface();
        !is_implemented
            && side.node(at).kind != SymbolKind::Constructor
            && (api.is_required)(&side.declared(at), &side.declared(holder))
    };
    let old_members = || before.values().flatten().copied();
    let is_sealed = api.private_parts_seal
        && (old_members().any(|it| !base.node(it).is_public && is_required(base, old, it))
            || base.conformance(old) == Conformance::Impls
                && base.node(old).bases.iter().any(|it| !base.offered.contains(it)));
    let is_part = |kind| matches!(kind, SymbolKind::Field | SymbolKind::Variant);
    let has_private_part =
        old_members().any(|it| is_part(base.node(it).kind) && !base.node(it).is_public);
    let is_exhaustive = (api.is_exhaustive)(&base.declared(old))
        && !has_private_part
        && !base.declared(old).has_private_slot();
    let mut found = Vec::new();
    if is_exhaustive
        && !(api.is_exhaustive)(&head.declared(new))
        && base.node(old).kind == head.node(new).kind
    {
        found.push(Finding::new(Narrowed, true, "can no longer be built or matched as a whole"));
    }
    for (name, members) in &after {
        let earlier = before.get(name).map_or(&[][..], Vec::as_slice);
        let needed = |side, ty, all: &[SymbolRef]| {
            all.iter().filter(|&&it| is_required(side, ty, it)).count()
        };
        let is_inherited = |it: &SymbolRef| {
            !head.node(new).members.contains(it)
                && head.offered.contains(it)
                && base.node(old).bases.len() == head.node(new).bases.len()
        };
        let is_needed = !is_sealed
            && needed(head, new, members) > needed(base, old, earlier)
            && !members.iter().all(is_inherited);
        let is_listed = is_exhaustive && earlier.is_empty() && is_part(head.node(members[0]).kind);
        let message = match (is_needed, is_listed) {
            (true, _) => "is a member that implementers now need",
            (_, true) => "is new, and literals and matches lack it",
            _ => continue,
        };
        found.push(Finding {
            member: Some(members[0]),
            ..Finding::new(NewRequiredMember, true, message)
        });
    }
    found
}

impl Form {
    fn of(symbol: &Symbol) -> Self {
        match symbol.kind {
            kind if kind.is_function() && !symbol.is_property => Self::Called,
            kind if kind.is_type() || kind == SymbolKind::Namespace => Self::Type,
            _ => Self::Read,
        }
    }
}
