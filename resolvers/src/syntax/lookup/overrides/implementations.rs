//! The edges from each type to the implicit interfaces whose methods it has.

use kg_model::{Edge, EdgeKind, Family, FileIx, Name, RepoPath, Role, Rule, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::look_alikes::Packages;
use super::method_sets::{Method, MethodSet};
use crate::syntax::confidence;
use crate::syntax::world::World;

/// Each pair of a type and an interface gets an edge, unless there are more than this many equal
/// interfaces and more than this many types that implement them.
const MAX_LOOK_ALIKES: usize = 48;

/// What a method is called, and the folder that it must be in if it is not exported.
type MethodName<'s> = (&'s str, Option<RepoPath>);

/// The hashes of the types of a method's parameters and result.
type Shape<'s> = &'s [Option<u64>];

/// All that decides which types implement an interface.
#[derive(PartialEq, Eq, Hash)]
struct Requirements<'s> {
    family: Family,
    /// Each with its shape, and whether the project declares it.
    methods: Vec<(MethodName<'s>, Shape<'s>, bool)>,
    is_open: bool,
}

/// The interfaces with the same requirements, and the types that meet them.
struct Group<'s> {
    interfaces: Vec<&'s MethodSet>,
    types: Vec<&'s MethodSet>,
}

/// The types that have a method, by their places in `types`.
#[derive(Default)]
struct Holders<'s> {
    types: Vec<&'s MethodSet>,
    by_name: FxHashMap<&'s str, Vec<usize>>,
    /// The shape is `None` for the methods that have a type that is not known.
    by_shape: FxHashMap<(MethodName<'s>, Option<Shape<'s>>), Vec<usize>>,
}

struct Edges<'w> {
    world: &'w World<'w>,
    edges: Vec<Edge>,
    linked: FxHashSet<(SymbolRef, SymbolRef)>,
}

pub(in crate::syntax) fn implementations(world: &World<'_>, sets: &[&MethodSet]) -> Vec<Edge> {
    let (interfaces, types): (Vec<_>, _) =
        sets.iter().copied().partition(|set| world[set.owner].kind.is_interface());
    let holders = Holders::new(world, types);
    let (mut groups, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut group_of = Vec::new();
    for &interface in &interfaces {
        let number = *numbers.entry(Requirements::of(world, interface)).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Group { interfaces: Vec::new(), types: holders.meeting(world, interface) });
        }
        groups[number].interfaces.push(interface);
        group_of.push(number);
    }

    let mut edges = Edges { world, edges: Vec::new(), linked: FxHashSet::default() };
    let is_large = |group: &&Group| group.interfaces.len().min(group.types.len()) > MAX_LOOK_ALIKES;
    for (interface, number) in interfaces.into_iter().zip(group_of) {
        let group = Some(&groups[number]).filter(|it| !is_large(it));
        group.into_iter().flat_map(|it| &it.types).for_each(|ty| edges.add_pair(ty, interface));
    }
    let mut packages = FxHashMap::default();
    for group in groups.iter().filter(is_large) {
        let family = world.facts(group.interfaces[0].owner.file).language.family();
        edges.add_group(
            group,
            packages.entry(family).or_insert_with(|| Packages::new(world, family)),
        );
    }
    edges.edges
}

impl<'s> Requirements<'s> {
    fn of(world: &World<'_>, interface: &'s MethodSet) -> Self {
        let methods = sorted_methods(interface).into_iter().map(|(name, method)| {
            (method_name(world, name, method), &method.shape[..], world.is_project(method.symbol))
        });
        let family = world.facts(interface.owner.file).language.family();
        Self { family, methods: methods.collect(), is_open: interface.is_open }
    }
}

impl<'s> Holders<'s> {
    fn new(world: &World<'_>, types: Vec<&'s MethodSet>) -> Self {
        let mut holders = Self::default();
        for (place, set) in types.iter().enumerate() {
            for (name, method) in &set.methods {
                holders.by_name.entry(name).or_default().push(place);
                let key = (method_name(world, name, method), known_shape(method));
                holders.by_shape.entry(key).or_default().push(place);
            }
        }
        Self { types, ..holders }
    }

