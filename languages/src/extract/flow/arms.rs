//! What locals hold after code that branches, in languages where assignment declares them.

use std::collections::BTreeMap;

use kg_model::Name;
use kg_model::facts::{Binding, CallableIx, Expr, ExprIx, Meaning, ScopeIx, ScopeKind};

use super::{Exit, Flow};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Deeper branches count as straight code, since each level copies what is assigned within it.
const MAX_BRANCH_NESTING: usize = 32;
const MAX_JOINED_VALUES: usize = 8;
/// The resolver lets earlier code see a binding that lasts until `u32::MAX`. This one it does not.
const OPEN_ENDED: u32 = u32::MAX - 1;

/// One way through a statement that branches. The default one changes nothing.
#[derive(Default)]
pub(crate) struct Arm {
    locals: BTreeMap<Name, Local>,
    /// The functions, classes and imports that it declares.
    declarations: Vec<Binding>,
    pub exit: Option<Exit>,
}

/// An arm that ends in `break` or `continue`, kept until the walk reaches the end of its loop.
pub(crate) struct Jump {
    function: Option<CallableIx>,
    arm: Arm,
}

/// What a local holds at the end of an arm.
#[derive(Clone, Copy)]
struct Local {
    value: ExprIx,
    /// False if the arm only tested its type.
    is_assigned: bool,
}

impl Arm {
    /// Says what a test has shown about a local, which counts unless the arm assigns it.
    pub fn note_test(&mut self, name: &str, value: ExprIx) {
        if self.locals.get(name).is_none_or(|local| !local.is_assigned) {
            self.locals.insert(name.into(), Local { value, is_assigned: false });
        }
    }
}

