//! Locals that assignment declares, and what they hold after code that branches.

use std::collections::BTreeMap;

use kg_model::Name;
use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind};

use super::extractor::{Extractor, Walk};

/// Deeper branches count as straight code, since each level copies what is assigned within it.
const MAX_BRANCH_NESTING: usize = 32;
const MAX_JOINED_VALUES: usize = 8;
/// Short of the end, so that no earlier use is taken to see the binding.
const OPEN_ENDED: u32 = u32::MAX - 1;

/// One way through a statement that branches. The default one changes nothing.
#[derive(Default)]
pub(crate) struct Arm {
    /// Each local's last value, and whether it was assigned rather than only tested.
    locals: BTreeMap<Name, (ExprIx, bool)>,
    /// It returns, throws or jumps.
    pub leaves: bool,
}

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// What a local holds here, unless it belongs to a scope older than `first`.
    pub fn local_since(&self, first: ScopeIx, name: &str) -> Option<ExprIx> {
        let binding = &self.facts[self.bound(name)?];
        match binding.meaning {
            Meaning::Local(value) if binding.scope >= first => Some(value),
            _ => None,
        }
    }

    /// From the offset `from`, the local holds `value` and nothing that it held before.
    pub fn rebind(&mut self, name: &str, from: u32, value: ExprIx) {
        if let Some(earlier) = self.bound_in(self.here.scope, name)
            && matches!(self.facts[earlier].meaning, Meaning::Local(_))
        {
            self.facts[earlier].until = from;
        }
        let binding = self.bind_local(name, from, value);
        self.facts[binding].until = OPEN_ENDED;
    }

    /// Walks code that may not run. `walk` says whether it leaves.
    pub fn in_arm(&mut self, walk: impl FnOnce(&mut Self) -> bool) -> Arm {
        let outer = self.here.scope;
        let mut scopes = std::iter::successors(Some(outer), |&scope| self.facts[scope].parent);
        if scopes.nth(MAX_BRANCH_NESTING).is_some() {
            return Arm { leaves: walk(self), ..Arm::default() };
        }
        let (known, scope) = (self.facts.bindings.len(), self.open(ScopeKind::Block));
        let mut arm = Arm { leaves: walk(self), ..Arm::default() };
        self.here.scope = outer;
        for binding in self.facts.bindings.iter().skip(known).filter(|it| it.scope == scope) {
            if let Meaning::Local(value) = binding.meaning {
                let local = arm.locals.entry(binding.name.clone()).or_insert((value, false));
                *local = (value, local.1 || !matches!(self.facts[value], Expr::Narrow { .. }));
            }
        }
        arm
    }

    /// From the offset `end`, locals hold what any of `arms` left in them. One of the arms ran.
    pub fn join(&mut self, first: ScopeIx, arms: Vec<Arm>, end: u32) {
        let staying = arms.iter().filter(|arm| !arm.leaves).count();
        let mut joined = BTreeMap::<Name, (Vec<ExprIx>, bool)>::new();
        for arm in arms {
            for (name, (value, is_assigned)) in arm.locals {
                let (values, has_changed) = joined.entry(name).or_default();
                if !arm.leaves {
                    values.push(value);
                    *has_changed |= is_assigned || staying == 1;
                }
            }
        }
        for (name, (mut values, has_changed)) in joined {
            let before = self.local_since(first, &name);
            if has_changed || before.is_none() {
                values.extend(before.filter(|_| values.len() < staying));
                values.truncate(MAX_JOINED_VALUES);
                let value = self.either(&values);
                self.rebind(&name, end, value);
            }
        }
    }

    pub fn either(&mut self, values: &[ExprIx]) -> ExprIx {
        match *values {
            [] => ExprIx::UNKNOWN,
            [only] => only,
            _ => self.add(Expr::Either(values.into())),
        }
    }
}
