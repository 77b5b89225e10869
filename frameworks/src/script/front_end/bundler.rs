//! What a bundler adds: single-page applications, modules that are loaded later or by a pattern, and
//! the files of smaller frameworks that are found by their place.

use kg_model::facts::{Expr, ExprIx};
use kg_model::routes::UNKNOWN;
use kg_model::{ReferenceKind, Role};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, In, Output, lists};

use super::exports::{enter_all, exported, exported_symbols};
use super::site::{below, is_published};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "bundler",
    families: &["typescript"],
    packages: &[
        "vite",
        "webpack",
        "parcel",
        "react",
        "preact",
        "vue",
        "svelte",
        "solid-js",
        "next",
        "nuxt",
        "astro",
        "nitropack",
        "@builder.io/qwik",
    ],
    link,
    ..Framework::BLANK
};

const BUNDLERS: &[&str] =
    &["vite", "react-scripts", "@vue/cli-service", "@rsbuild/core", "parcel", "webpack"];
/// With these, other programs load the application's modules.
const FEDERATION: &[&str] =
    &["@module-federation", "@originjs/vite-plugin-federation", "single-spa"];
/// The functions that put an application on its page.
const MOUNTS: &str = "react-dom*.createRoot react-dom*.hydrateRoot react-dom*.render vue.createApp \
    vue.default svelte.mount solid-js/web.render preact.render";

/// Where hosts look for functions, beside an application.
const HOSTED_FUNCTIONS: &str = "netlify/* functions/* supabase/functions/*";
/// For each package, the paths of the files whose exports it uses, from its folder or from `src` there.
const FOUND_BY_PATH: &[(&str, &str)] = &[
    ("@docusaurus/core", "pages/* theme/*"),
    ("@react-router/dev", "app/root.* app/routes.* app/entry.*"),
    ("@remix-run/dev", "app/root.* app/entry.*"),
    ("@solidjs/start", "app.* entry-* middleware.* middleware/index.*"),
    ("convex", "convex/*"),
    ("expo-router", "app/*"),
    ("gatsby", "pages/* templates/* api/* html.* gatsby-*"),
    ("next", HOSTED_FUNCTIONS),
    ("nuxt", HOSTED_FUNCTIONS),
    ("react-email", "emails/*"),
    ("nitropack", "middleware/* plugins/* tasks/* server/*"),
    ("umi", "pages/* layouts/* models/* app.*"),
    ("unplugin-vue-router", "pages/*"),
    ("vike", "pages/* renderer/*"),
    ("vite", "entry-server.* entry-client.* entry.* root.*"),
    ("vite-plugin-pages", "pages/*"),
];

fn link(code: &mut Code, out: &mut Output) {
    if FOUND_BY_PATH.iter().any(|&(package, paths)| is_found_by(code, package, paths)) {
        enter_all(code, out);
    }
    if code.role() == Role::Config {
        keep_configured_modules(code, out);
    }
    if code.facts().imports.iter().any(|it| it.deferred) {
        lazy_modules(code, out);
    }
    for (index, expr) in code.facts().exprs.iter().enumerate() {
        if let (Expr::Call { .. } | Expr::New { .. }, at) =
            (expr, In(code.file(), ExprIx::new(index)))
            && let Some(call) = code.call(at)
        {
            mark_application(code, out, &call);
            keep_matching_modules(code, out, &call);
        }
    }
}

fn is_found_by(code: &Code, package: &str, paths: &str) -> bool {
    let path = code.path().as_str();
    // Looking through the manifests costs more than looking at the path.
    let mut ends = path.match_indices('/').map(|it| &path[it.0 + 1..]).chain([path]);
    let within = || below(code.path(), code.folder_using(package)?);
    ends.any(|it| lists(paths, it))
        && within().is_some_and(|it| lists(paths, it.trim_start_matches("src/")))
}

