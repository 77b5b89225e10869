//! Tells a Go server from a library, and keeps those of its methods that outside code may call.

use kg_languages::go::layout::GoModule;
use kg_model::facts::{Expr, Meaning, Projection};
use kg_model::{RepoPath, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, In, Output, Provisions, Type, lists,
};
use rustc_hash::FxHashSet;

use super::packages::qualified;
use super::web;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "net-http",
    families: &["go"],
    packages: web::PACKAGES,
    provide,
    link,
    ..Framework::BLANK
};

/// By convention, other modules import these folders even from a program.
const PUBLIC_FOLDERS: &str = "pkg sdk client";
/// The methods that encoders, loggers, validators and GORM look for on any value that they are given.
const HOOKS: &str = "Marshal* Unmarshal* Append* Encode* Decode* Gob* Gorm* Before* After* TableName \
    IsZero Validate* Valid Bind Render Log* Proto* Reset Cause StackTrace Timeout Temporary \
    StatusCode GRPCStatus Equal ServeHTTP";
/// The packages and the methods that call only [`HOOKS`], and what the language's runtime list has.
const DATA_PACKAGES: &str =
    "fmt errors log* encoding/* slices maps context *yaml* */testify/assert */testify/require";
const DATA_METHODS: &str = "*JSON *XML Bind* ShouldBind* Encode Decode Scan Set Store append len cap new make \
    delete copy Create Save First Last Take Find FirstOrCreate Model Where Updates Delete AutoMigrate \
    Printf Println Errorf Fatalf Equal NotEqual Nil NotNil";
const PLAIN_BASES: &str = "Model Mutex RWMutex WaitGroup Once Time";
/// How many types are followed from those that one file hands out.
const MAX_ESCAPING_TYPES: usize = 2000;