    /// The types that implement `interface`. Only the holders of its rarest method are tried.
    fn meeting(&self, world: &World<'_>, interface: &'s MethodSet) -> Vec<&'s MethodSet> {
        let wanted = sorted_methods(interface);
        let has_own = wanted.iter().any(|(_, method)| world.is_project(method.symbol));
        let required = wanted.iter().filter(|(_, it)| !has_own || world.is_project(it.symbol));
        let holders = required.map(|&(name, method)| match known_shape(method) {
            Some(shape) if has_own => [Some(shape), None]
                .map(|shape| self.by_shape.get(&(method_name(world, name, method), shape))),
            _ => [self.by_name.get(name.as_str()), None],
        });
        let rarest = holders.min_by_key(|it| it.iter().flatten().map(|it| it.len()).sum::<usize>());
        let mut places = Vec::from_iter(rarest.into_iter().flatten().flatten().flatten().copied());
        places.sort_unstable();
        let types = places.into_iter().map(|place| self.types[place]);
        types.filter(|ty| overrides(world, ty, &wanted).is_some()).collect()
    }
}

impl Edges<'_> {
    /// Every type implements one of the interfaces, which stands for them all. That one possibly
    /// implements each of the others, so a call through any of them still leads to every type.
    fn add_group(&mut self, Group { interfaces, types }: &Group<'_>, packages: &Packages) {
        let files =
            |sets: &[&MethodSet]| Vec::<FileIx>::from_iter(sets.iter().map(|it| it.owner.file));
        for (interface, ty) in packages.nearest_pairs(&files(interfaces), &files(types)) {
            self.add_pair(types[ty], interfaces[interface]);
        }
        let is_source =
            |it: &&&MethodSet| self.world.files[it.owner.file.index()].role == Role::Src;
        let representative = interfaces.iter().find(is_source).unwrap_or(&interfaces[0]);
        types.iter().for_each(|ty| self.add_pair(ty, representative));
        interfaces.iter().for_each(|it| self.add_by(representative, it, Rule::Ambiguous));
    }

    fn add_pair(&mut self, ty: &MethodSet, interface: &MethodSet) {
        // What an outside interface asks for is unknown, so a plain type may well lack it.
        let is_doubtful = interface.is_open && !ty.is_open;
        self.add_by(ty, interface, if is_doubtful { Rule::Ambiguous } else { Rule::MethodSet });
    }

    fn add_by(&mut self, ty: &MethodSet, interface: &MethodSet, rule: Rule) {
        self.add(ty.owner, interface.owner, EdgeKind::Implements, rule);
        for (own, wanted) in
            overrides(self.world, ty, &sorted_methods(interface)).unwrap_or_default()
        {
            self.add(own, wanted, EdgeKind::Overrides, rule);
        }
    }

    fn add(&mut self, from: SymbolRef, to: SymbolRef, kind: EdgeKind, rule: Rule) {
        let world = self.world;
        let is_inside = world.is_project(from) && world.is_project(to);
        if from != to && is_inside && self.linked.insert((from, to)) {
            let language = world.facts(from.file).language;
            let evidence = confidence::evidence(language, Some(kind), rule, world[from].position);
            self.edges.push(Edge { from, to, kind, evidence });
        }
    }
}

/// The method of `ty` for each wanted one, if it has them all.
fn overrides(
    world: &World<'_>,
    ty: &MethodSet,
    wanted: &[(&Name, &Method)],
) -> Option<Vec<(SymbolRef, SymbolRef)>> {
    let may_inherit = |(name, method): &&(&Name, &Method)| {
        ty.is_open && !world.is_project(method.symbol) && !ty.methods.contains_key(*name)
    };
    let pairs = wanted.iter().filter(|it| !may_inherit(it)).map(|&(name, wanted)| {
        let own = ty.methods.get(name)?;
        let types = || own.shape.iter().zip(&wanted.shape);
        let satisfies = own.shape.len() == wanted.shape.len()
            && types().all(|(a, b)| a.is_none() || b.is_none() || a == b)
            && method_name(world, name, own) == method_name(world, name, wanted);
        satisfies.then_some((own.symbol, wanted.symbol))
    });
    pairs.collect()
}

fn sorted_methods(set: &MethodSet) -> Vec<(&Name, &Method)> {
    let mut methods = Vec::from_iter(&set.methods);
    methods.sort_by_key(|(name, _)| *name);
    methods
}

fn method_name<'s>(world: &World<'_>, name: &'s str, method: &Method) -> MethodName<'s> {
    let file = world.files.get(method.symbol.file.index());
    (name, file.filter(|_| !name.starts_with(char::is_uppercase)).map(|file| file.path.folder()))
}

fn known_shape(method: &Method) -> Option<Shape<'_>> {
    Some(&method.shape[..]).filter(|shape| !shape.contains(&None))
}
