//! `Route::resource('posts.comments', CommentController::class)`, which declares up to seven actions.

use kg_languages::php::naming::singular;
use kg_model::ReferenceKind;
use kg_resolvers::framework::{Code, ExprRef, Output, lists};
use rustc_hash::FxHashMap;

use super::{Action, Declaration, actions, spot_within};
use crate::php::spelling::{listed_texts, method};

/// Each action with its methods, whether its path names one item, and the end of its path.
const ACTIONS: &[(&str, &[&str], bool, &str)] = &[
    ("index", &["GET"], false, ""),
    ("create", &["GET"], false, "/create"),
    ("store", &["POST"], false, ""),
    ("show", &["GET"], true, ""),
    ("edit", &["GET"], true, "/edit"),
    ("update", &["PUT", "PATCH"], true, ""),
    ("destroy", &["DELETE"], true, ""),
];

#[derive(Default)]
struct Options {
    only: Option<Vec<String>>,
    except: Vec<String>,
    /// What replaces the resource's name in the names of all routes.
    base_name: Option<String>,
    name_prefix: String,
    names: FxHashMap<String, String>,
    parameters: FxHashMap<String, String>,
    is_shallow: bool,
    is_creatable: bool,
    is_destroyable: bool,
}

pub(super) fn link(code: &mut Code, declaration: &mut Declaration, out: &mut Output) {
    let call = declaration.call;
    let Some(first) = call.argument(0, "name") else { return };
    let (resources, array) = match call.argument(1, "controller") {
        _ if call.name.ends_with('s') => (code.entries(first), call.nth(1)),
        Some(controller) => (vec![(code.partial_text(first).into(), controller)], call.nth(2)),
        None => return,
    };
    let options = Options::of(code, declaration, array);
    for (whole, given) in resources {
        let class = actions::controller(code, given, &declaration.attributes);
        let (prefix, name) =
            whole.trim_matches('/').rsplit_once('/').unwrap_or(("", whole.trim_matches('/')));
        for &(action, methods, is_for_item, ending) in ACTIONS {
            if !options.has(call.name, action) {
                continue;
            }
            let handler = class.and_then(|it| method(code, it, action));
            if let Some(handler) = handler {
                out.reference(spot_within(code, given, call.at), handler, ReferenceKind::Value);
            }
            let last = name.rsplit('.').next().unwrap_or(name);
            let name = if options.is_shallow && is_for_item { last } else { name };
            let names_item = is_for_item && !call.name.ends_with("ingleton");
            let path = format!("{prefix}/{}{ending}", options.path(name, names_item));
            for &method in methods {
                let (path, name) = (path.clone(), options.name(name, action));
                let controller = class.map(|it| (it, action.to_owned()));
                let action = Action { method: method.into(), path, name, controller, handler };
                declaration.emit(code, action, out);
            }
        }
    }
}

impl Options {
    fn of(code: &mut Code, declaration: &mut Declaration, array: Option<ExprRef>) -> Self {
        let mut options = Self::default();
        for (key, value) in array.map(|it| code.entries(it)).unwrap_or_default() {
            match key.as_str() {
                "only" => options.only = Some(code.texts(value)),
                "except" => options.except = code.texts(value),
                "middleware" => declaration.attributes.middleware.extend(code.items(value)),
                key => options.set(code, key, value),
            }
        }
        for call in &declaration.options {
            match (call.name, &listed_texts(code, call)[..]) {
                ("only", actions) => options.only = Some(actions.to_vec()),
                ("except", actions) => options.except = actions.to_vec(),
                ("name", [action, name]) => _ = options.names.insert(action.clone(), name.clone()),
                ("parameter", [old, new]) => {
                    _ = options.parameters.insert(old.clone(), new.clone())
                }
                ("shallow", _) => options.is_shallow = true,
                ("creatable", _) => (options.is_creatable, options.is_destroyable) = (true, true),
                ("destroyable", _) => options.is_destroyable = true,
                (key, _) => call.nth(0).into_iter().for_each(|it| options.set(code, key, it)),
            }
        }
        options
    }

    fn set(&mut self, code: &mut Code, key: &str, value: ExprRef) {
        let entries = code.entries(value).into_iter();
        let texts = Vec::from_iter(entries.map(|(key, it)| (key.into(), code.partial_text(it))));
        match key {
            "names" if texts.is_empty() => self.base_name = Some(code.partial_text(value)),
            "names" => self.names.extend(texts),
            "parameters" => self.parameters.extend(texts),
            "as" => self.name_prefix = code.partial_text(value) + ".",
            _ => {}
        }
    }

    fn has(&self, declarer: &str, action: &str) -> bool {
        let is_listed = |actions: &Vec<String>| actions.iter().any(|it| it == action);
        let suits_singleton = match action {
            "index" => false,
            "create" | "store" => self.is_creatable,
            "destroy" => self.is_destroyable,
            _ => true,
        };
        // `only` replaces the list of an API's actions.
        let is_usual = !declarer.starts_with("api") || !lists("create edit", action);
        self.only.as_ref().map_or(is_usual, is_listed)
            && !is_listed(&self.except)
            && (suits_singleton || !declarer.ends_with("ingleton"))
    }

    /// `posts.comments` gives `posts/{post}/comments`, and `/{comment}` after it for one item.
    fn path(&self, name: &str, names_item: bool) -> String {
        let (mut segments, count) = (Vec::new(), name.split('.').count());
        for (place, part) in name.split('.').enumerate() {
            segments.push(part.to_owned());
            if names_item || place + 1 < count {
                let usual = || if part == "media" { "medium".into() } else { singular(part) };
                let parameter = self.parameters.get(part).cloned().unwrap_or_else(usual);
                segments.push(format!("{{{}}}", parameter.replace('-', "_")));
            }
        }
        segments.join("/")
    }

    fn name(&self, resource: &str, action: &str) -> String {
        let base = self.base_name.as_deref().unwrap_or(resource);
        let usual = || format!("{}{base}.{action}", self.name_prefix).trim_matches('.').to_owned();
        self.names.get(action).cloned().unwrap_or_else(usual)
    }
}
