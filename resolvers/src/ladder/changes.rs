//! What one finding does to the edges of its site.

use kg_languages::HasSpec;
use kg_languages::semantics::TypeCall;
use kg_model::facts::Usage;
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, ReferenceKind, Rule, SymbolIx, SymbolKind, SymbolRef,
};

use super::file::SyntaxSite;
use super::{Finding, Ladder, Subject, Target};

/// Confirmed and refuted edges are indices into the syntax rung's edges.
#[derive(Default)]
pub(super) struct EdgeChanges {
    pub confirmed: Vec<usize>,
    pub refuted: Vec<usize>,
    pub added: Vec<Addition>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Addition {
    pub from: SymbolRef,
    pub to: SymbolRef,
    pub kind: EdgeKind,
}

pub(super) fn is_sure(edge: &Edge) -> bool {
    edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
}

impl<'a> Ladder<'a> {
    pub(super) fn changes_for(&self, finding: &Finding) -> EdgeChanges {
        let site = self.site(finding.place).filter(|_| finding.subject == Subject::Site);
        match (&finding.target, site) {
            (_, Some(site)) if self.names_own_associated_type(site) => EdgeChanges::default(),
            (target, Some(site)) if self.may_be_shorthand(site, target) => EdgeChanges::default(),
            (Target::Symbols(targets), Some(site)) => self.changes_at_site(finding, site, targets),
            (Target::Symbols(targets), None) => {
                let usage = match finding.subject {
                    Subject::HiddenCall => Usage::Call,
                    Subject::HiddenReference
                        if targets.iter().all(|&it| self.kind(it).is_type()) =>
                    {
                        Usage::Other(ReferenceKind::Type)
                    }
                    Subject::HiddenReference => Usage::Other(ReferenceKind::Value),
                    Subject::Site | Subject::Implementation => return EdgeChanges::default(),
                };
                let from = self.symbol_around(finding.place);
                let added = targets.iter().flat_map(|&to| self.edges_for(from, usage, to));
                EdgeChanges { added: added.collect(), ..EdgeChanges::default() }
            }
            (Target::External, Some(site)) => {
                let edges = site.edges(self).filter(|(_, it)| it.evidence.rule != Rule::OtherBuild);
                EdgeChanges {
                    refuted: edges.map(|(index, _)| index).collect(),
                    ..EdgeChanges::default()
                }
            }
            _ => EdgeChanges::default(),
        }
    }

    /// Whether the syntax rung reaches the same result by itself, with enough confidence.
    pub(super) fn syntax_agrees(&self, changes: &EdgeChanges) -> bool {
        let is_sure = |&index: &usize| is_sure(&self.syntax.edges[index]);
        changes.added.is_empty()
            && changes.confirmed.iter().all(is_sure)
            && !changes.refuted.iter().any(is_sure)
    }

    fn changes_at_site(
        &self,
        finding: &Finding,
        site: &SyntaxSite<'a>,
        targets: &[SymbolRef],
    ) -> EdgeChanges {
        let mut implied = Vec::new();
        for reference in &site.references {
            let from = SymbolRef { file: finding.place.file, symbol: reference.from };
            for addition in targets.iter().flat_map(|&to| self.edges_for(from, reference.usage, to))
            {
                if !implied.contains(&addition) {
                    implied.push(addition);
                }
            }
        }
        let is_named = |to| targets.contains(&to) || implied.iter().any(|it| it.to == to);
        let agrees = site.edges(self).any(|(_, edge)| is_named(edge.to));
        let names_constructor = targets.iter().any(|&it| self.kind(it) == SymbolKind::Constructor);
        let mut changes = EdgeChanges::default();
        for (index, edge) in site.edges(self) {
            let stands = match edge.evidence.rule {
                Rule::OtherBuild => true,
                rule if rule.rests_on_names() => false,
                // If a rung resolves `new Cart(1)` to the class, that does not refute the syntax
                // rung's choice of constructor.
                _ if self.kind(edge.to) == SymbolKind::Constructor => agrees && !names_constructor,
                Rule::Ambiguous => false,
                // One name may have several targets: an import of both a type and a value, or
                // `pet.speak()` on a `Cat | Dog`. Confirming one leaves the others in place.
                _ => agrees,
            };
            if is_named(edge.to) {
                changes.confirmed.push(index);
            } else if !stands {
                changes.refuted.push(index);
            }
        }
        let edges = &self.syntax.edges;
        let kept: Vec<_> =
            site.edges(self).filter(|(index, _)| !changes.refuted.contains(index)).collect();
        let instantiate = EdgeKind::References(ReferenceKind::Instantiate);
        implied.retain(|addition| {
            let is_there = changes.confirmed.iter().any(|&index| edges[index].to == addition.to);
            // `Child()` may run the constructor of `Parent`, but it still instantiates `Child` and
            // not `Parent`.
            let has_class = addition.kind == instantiate
                && kept.iter().any(|(_, edge)| edge.kind == instantiate);
            let is_rival = agrees && !names_constructor && targets.len() > 1 && !site.is_call();
            !is_there && !has_class && !is_rival
        });
        EdgeChanges { added: implied, ..changes }
    }

