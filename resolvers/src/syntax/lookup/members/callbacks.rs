//! What the untyped parameters of a closure hold, when it is handed to an object of the project.
//!
//! ```js
//! server.get("/", (request, reply) => reply.send());
//! ```
//!
//! The server keeps the closure in a table and calls it much later, so no argument can be followed
//! to `reply`. But it can only pass what its own code knows: itself, or a class or object that its
//! file imports. If just one of those fits the parameter's name and use, the parameter holds that.
//! Where a dependency is to call the closure, nothing of the project is considered.

use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{ExprRef, In, Module, standard_types};
use kg_languages::semantics::Want;
use kg_model::facts::{Expr, ExprIx, Meaning, Reference};
use kg_model::{FileIx, Name, Role, SymbolKind, SymbolRef};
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

/// The call that hands a closure over: `server.get("/", (request) => …)`, or
/// `server.route({ handler(request) {} })`.
struct Registration<'w> {
    receiver: ExprRef,
    method: &'w str,
    /// Which argument holds the closure.
    place: u32,
    /// The first argument, if that is a string.
    key: Option<&'w str>,
}

impl<'w> Engine<'w> {
    /// The project's member that the expression names, if its receiver comes from such a parameter.
    pub fn member_of_callback_parameter(&mut self, member: ExprRef) -> Option<SymbolRef> {
        let has_open_objects = self.world.facts(member.0).language.spec().dialect.has_open_objects;
        if !has_open_objects || !self.follows_arguments || self.passed.is_some() {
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
        let registration = Registration::of(world, parameter)?;
        let receiver = registration.receiver;
        let owner = match self.value(receiver) {
            Value::Unknown | Value::Opaque => self.callback_value(receiver),
            known => known.plain().clone(),
        };
        let homes = self.declaring_files(&owner);
        if homes.is_empty() {
            return None;
        }
        let mut nearby = Vec::new();
        for &home in &homes {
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
        } else if self.are_distinctive(&called) {
            let declares = |file| world.facts(file).symbols.iter().any(|it| it.name == called[0]);
            for of_file in nearby.chunk_by(|a, b| a.file == b.file) {
                if declares(of_file[0].file) {
                    fitting.extend(of_file.iter().filter_map(|&it| self.object_of(it)));
                }
            }
            fitting.push(owner.clone());
            fitting.retain(|it| self.has_methods(it, &called));
        }
        let only = fitting.pop()?;
        let mut files = homes;
        files.extend(nearby.iter().map(|it| it.file));
        files.dedup();
        let is_clear = fitting.iter().all(|it| *it == only);
        (is_clear && self.is_called_by_project(&registration, &owner, &files)).then_some(only)
    }

    /// An application's own router may only wrap a dependency's, which then supplies the arguments.
    fn is_called_by_project(
        &mut self,
        registration: &Registration<'_>,
        owner: &Value,
        files: &[FileIx],
    ) -> bool {
        let world = self.world;
        let method = self.member(owner, registration.method, Want::Value).first();
        if let Some(method) = method.filter(|&it| world.is_project(it)) {
            let place = registration.place;
            let work = |this: &mut Self| this.hands_on(method, place);
            return self.memoised(|memos| &mut memos.handed_on, (method, place), work)
                == Some(false);
        }
        // After `for (const verb of verbs) app[verb] = …`, an object has methods that nothing declares.
        let is_instance = owner.symbol().is_some_and(|it| !world[it].kind.is_data());
        if !is_instance && !self.is_open(owner) {
            return true;
        }
        // `server.on("client", …)` is inherited, but the project has the `this.emit("client", client)`.
        let Some(event) = registration.key else { return false };
        files.iter().any(|&file| {
            let events = self.memoised(|memos| &mut memos.events, file, |_| events(world, file));
            let is_sent =
                |(method, key): &(Name, Name)| key == event && method != registration.method;
            events.is_some_and(|it| it.iter().any(is_sent))
        })
    }

    /// Whether the method passes a parameter to a method of an unknown or outside object, as
    /// `get(path, handler) { this.app.get(path, handler); }` does.
    fn hands_on(&mut self, method: SymbolRef, place: u32) -> bool {
        let (file, facts) = (method.file, self.world.facts(method.file));
        let callable = self.world[method].callables.last().map(|&it| &facts[it]);
        let parameters = callable.map_or(&[][..], |it| &it.parameters);
        let Some(parameter) = parameters.get(place as usize).or(parameters.last()) else {
            return false;
        };
        let is_parameter = |&argument: &ExprIx| {
            let whole = match facts[argument] {
                Expr::Project { of, .. } => of,
                _ => argument,
            };
            matches!(&facts[whole], Expr::Name { name, .. } if *name == parameter.name)
        };
        facts.references.iter().filter(|it| it.from == method.symbol).any(|site| {
            let Expr::Call { callee, arguments, .. } = &facts[site.expr] else { return false };
            let Expr::Member { object, .. } = facts[*callee] else { return false };
            arguments.iter().any(is_parameter) && is_unlisted(&self.value(In(file, object)))
        })
    }

    /// Whether unrelated classes are unlikely to share these methods. A compound such as `addHook` is
    /// rare, unless it is a standard one such as `toString`.
    fn are_distinctive(&self, methods: &[&str]) -> bool {
        let standard = &standard_types(self.family).symbols;
        let is_rare = |name: &&str| {
            name.contains(char::is_uppercase)
                && standard.iter().all(|it| it.name.trim_start_matches('.') != *name)
        };
        methods.len() >= MIN_PLAIN_METHODS || methods.iter().any(is_rare)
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
        names.iter().all(|name| {
            let member = self.member(value, name, Want::Value);
            // A `register: null` is there to be filled in.
            member.first().is_some() || matches!(member, Named::Value(Value::Null))
        })
    }

    /// Whether the value has a base whose members are not known, such as Node's `ServerResponse`.
    fn is_open(&mut self, value: &Value) -> bool {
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

impl<'w> Registration<'w> {
    fn of(world: &World<'w>, In(file, parameter): ExprRef) -> Option<Self> {
        let facts = world.facts(file);
        let Expr::ParameterOf { function: mut part, .. } = facts[parameter] else { return None };
        while let Expr::Member { object: whole, .. } | Expr::Project { of: whole, .. } = facts[part]
        {
            part = whole;
        }
        let Expr::Expected { call, argument: place } = facts[part] else { return None };
        let Expr::Call { callee, arguments, .. } = &facts[call] else { return None };
        let Expr::Member { object, name: method, .. } = &facts[*callee] else { return None };
        let key = match &facts[*arguments.first()?] {
            Expr::Text { text, .. } => Some(text.as_str()),
            _ => None,
        };
        Some(Self { receiver: In(file, *object), method, place, key })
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

/// The method and the string of each call such as `this.emit("client", client)`.
fn events(world: &World<'_>, file: FileIx) -> Rc<[(Name, Name)]> {
    let facts = world.facts(file);
    let event = |site: &Reference| {
        let Expr::Call { callee, arguments, .. } = &facts[site.expr] else { return None };
        let [key, _, ..] = arguments[..] else { return None };
        match (&facts[*callee], &facts[key]) {
            (Expr::Member { name, .. }, Expr::Text { text, .. }) => {
                Some((name.clone(), text.clone()))
            }
            _ => None,
        }
    };
    facts.references.iter().filter_map(event).collect()
}

/// Whether nothing says which members the value has.
fn is_unlisted(value: &Value) -> bool {
    !value.is_known()
        || value.is_outside()
        || value.is_unexplained()
        || matches!(value.head(), Some(Head::Foreign(_)))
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
