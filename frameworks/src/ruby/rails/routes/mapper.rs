//! Follows the calls of a routes file as Rails runs them.

use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{FileIx, Name, RepoPath};
use kg_resolvers::framework::{Call, Code, ExprRef, In, lists};
use rustc_hash::FxHashMap;

use super::path::joined;
use super::scope::{Level, Scope};
use super::{Drawn, Target};
use crate::ruby::rails::arguments::{all_texts, constant_path, is_off};

/// How deep blocks, concerns and drawn files may nest.
const MAX_DEPTH: usize = 32;
/// How many calls one file may lead to, with its loops and concerns.
const MAX_CALLS: usize = 50_000;
/// The options of a scope that the routes inside it take as their own.
const INHERITED: &str = "action to via only except path_names param";
/// The routes of each `routes.draw do … end` in this file.
pub(super) fn drawn(code: &mut Code) -> Vec<Drawn> {
    let opens = |code: &Code, call: &Call| {
        let routes = call.receiver.and_then(|it| code.call(it)).filter(|it| it.name == "routes");
        routes.filter(|_| lists("draw append prepend", call.name)).map(|it| it.receiver)
    };
    if !code.calls().any(|it| opens(code, &it).is_some()) {
        return Vec::new();
    }
    let (calls, is_api) = (Vec::from_iter(code.calls()), is_api(code));
    let (drawn, concerns) = Default::default();
    let mut mapper = Mapper { code, drawn, concerns, is_api, depth: 0, budget: MAX_CALLS };
    for (at, call) in calls.iter().enumerate() {
        let Some(owner) = opens(mapper.code, call) else { continue };
        let owner = owner.and_then(|it| constant_path(mapper.code, it));
        let engine = owner.filter(|it| it.ends_with("Engine"));
        mapper.run(inside(call, &calls[at + 1..]), &Scope { engine, ..Scope::default() });
    }
    mapper.drawn
}

pub(super) struct Mapper<'c, 'e, 'w> {
    pub code: &'c mut Code<'e, 'w>,
    drawn: Vec<Drawn>,
    concerns: FxHashMap<String, Vec<Call<'w>>>,
    /// An API has no forms, so its resources lack `new` and `edit`.
    pub is_api: bool,
    depth: usize,
    budget: usize,
}

impl<'w> Mapper<'_, '_, 'w> {
    pub fn run(&mut self, mut calls: &[Call<'w>], scope: &Scope) {
        self.depth += 1;
        while let [call, later @ ..] = calls
            && self.depth < MAX_DEPTH
            && self.budget > 0
        {
            self.budget -= 1;
            let block = inside(call, later);
            self.statement(call, block, scope);
            calls = &later[block.len()..];
        }
        self.depth -= 1;
    }

    fn statement(&mut self, call: &Call<'w>, block: &[Call<'w>], scope: &Scope) {
        let names = |this: &mut Self| Vec::from_iter(this.names(call, scope));
        match (call.name, call.receiver) {
            ("each", Some(list)) => self.each(call, list, block, scope),
            (_, Some(_)) => self.run(block, scope),
            ("get" | "post" | "put" | "patch" | "delete" | "options" | "match" | "root", _) => {
                self.matched(call, scope);
            }
            ("resources" | "resource", _) => {
                names(self).into_iter().for_each(|it| self.resource(call, it, block, scope));
            }
            ("member" | "collection" | "new" | "nested", _) => {
                self.run(block, &scope.on(level(call.name)));
            }
            ("namespace", _) => {
                let name = names(self).join("/");
                let inner =
                    self.scoped(call, &scope.nested(), [Some(&name); 3].map(|it| it.cloned()));
                self.run(block, &inner);
            }
            ("scope" | "defaults" | "with_options", _) => {
                let path = Some(names(self).join("/")).filter(|it| !it.is_empty());
                let inner = self.scoped(call, scope, [path, None, None]);
                self.run(block, &inner);
            }
            ("controller", _) => {
                let controller = names(self).pop();
                self.run(block, &Scope { controller, ..scope.clone() });
            }
            ("shallow", _) => self.run(block, &Scope { is_shallow: true, ..scope.clone() }),
            ("concern", _) => {
                let name = names(self).pop().unwrap_or_default();
                self.concerns.insert(name, block.to_vec());
            }
            ("concerns", _) => call.positional().for_each(|it| self.use_concerns(it, scope)),
            ("draw", _) => {
                if let Some(file) = names(self).pop().and_then(|it| self.drawn_file(&it)) {
                    self.run(&Vec::from_iter(self.code.calls_in(file)), scope);
                }
            }
            ("mount", _) => _ = self.mount(call, scope),
            // These gems add routes by code that is not in the checkout.
            ("devise_for" | "use_doorkeeper", _) => {
                let path = self.option(call, "path", scope).or(names(self).pop());
                let path = joined(&path.unwrap_or("oauth".into()), '/', UNKNOWN);
                self.add(call, scope, ANY_METHOD, &path, String::new(), Target::Unknown);
            }
            _ => self.run(block, scope),
        }
    }