/// Only the top folder of the file that mounts the application counts, such as `src`. A folder beside it
/// may hold functions that a host calls.
fn mark_application(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let is_mount = lists("createRoot hydrateRoot render createApp Vue mount", call.name)
        && lists("main index", code.path().stem())
        && code.role() == Role::Src
        && lists(MOUNTS, &code.import_path(call.callee)?);
    let folders = BUNDLERS.iter().filter(|_| is_mount).filter_map(|it| code.folder_using(it));
    let root = folders.max_by_key(|it| it.as_str().len())?;
    let (top, _) = below(code.path(), root)?.split_once('/')?;
    let is_shared = FEDERATION.iter().any(|it| code.folder_using(it).is_some());
    (!is_shared && !is_published(code, root))
        .then(|| root.join(top).map(|it| out.application(it)))?
}

/// A tool loads the file that its configuration names, as in `images: { loaderFile: "./loader.js" }`.
fn keep_configured_modules(code: &mut Code, out: &mut Output) {
    for expr in &code.facts().exprs {
        if let Expr::Text { text, .. } = expr
            && text.starts_with(['.', '~', '@'])
            && let Some(module) = code.module_named(text)
        {
            exported_symbols(code, module.file).into_iter().for_each(|it| out.entry(it));
        }
    }
}

/// Whoever is given `() => import("./page")` renders what the module exports.
fn lazy_modules(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    for callable in &facts.callables {
        let [result] = callable.results[..] else { continue };
        let Some(source) = imported_by(code, In(file, result)) else { continue };
        let import = facts.imports.iter().find(|it| it.source == source);
        let (Some(import), Expr::Module(specifier)) = (import, &facts[source]) else { continue };
        let Some(module) = code.module_named(specifier) else { continue };
        // React Router reads the last three from a lazy route.
        for name in ["default", "Component", "loader", "action"] {
            if let Some(export) = exported(code, module.file, name) {
                let target = export.variables.first().copied().unwrap_or(export.function);
                out.reference(code.spot_at(file, import.position), target, ReferenceKind::Value);
            }
        }
    }
}

/// The module of an `import("…")`, which the facts hold as a promise of the module's type.
fn imported_by(code: &Code, In(file, mut at): ExprRef) -> Option<ExprIx> {
    loop {
        at = match &code.facts_of(file)[at] {
            Expr::Module(_) => return Some(at),
            Expr::Instance(inner) | Expr::TypeOf(inner) | Expr::Project { of: inner, .. }
                if *inner < at =>
            {
                *inner
            }
            Expr::Apply { arguments, .. } => *arguments.first().filter(|&&it| it < at)?,
            _ => return None,
        };
    }
}

/// `import.meta.glob("./pages/*.ts")`, `require.context("./pages")` and ``import(`./pages/${name}`)`` may
/// use any export in that folder.
fn keep_matching_modules(code: &mut Code, out: &mut Output, call: &Call) {
    let is_context = call.name == "context";
    let is_import = call.callee.1 == ExprIx::UNKNOWN || call.name == "require";
    let Some(given) =
        call.nth(0).filter(|_| is_import || is_context || lists("glob globEager", call.name))
    else {
        return;
    };
    for item in code.items(given) {
        let pattern = code.partial_text(item) + if is_context { "/*" } else { "" };
        let Some(end) = pattern.find('*').or(pattern.find(UNKNOWN)) else { continue };
        let Some((fixed, _)) = pattern[..end].rsplit_once('/') else { continue };
        let root =
            BUNDLERS.iter().chain(&["next", "nuxt", "astro"]).find_map(|it| code.folder_using(it));
        let folders = match fixed.split_once('/').unwrap_or((fixed, ".")) {
            ("." | "..", _) => vec![code.path().folder().join(fixed)],
            ("" | "@" | "~", rest) => {
                Vec::from_iter([rest, &format!("src/{rest}")].map(|it| root?.join(it)))
            }
            _ => continue,
        };
        let extension = pattern
            .rsplit_once('.')
            .map(|it| it.1)
            .filter(|it| it.chars().all(char::is_alphanumeric));
        let files = folders.into_iter().flatten().flat_map(|it| code.files_in(&it));
        let fits =
            |it: &_| extension.is_none_or(|wanted| code.path_of(*it).extension() == Some(wanted));
        for file in Vec::from_iter(files.filter(fits)) {
            exported_symbols(code, file).into_iter().for_each(|it| out.keep(code.module(), it));
        }
    }
}
