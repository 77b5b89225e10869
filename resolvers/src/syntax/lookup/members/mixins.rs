//! Members that a class takes from its mixins, and that a mixin expects of its users.

use kg_languages::semantics::Want;
use kg_model::{SymbolKind, SymbolRef};

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    pub fn own_or_mixin_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let (world, mut owners) = (self.world, self.possible_owners(search));
        // `include Tagged` does not give the class the `def self.all` of `Tagged`.
        if search.via_type && search.want == Want::Method {
            let is_mixin = |ty: SymbolRef| {
                world[ty].kind == SymbolKind::Trait && search.receiver.symbol() != Some(ty)
            };
            owners.retain(|owner| !owner.symbol().is_some_and(is_mixin));
        }
        owners.iter().find_map(|owner| self.own_member(owner, search))
    }

    /// After `extend Finders`, the class has the instance methods of `Finders`.
    pub fn class_mixin_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        if search.via_type { self.singleton_member(search, Self::nearest_member) } else { None }
    }

    /// A mixin calls what its users supply. That is sure where one of them alone has the name.
    pub fn supplied_by_host(&mut self, receiver: &Value, name: &str, want: Want) -> Option<Named> {
        let (world, mixin) = (self.world, receiver.symbol()?);
        let is_mixin = world[mixin].kind == SymbolKind::Trait;
        if !is_mixin || want != Want::Method || !matches!(receiver, Value::This(_)) {
            return None;
        }
        let only = self.dialect.only_method(name)?;
        let host = Value::instance(self.whole(world.parent(only)?), []);
        self.is_subtype(&host, receiver).then(|| self.declared_member(&host, name, want, false))?
    }
}
