//! What Rails and its gems may call in an application although no code names it.

use kg_languages::ruby::inflection::snake_case;
use kg_model::facts::Expr;
use kg_model::routes::UNKNOWN;
use kg_model::{Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, OutsideBase, lists};

use super::arguments::{is_super, receiver_type};
use super::callbacks::is_sender;
use super::classes::{all_methods, body_around, folded, last_word, methods_named};
use super::views::context::is_helper;

/// A method that overrides one of these bases' and calls `super` is kept whatever its name.
pub(super) const BASES: &[OutsideBase] = &[
    OutsideBase {
        names: "ActiveRecord.Base",
        calls: "*= _* *_changed? *_was *_before_type_cast *_for_database autosave_associated_* \
            validate_associated_* save save! update update! update_column* destroy destroy! delete \
            create create! create_or_update touch reload readonly? valid? errors *attributes \
            *_attribute attribute_* init_* encode_with primary_key table_name* inheritance_column \
            sti_* find find_by find_by! find_by_sql find_sti_class polymorphic_* default_scope \
            base_class abstract_class? columns* column_* ransack* serializable_hash cache_version \
            changed* new_record? marked_for_destruction? signed_id* id i18n_scope lookup_ancestors \
            timestamp_attributes_* discriminate_class_for_record instantiate connection* all",
        finds_subclasses: true,
    },
    OutsideBase {
        names: "ActionController.Base ActionController.API",
        calls: "_* *url_options url_for action_missing action_methods process* dispatch send_action \
            method_for_action default_* render* redirect_* *_request *_request? *authenticity_token* \
            protect_against_forgery? append_info_to_payload controller_* local_prefixes view_* params \
            session cookies flash show_detailed_exceptions? rescue_* *layout* details_for_lookup \
            current_* *_current_user pundit_* *_path_for *_for_paper_trail auth* *_params",
        finds_subclasses: true,
    },
];

/// What Rails and common gems call on any object that they are given.
const PROTOCOL: &str = "to_* as_json persisted? model_name cache_key* matches? render_in dump load \
    human_attribute_name read_attribute_for_* deliver! delivering_email delivered_email blank? \
    present? empty? table_name_* use_relative_model_naming? default_url_options perform \
    before after around before_* after_* around_* write read readpartial close rewind flush";
/// The macros of Ruby and Rails, and of gems that call no method back by a name of their own.
const KNOWN_MACROS: &str = "before_* after_* around_* *_action validate* has_one* has_many* belongs_to \
    has_secure_* has_rich_text scope default_scope enum attribute attr_* *attr_accessor *attr_reader \
    class_attribute *= serialize store* typed_store encrypts normalizes delegate* alias_* \
    accepts_nested_attributes_for generates_token_for with_options helper* layout rescue_from \
    protect_from_forgery skip_* caches_* content_security_policy* rate_limit allow_browser \
    wrap_parameters private_constant define_* freeze name";
/// Gems find a class with such a name from the name of a model, and call its methods likewise.
const FOUND_BY_NAME: &str = "*Policy *Decorator *Serializer *Presenter *Drop *Preview Ability";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    if code.role() == Role::Test {
        return;
    }
    for class in code.symbols().filter(|&it| code.symbol(it).kind.is_type()).collect::<Vec<_>>() {
        keep_members(code, class, out);
    }
    keep_by_endings(code, out);
    for call in code.calls() {
        keep_for_call(code, &call, out);
    }
}

fn keep_members(code: &mut Code, class: SymbolRef, out: &mut Output) {
    let symbol = code.symbol(class);
    let is_routed = !code.provided(("routed", folded(&symbol.qualified_name))).is_empty();
    // A gem, or a route that kg cannot follow, may lead to any action.
    let has_open_actions = symbol.name.ends_with("Controller")
        && (!is_routed && symbol.name != "ApplicationController"
            || !code.provided("unknown route").is_empty());
    if lists(FOUND_BY_NAME, &symbol.name) || !is_autoloaded(code, class) {
        out.entry(class);
        return keep_all(code, class, class, out);
    }
    if is_helper(code, class.file) && symbol.kind == SymbolKind::Trait {
        out.entry(class);
        // A view may be extended with another module, whose methods then hide these.
        for helper in code.children(class) {
            let namesakes =
                methods_named(code, &code.symbol(helper).name).iter().map(|it| it.symbol);
            let is_mixed_in = |&it: &SymbolRef| {
                code.parent(it).is_some_and(|it| code.symbol(it).kind == SymbolKind::Trait)
            };
            namesakes.filter(is_mixed_in).for_each(|it| out.keep(helper, it));
        }
    }
    let methods = if has_open_actions { all_methods(code, class) } else { code.children(class) };
    for method in methods {
        let member = code.symbol(method);
        if lists(PROTOCOL, &member.name) || has_open_actions && member.is_exported() {
            out.keep(class, method);
        }
    }
}

