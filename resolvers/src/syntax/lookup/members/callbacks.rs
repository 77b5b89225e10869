//! What the untyped parameters of a closure hold, when it is handed to an object of the project.
//!
//! ```js
//! server.get("/", (request, reply) => reply.send());
//! ```
//!
//! The server keeps the closure in a table and calls it much later, so no argument can be followed
//! to `reply`. But it can only pass what its own code knows: itself, or a class or object that its
//! file imports. If just one of those fits the parameter's name and use, the parameter holds that.
//! Where `server` comes from a dependency, nothing of the project is considered.

use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In, Module};
use kg_languages::semantics::Want;
use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileIx, Role, SymbolKind, SymbolRef};
use rustc_hash::FxHashMap;

use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Named, Value};
use crate::syntax::world::World;

/// How many imports may lie between the object's file and the class that it passes.
const MAX_IMPORT_STEPS: usize = 2;
/// Among more files than this, a class that fits may well do so by chance.
const MAX_NEARBY_FILES: usize = 64;
/// `res` is short for `Response`, but `r` could be short for anything.
const MIN_ABBREVIATION: usize = 3;
/// Many classes have both a `get` and a `set`, so it takes this many plain words to tell one.
const MIN_PLAIN_METHODS: usize = 3;

impl<'w> Engine<'w> {
    /// The project's member that the expression names, if its receiver comes from such a parameter.
    pub fn member_of_callback_parameter(&mut self, member: ExprRef) -> Option<SymbolRef> {
        let has_open_objects = self.world.facts(member.0).language.spec().dialect.has_open_objects;
        if !has_open_objects || self.passed.is_some() {
            return None;
        }
        let (Named::Symbols(found), _) = self.apart(|it| it.callback_member(member)) else {
            return None;
        };
        Some(found.candidates[0].symbol).filter(|&it| !found.is_union && self.world.is_project(it))
    }

    fn callback_member(&mut self, member: ExprRef) -> Named {
        let Expr::Member { object, ref name, .. } = self.world[member] else {
            return Named::Value(Value::Unknown);
        };
        let receiver = self.callback_value(In(member.0, object));
        self.member(&receiver, name, Want::Value)
    }

    /// The value of a parameter, or of a chain such as `reply.code(404)` that starts at one.
    fn callback_value(&mut self, at: ExprRef) -> Value {
        let name = self.world.facts(at.0).spelled_name(at.1).unwrap_or_default();
        let at = closure_parameter(self.world, at).unwrap_or(at);
        let evaluate = |this: &mut Self| match this.world[at] {
            Expr::Call { callee, .. } => {
                let method = this.callback_value(In(at.0, callee));
                let signature = this.signatures(&method).into_iter().next();
                signature.map_or(Value::Unknown, |it| this.result(&it, &it.substitution))
            }
            Expr::Member { .. } => {
                let member = this.callback_member(at);
                this.value_of(&member)
            }
            Expr::ParameterOf { .. } => this.passed_to_callback(at, name).unwrap_or(Value::Unknown),
            _ => Value::Unknown,
        };
        self.memoised(|memos| &mut memos.callback_parameters, at, evaluate)
            .unwrap_or(Value::Unknown)
    }

    fn passed_to_callback(&mut self, parameter: ExprRef, name: &str) -> Option<Value> {
        let world = self.world;
        let receiver = receiver_of_closure(world, parameter)?;
        let owner = match self.value(receiver) {
            Value::Unknown | Value::Opaque => self.callback_value(receiver),
            known => known.plain().clone(),
        };
        let homes = self.declaring_files(&owner);
        if homes.is_empty() {
            return None;
        }
        let mut nearby = Vec::new();
        for home in homes {
            let found = self.memoised(|memos| &mut memos.nearby, home, |it| it.nearby(home))?;
            nearby.extend(found.iter().copied());
        }
        let called = self.methods_called_on(parameter.1);

        let namesakes = nearby.iter().filter(|&&it| is_called_after(name, &world[it].name));
        let mut fitting = Vec::from_iter(namesakes.filter_map(|&it| self.object_of(it)));
        // In `server.register((server) => …)`, the parameter is called after the receiver.
        if world.facts(receiver.0).spelled_name(receiver.1) == Some(name) {
            fitting.push(owner.clone());
        }
        if !fitting.is_empty() {
            fitting.retain(|it| self.is_open(it) || self.has_methods(it, &called));
        } else if are_distinctive(&called) {
            let declares = |file| world.facts(file).symbols.iter().any(|it| it.name == called[0]);
            for of_file in nearby.chunk_by(|a, b| a.file == b.file) {
                if declares(of_file[0].file) {
                    fitting.extend(of_file.iter().filter_map(|&it| self.object_of(it)));
                }
            }
            fitting.push(owner);
            fitting.retain(|it| self.has_methods(it, &called));
        }
        let only = fitting.pop()?;
        fitting.iter().all(|it| *it == only).then_some(only)
    }

    /// The files outside tests that declare the value's class, or the value itself.
    fn declaring_files(&self, value: &Value) -> Vec<FileIx> {
        let file = match value.plain() {
            Value::All(parts) => {
                return parts.iter().flat_map(|it| self.declaring_files(it)).collect();
            }
            Value::Instance(Head::Symbol(class), _) => Some(class.file),
            Value::Object(scope, _) => Some(scope.0),
            Value::Function(signatures) => signatures.first().map(|it| it.callable.0),
            _ => None,
        };
        Vec::from_iter(file.filter(|&it| is_source(self.world, it)))
    }

