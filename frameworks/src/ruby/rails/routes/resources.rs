//! The routes that `resources` and `resource` stand for.

use kg_languages::ruby::inflection::plural;
use kg_resolvers::framework::{Call, lists};

use super::mapper::{Mapper, action_of, given};
use super::scope::{Level, Resource, Scope};
use crate::ruby::rails::arguments::{all_texts, is_off, pairs};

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

impl<'w> Mapper<'_, '_, 'w> {
    pub fn resource(&mut self, call: &Call<'w>, name: String, block: &[Call<'w>], outer: &Scope) {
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
}
