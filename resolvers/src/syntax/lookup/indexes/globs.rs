//! Which of a scope's many wildcard imports can bring a name, as in a barrel of `export *` lines.

use std::sync::Arc;

use kg_languages::modules::{Access, In, Module, ScopeRef, module_around};
use kg_languages::semantics::{NameBinding, TypeGlob};
use kg_model::facts::Glob;
use kg_model::node_key;
use rustc_hash::FxHashMap;

use super::{Allowed, Recorded, with_plain_engine};
use crate::syntax::engine::Engine;
use crate::syntax::value::Value;

/// A scope gets an index if it has more globs than this.
const MAX_UNINDEXED_GLOBS: usize = 32;
/// A module remembers this many of the globs that lead to it. All later globs are assumed to.
const MAX_ROUTES: usize = 16;

/// Globs are given by their places in `globs`.
pub(super) struct GlobIndex {
    /// In the order in which they are searched.
    globs: Vec<Glob>,
    /// For each node, the first globs that lead to it.
    routes: Vec<Vec<usize>>,
    /// The nodes that bind a name, by its hash.
    binders: FxHashMap<i64, Vec<usize>>,
    /// The globs that lead to something whose names are not listed, such as a package.
    unlisted: Vec<usize>,
    /// The globs whose own source is no module, and so may be outside the project.
    non_modules: Vec<usize>,
}

/// What a glob takes names from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// `is_open` if the importer also sees what the module's private globs bring.
    Module {
        scope: ScopeRef,
        is_open: bool,
    },
    Variants(ScopeRef),
    Unlisted,
    Outside,
}

/// The nodes that a scope's globs lead to, directly or through further globs.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, usize>,
    successors: Vec<Vec<usize>>,
}

impl Engine<'_> {
    /// The globs of `scope` that may bring `name`, in the order in which they are searched.
    pub fn globs_bringing(
        &self,
        scope: ScopeRef,
        name: &str,
    ) -> impl Iterator<Item = Glob> + use<> {
        let (all, indexed) = match self.glob_index(scope) {
            Some(recorded) => {
                let places = recorded.index.places_for(name);
                (Vec::new(), Some(places.map(move |place| recorded.index.globs[place].clone())))
            }
            None => (self.globs_in_order(scope), None),
        };
        all.into_iter().chain(indexed.into_iter().flatten())
    }

    /// The globs of `scope` whose source may be outside the project.
    pub fn globs_that_may_leave(&self, scope: ScopeRef) -> Vec<Glob> {
        let Some(recorded) = self.glob_index(scope) else {
            return self.world.globs(scope).cloned().collect();
        };
        let GlobIndex { globs, non_modules, .. } = &recorded.index;
        non_modules.iter().map(|&place| globs[place].clone()).collect()
    }

    fn glob_index(&self, scope: ScopeRef) -> Option<Arc<Recorded<GlobIndex>>> {
        let (world, indexes) = (self.world, self.world.lookup_indexes);
        let is_worthwhile = world.facts(scope.0).globs.len() > MAX_UNINDEXED_GLOBS
            && self.allowed_indexes != Allowed::None
            && world.globs(scope).nth(MAX_UNINDEXED_GLOBS).is_some();
        let build =
            || with_plain_engine(world, scope.0, Allowed::None, |it| GlobIndex::new(it, scope));
        is_worthwhile.then(|| indexes.open(&indexes.globs, scope, build))
    }

    fn globs_in_order(&self, scope: ScopeRef) -> Vec<Glob> {
        let mut globs = Vec::from_iter(self.world.globs(scope).cloned());
        // The last `from a import *` assigns the name last.
        if self.semantics.names.binding == NameBinding::Assignment {
            globs.reverse();
        }
        globs.sort_by_key(|glob| self.world.is_inactive_at(scope.0, glob.line));
        globs
    }
}