    /// The exported classes, constructors and variables of `home` and of the files that it imports.
    fn nearby(&mut self, home: FileIx) -> Rc<[SymbolRef]> {
        let (world, mut files, mut done) = (self.world, vec![home], 0);
        for _ in 0..MAX_IMPORT_STEPS {
            let importers = files[done..].to_vec();
            done = files.len();
            for importer in importers {
                for import in &world.facts(importer).imports {
                    let file = self.imported_file(In(importer, import.source));
                    files.extend(file.filter(|it| is_source(world, *it) && !files.contains(it)));
                    if files.len() > MAX_NEARBY_FILES {
                        return Rc::default();
                    }
                }
            }
        }
        let may_be_passed = |&it: &SymbolRef| match world[it].kind {
            SymbolKind::Function => world[it].name.starts_with(char::is_uppercase),
            kind => matches!(kind, SymbolKind::Class | SymbolKind::Constant | SymbolKind::Variable),
        };
        let symbols = files.into_iter().flat_map(|file| world.symbols(file));
        symbols.filter(may_be_passed).filter(|&it| world[it].is_exported()).collect()
    }

    fn imported_file(&mut self, mut source: ExprRef) -> Option<FileIx> {
        while let Expr::Member { object, .. } = self.world[source] {
            source.1 = object;
        }
        match self.value(source) {
            Value::Module(Module::File(file)) => Some(file),
            _ => None,
        }
    }

    fn has_methods(&mut self, value: &Value, names: &[&str]) -> bool {
        names.iter().all(|name| self.member(value, name, Want::Value).first().is_some())
    }

    /// Whether the value has a base whose members are not known, such as Node's `ServerResponse`.
    fn is_open(&mut self, value: &Value) -> bool {
        let is_unlisted = |it: &Value| !it.is_known() || it.is_outside() || it.is_unexplained();
        self.ancestry(value).iter().any(is_unlisted)
    }

    fn methods_called_on(&self, parameter: ExprIx) -> Vec<&'w str> {
        let (world, file) = (self.world, self.file);
        let by_parameter = self.called_on_parameters.get_or_init(|| {
            let (facts, mut all) = (world.facts(file), FxHashMap::<_, Vec<_>>::default());
            for site in &facts.references {
                if let Expr::Call { callee, .. } = facts[site.expr]
                    && let Expr::Member { object, ref name, .. } = facts[callee]
                    && let Some(parameter) = closure_parameter(world, In(file, object))
                {
                    all.entry(parameter.1).or_default().push(name.as_str());
                }
            }
            for names in all.values_mut() {
                names.sort_unstable();
                names.dedup();
            }
            all
        });
        by_parameter.get(&parameter).cloned().unwrap_or_default()
    }
}

/// The [`Expr::ParameterOf`] that a name stands for.
fn closure_parameter(world: &World<'_>, In(file, name): ExprRef) -> Option<ExprRef> {
    let Expr::Name { name, scope, at } = &world[In(file, name)] else { return None };
    let scopes = std::iter::successors(Some(*scope), |&scope| world[In(file, scope)].parent);
    let mut bindings = scopes.flat_map(|scope| world.bindings(In(file, scope), name));
    let binding = bindings.find(|&it| (world[it].from..world[it].until).contains(at))?;
    let Meaning::Local(value) = world[binding].meaning else { return None };
    Some(In(file, value)).filter(|&it| matches!(world[it], Expr::ParameterOf { .. }))
}

/// The `server` of `server.get("/", (request) => …)` and of `server.route({ handler(request) {} })`.
fn receiver_of_closure(world: &World<'_>, In(file, parameter): ExprRef) -> Option<ExprRef> {
    let facts = world.facts(file);
    let Expr::ParameterOf { function: mut expected, .. } = facts[parameter] else { return None };
    while let Expr::Member { object: whole, .. } | Expr::Project { of: whole, .. } = facts[expected]
    {
        expected = whole;
    }
    let Expr::Expected { call, .. } = facts[expected] else { return None };
    let Expr::Call { callee, .. } = facts[call] else { return None };
    let Expr::Member { object, .. } = facts[callee] else { return None };
    Some(In(file, object))
}

fn is_source(world: &World<'_>, file: FileIx) -> bool {
    world.files.get(file.index()).is_some_and(|it| it.role != Role::Test)
}

/// Both `response` and `res` are called after `Response`, but not after `ResponseCache`.
fn is_called_after(parameter: &str, class: &str) -> bool {
    let is_one_word = !class.chars().skip(1).any(|it| it.is_uppercase() || it == '_');
    let length = match is_one_word && parameter.len() >= MIN_ABBREVIATION {
        true => parameter.len(),
        false => class.len(),
    };
    class.get(..length).is_some_and(|start| start.eq_ignore_ascii_case(parameter))
}

/// Whether unrelated classes are unlikely to share these methods. A compound such as `addHook` is rare.
fn are_distinctive(methods: &[&str]) -> bool {
    methods.len() >= MIN_PLAIN_METHODS || methods.iter().any(|it| it.contains(char::is_uppercase))
}
