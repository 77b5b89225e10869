//! Follows the calls of a routes file as Rails runs them.

use kg_languages::ruby::inflection::plural;
use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_model::{FileIx, Name, RepoPath};
use kg_resolvers::framework::{Call, Code, ExprRef, In, lists};
use rustc_hash::FxHashMap;

use super::path::joined;
use super::scope::{Level, Resource, Scope};
use super::{Drawn, Target};
use crate::ruby::rails::arguments::{all_texts, constant_path, is_off, is_symbol, pair, pairs};

/// How deep blocks, concerns and drawn files may nest.
const MAX_DEPTH: usize = 32;
/// How many calls one file may lead to, with its loops and concerns.
const MAX_CALLS: usize = 50_000;
/// The options of a scope that the routes inside it take as their own.
const INHERITED: &str = "action to via only except path_names param";
/// Each action of a resource: its name, its method and its level.
const ACTIONS: &[(&str, &str, Level)] = &[
    ("index", "GET", Level::Collection),
    ("create", "POST", Level::Collection),
    ("new", "GET", Level::New),
    ("edit", "GET", Level::Member),
    ("show", "GET", Level::Member),
    ("update", "PATCH", Level::Member),
    ("update", "PUT", Level::Member),
    ("destroy", "DELETE", Level::Member),
];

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

struct Mapper<'c, 'e, 'w> {
    code: &'c mut Code<'e, 'w>,
    drawn: Vec<Drawn>,
    concerns: FxHashMap<String, Vec<Call<'w>>>,
    /// An API has no forms, so its resources lack `new` and `edit`.
    is_api: bool,
    depth: usize,
    budget: usize,
}

