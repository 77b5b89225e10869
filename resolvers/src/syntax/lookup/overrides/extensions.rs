//! What the members of an extension override.

use kg_languages::semantics::ExtensionOverride;
use kg_model::SymbolRef;

use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

impl Engine<'_> {
    /// Each member with a type in which it may override something, because of an extension that adds
    /// `members` and `interface` to `owner`.
    pub fn bases_for_extension(
        &mut self,
        owner: Option<SymbolRef>,
        interface: Option<&Value>,
        members: &[SymbolRef],
    ) -> Vec<(SymbolRef, Value)> {
        let (world, mut pairs) = (self.world, Vec::new());
        let mut add = |members: &[SymbolRef], base: &Value| {
            pairs.extend(members.iter().map(|&member| (member, base.clone())))
        };
        for step in self.semantics.overrides.in_extensions {
            match (step, owner, interface) {
                (ExtensionOverride::Inherited, Some(owner), _) => {
                    self.direct_bases(owner).iter().for_each(|base| add(members, base));
                }
                (ExtensionOverride::DefaultBodies, Some(owner), _)
                    if world[owner].kind.is_interface() =>
                {
                    add(members, &Value::instance(owner, []));
                }
                (ExtensionOverride::Implemented, _, Some(interface)) => add(members, interface),
                (ExtensionOverride::ImplementedByBody, Some(owner), Some(interface)) => {
                    let body =
                        world.members(owner).into_iter().flat_map(|it| world.bindings_of(it));
                    add(&Vec::from_iter(body.filter_map(|it| self.symbol_at(it))), interface);
                }
                _ => {}
            }
        }
        pairs
    }
}