impl<L> Extractor<'_, L>
where
    Self: Flow,
{
    /// What a local holds here. `frame` is the scope of its function: older scopes are not searched.
    pub fn local_since(&self, frame: ScopeIx, name: &str) -> Option<ExprIx> {
        let binding = &self.facts[self.bound(name)?];
        match binding.meaning {
            Meaning::Local(value) if binding.scope >= frame => Some(value),
            _ => None,
        }
    }

    /// From the offset `from`, the local holds `value`.
    pub fn rebind(&mut self, name: &str, from: u32, value: ExprIx) {
        if Self::KEEPS_EARLIER_TYPE {
            _ = self.bind_local(name, from, value);
            return;
        }
        if let Some(earlier) = self.bound_in(self.here.scope, name)
            && matches!(self.facts[earlier].meaning, Meaning::Local(_))
        {
            self.facts[earlier].until = from;
        }
        let binding = self.bind_local(name, from, value);
        self.facts[binding].until = OPEN_ENDED;
    }

    /// Walks code that may not run, in a scope of its own. `walk` says how it leaves.
    pub fn in_arm(&mut self, frame: ScopeIx, walk: impl FnOnce(&mut Self) -> Option<Exit>) -> Arm {
        let outer = self.here.scope;
        let mut scopes = std::iter::successors(Some(outer), |&scope| self.facts[scope].parent);
        if scopes.nth(MAX_BRANCH_NESTING).is_some() {
            return Arm { exit: walk(self), ..Arm::default() };
        }
        let (known, scope) = (self.facts.bindings.len(), self.open(ScopeKind::Block));
        let mut arm = Arm { exit: walk(self), ..Arm::default() };
        self.here.scope = outer;
        let mut first_assignments = Vec::new();
        for binding in self.facts.bindings.iter().skip(known).filter(|it| it.scope == scope) {
            let Meaning::Local(value) = binding.meaning else {
                arm.declarations.push(binding.clone());
                continue;
            };
            // Narrowing by range binds a name without making that its latest binding.
            let latest = self.bound_in(scope, &binding.name).map(|it| &self.facts[it].meaning);
            let Some(&Meaning::Local(last)) = latest else { continue };
            let is_test = matches!(self.facts[value], Expr::Narrow { .. });
            let is_assigned =
                if Self::KEEPS_EARLIER_TYPE { binding.until >= OPEN_ENDED } else { !is_test };
            let unassigned = Local { value: last, is_assigned: false };
            let local = arm.locals.entry(binding.name.clone()).or_insert(unassigned);
            if is_assigned && !local.is_assigned && Self::KEEPS_EARLIER_TYPE {
                first_assignments.push(binding.clone());
            }
            local.is_assigned |= is_assigned;
        }
        // The resolver looks for an earlier type within one scope only, so the arm gets a copy of it:
        // `pet = Dog()`, then `if dirty: pet = groom(pet); pet.bark()`.
        for binding in first_assignments {
            if self.local_since(frame, &binding.name).is_some() {
                let meaning = Meaning::Local(self.name_at(&binding.name, binding.from));
                self.facts.add_binding(Binding { meaning, ..binding });
            }
        }
        arm
    }

    /// After `statement`, each local holds what any of the `arms` that do not leave left in it.
    /// After `if (a) $pet = new Dog; else $pet = new Cat;`, `$pet` is a `Dog` or a `Cat`.
    pub fn join(&mut self, frame: ScopeIx, arms: Vec<Arm>, statement: Node<'_>) {
        let staying = arms.iter().filter(|arm| arm.exit.is_none()).count();
        // With one way through, its tests hold afterwards: `return unless pet.is_a?(Dog)`. A language
        // that keeps earlier types narrows by range instead, or earlier code would see the result too.
        let keeps_tests = staying == 1 && !Self::KEEPS_EARLIER_TYPE;
        let mut joined = BTreeMap::<Name, Vec<Local>>::new();
        for mut arm in arms {
            for (name, &local) in &arm.locals {
                joined.entry(name.clone()).or_default().extend(arm.exit.is_none().then_some(local));
            }
            match arm.exit.take() {
                None => self.redeclare_after(statement, arm.declarations),
                Some(Exit::Loop) => {
                    arm.locals.retain(|_, local| local.is_assigned);
                    self.jumps.push(Jump { function: self.here.callable, arm });
                }
                Some(Exit::Function) => {}
            }
        }
        for (name, locals) in joined {
            let before = self.local_since(frame, &name);
            if before.is_some() && !locals.iter().any(|local| local.is_assigned || keeps_tests) {
                continue;
            }
            let mut values = Vec::from_iter(locals.iter().map(|local| local.value));
            if let Some(before) = before.filter(|_| values.len() < staying) {
                values.push(self.value_before(statement, &name).unwrap_or(before));
            }
            values.truncate(MAX_JOINED_VALUES);
            let value = self.either(&values);
            self.rebind(&name, statement.end(), value);
            if Self::KEEPS_EARLIER_TYPE && locals.iter().any(|local| !local.is_assigned) {
                self.hide_tests_from_earlier_code(&name, &locals);
            }
        }
    }

    /// Walks a loop. What an arm assigns before it jumps reaches the code after the loop, as `$found`
    /// does in `foreach ($pets as $pet) { if ($pet->ok) { $found = $pet; break; } }`.
    pub fn in_loop<T>(
        &mut self,
        frame: ScopeIx,
        statement: Node<'_>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.jumps.len();
        let result = walk(self);
        let own = self.jumps.drain(outer..).filter(|jump| jump.function == self.here.callable);
        let arms = own.map(|jump| jump.arm).chain([Arm::default()]).collect();
        self.join(frame, arms, statement);
        result
    }

    /// Where a name has no known type, the resolver tries its later values too, since loops repeat.
    /// Those must not include what a test showed. The `text` that is stripped is no list in
    /// `if isinstance(text, list): … else: text = text.strip()`.
    fn hide_tests_from_earlier_code(&mut self, name: &str, locals: &[Local]) {
        let Some(joined) = self.bound(name) else { return };
        let assigned = locals.iter().filter(|it| it.is_assigned).take(MAX_JOINED_VALUES);
        let meaning = Meaning::Local(self.either(&Vec::from_iter(assigned.map(|it| it.value))));
        self.facts.add_binding(Binding { meaning, ..self.facts[joined].clone() });
        self.facts[joined].until = OPEN_ENDED;
    }

    /// Where tests narrow by range, the latest assignment does not show them, but a use of the name
    /// does. `None` if the statement itself assigns the local, as `if (pet := find()):` does.
    fn value_before(&mut self, statement: Node<'_>, name: &str) -> Option<ExprIx> {
        let latest = self.bound(name).filter(|_| Self::KEEPS_EARLIER_TYPE)?;
        (self.facts[latest].from <= statement.start())
            .then(|| self.name_at(name, statement.start()))
    }

    /// What an arm declares outlives it: `if fast: import ujson as json`.
    fn redeclare_after(&mut self, statement: Node<'_>, declarations: Vec<Binding>) {
        for Binding { name, meaning, .. } in declarations {
            // Functions bound from one offset are overloads. Those of different arms are alternatives,
            // so each starts just before the previous arm's.
            let previous = self.bound_in(self.here.scope, &name).map(|it| self.facts[it].from);
            let previous = previous.filter(|&from| from > statement.start());
            let from = previous.map_or(statement.end(), |from| from - 1);
            self.bind_in(self.here.scope, &name, from, meaning);
        }
    }
}