impl<'w> Mapper<'_, '_, 'w> {
    fn run(&mut self, mut calls: &[Call<'w>], scope: &Scope) {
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
    fn take_module(&mut self, call: &Call, default: Option<String>, scope: &mut Scope) {
        let module = self.option(call, "module", scope).or(default).unwrap_or_default();
        scope.module = joined(&scope.module, '/', &module);
        scope.is_shallow =
            call.keyword("shallow").map_or(scope.is_shallow, |it| !is_off(self.code, it));
    }

    fn resource(&mut self, call: &Call<'w>, name: String, block: &[Call<'w>], outer: &Scope) {
        let is_shallow =
            outer.is_shallow || call.keyword("shallow").is_some_and(|it| !is_off(self.code, it));
        let mut scope = Scope { is_shallow, ..outer.clone() }.nested();
        self.take_module(call, None, &mut scope);
        scope.options.extend(call.keyword("path_names").map(|it| ("path_names".into(), it)));
        let is_singleton = call.name == "resource";
        let controller = if is_singleton { plural(&name) } else { name.clone() };
        scope.controller = self.option(call, "controller", outer).or(Some(controller));
        scope.resource = Some(Resource {
            path: self.option(call, "path", outer).unwrap_or(name.clone()),
            parameter: self.option(call, "param", outer).unwrap_or("id".into()),
            name: self.option(call, "as", outer).unwrap_or(name),
            is_singleton,
        });
        scope.is_in_shallow_resource |= scope.is_shallow && !is_singleton;
        scope.level = Level::Resource;
        self.run(block, &scope);
        call.keyword("concerns").into_iter().for_each(|it| self.use_concerns(it, &scope));
        let has_own = call.keyword("only").or(call.keyword("except")).is_some();
        let [only, except] = ["only", "except"].map(|key| {
            let given = if has_own { call.keyword(key) } else { given(call, key, outer) };
            all_texts(self.code, given?)
        });
        for &(action, method, level) in ACTIONS {
            let has = |list: &Vec<String>| list.iter().any(|it| it == action);
            let is_default =
                !(is_singleton && action == "index" || self.is_api && lists("new edit", action));
            if only.as_ref().map_or(is_default, has) && !except.as_ref().is_some_and(has) {
                let mut inner = scope.on(level);
                let mut own = if action == "edit" { action } else { "" }.to_owned();
                let name = inner.route_name(&own);
                if let Some(renamed) = self.path_name(&scope, action) {
                    inner.path =
                        if action == "new" { scope.on(Level::Collection).path } else { inner.path };
                    own = renamed;
                }
                let target = action_of(&inner, inner.controller.clone(), Some(action.into()));
                self.add(call, &inner, method, &own, name, target);
            }
        }
    }

    /// What `path_names: { new: "make" }` calls the action.
    fn path_name(&mut self, scope: &Scope, action: &str) -> Option<String> {
        let names = scope.options.iter().rfind(|it| it.0 == "path_names")?.1;
        let (.., value) = pairs(self.code, names).into_iter().find(|it| it.0 == action)?;
        self.code.text(value)
    }

    fn use_concerns(&mut self, names: ExprRef, scope: &Scope) {
        for name in self.code.texts(names) {
            let block = self.concerns.get(&name).cloned().unwrap_or_default();
            self.run(&block, scope);
        }
    }

    /// `get "path" => "controller#action"`, `post :preview, on: :member` and their like.
    fn matched(&mut self, call: &Call<'w>, outer: &Scope) {
        let is_root = call.name == "root";
        let scope = &match (self.option(call, "on", outer), &outer.resource) {
            (Some(on), _) => outer.on(level(&on)),
            (None, Some(resource)) if outer.level == Level::Resource => {
                let own = if is_root { Level::Collection } else { Level::Member };
                outer.on(if resource.is_singleton || is_root { own } else { Level::Nested })
            }
            _ => outer.clone(),
        };
        let methods = match call.name {
            "match" => given(call, "via", scope).and_then(|it| all_texts(self.code, it)),
            "root" => Some(vec!["get".into()]),
            method => Some(vec![method.into()]),
        };
        let methods = methods.unwrap_or(vec!["all".into()]);
        let Some(first) =
            call.nth(0).or(call.keyword("to").filter(|_| is_root)).or(call.keyword("action"))
        else {
            return;
        };
        let (written, to) = match pair(self.code, first) {
            Some((path, to)) => (path, Some(to)),
            None if is_root => (first, Some(first)),
            None => (first, given(call, "to", scope)),
        };
        let text = if is_root { String::new() } else { self.text(written, scope) };
        let is_word =
            !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_-/".contains(it));
        let is_canonical = scope.is_canonical(&text);
        let path = match self.option(call, "path", scope) {
            Some(path) => path,
            None if is_canonical && is_symbol(self.code, written) => String::new(),
            None => text.clone(),
        };
        let name = match self.option(call, "as", scope) {
            Some(own)
                if own.is_empty() && call.keyword("as").is_some_and(|it| is_off(self.code, it)) =>
            {
                own
            }
            Some(own) => scope.route_name(&own),
            None if is_root => scope.route_name("root"),
            None if is_word => scope.route_name(if is_canonical { "" } else { &text }),
            None => String::new(),
        };
        let mut inner = scope.clone();
        self.take_module(call, None, &mut inner);
        let target = self.target(call, to, if is_word { &text } else { "" }, &inner);
        for method in methods {
            let method = if method == "all" { ANY_METHOD } else { &method };
            self.add(call, scope, method, &path, name.clone(), target.clone());
        }
    }

    /// `word` is the path, if that is plain enough to name the action.
    fn target(&mut self, call: &Call, to: Option<ExprRef>, word: &str, scope: &Scope) -> Target {
        let defaults = call.keyword("defaults");
        let [mut controller, mut action] = ["controller", "action"].map(|key| {
            let default = defaults.and_then(|it| self.code.entry(it, key));
            self.option(call, key, scope).or_else(|| self.code.text(default?))
        });
        let word = word.replace('-', "_");
        match to.map(|it| (it, self.text(it, scope))) {
            Some((to, text)) if text == UNKNOWN => return Target::Application(to),
            Some((_, ref text)) if let Some((before, after)) = text.split_once('#') => {
                controller = Some(before.to_owned()).filter(|it| !it.is_empty()).or(controller);
                action = Some(after.to_owned());
            }
            Some((to, text)) if is_symbol(self.code, to) => action = Some(text),
            Some((_, text)) => controller = Some(text),
            None if action.is_none()
                && let Some((before, after)) = word.trim_matches('/').rsplit_once('/') =>
            {
                (controller, action) = (Some(before.to_owned()), Some(after.to_owned()));
            }
            None => {}
        }
        let action = action.or(Some(word).filter(|it| !it.is_empty() && !it.contains('/')));
        action_of(scope, controller.or(scope.controller.clone()), action)
    }

    fn mount(&mut self, call: &Call, scope: &Scope) -> Option<()> {
        let first = call.nth(0)?;
        let (mounted, at) = pair(self.code, first).or(Some(first).zip(call.keyword("at")))?;
        let path = self.text(at, scope);
        self.add(call, scope, ANY_METHOD, &path, String::new(), Target::Mounted(mounted));
        Some(())
    }

    fn add(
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
    fn option(&mut self, call: &Call, key: &str, scope: &Scope) -> Option<String> {
        let value = given(call, key, scope)?;
        Some(if is_off(self.code, value) { String::new() } else { self.text(value, scope) })
    }

    fn text(&mut self, at: ExprRef, scope: &Scope) -> String {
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
fn given(call: &Call, key: &str, scope: &Scope) -> Option<ExprRef> {
    call.keyword(key).or_else(|| Some(scope.options.iter().rfind(|it| it.0 == key)?.1))
}

fn action_of(scope: &Scope, controller: Option<String>, action: Option<String>) -> Target {
    let controller = controller.map(|it| match it.strip_prefix('/') {
        Some(absolute) => absolute.to_owned(),
        None => joined(&scope.module, '/', &it),
    });
    match (controller, action) {
        (Some(controller), Some(action)) => Target::Action { controller, action },
        _ => Target::Unknown,
    }
}

fn level(name: &str) -> Level {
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