fn provide(code: &mut Code, provisions: &mut Provisions) {
    let Some(module) = module_of(code) else { return };
    let (facts, folder) = (code.facts(), code.path().folder());
    for method in code.symbols() {
        let symbol = code.symbol(method);
        if symbol.kind == SymbolKind::Method
            && symbol.is_exported()
            && let Some((owner, _)) = symbol.qualified_name.split_once('.')
        {
            provisions.add(("go methods", folder.as_str(), owner), method);
        }
    }
    if code.role() != Role::Src || facts.inactive {
        return;
    }
    let is_command = facts.package.as_deref() == Some("main");
    let is_in = |name| module.join(name).is_some_and(|it| folder.is_within(&it));
    let has_main = is_command && facts.symbols.iter().any(|it| it.name == "main");
    let is_example =
        code.path().as_str().split('/').any(|it| lists("example examples _examples testdata", it));
    for (fact, holds) in [
        ("go program", has_main && (folder == *module || is_in("cmd"))),
        ("go library", !is_command && folder == *module),
        ("go server", !is_example && web::serves(code)),
    ] {
        if holds {
            provisions.add((fact, module.as_str()), code.module());
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    let has = |module: &RepoPath, fact: &str| !code.provided((fact, module.as_str())).is_empty();
    let is_application =
        |it: &&RepoPath| has(it, "go program") && has(it, "go server") && !has(it, "go library");
    let Some(module) = module_of(code).filter(is_application) else { return };
    if code.provided(("go program", module.as_str()))[0].symbol.file == code.file() {
        private_folders(code, module).into_iter().for_each(|it| out.application(it));
    }
    let mut escaping = Vec::new();
    for class in code.symbols().filter(|&it| code.symbol(it).kind.is_type()).collect::<Vec<_>>() {
        let hooks = methods(code, class).filter(|&it| lists(HOOKS, &code.symbol(it).name));
        hooks.for_each(|it| out.keep(class, it));
        if has_outside_base(code, class) {
            escaping.push(Type::instance_of(class));
        }
    }
    for call in code.calls() {
        for argument in handed_out(code, &call) {
            escaping.push(code.type_of(argument));
        }
    }
    let file = code.file();
    for &(slot, value) in &code.facts().initialisers {
        stored(code, In(file, slot), In(file, value), &mut escaping);
    }
    keep_methods(code, escaping, out);
}

fn module_of<'w>(code: &Code<'_, 'w>) -> Option<&'w RepoPath> {
    let folders = code.layout().all::<GoModule>().iter().map(|it| &it.folder);
    folders.filter(|it| code.path().is_within(it)).max_by_key(|it| it.as_str().len())
}

/// The module's folder, or else those in it that are neither public nor hold another module.
fn private_folders(code: &Code, module: &RepoPath) -> Vec<RepoPath> {
    let files =
        code.files_in(module).map(|it| code.path_of(it)).filter(|it| it.extension() == Some("go"));
    let mut tops = Vec::from_iter(files.filter_map(|it| {
        it.ancestors()
            .find(|it| it != module && it.folder() == *module && !it.as_str().ends_with(".go"))
    }));
    tops.dedup();
    let (count, modules) = (tops.len(), code.layout().all::<GoModule>());
    tops.retain(|top| {
        !lists(PUBLIC_FOLDERS, top.file_name())
            && !modules.iter().any(|it| it.folder.is_within(top))
    });
    if tops.len() == count { vec![module.clone()] } else { tops }
}

fn methods<'w>(code: &Code<'_, 'w>, class: SymbolRef) -> impl Iterator<Item = SymbolRef> + use<'w> {
    let folder = code.path_of(class.file).folder();
    code.provided(("go methods", folder.as_str(), code.symbol(class).name.as_str()))
        .iter()
        .map(|it| it.symbol)
}

/// A type that embeds an outside one most likely stands in for it, with some methods of its own.
fn has_outside_base(code: &mut Code, class: SymbolRef) -> bool {
    let bases = code.symbol(class).bases.iter().map(|it| In(class.file, it.ty));
    bases.into_iter().any(|base| {
        qualified(code, base).is_some_and(|it| !lists(PLAIN_BASES, it.1))
            && code.target(base).is_none()
    })
}

/// Whether a value that is held as this type may have any method called that the project does not name.
fn is_open(code: &mut Code, ty: &Type) -> bool {
    let Some(class) = code.class_of(ty) else {
        let is_container = code.outside_class_of(ty).is_some_and(|it| lists("slice map chan", &it));
        return !is_container || ty.arguments().last().is_none_or(|it| code.class_of(it).is_none());
    };
    code.symbol(class).kind.is_interface()
        && (code.children(class).is_empty()
            || code.lineage(class).into_iter().any(|it| has_outside_base(code, it)))
}

/// The arguments that the callee may do anything with.
fn handed_out(code: &mut Code, call: &Call) -> Vec<ExprRef> {
    let mut given = Vec::from_iter(
        call.positional().enumerate().filter(|it| code.expr(it.1).literal().is_none()),
    );
    if given.is_empty() {
        return Vec::new();
    }
    match code.target(call.callee).filter(|&it| code.symbol(it).kind.is_function()) {
        Some(function) => {
            let types = code.parameter_types(function);
            given.retain(|it| types.get(it.0).or(types.last()).is_none_or(|ty| is_open(code, ty)));
        }
        None => {
            let package = qualified(code, call.callee).map(|it| it.0);
            if package.map_or_else(|| lists(DATA_METHODS, call.name), |it| lists(DATA_PACKAGES, it))
            {
                given.clear();
            }
        }
    }
    given.into_iter().map(|it| it.1).collect()
}

/// Notes a value that is returned as an open type, is assigned to one, or stands in a literal of one.
fn stored(code: &mut Code, slot: ExprRef, value: ExprRef, escaping: &mut Vec<Type>) {
    let values = match code.expr(value) {
        Expr::Text { .. } | Expr::Function(_) => return,
        Expr::Collection { items, .. } => items.iter().map(|&it| In(value.0, it)).collect(),
        _ => vec![value],
    };
    let is_local = code
        .binding(slot)
        .is_some_and(|it| matches!(code.facts()[it.1].meaning, Meaning::Local(_)));
    let held = code.type_of(slot);
    let held = if held.is_known() || is_local { held.instance() } else { code.spelled_type(slot) };
    let is_positional = matches!(code.expr(value), Expr::Collection { items, .. }
        if items.iter().any(|&it| !matches!(code.facts()[it], Expr::Keyword { .. } | Expr::Tuple(_))));
    let is_struct =
        code.class_of(&held).is_some_and(|it| code.symbol(it).kind == SymbolKind::Struct);
    // In `Server{store}`, the field may have any type.
    if is_open(code, &held) || is_struct && is_positional {
        for value in values {
            let value = match code.expr(value) {
                Expr::Tuple(pair) if let [_, last] = pair[..] => In(value.0, last),
                _ => value,
            };
            if code.expr(value).literal().is_none() {
                escaping.push(code.type_of(value));
            }
        }
    }
}

/// By reflection, outside code also reaches exported fields and what exported methods give.
fn keep_methods(code: &mut Code, mut pending: Vec<Type>, out: &mut Output) {
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop().filter(|_| seen.len() < MAX_ESCAPING_TYPES) {
        pending.extend(ty.arguments());
        let classes = Vec::from_iter(ty.alternatives().iter().filter_map(|it| code.class_of(it)));
        for class in classes.into_iter().filter(|&it| seen.insert(it)) {
            pending.extend(code.lineage(class).into_iter().map(Type::instance_of));
            for member in methods(code, class).chain(code.children(class)) {
                let (symbol, value) = (code.symbol(member), code.type_of_symbol(member));
                if symbol.is_exported() && symbol.kind == SymbolKind::Method {
                    out.keep(class, member);
                    pending.push(code.result_of(&value));
                    let first =
                        code.project(&pending[pending.len() - 1].clone(), Projection::Item(0));
                    pending.push(first);
                } else if symbol.is_exported() {
                    pending.push(value);
                }
            }
        }
    }
}
