//! Finds classes by the names that conventions give them, and the macros in their bodies.
//!
//! Any file may reopen a class, so all of this goes by qualified names.

use kg_languages::modules::shared_folders;
use kg_model::facts::{BaseKind, Expr};
use kg_model::{FileIx, Name, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, In, Provided, Provisions, Type};

use super::arguments::constant_path;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for at in code.symbols() {
        let symbol = code.symbol(at);
        if symbol.kind == SymbolKind::Method {
            provisions.add(("method", symbol.name.as_str()), at);
            provisions.add(("method ending", last_word(&symbol.name)), at);
        } else if symbol.kind.is_type() {
            provisions.add(("class", folded(&symbol.qualified_name)), at);
            provisions.add(("class ending", last_word(&symbol.name)), at);
            for mixin in symbol.bases.iter().filter(|it| it.kind == BaseKind::Implements) {
                provisions
                    .add(("includes", code.facts().spelled_name(mixin.ty).unwrap_or_default()), at);
            }
            let base = symbol.bases.iter().find(|it| it.kind == BaseKind::Extends);
            if let Some(base) = base.and_then(|it| constant_path(code, In(at.file, it.ty))) {
                provisions.add(("derives", symbol.qualified_name.as_str(), base.as_str()), at);
            }
        }
    }
    for call in code.calls() {
        // Other files ask about these macros. All filters go under one key, which keeps their order.
        let key = if call.name.ends_with("_action") { "filter" } else { call.name };
        if matches!(key, "filter" | "table_name=" | "layout")
            && let Some(class) = body_around(code, &call)
        {
            let provided = Provided { symbol: class, ..call.at.into() };
            provisions.add(("macro", code.symbol(class).qualified_name.as_str(), key), provided);
        }
    }
}

/// The class or module in whose body the call stands, if it is a call on that class.
pub(super) fn body_around(code: &Code, call: &Call) -> Option<SymbolRef> {
    let (Expr::Label { owner, .. } | Expr::Member { object: owner, .. }) = code.expr(call.callee)
    else {
        return None;
    };
    let from = matches!(code.expr(In(call.at.0, *owner)), Expr::TypeOf(_))
        .then(|| code.spot(call.at).from)?;
    code.symbol(from).kind.is_type().then_some(from)
}

/// The calls of one macro in all parts of a class.
pub(super) fn macros<'w>(code: &Code<'_, 'w>, class: SymbolRef, key: &str) -> Vec<Call<'w>> {
    let provided = code.provided(("macro", code.symbol(class).qualified_name.as_str(), key));
    provided.iter().filter_map(|it| code.call(it.expr?)).collect()
}

/// The class that `admin/users_controller` or `Admin::UsersController` means.
pub(super) fn class_named(code: &mut Code, name: &str) -> Option<SymbolRef> {
    let part = code.provided(("class", folded(name))).first()?.symbol;
    code.class_of(&Type::instance_of(part))
}

/// The class that `name` means in the body of `class`.
pub(super) fn class_near(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    let around = code.symbol(class).qualified_name.as_str();
    let ends = around.match_indices('.').map(|it| it.0).chain([around.len()]).rev();
    let mut ends = ends.filter(|_| !name.starts_with("::"));
    let inner = ends.find_map(|end| class_named(code, &format!("{}.{name}", &around[..end])));
    inner.or_else(|| class_named(code, name))
}

/// Whether the class derives from an outside one such as `ActiveRecord.Base`.
pub(super) fn derives_from(code: &mut Code, class: SymbolRef, base: &str) -> bool {
    code.lineage(class).into_iter().rev().any(|it| {
        !code.provided(("derives", code.symbol(it).qualified_name.as_str(), base)).is_empty()
    })
}

/// The class that includes the concern, if only one does.
pub(super) fn only_host(code: &mut Code, concern: SymbolRef) -> Option<SymbolRef> {
    let symbol = Some(code.symbol(concern)).filter(|it| it.kind == SymbolKind::Trait)?;
    let includers = code.provided(("includes", symbol.name.as_str())).iter().map(|it| it.symbol);
    let mut hosts = includers.filter(|&it| code.lineage(it).contains(&concern));
    let only = hosts.next().filter(|_| hosts.next().is_none())?;
    code.class_of(&Type::instance_of(only))
}

/// All of the project's methods of this name.
pub(super) fn methods_named<'w>(code: &Code<'_, 'w>, name: &str) -> &'w [Provided] {
    code.provided(("method", name))
}

/// A method that the instances of the class have from the project's own code.
pub(super) fn instance_method(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    methods_named(code, name).first()?;
    code.member_of(class, name).filter(|&it| !code.symbol(it).is_static)
}

/// The methods of a class and of the project's classes and modules that it derives from.
pub(super) fn all_methods(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    let lineage = code.lineage(class).into_iter();
    let parts =
        lineage.flat_map(|it| code.provided(("class", folded(&code.symbol(it).qualified_name))));
    let members = parts.flat_map(|it| code.children(it.symbol));
    members.filter(|&it| code.symbol(it).kind == SymbolKind::Method).collect()
}

/// Of things in several applications, those of the one that `file` is in.
pub(super) fn nearest<'p>(code: &Code, file: FileIx, all: &'p [Provided]) -> Vec<&'p Provided> {
    let nearness = |it: &Provided| shared_folders(code.path_of(file), code.path_of(it.symbol.file));
    let best = all.iter().map(nearness).max();
    all.iter().filter(|it| Some(nearness(it)) == best).collect()
}

/// The same for a class and for its path, whichever words the application spells in capitals.
pub(super) fn folded(name: &str) -> Name {
    let parts = name.split(['/', ':', '.']).filter(|it| !it.is_empty());
    let letters = parts.flat_map(|it| it.chars().chain(['.'])).filter(|&it| it != '_');
    letters.map(|it| it.to_ascii_lowercase()).collect()
}

/// The `url` of `home_url`, and the `Policy` of `StoryPolicy`.
pub(super) fn last_word(name: &str) -> &str {
    let start = name.rfind(|it: char| it == '_' || it.is_uppercase()).unwrap_or(0);
    name[start..].trim_start_matches('_')
}
