//! The types whose members a value has, in the order that they are searched.

use std::rc::Rc;

use kg_languages::modules::In;
use kg_languages::semantics::{MemberOrder, ObjectModel};
use kg_model::SymbolRef;
use kg_model::facts::BaseKind;

use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Head, Value};

/// A type keeps this many supertypes.
const MAX_SUPERTYPES: usize = 96;

#[derive(Clone)]
pub(in crate::syntax) struct Supertype {
    ty: Value,
    distance: usize,
}

impl Engine<'_> {
    /// `value` and its supertypes, with its generic arguments carried up.
    pub fn ancestry(&mut self, value: &Value) -> Vec<Value> {
        let mut ancestry = Vec::new();
        self.collect_ancestry(value, &mut ancestry, &mut |_| true);
        ancestry
    }

    /// `value` seen as the type `head`, if it is one.
    pub fn as_type(&mut self, value: &Value, head: &Head) -> Option<Value> {
        if value.head() == Some(head) {
            return Some(value.plain().clone());
        }
        let mut found = Vec::new();
        self.collect_ancestry(value, &mut found, &mut |ancestor| ancestor.head() == Some(head));
        found.into_iter().next()
    }

    pub fn is_subtype(&mut self, value: &Value, ty: &Value) -> bool {
        ty.head().is_some_and(|head| self.as_type(value, head).is_some())
    }

    /// What `super` means beside `this`.
    pub fn super_of(&mut self, this: &Value) -> Value {
        let Some(symbol) = this.symbol() else { return Value::Unknown };
        let mut bases = match self.semantics.members.order {
            MemberOrder::Linearised => self.direct_bases(symbol),
            _ if self.world[symbol].bases.iter().any(|base| base.kind == BaseKind::Inherits) => {
                let mut bases = self.direct_bases(symbol);
                bases.sort_by_key(|it| {
                    it.symbol().is_some_and(|it| self.world[it].kind.is_interface())
                });
                bases
            }
            _ => self.direct_bases(symbol).into_iter().take(1).collect(),
        };
        bases.push(self.standard_instance(self.semantics.standard.root_type, []));
        Value::This(Rc::new(Value::All(bases.into())))
    }

    /// The bases that a type declares, and the traits that are implemented for it.
    pub fn direct_bases(&mut self, at: SymbolRef) -> Vec<Value> {
        let (world, mut bases) = (self.world, Vec::new());
        for part in Vec::from_iter(self.parts(at)) {
            for base in &world[part].bases {
                if !matches!(base.kind, BaseKind::GivenAs | BaseKind::Singleton) {
                    bases.push(self.ty(In(part.file, base.ty)));
                }
            }
        }
        if self.semantics.members.conformance.is_retroactive() {
            let own = self.own_instance(at);
            let extensions = self.extension_lookup.giving_traits(&Extended::Type(Head::Symbol(at)));
            bases.extend(
                extensions.iter().filter_map(|&extension| self.implemented(extension, &own)),
            );
        }
        let flattened = bases.into_iter().flat_map(|base| match base {
            Value::All(parts) | Value::Either(parts) => parts.to_vec(),
            base => vec![base],
        });
        flattened.collect()
    }

    /// Adds the ancestors that `is_wanted` lets through. Only those have their arguments worked out.
    pub fn collect_ancestry(
        &mut self,
        value: &Value,
        into: &mut Vec<Value>,
        is_wanted: &mut dyn FnMut(&Value) -> bool,
    ) {
        let value = value.plain();
        if !matches!(value, Value::All(_) | Value::Parameter(_) | Value::Lookup(..))
            && is_wanted(value)
        {
            into.push(value.clone());
        }
        let next = match value {
            Value::Instance(Head::Symbol(symbol), arguments) => {
                let supertypes = self.supertypes(*symbol);
                let mut substitution = None;
                for Supertype { ty, .. } in
                    supertypes.iter().filter(|supertype| is_wanted(&supertype.ty))
                {
                    let substitution =
                        substitution.get_or_insert_with(|| self.bind_generics(*symbol, arguments));
                    into.push(self.substitute(ty, substitution));
                }
                return;
            }
            Value::Instance(head @ Head::Foreign(_), _) | Value::Unexplained(Some(head)) => {
                let extensions = self.extension_lookup.giving_traits(&Extended::Type(head.clone()));
                extensions
                    .iter()
                    .filter_map(|&extension| self.implemented(extension, value))
                    .collect()
            }
            Value::Lookup(..) => {
                self.settled(value).map_or_else(Vec::new, |settled| settled.alternatives().to_vec())
            }
            Value::All(parts) => parts.to_vec(),
            Value::Parameter(parameter) => self.bounds(*parameter),
            Value::Tuple(items) => vec![self.standard_instance(
                self.semantics.standard.tuple_type,
                [Value::either(items.iter().cloned())],
            )],
            Value::Function(signatures)
                if let ObjectModel::Prototypes { function_type, .. } =
                    self.semantics.members.objects =>
            {
                let own = signatures[0].symbol.map(|symbol| Value::instance(symbol, []));
                own.into_iter().chain([self.standard_instance(function_type, [])]).collect()
            }
            Value::Object(scope, substitution) => {
                let spread = self.world.globs(*scope).map(|glob| {
                    let source = self.value(In(scope.0, glob.source));
                    self.substitute(&source, substitution)
                });
                spread.collect()
            }
            _ => return,
        };
        let mut lines = Vec::new();
        for part in next {
            let mut line = Vec::new();
            self.nested(|this| this.collect_ancestry(&part, &mut line, is_wanted));
            lines.push(line.into_iter().map(|ty| Supertype { ty, distance: 1 }).collect());
        }
        into.extend(merge(lines).into_iter().map(|above| above.ty));
    }

    fn supertypes(&mut self, symbol: SymbolRef) -> Rc<[Supertype]> {
        let is_closed = !self.semantics.members.conformance.is_retroactive();
        if self.world[symbol].bases.is_empty() && !self.world[symbol].is_partial && is_closed {
            return Rc::default();
        }
        self.memoised(|memos| &mut memos.supertypes, symbol, |this| this.linearise(symbol))
            .unwrap_or_default()
    }

    fn linearise(&mut self, symbol: SymbolRef) -> Rc<[Supertype]> {
        let mut lines = Vec::new();
        for base in self.direct_bases(symbol) {
            let mut line = vec![Supertype { ty: base.clone(), distance: 1 }];
            match base.symbol() {
                Some(parent) => {
                    let substitution = self.bind_generics(parent, base.arguments());
                    for above in self.supertypes(parent).iter() {
                        let ty = self.substitute(&above.ty, &substitution).bounded();
                        line.push(Supertype { ty, distance: above.distance + 1 });
                    }
                }
                None if base.head().is_some() => {}
                None => line.extend(
                    self.ancestry(&base).into_iter().map(|ty| Supertype { ty, distance: 2 }),
                ),
            }
            line.retain(|above| above.ty.symbol() != Some(symbol));
            lines.push(line);
        }
        let mut order = merge(lines);
        match self.semantics.members.order {
            MemberOrder::Linearised => {}
            MemberOrder::Shallowest => order.sort_by_key(|above| above.distance),
            MemberOrder::ClassesFirst => order.sort_by_key(|above| {
                above.ty.symbol().is_some_and(|ty| self.world[ty].kind.is_interface())
            }),
        }
        order.truncate(MAX_SUPERTYPES);
        order.into()
    }
}

/// C3: repeatedly takes the first head that no other line has further down.
fn merge(mut lines: Vec<Vec<Supertype>>) -> Vec<Supertype> {
    if lines.len() == 1 {
        return lines.remove(0);
    }
    let same =
        |a: &Value, b: &Value| if a.head().is_some() { a.head() == b.head() } else { a == b };
    let mut merged = Vec::new();
    lines.retain(|line| !line.is_empty());
    while let Some(first) = lines.first().filter(|_| merged.len() < MAX_SUPERTYPES) {
        let is_free = |head: &&Supertype| {
            !lines.iter().flat_map(|line| &line[1..]).any(|later| same(&later.ty, &head.ty))
        };
        let mut next = lines.iter().map(|line| &line[0]).find(is_free).unwrap_or(&first[0]).clone();
        for line in &mut lines {
            line.retain(|above| {
                let is_taken = same(&above.ty, &next.ty);
                next.distance =
                    if is_taken { next.distance.min(above.distance) } else { next.distance };
                !is_taken
            });
        }
        lines.retain(|line| !line.is_empty());
        merged.push(next);
    }
    merged
}
