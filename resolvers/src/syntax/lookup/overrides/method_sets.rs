//! Implicit interfaces: a type implements each interface whose methods it has.

use std::hash::{Hash, Hasher};

use kg_languages::modules::In;
use kg_model::facts::Meaning;
use kg_model::{HasherOfIds, Name, SymbolKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHasher};
use serde::{Deserialize, Serialize};

pub(in crate::syntax) use super::implementations::implementations;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::Value;

#[derive(Serialize, Deserialize)]
pub(in crate::syntax) struct MethodSet {
    pub(super) owner: SymbolRef,
    pub(super) methods: FxHashMap<Name, Method>,
    /// It embeds a type from outside, which may have any method.
    pub(super) is_open: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Method {
    pub symbol: SymbolRef,
    /// A hash of each parameter's type, then of the result's. `None` matches any type.
    pub shape: Vec<Option<u64>>,
}

pub(in crate::syntax) fn of(engine: &mut Engine<'_>, owner: SymbolRef) -> Option<MethodSet> {
    let world = engine.world;
    if world[owner].value.is_some() {
        return None;
    }
    let mut set = MethodSet { owner, methods: FxHashMap::default(), is_open: false };
    let instance = engine.own_instance(owner);
    let mut ancestry = engine.ancestry(&instance);
    // A type that is defined as another gets its fields, and not its methods.
    if world[owner].kind == SymbolKind::Type {
        ancestry.retain(|ancestor| {
            ancestor.symbol().is_some_and(|ty| ty == owner || world[ty].kind.is_interface())
        });
    }
    for ancestor in ancestry {
        let (Some(head), Some(ty)) = (ancestor.head(), ancestor.symbol()) else {
            set.is_open = true;
            continue;
        };
        let extensions = engine.extensions_of(Extended::Type(head.clone())).iter();
        for scope in world
            .members(ty)
            .into_iter()
            .chain(extensions.map(|&In(file, extension)| In(file, extension.members)))
        {
            for binding in world.bindings_of(scope) {
                let Meaning::Symbol(symbol) = world[binding].meaning else { continue };
                let symbol = SymbolRef { file: scope.0, symbol };
                if world[symbol].kind == SymbolKind::Method
                    && !set.methods.contains_key(&world[symbol].name)
                {
                    let types = engine
                        .parameter_types(symbol)
                        .into_iter()
                        .chain([engine.return_type(symbol)]);
                    set.methods.insert(
                        world[symbol].name.clone(),
                        Method { symbol, shape: types.map(|ty| fingerprint(&ty)).collect() },
                    );
                }
            }
        }
    }
    (!set.methods.is_empty()).then_some(set)
}

fn fingerprint(ty: &Value) -> Option<u64> {
    let mut hasher = HasherOfIds(FxHasher::default());
    let is_vague = ty.any(&mut |part| {
        std::mem::discriminant(part).hash(&mut hasher);
        part.head().hash(&mut hasher);
        matches!(
            part,
            Value::Unknown
                | Value::Opaque
                | Value::Unexplained(None)
                | Value::Parameter(_)
                | Value::Object(..)
        )
    });
    (!is_vague).then(|| hasher.finish())
}