    /// `%w[about help].each { |page| get page }` has a route for each page.
    fn each(&mut self, call: &Call<'w>, list: ExprRef, block: &[Call<'w>], scope: &Scope) {
        let closure = call.nth(0).and_then(|it| self.code.callable(it));
        let variable = closure.and_then(|it| self.code.parameter(it, 0));
        let Some((variable, texts)) = variable.zip(all_texts(self.code, list)) else {
            return self.run(block, scope);
        };
        for text in texts {
            let mut inner = scope.clone();
            inner.variables.push((variable.clone(), text));
            self.run(block, &inner);
        }
    }

    /// The call's options override `defaults`, which are a path, a name and a module.
    fn scoped(&mut self, call: &Call, scope: &Scope, defaults: [Option<String>; 3]) -> Scope {
        let ([path, name, module], mut inner) = (defaults, scope.clone());
        let (path, name) =
            (self.option(call, "path", scope).or(path), self.option(call, "as", scope).or(name));
        let is_free = scope.level != Level::Nested || call.name == "namespace";
        let shallow_path =
            self.option(call, "shallow_path", scope).or(path.clone().filter(|_| is_free));
        let shallow_name =
            self.option(call, "shallow_prefix", scope).or(name.clone().filter(|_| is_free));
        inner.path = joined(&scope.path, '/', &path.unwrap_or_default());
        inner.name = joined(&scope.name, '_', &name.unwrap_or_default());
        inner.shallow_path = joined(&scope.shallow_path, '/', &shallow_path.unwrap_or_default());
        inner.shallow_name = joined(&scope.shallow_name, '_', &shallow_name.unwrap_or_default());
        inner.controller = self.option(call, "controller", scope).or(inner.controller);
        let inherited = call.keywords().map(|it| it.0).filter(|it| lists(INHERITED, it));
        inner.options.extend(inherited.filter_map(|it| Some((Name::from(it), call.keyword(it)?))));
        self.take_module(call, module, &mut inner);
        inner
    }

    /// Applies the options that a scope and a resource share.
    pub fn take_module(&mut self, call: &Call, default: Option<String>, scope: &mut Scope) {
        let module = self.option(call, "module", scope).or(default).unwrap_or_default();
        scope.module = joined(&scope.module, '/', &module);
        scope.is_shallow =
            call.keyword("shallow").map_or(scope.is_shallow, |it| !is_off(self.code, it));
    }

    pub fn use_concerns(&mut self, names: ExprRef, scope: &Scope) {
        for name in self.code.texts(names) {
            let block = self.concerns.get(&name).cloned().unwrap_or_default();
            self.run(&block, scope);
        }
    }

    pub fn add(
        &mut self,
        call: &Call,
        scope: &Scope,
        method: &str,
        path: &str,
        name: String,
        target: Target,
    ) {
        self.drawn.push(Drawn {
            engine: scope.engine.clone(),
            method: method.to_ascii_uppercase(),
            path: format!("/{}", joined(&scope.path, '/', path)),
            name,
            at: self.code.spot(call.at),
            target,
        });
    }

    /// `draw :admin` runs `config/routes/admin.rb`.
    fn drawn_file(&self, name: &str) -> Option<FileIx> {
        self.code.file_at(&self.code.path().folder().join(&format!("routes/{name}.rb"))?)
    }

    /// The texts of the arguments before the options and the block.
    fn names(&mut self, call: &Call, scope: &Scope) -> Vec<String> {
        let is_block = |code: &Code, at| matches!(code.expr(at), Expr::Function(_));
        let given = Vec::from_iter(call.positional().filter(|&it| !is_block(self.code, it)));
        given.into_iter().map(|it| self.text(it, scope)).collect()
    }

    /// One that is `nil` is empty.
    pub fn option(&mut self, call: &Call, key: &str, scope: &Scope) -> Option<String> {
        let value = given(call, key, scope)?;
        Some(if is_off(self.code, value) { String::new() } else { self.text(value, scope) })
    }

    pub fn text(&mut self, at: ExprRef, scope: &Scope) -> String {
        let parts = match self.code.expr(at) {
            Expr::Template(parts) => Vec::from_iter(parts.iter().map(|&it| In(at.0, it))),
            _ => vec![at],
        };
        let text = |part| {
            let identity = self.code.identity(part);
            let variable = scope.variables.iter().rfind(|it| it.0 == identity);
            variable.map_or_else(|| self.code.partial_text(part), |it| it.1.clone())
        };
        parts.into_iter().map(text).collect()
    }
}

/// An option of the call, or one that it inherits.
pub(super) fn given(call: &Call, key: &str, scope: &Scope) -> Option<ExprRef> {
    call.keyword(key).or_else(|| Some(scope.options.iter().rfind(|it| it.0 == key)?.1))
}

pub(super) fn action_of(
    scope: &Scope,
    controller: Option<String>,
    action: Option<String>,
) -> Target {
    let controller = controller.map(|it| match it.strip_prefix('/') {
        Some(absolute) => absolute.to_owned(),
        None => joined(&scope.module, '/', &it),
    });
    match (controller, action) {
        (Some(controller), Some(action)) => Target::Action { controller, action },
        _ => Target::Unknown,
    }
}

pub(super) fn level(name: &str) -> Level {
    match name {
        "member" => Level::Member,
        "collection" => Level::Collection,
        "new" => Level::New,
        _ => Level::Nested,
    }
}

/// Those of the calls after `call` that stand in its arguments or its block.
fn inside<'c, 'w>(call: &Call, later: &'c [Call<'w>]) -> &'c [Call<'w>] {
    &later[..later.iter().take_while(|it| call.encloses(it.at)).count()]
}

fn is_api(code: &Code) -> bool {
    let path: Option<RepoPath> = code.path().folder().join("application.rb");
    let file = path.and_then(|it| code.file_at(&it));
    file.is_some_and(|file| code.calls_in(file).any(|it| it.name == "api_only="))
}
