//! Implicit interfaces: a type implements each interface whose methods it has.

use std::hash::{Hash, Hasher};

use kg_languages::modules::In;
use kg_model::facts::Meaning;
use kg_model::{Edge, EdgeKind, Name, Rule, SymbolKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::{Deserialize, Serialize};

use crate::syntax::confidence;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::Value;
use crate::syntax::world::World;

#[derive(Serialize, Deserialize)]
pub(in crate::syntax) struct MethodSet {
    owner: SymbolRef,
    methods: FxHashMap<Name, Method>,
    /// It embeds a type from outside, which may have any method.
    is_open: bool,
}

#[derive(Serialize, Deserialize)]
struct Method {
    symbol: SymbolRef,
    /// A hash of each parameter's type, then of the result's. `None` matches any type.
    shape: Vec<Option<u64>>,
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

pub(in crate::syntax) fn implementations(world: &World<'_>, sets: &[MethodSet]) -> Vec<Edge> {
    let is_interface = |set: &&MethodSet| world[set.owner].kind.is_interface();
    let mut by_method = FxHashMap::<&str, Vec<&MethodSet>>::default();
    for set in sets.iter().filter(|set| !is_interface(set)) {
        set.methods.keys().for_each(|name| by_method.entry(name).or_default().push(set));
    }
    let (mut edges, mut linked) = (Vec::new(), FxHashSet::default());
    let mut add = |from: SymbolRef, to: SymbolRef, kind, rule| {
        if from != to && world.is_project(from) && world.is_project(to) && linked.insert((from, to))
        {
            let evidence = confidence::evidence(
                world.facts(from.file).language,
                Some(kind),
                rule,
                world[from].position,
            );
            edges.push(Edge { from, to, kind, evidence });
        }
    };
    for interface in sets.iter().filter(is_interface) {
        let mut wanted: Vec<_> = interface.methods.iter().collect();
        wanted.sort_by_key(|(name, _)| *name);
        let has_own = wanted.iter().any(|(_, method)| world.is_project(method.symbol));
        let holders = wanted
            .iter()
            .filter(|(_, method)| !has_own || world.is_project(method.symbol))
            .map(|(name, _)| by_method.get(name.as_str()).map_or(&[][..], Vec::as_slice));
        for &set in holders.min_by_key(|holders| holders.len()).unwrap_or_default() {
            let may_inherit = |(name, method): &&(&Name, &Method)| {
                set.is_open && !world.is_project(method.symbol) && !set.methods.contains_key(*name)
            };
            let pairs =
                wanted.iter().filter(|wanted| !may_inherit(wanted)).map(|&(name, wanted)| {
                    Some((
                        set.methods.get(name).filter(|own| satisfies(world, own, wanted))?.symbol,
                        wanted.symbol,
                    ))
                });
            let Some(pairs) = pairs.collect::<Option<Vec<_>>>() else { continue };
            // What an outside interface asks for is unknown, so a plain type may well lack it.
            let is_doubtful = interface.is_open && !set.is_open;
            let rule = if is_doubtful { Rule::Ambiguous } else { Rule::MethodSet };
            add(set.owner, interface.owner, EdgeKind::Implements, rule);
            pairs.into_iter().for_each(|(own, wanted)| add(own, wanted, EdgeKind::Overrides, rule));
        }
    }
    edges
}

fn satisfies(world: &World<'_>, own: &Method, wanted: &Method) -> bool {
    let folder = |method: &Method| {
        world.files.get(method.symbol.file.index()).map(|file| file.path.folder())
    };
    let is_visible =
        world[wanted.symbol].name.starts_with(char::is_uppercase) || folder(own) == folder(wanted);
    is_visible
        && own.shape.len() == wanted.shape.len()
        && own.shape.iter().zip(&wanted.shape).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

fn fingerprint(ty: &Value) -> Option<u64> {
    let mut hasher = FxHasher::default();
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
