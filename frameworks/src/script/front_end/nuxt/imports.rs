//! The functions and components that a Nuxt application uses without an import.

use kg_model::{RepoPath, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Meaning, Provided, Provisions, lists};

use super::{site, sources};
use crate::script::front_end::exports::exports_of;
use crate::script::front_end::site::{below, without_ending};
use crate::script::front_end::vue::pascal_case;

/// The folders whose files offer their exports. Nuxt does not look deeper, but for an `index`.
const FOLDERS: &[&str] = &["composables/", "utils/", "stores/", "shared/utils/", "shared/types/"];

/// The text of what is provided is the folder in which the name is known.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let Some(site) = site(code).filter(|_| !lists("*.test *.spec", code.path().stem())) else {
        return;
    };
    let sources = sources(code, &site);
    let Some(path) = below(code.path(), &sources).or(below(code.path(), &site.root)) else {
        return;
    };
    let mut add = |name: &str, symbol: SymbolRef, folder: &str| {
        provisions.add(("auto-import", name), Provided { symbol, expr: None, text: folder.into() });
    };
    if let Some(path) = path.strip_prefix("components/").filter(|it| it.ends_with(".vue")) {
        let folders = site.option(code, "components").map(|it| code.items(it)).unwrap_or_default();
        let is_flat = folders.into_iter().any(|it| code.entry(it, "pathPrefix").is_some());
        let own = is_flat.then(|| component_name(code.path().file_name()));
        for name in own.into_iter().chain([component_name(path)]) {
            add(&name, code.module(), site.root.as_str());
            add(&format!("Lazy{name}"), code.module(), site.root.as_str());
        }
        return;
    }
    let is_shallow = |rest: &str| !without_ending(rest).trim_end_matches('/').contains('/');
    let added = site.option(code, "imports.dirs").map(|it| code.texts(it)).unwrap_or_default();
    let is_added = added.iter().any(|pattern| {
        let (folder, glob) = pattern.split_at(pattern.find('*').unwrap_or(pattern.len()));
        let rest = sources
            .join(folder.trim_start_matches(['~', '@', '/']))
            .and_then(|it| below(code.path(), &it));
        rest.is_some_and(|it| glob.starts_with("**") || is_shallow(it))
    });
    let folder = match path.strip_prefix("server/utils/") {
        Some(rest) => code.path().as_str().trim_end_matches(rest).trim_end_matches("/utils/"),
        None if is_added
            || FOLDERS.iter().any(|it| path.strip_prefix(it).is_some_and(is_shallow)) =>
        {
            site.root.as_str()
        }
        None => return,
    };
    for (name, value) in exports_of(code, code.file()) {
        let Some(symbol) = code.target(value) else { continue };
        // A default export is named after its file: `use-cart.ts` gives `useCart`.
        let stem = code.path().stem();
        let (first, rest) = stem.split_once('-').unwrap_or((stem, ""));
        let of_file = format!("{first}{}", pascal_case(rest));
        add(if name == "default" { &of_file } else { name }, symbol, folder);
    }
}

pub(super) fn meaning(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let is_virtual = |path: String| lists("#imports.* #components.*", &path);
    if code.binding(at).is_some() && !code.import_path(at).is_some_and(is_virtual) {
        return None;
    }
    let path = code.path_of(at.0);
    let sees = |it: &&Provided| {
        let Some(rest) = RepoPath::new(&it.text).and_then(|folder| below(path, &folder)) else {
            return false;
        };
        // The server sees only its own functions, and the shared ones.
        !rest.starts_with("server/") || code.path_of(it.symbol.file).as_str().contains("shared/")
    };
    let nearest =
        code.provided(("auto-import", name)).iter().filter(sees).max_by_key(|it| it.text.len());
    Some(Meaning::symbol(nearest?.symbol))
}

/// `shop/cart/Row.vue` and `shop/cart/CartRow.vue` are both `ShopCartRow`.
fn component_name(path: &str) -> String {
    let path = path.trim_start_matches("global/").split('.').next().unwrap_or_default();
    let mut parts =
        Vec::from_iter(path.split('/').filter(|it| !it.starts_with('(')).map(pascal_case));
    let own = parts.pop().filter(|it| it != "Index").unwrap_or_default();
    let is_repeated = |&from: &usize| {
        let rest = own.strip_prefix(&parts[from..].concat());
        rest.is_some_and(|it| !it.starts_with(char::is_lowercase))
    };
    parts[..(0..parts.len()).find(is_repeated).unwrap_or(parts.len())].concat() + &own
}