    /// For `Self::Item`, rust-analyzer gives the trait's declaration. The syntax rung gives the one
    /// in the `impl`, which is equally right and so is not refuted.
    fn names_own_associated_type(&self, site: &SyntaxSite<'a>) -> bool {
        site.edges(self).any(|(_, edge)| {
            edge.evidence.rule == Rule::SelfMember && self.kind(edge.to) == SymbolKind::Type
        })
    }

    /// `{ run }` uses a value and names a member at once, and a compiler may give only the member.
    fn may_be_shorthand(&self, site: &SyntaxSite<'a>, target: &Target) -> bool {
        let is_value =
            site.references.iter().all(|it| it.usage == Usage::Other(ReferenceKind::Value));
        let is_lexical = |edge: &Edge| matches!(edge.evidence.rule, Rule::Scope | Rule::Import);
        let is_other_member = |&symbol: &SymbolRef| {
            matches!(self.kind(symbol), SymbolKind::Field | SymbolKind::Method)
                && !site.edges(self).any(|(_, edge)| edge.to == symbol)
        };
        is_value
            && site.edges(self).any(|(_, edge)| is_lexical(edge))
            && match target {
                Target::Symbols(symbols) => symbols.iter().all(is_other_member),
                _ => true,
            }
    }

    /// The edges that the syntax rung would have given such a use of `to`.
    fn edges_for(&self, from: SymbolRef, usage: Usage, to: SymbolRef) -> Vec<Addition> {
        let symbol = to.get(self.files);
        let edge = |to, kind| Addition { from, to, kind };
        let reference = |to, kind| edge(to, EdgeKind::References(kind));
        let rules = self.files[from.file.index()].facts.language.spec().rules;
        let converts = rules.semantics.expressions.type_call == TypeCall::Converts;
        match usage {
            Usage::Call if symbol.kind.is_type() && converts => {
                vec![reference(to, ReferenceKind::Type)]
            }
            Usage::Call if symbol.kind.is_type() || symbol.kind == SymbolKind::Variant => {
                let constructor = self.only_constructor(to).map(|it| edge(it, EdgeKind::Calls));
                [reference(to, ReferenceKind::Instantiate)].into_iter().chain(constructor).collect()
            }
            Usage::Call => {
                // `super(…)` and `this(…)` call a constructor, but instantiate nothing.
                let is_chained = self.kind(from) == SymbolKind::Constructor;
                let class = symbol.parent.map(|symbol| SymbolRef { symbol, ..to });
                let class = class.filter(|_| symbol.kind == SymbolKind::Constructor && !is_chained);
                let made = class.map(|class| reference(class, ReferenceKind::Instantiate));
                made.into_iter().chain([edge(to, EdgeKind::Calls)]).collect()
            }
            Usage::Other(ReferenceKind::Value) if symbol.kind.is_data() || symbol.is_property => {
                vec![reference(to, ReferenceKind::Read)]
            }
            Usage::Other(kind) => vec![reference(to, kind)],
        }
    }

    fn only_constructor(&self, class: SymbolRef) -> Option<SymbolRef> {
        let symbols = self.files[class.file.index()].facts.symbols.iter().enumerate();
        let last_line = class.get(self.files).end_line;
        let inside =
            symbols.skip(class.symbol.index()).take_while(|(_, it)| it.start_line <= last_line);
        let mut constructors = inside.filter(|(_, member)| {
            member.parent == Some(class.symbol) && member.kind == SymbolKind::Constructor
        });
        let (only, _) = constructors.next().filter(|_| constructors.next().is_none())?;
        Some(SymbolRef { symbol: SymbolIx::new(only), ..class })
    }

    pub(super) fn kind(&self, symbol: SymbolRef) -> SymbolKind {
        symbol.get(self.files).kind
    }
}
