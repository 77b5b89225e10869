//! Conventional routes, such as `{controller=Home}/{action=Index}/{id?}`, and the spelling of names in paths.

use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Call, Code, Provided, Provisions};

use super::controllers::Controller;
use crate::dotnet::{attributes, projects};

const DEFAULT_PATTERN: &str = "{controller=Home}/{action=Index}/{id?}";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls() {
        match call.name {
            "MapControllerRoute"
            | "MapAreaControllerRoute"
            | "MapDefaultControllerRoute"
            | "MapRoute"
            | "MapAreaRoute"
            | "UseMvcWithDefaultRoute" => {
                provisions.add("conventional route", call.at);
            }
            "RouteTokenTransformerConvention" => {
                let transformer = attributes::class_given_to(code, &call);
                let text = transformer.map(|it| code.symbol(it).name.clone()).unwrap_or_default();
                provisions.add("token transformer", Provided { text, ..call.at.into() });
            }
            _ => {}
        }
    }
}

/// Each path at which a pattern reaches an action that has no route of its own.
pub(super) fn paths(code: &mut Code, controller: &Controller, action: &str) -> Vec<String> {
    let patterns = projects::in_reach(code, code.provided("conventional route"));
    if patterns.is_empty() {
        return vec![format!("{UNKNOWN}/{}/{action}", controller.name)];
    }
    let area = controller.area.as_deref().unwrap_or_default();
    let values = [("area", area), ("controller", &controller.name), ("action", action)];
    let calls = Vec::from_iter(patterns.iter().filter_map(|it| code.call(it.expr?)));
    calls.iter().flat_map(|call| filled(code, call, values).unwrap_or_default()).collect()
}

/// What `[action]` becomes. A transformer is code that kg does not run, so its name has to say what it does.
pub(super) fn as_token(code: &Code, value: &str) -> String {
    let transformers = projects::in_reach(code, code.provided("token transformer"));
    transformers.first().map_or_else(|| value.to_owned(), |it| transformed(value, &it.text))
}

/// Paths ignore case, so a single word stays as it is.
fn transformed(value: &str, transformer: &str) -> String {
    let transformer = transformer.to_lowercase();
    let mut slug = String::new();
    for (letter, before) in value.chars().zip(" ".chars().chain(value.chars())) {
        slug.extend((letter.is_uppercase() && before.is_lowercase()).then_some('-'));
        slug.extend(letter.to_lowercase());
    }
    let is_slug = ["slug", "kebab", "hyphen", "dash"].iter().any(|it| transformer.contains(it));
    if is_slug && slug.contains('-') { slug } else { value.to_owned() }
}

/// The whole path, and then those that leave out its last parts because they have their defaults.
fn filled(code: &mut Code, call: &Call, values: [(&str, &str); 3]) -> Option<Vec<String>> {
    let has_area = call.name.contains("Area");
    let place = 1 + usize::from(has_area);
    let pattern = call.argument(place, "pattern").or(call.keyword("template"));
    let pattern = pattern.map_or(DEFAULT_PATTERN.to_owned(), |it| code.partial_text(it));
    let mut default_of = |key: &str| {
        let given = match key {
            "area" if has_area => call.argument(1, "areaName"),
            _ => code.entry(call.argument(place + 1, "defaults")?, key),
        };
        Some(code.partial_text(given?))
    };
    let (mut segments, mut unseen) = (Vec::new(), values.to_vec());
    for segment in pattern.trim_start_matches('~').split('/').filter(|it| !it.is_empty()) {
        let inside =
            segment.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or_default();
        let key = inside.split([':', '=', '?']).next().unwrap_or_default();
        let Some(at) = unseen.iter().position(|it| it.0.eq_ignore_ascii_case(key)) else {
            segments.push((
                segment.to_owned(),
                inside.ends_with('?') || inside.contains('='),
                false,
            ));
            continue;
        };
        let (key, value) = unseen.remove(at);
        if value.is_empty() {
            return None;
        }
        let default = inside.split_once('=').map(|it| it.1.to_owned()).or_else(|| default_of(key));
        segments.push((
            transformed(value, inside),
            default.is_some_and(|it| it.eq_ignore_ascii_case(value)),
            true,
        ));
    }
    let is_fixed_to = |&(key, value): &(&str, &str)| {
        default_of(key).unwrap_or_default().eq_ignore_ascii_case(value)
    };
    if !unseen.iter().all(is_fixed_to) {
        return None;
    }
    let joined =
        |all: &[(String, bool, bool)]| Vec::from_iter(all.iter().map(|it| it.0.as_str())).join("/");
    let mut paths = vec![joined(&segments)];
    while let Some((_, _, is_name)) = segments.pop_if(|it| it.1) {
        paths.extend(is_name.then(|| joined(&segments)));
    }
    Some(paths)
}