impl GlobIndex {
    fn new(engine: &mut Engine<'_>, scope: ScopeRef) -> Self {
        let (world, globs) = (engine.world, engine.globs_in_order(scope));
        let mut graph = Graph::default();
        let starts = Vec::from_iter(globs.iter().map(|glob| graph.add(engine, scope, glob)));
        graph.complete(engine);

        let mut binders = FxHashMap::<_, Vec<_>>::default();
        let mut is_unlisted = vec![false; graph.nodes.len()];
        for (number, node) in graph.nodes.iter().enumerate() {
            is_unlisted[number] = *node == Node::Unlisted;
            let (Node::Module { scope, .. } | Node::Variants(scope)) = *node else { continue };
            for name in world.bindings_of(scope).map(|binding| &world[binding].name) {
                // An import without a name of its own is called after its module.
                is_unlisted[number] |= name.is_empty();
                binders.entry(node_key(name)).or_default().push(number);
            }
        }
        graph.spread_to_predecessors(&mut is_unlisted);
        let places = || 0..starts.len();
        let is_module = |place: &usize| matches!(graph.nodes[starts[*place]], Node::Module { .. });
        Self {
            routes: graph.routes(&starts),
            binders,
            unlisted: places().filter(|&place| is_unlisted[starts[place]]).collect(),
            non_modules: places().filter(|place| !is_module(place)).collect(),
            globs,
        }
    }

    fn places_for(&self, name: &str) -> impl Iterator<Item = usize> + use<> {
        let (mut places, mut rest) = (self.unlisted.clone(), self.globs.len());
        for &node in self.binders.get(&node_key(name)).into_iter().flatten() {
            places.extend(&self.routes[node]);
            if let Some(&last) = self.routes[node].get(MAX_ROUTES - 1) {
                rest = rest.min(last);
            }
        }
        places.retain(|&place| place < rest);
        places.sort_unstable();
        places.dedup();
        places.into_iter().chain(rest..self.globs.len())
    }
}

impl Graph {
    /// The number of the node that a glob of `scope` names.
    fn add(&mut self, engine: &mut Engine<'_>, scope: ScopeRef, glob: &Glob) -> usize {
        let world = engine.world;
        engine.begin_site();
        let node = match engine.glob_source(In(scope.0, glob.source)) {
            Value::Module(source @ (Module::File(_) | Module::Inline(_))) => {
                let importer = module_around(world.facts(scope.0), scope);
                let is_open = engine.modules.glob_access(importer, source, "") == Access::All;
                world.exports(source).map(|scope| Node::Module { scope, is_open })
            }
            source if source.is_outside() => Some(Node::Outside),
            Value::Class(ty) if engine.semantics.imports.type_glob == TypeGlob::Variants => {
                ty.symbol().and_then(|ty| world.members(ty)).map(Node::Variants)
            }
            _ => None,
        };
        let node = node.unwrap_or(Node::Unlisted);
        *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// Follows the globs of each module, and of those that this adds.
    fn complete(&mut self, engine: &mut Engine<'_>) {
        while let Some(&node) = self.nodes.get(self.successors.len()) {
            let mut successors = Vec::new();
            if let Node::Module { scope, is_open } = node {
                let globs = engine.world.globs(scope).filter(|glob| glob.reexported || is_open);
                successors.extend(globs.map(|glob| self.add(engine, scope, glob)));
            }
            self.successors.push(successors);
        }
    }

    fn spread_to_predecessors(&self, is_marked: &mut [bool]) {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (node, successors) in self.successors.iter().enumerate() {
            successors.iter().for_each(|&next| predecessors[next].push(node));
        }
        let mut pending = Vec::from_iter((0..is_marked.len()).filter(|&node| is_marked[node]));
        while let Some(node) = pending.pop() {
            let unmarked = |&&it: &&usize| !std::mem::replace(&mut is_marked[it], true);
            pending.extend(predecessors[node].iter().filter(unmarked));
        }
    }

    /// The walk may stop at a node that has all its routes, since the nodes behind it have them too.
    fn routes(&self, starts: &[usize]) -> Vec<Vec<usize>> {
        let mut routes = vec![Vec::new(); self.nodes.len()];
        for (place, &start) in starts.iter().enumerate() {
            let mut pending = vec![start];
            while let Some(node) = pending.pop() {
                if routes[node].len() < MAX_ROUTES && routes[node].last() != Some(&place) {
                    routes[node].push(place);
                    pending.extend(&self.successors[node]);
                }
            }
        }
        routes
    }
}
