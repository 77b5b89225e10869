//! Which of the targets that arguments give a site are sure.

use kg_languages::semantics::Want;
use kg_model::{Role, SymbolKind, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

impl Engine<'_> {
    /// Of the `targets` of one site in `from`, those that are sure. It may give a method that some
    /// of them override in their place. `is_crowded` if more types may be passed than are known.
    ///
    /// The known callers of `def draw(shape): shape.area()` may pass discs and squares. Others are as
    /// likely to pass any other shape, so the sure target is `Shape.area`, which dispatches to all.
    pub fn sure_targets(
        &mut self,
        from: SymbolRef,
        targets: &[SymbolRef],
        is_crowded: bool,
    ) -> Vec<SymbolRef> {
        let world = self.world;
        let is_test =
            |it: SymbolRef| world.files[it.file.index()].role == Role::Test || world[it].is_test;
        // The code under test does not depend on the fake that a test gives it.
        let is_real = |it: &&SymbolRef| is_test(from) || !is_test(**it);
        if let [only] = targets
            && is_real(&only)
        {
            return vec![*only];
        }
        let lines = Vec::from_iter(targets.iter().map(|&it| self.with_overridden(it)));
        let mut sure = Vec::from_iter(lines.iter().filter_map(|line| {
            let related = || lines.iter().filter(|other| other.iter().any(|it| line.contains(it)));
            let mut real = line.iter().filter(is_real);
            let shared = real.clone().find(|it| related().all(|other| other.contains(it)));
            // Where very many types meet, one that is unlike the others may well not come this far.
            let is_alone = is_crowded && lines.len() > 1 && related().count() == 1;
            shared.or_else(|| real.next()).filter(|_| !is_alone).copied()
        }));
        sure.sort();
        sure.dedup();
        sure
    }

    /// The symbol, and then the project's methods that it overrides, nearest first.
    fn with_overridden(&mut self, symbol: SymbolRef) -> Vec<SymbolRef> {
        let (world, mut line) = (self.world, vec![symbol]);
        let is_method =
            |it: SymbolRef| world.is_project(it) && world[it].kind == SymbolKind::Method;
        let class =
            world.parent(symbol).filter(|&it| is_method(symbol) && world[it].kind.is_type());
        let Some(class) = class else { return line };
        for base in self.ancestry(&Value::instance(class, [])).iter().skip(1) {
            let found = self.declared_member(base, &world[symbol].name, Want::Method, false);
            line.extend(found.and_then(|it| it.first()).filter(|&it| is_method(it)));
        }
        line
    }
}
