//! The routes that are stated one at a time: `get`, `match`, `root` and `mount`.

use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_resolvers::framework::{Call, ExprRef};

use super::Target;
use super::mapper::{Mapper, action_of, given, level};
use super::scope::{Level, Scope};
use crate::ruby::rails::arguments::{all_texts, is_off, is_symbol, pair};

impl<'w> Mapper<'_, '_, 'w> {
    /// `get "path" => "controller#action"`, `post :preview, on: :member` and their like.
    pub fn matched(&mut self, call: &Call<'w>, outer: &Scope) {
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
        let path = match self.option(call, "path", scope).filter(|_| is_symbol(self.code, written))
        {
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

    pub fn mount(&mut self, call: &Call, scope: &Scope) -> Option<()> {
        let first = call.nth(0)?;
        let (mounted, at) = pair(self.code, first).or(Some(first).zip(call.keyword("at")))?;
        let path = self.text(at, scope);
        self.add(call, scope, ANY_METHOD, &path, String::new(), Target::Mounted(mounted));
        Some(())
    }
}
