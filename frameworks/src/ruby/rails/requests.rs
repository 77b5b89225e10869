//! What leads to a route: helpers such as `story_path`, links, forms, redirects and tests.

use kg_languages::ruby::inflection::snake_case;
use kg_model::facts::Expr;
use kg_model::routes::{PathPattern, UNKNOWN, Url};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Address, Call, Code, ExprRef, In, Output, Request, lists};
use rustc_hash::FxHashSet;

use super::arguments::word;
use super::classes::{class_named, instance_method, methods_named};

/// What has the helpers of routes, besides controllers, views and classes that include them.
const HELPER_HOLDERS: &str = "url_helpers helpers main_app view_context routes h";

/// What Rails' own helpers that end in `_path` or `_url` start with.
const OTHER_HELPERS: &str =
    "rails_* *polymorphic asset image video audio font javascript stylesheet current";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let (mut consumed, mut described) = (FxHashSet::default(), None);
    // A test may draw routes of its own, with the same verbs.
    let is_test = code.role() == Role::Test && code.path().file_name() != "routes.rb";
    for call in code.calls() {
        if call.name == "describe" || call.name == "tests" {
            described = call.nth(0).and_then(|it| code.target(it)).or(described);
        }
        if let Some(name) = route_named_by(code, &call).filter(|_| !consumed.contains(&call.at)) {
            if is_route(code, name) {
                out.request(Request::new(None, Address::Name(name.into()), code.spot(call.at)));
            }
        } else if let Some((method, address)) = requested(code, &call, is_test) {
            consumed.insert(address);
            request(code, &call, method, address, described, out);
        }
    }
}

pub(super) fn is_test_verb(name: &str) -> bool {
    matches!(name, "get" | "post" | "put" | "patch" | "delete" | "head")
}

/// The method, if it is known, and the argument that says where the request goes.
fn requested<'w>(
    code: &mut Code<'_, 'w>,
    call: &Call<'w>,
    is_test: bool,
) -> Option<(Option<&'w str>, ExprRef)> {
    if call.receiver.is_some() {
        return None;
    }
    let has_block =
        |code: &Code| call.positional().any(|it| matches!(code.expr(it), Expr::Function(_)));
    let (default, address) = match call.name {
        "visit" if is_test => (Some("get"), call.nth(0)?),
        name if is_test && is_test_verb(name) => return Some((Some(name), call.nth(0)?)),
        "redirect_to" if !is_test => (Some("get"), call.nth(0)?),
        "link_to" => (Some("get"), call.nth(usize::from(!has_block(code)))?),
        "button_to" => (Some("post"), call.nth(usize::from(!has_block(code)))?),
        "form_tag" => (Some("post"), call.nth(0)?),
        // A form for a record creates or updates it.
        "form_with" => (call.keyword("model").is_none().then_some("post"), call.keyword("url")?),
        _ => return None,
    };
    let hashes = Vec::from_iter(
        call.positional()
            .chain(call.keyword("data"))
            .filter(|&it| matches!(code.expr(it), Expr::Instance(_))),
    );
    let mut entries = hashes.into_iter().flat_map(|it| code.entries(it));
    let method =
        call.keyword("method").or_else(|| Some(entries.find(|it| it.0.ends_with("method"))?.1));
    drop(entries);
    Some((method.map_or(default, |it| word(code, it)), address))
}

fn request(
    code: &mut Code,
    call: &Call,
    method: Option<&str>,
    address: ExprRef,
    described: Option<SymbolRef>,
    out: &mut Output,
) -> Option<()> {
    let (at, is_verb) = (code.spot(call.at), is_test_verb(call.name) || call.name == "visit");
    let value = code.follow(address);
    let helper = code.call(address).or(code.call(value));
    if let Some(name) = helper.and_then(|it| route_named_by(code, &it)) {
        // A helper that no route has is worth listing, unless a gem may have added its route.
        let is_missing = code.provided("unknown route").is_empty()
            && code.provided(("direct", name)).is_empty()
            && !lists(OTHER_HELPERS, name)
            && methods_named(code, helper?.name).is_empty();
        let is_telling = is_verb || helper?.nth(0).is_some();
        if is_route(code, name) || is_missing && is_telling {
            let at = if code.call(address).is_some() { code.spot(address) } else { at };
            out.request(Request::new(method, Address::Name(name.into()), at));
        }
        return Some(());
    }
    let text = code.partial_text(address);
    if is_verb && !text.contains(['/', '{']) {
        // A controller's test names the action: `get :show`.
        let controller = tested_controller(code, at.from).or(described)?;
        out.call(code.spot(address), instance_method(code, controller, &text)?);
    } else if text.starts_with('/') || is_verb && text != UNKNOWN {
        let url = without_format(code, text);
        out.request(Request::new(
            method,
            if is_verb { Address::Url(url) } else { Address::Guess(url) },
            at,
        ));
    } else if !is_verb && call.name != "form_with" {
        // `redirect_to @story` is short for `redirect_to story_path(@story)`.
        let record = Some(code.type_of(address)).filter(|it| !it.is_class())?;
        let name =
            snake_case(&code.symbol(code.class_of(&record)?).qualified_name).replace('/', "_");
        if is_route(code, &name) {
            out.request(Request::new(method, Address::Name(name.into()), at));
        }
    }
    Some(())
}

/// The `story` of a call of `story_path` or `story_url` that means nothing else.
fn route_named_by<'w>(code: &mut Code<'_, 'w>, call: &Call<'w>) -> Option<&'w str> {
    let name = call.name.strip_suffix("_path").or(call.name.strip_suffix("_url"))?;
    let has_helpers = call.receiver.is_none_or(|receiver @ In(file, expr)| {
        let holder = code.facts_of(file).last_name(expr).unwrap_or_default();
        lists(HELPER_HOLDERS, holder) || {
            let ty = code.type_of(receiver);
            ty.is_class() && code.class_of(&ty).is_some()
        }
    });
    (has_helpers && code.called(call).is_none()).then_some(name)
}

fn is_route(code: &Code, name: &str) -> bool {
    !name.is_empty() && !code.provided(("route", name)).is_empty()
}

/// `StoriesControllerTest` tests `StoriesController`.
fn tested_controller(code: &mut Code, from: SymbolRef) -> Option<SymbolRef> {
    let around = Vec::from_iter(std::iter::successors(Some(from), |&it| code.parent(it)));
    around
        .into_iter()
        .find_map(|it| class_named(code, code.symbol(it).qualified_name.strip_suffix("Test")?))
}

/// Any route takes a format, as in `/stories.json`. It stays where a route spells it.
fn without_format(code: &Code, url: String) -> String {
    let path = url.split(['?', '#']).next().filter(|it| !it.ends_with('{')).unwrap_or(&url);
    let Some((plain, format)) = path.rsplit_once('.').filter(|it| !it.1.contains('/')) else {
        return url;
    };
    let fits = |pattern: &str| PathPattern::joined([pattern]).fit(&Url::parse(path)).is_some();
    let is_spelled = code.provided(("format", format)).iter().any(|it| fits(&it.text));
    if is_spelled { url.clone() } else { plain.to_owned() }
}
