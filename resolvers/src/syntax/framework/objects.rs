//! The properties of object literals, with the places of their keys.

use kg_languages::modules::{ExprRef, In};
use kg_model::SymbolRef;
use kg_model::facts::{Expr, Meaning};

use super::{Code, Spot};

/// How many objects one object may be put together from.
const MAX_OBJECT_PARTS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Property<'w> {
    pub name: &'w str,
    /// Where its key stands.
    pub spot: Spot,
    /// `None` for a method.
    pub value: Option<ExprRef>,
    /// The symbol of `{ run() {} }` or `{ run: () => {} }`.
    pub method: Option<SymbolRef>,
}

impl<'w> Code<'_, 'w> {
    /// The properties of the object literal behind `at`, and then of those that it spreads. Where `at`
    /// may be one of several objects, all of them count.
    pub fn properties(&mut self, at: ExprRef) -> Vec<Property<'w>> {
        let (world, mut found, mut pending) = (self.engine.world, Vec::new(), vec![at]);
        for _ in 0..MAX_OBJECT_PARTS {
            let Some(object @ In(file, _)) = pending.pop().map(|it| self.follow(it)) else { break };
            let facts = self.facts_of(file);
            let scope = match self.expr(object) {
                Expr::Object(scope) => *scope,
                Expr::Either(parts) => {
                    pending.extend(parts.iter().rev().map(|&it| In(file, it)));
                    continue;
                }
                _ => continue,
            };
            let mut bindings = Vec::from_iter(world.bindings_of(In(file, scope)));
            bindings.sort();
            found.extend(bindings.into_iter().filter_map(|it| {
                let method = match world[it].meaning {
                    Meaning::Symbol(symbol) => Some(SymbolRef { file, symbol }),
                    _ => None,
                };
                let key = facts.keys.binary_search_by_key(&it.1, |key| key.0).ok();
                let spot = key.map(|at| self.spot_at(file, facts.keys[at].1));
                let spot = spot.or(method.map(|it| self.spot_of(it)))?;
                Some(Property { name: &world[it].name, spot, value: self.held_by(it), method })
            }));
            let spread = facts.globs.iter().filter(|it| it.scope == scope);
            pending.extend(spread.map(|it| In(file, it.source)));
        }
        found
    }

    /// The value of the first of [`Code::properties`] with this name.
    pub fn property(&mut self, at: ExprRef, name: &str) -> Option<ExprRef> {
        self.properties(at).into_iter().find(|it| it.name == name)?.value
    }
}