/// Whether its file is named after it, or after a class around it. Any other may reopen a class of
/// a gem, whose own code calls its methods.
fn is_autoloaded(code: &Code, class: SymbolRef) -> bool {
    let path = code.path();
    let stem = folded(path.stem());
    let mut around = std::iter::successors(Some(class), |&it| code.parent(it));
    let is_patch = path
        .as_str()
        .split('/')
        .any(|it| lists("initializers *patch* *_ext *_extensions overrides", it));
    let is_namespace =
        || path.as_str().contains(&format!("/{}/", snake_case(&code.symbol(class).name)));
    !is_patch && (around.any(|it| folded(&code.symbol(it).name) == stem) || is_namespace())
}

fn keep_for_call(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    if is_super(code, call) {
        let method = code.spot(call.at).from;
        if code.called(call).is_none() {
            out.keep(code.parent(method)?, method);
        }
    } else if matches!(call.name, "include" | "prepend" | "extend") || is_sender(call.name) {
        // After `Net::HTTP.prepend(Patch)`, a gem calls the methods of the module.
        for given in call.positional() {
            let module = code.target(given).filter(|&it| code.symbol(it).kind == SymbolKind::Trait);
            module.into_iter().for_each(|it| keep_all(code, code.spot(call.at).from, it, out));
        }
        keep_computed_methods(code, call, out);
    } else if matches!(call.name, "method" | "respond_to?") {
        keep_computed_methods(code, call, out);
    } else if matches!(call.name, "constantize" | "safe_constantize" | "const_get") {
        let name =
            code.partial_text(if call.name == "const_get" { call.nth(0)? } else { call.receiver? });
        let ending = name.rsplit_once(UNKNOWN)?.1;
        let classes = code.provided(("class ending", last_word(ending)));
        classes.iter().for_each(|it| out.keep(code.spot(call.at).from, it.symbol));
    } else if let Some(class) = body_around(code, call)
        && !lists(KNOWN_MACROS, call.name)
        && code.called(call).is_none()
    {
        // A gem's macro, such as `devise`, adds code that may call any method.
        keep_all(code, class, class, out);
    }
    Some(())
}

/// `send(state)` may call any method of its receiver. Where the name is a parameter, as in
/// `%i[a b].each { |it| send(it) }`, the symbols and strings that spell it keep their methods.
fn keep_computed_methods(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let name = code.partial_text(call.nth(0)?);
    let (start, end) = (name.split_once(UNKNOWN)?.0, name.rsplit_once(UNKNOWN)?.1);
    if name == UNKNOWN && is_from_parameter(code, call.nth(0)?) {
        return None;
    }
    let receiver = receiver_type(code, call);
    let methods = all_methods(code, code.class_of(&receiver)?);
    let fits = |name: &str| name.starts_with(start) && name.ends_with(end);
    let called = methods.into_iter().filter(|&it| fits(&code.symbol(it).name));
    called.for_each(|it| out.keep(code.spot(call.at).from, it));
    Some(())
}

/// `"#{kind}_label"` and `kind + "_label"` may name any method with that ending.
fn keep_by_endings(code: &Code, out: &mut Output) {
    for expr in &code.facts().exprs {
        if let Expr::Text { text, position } = expr
            && text.starts_with('_')
        {
            let methods = code.provided(("method ending", last_word(text))).iter();
            for method in methods.filter(|it| code.symbol(it.symbol).name.ends_with(text.as_str()))
            {
                out.keep(code.spot_at(code.file(), *position).from, method.symbol);
            }
        }
    }
}

/// Whether it is a parameter, or a chain of calls that starts at one.
fn is_from_parameter(code: &mut Code, at: ExprRef) -> bool {
    let at = code.follow(at);
    let root = std::iter::successors(Some(at), |&it| code.call(it)?.receiver).last();
    root.is_some_and(|it| {
        code.binding(it).is_some() || matches!(code.expr(it), Expr::Narrow { .. })
    })
}

fn keep_all(code: &mut Code, keeper: SymbolRef, class: SymbolRef, out: &mut Output) {
    all_methods(code, class).into_iter().for_each(|it| out.keep(keeper, it));
}
