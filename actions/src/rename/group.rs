//! The declarations that must keep sharing a name.

use std::collections::BTreeSet;

use kg_languages::HasSpec;
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, EdgeKind, Flag, Place, ReferenceKind, Rule, SymbolKind, SymbolRef,
};

use super::tree::Tree;

pub(super) type Group = BTreeSet<SymbolRef>;

/// `starts`, with their overrides, their twins in other builds, and all else that is tied to them.
pub(super) fn around(tree: &Tree, starts: impl IntoIterator<Item = SymbolRef>) -> Group {
    let (mut group, mut pending) = (Group::new(), Vec::from_iter(starts));
    let ties = ties(tree);
    while let Some(at) = pending.pop() {
        if group.insert(at) {
            pending.extend(ties.iter().filter(|it| it.contains(&at)).flatten());
            let relatives =
                tree.checkout.owner(at).map(|it| tree.relatives(it)).unwrap_or_default();
            pending.extend(
                tree.namesakes.iter().filter(|&&other| shares_name(tree, at, other, &relatives)),
            );
        }
    }
    group
}

/// The namesakes that a value may have in place of a member of the group, with nothing to declare it.
pub(super) fn stand_ins(tree: &Tree, group: &Group) -> Vec<SymbolRef> {
    let checkout = &tree.checkout;
    let is_shape = |at: SymbolRef| {
        let (parent, bases) = (checkout.parent(at), &tree.links.liveness_facts.outside_bases);
        let bases =
            Vec::from_iter(bases.iter().filter(|it| it.0 == parent).map(|it| it.1.as_str()));
        (checkout.conventions(at).is_structural)(&checkout[at], &checkout[parent], &bases)
    };
    let fits = |shape: SymbolRef, other: SymbolRef| {
        let (Some(owner), Some(holder)) = (checkout.owner(shape), checkout.owner(other)) else {
            return true;
        };
        let members =
            |ty| checkout.bases.closure([ty]).into_iter().flat_map(|it| checkout.members.of(it));
        let is_required = |at| {
            tree.declared(owner, |owner| {
                tree.declared(at, |it| (tree.family().api.is_required)(it, owner))
            })
        };
        members(owner).all(|&needed| {
            members(holder).any(|&it| checkout[it].name == checkout[needed].name)
                || !is_required(needed)
        })
    };
    let own = Vec::from_iter(group.iter().copied().filter(|&it| tree.is_member(it)));
    let others = tree.namesakes.iter().copied().filter(|&it| {
        !group.contains(&it)
            && tree.is_member(it)
            && checkout.family(it) == checkout.family(tree.target)
    });
    // An object's method that is declared to be another type's stands in for that alone.
    let is_free =
        |it: SymbolRef| checkout.owner(it).is_some() || !checkout.overriding.contains(&it);
    let stands_in = |&other: &SymbolRef| {
        own.iter().any(|&own| {
            is_shape(own) && is_free(other) && fits(own, other)
                || is_shape(other) && is_free(own) && fits(other, own)
        })
    };
    others.filter(stands_in).collect()
}

/// Sets of namesakes that an edge joins, or that one use may mean alike.
fn ties(tree: &Tree) -> Vec<Vec<SymbolRef>> {
    let mut by_site = std::collections::BTreeMap::<Place, (Vec<_>, bool)>::new();
    let mut ties = Vec::new();
    // A namespace merges with a type of its name that its file imports.
    for &at in tree
        .namesakes
        .iter()
        .filter(|&&it| tree.checkout[it].kind == SymbolKind::Namespace && tree.is_top_level(it))
    {
        let imports = tree.edges.iter().filter(|it| {
            it.from.file == at.file && it.kind == EdgeKind::References(ReferenceKind::Import)
        });
        ties.extend(imports.filter(|_| !tree.family().names.is_static).map(|it| vec![at, it.to]));
    }
    for edge in &tree.edges {
        match edge.kind {
            EdgeKind::Overrides | EdgeKind::References(ReferenceKind::Declaration) => {
                let is_sure = edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
                    || edge.evidence.rule == Rule::OtherBuild;
                ties.extend(
                    (is_sure && tree.namesakes.binary_search(&edge.from).is_ok())
                        .then(|| vec![edge.from, edge.to]),
                );
            }
            _ if edge.evidence.rule.rests_on_names() || edge.evidence.rule.rests_on_arguments() => {
            }
            _ => {
                let site = by_site
                    .entry(Place { file: edge.from.file, position: edge.evidence.position })
                    .or_default();
                site.0.push(edge.to);
                site.1 |= matches!(edge.evidence.rule, Rule::Union | Rule::OtherBuild);
            }
        }
    }
    ties.extend(by_site.into_values().filter(|it| it.1).map(|it| it.0));
    ties
}

fn shares_name(tree: &Tree, at: SymbolRef, other: SymbolRef, relatives: &[SymbolRef]) -> bool {
    let checkout = &tree.checkout;
    let (own, theirs, family) = (&checkout[at], &checkout[other], checkout.family(at).spec());
    if checkout.family(at) != checkout.family(other) {
        return false;
    }
    if theirs.kind == SymbolKind::Constructor {
        return checkout.owner(other) == Some(at);
    }
    // Where a field and a method can have one name, they are two things.
    let is_alike = own.distinction == theirs.distinction
        && (own.kind == theirs.kind || !family.names.is_static);
    let folder = |it: SymbolRef| checkout.file(it).path.folder();
    let is_twin = own.qualified_name == theirs.qualified_name
        && match at.file == other.file {
            true => {
                checkout[checkout.parent(at)].qualified_name
                    == checkout[checkout.parent(other)].qualified_name
                    && (family.dead_code.allows_redeclaration || own.parent == theirs.parent)
            }
            false => {
                family.structure.has_build_variants
                    && folder(at) == folder(other)
                    && checkout.file(at).facts.package == checkout.file(other).facts.package
                    && family.structure.package_is_folder
                    || checkout.file(at).path.folder() == folder(other)
                        && describes(tree, at, other)
            }
        };
    let is_inherited = family.dead_code.inherits_members
        && checkout.owner(other).is_some_and(|it| relatives.contains(&it))
        && (!family.names.is_static
            || own.kind == SymbolKind::Method
                && !own.is_static
                && checkout.is_public(at)
                && checkout.is_public(other))
        && !own.flags.has(Flag::TraitItem);
    is_alike && (is_twin || is_inherited)
}

/// Whether one's file only describes the other's, as a stub does.
fn describes(tree: &Tree, at: SymbolRef, other: SymbolRef) -> bool {
    let [own, theirs] = [at, other].map(|it| &tree.checkout.file(it).path);
    let is_description = tree.checkout.conventions(at).is_declaration_file;
    is_description(own) != is_description(theirs)
        && own.file_name().split('.').next() == theirs.file_name().split('.').next()
}
