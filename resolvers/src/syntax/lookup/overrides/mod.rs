//! Finding what a member overrides, by the conditions of the language's `OverrideRules`.

mod by_parameters;
mod extensions;
mod implementations;
mod look_alikes;
pub mod method_sets;

use kg_languages::modules::In;
use kg_languages::semantics::{Overridable, OverrideCondition, Want};
use kg_model::facts::{CallableIx, Visibility, protocol};
use kg_model::{SymbolKind, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::lookup::indexes::inquiry::Purpose;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    /// The nearest member like `member` in `base`. Of a declaration, the definition is given for both.
    pub fn overridden(&mut self, member: SymbolRef, base: &Value) -> Option<[SymbolRef; 2]> {
        let (world, rules) = (self.world, &self.semantics.overrides);
        let symbol = &world[member];
        let is_property = symbol.is_property && rules.members != Overridable::Methods;
        if symbol.kind != SymbolKind::Method && !is_property {
            return None;
        }
        self.begin_site();
        let extends = |&callable: &CallableIx| world[In(member.file, callable)].extends.is_some();
        let is_extension = rules.members == Overridable::MethodsPropertiesAndExtensions
            && symbol.callables.iter().any(extends);
        let name = if is_extension { &protocol::extension(&symbol.name) } else { &symbol.name };
        // In a dynamic language, a property may also take the place of a plain field.
        let want = match (is_property, symbol.is_property) {
            (true, _) => Want::Data,
            (_, true) if self.semantics.uses.typing.is_dynamic() => Want::Callable,
            _ => Want::Method,
        };
        let compares = |it: &OverrideCondition| matches!(it, OverrideCondition::SameParameters);
        let purpose = if rules.conditions.iter().any(compares) {
            Purpose::Like(member)
        } else {
            Purpose::All
        };
        let search = |this: &mut Self| this.declared_member(base, name, want, symbol.is_static);
        let Named::Symbols(found) = self.inquire(purpose, search).0? else { return None };
        let overridden = found.candidates.iter().find(|&candidate| {
            let inherited = &world[candidate.symbol];
            !inherited.is_sealed
                && rules.conditions.iter().all(|condition| match condition {
                    OverrideCondition::NotStatic => !symbol.is_static,
                    OverrideCondition::NotPrivate => inherited.visibility != Visibility::Private,
                    OverrideCondition::SameKind => inherited.is_property == is_property,
                    OverrideCondition::SameParameters => {
                        self.has_same_parameters(member, candidate)
                    }
                })
        });
        let overridden = overridden.filter(|it| it.symbol != member)?.symbol;
        Some([member, overridden].map(|it| match world[it].is_declaration {
            true => self.definitions(it).candidates[0].symbol,
            false => it,
        }))
    }
}
