//! Which Spring Boot application a file belongs to, and what that application's settings say.

use kg_languages::java::layout::ModuleSettings;
use kg_model::routes::UNKNOWN;
use kg_model::{FileIx, RepoPath, Role, SymbolRef};
use kg_resolvers::framework::{Code, Identity, Output, Provisions, Route};

use crate::notation::split_at_closing;

const BASE_PATHS: &[&str] =
    &["server.servlet.context-path", "spring.webflux.base-path", "spring.mvc.servlet.path"];
/// How many placeholders are filled in for one text. A setting may name another, or itself.
const MAX_PLACEHOLDERS: usize = 16;

pub(super) struct Application<'w> {
    /// The folder of the module that starts it. A module that no one application is known to use
    /// stands for itself.
    module: &'w str,
    /// Whether the file lies in the very module that starts it.
    pub is_started_here: bool,
    settings: Option<&'w ModuleSettings>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let is_start = |name| matches!(name, "SpringBootApplication" | "EnableAutoConfiguration");
    let has_main = || code.facts().symbols.iter().any(|it| it.name == "main");
    if let Some(start) = code.annotations().find(|it| is_start(it.call.name))
        && code.role() == Role::Src
        && has_main()
    {
        provisions.add("application", start.on);
    }
}

impl<'w> Application<'w> {
    pub fn of(code: &Code<'_, 'w>, file: FileIx) -> Self {
        let own = module_of(code.path_of(file));
        let starts = code.provided("application").iter();
        let starts = Vec::from_iter(starts.map(|it| module_of(code.path_of(it.symbol.file))));
        let module = if let [only] = starts[..] { only } else { own };
        let all = code.layout().all::<ModuleSettings>();
        let settings = all.iter().find(|it| it.module == module);
        Self { module, is_started_here: starts.contains(&own), settings }
    }

    pub fn link(&self, code: &Code, out: &mut Output) {
        if code.provided("application").iter().any(|it| it.symbol.file == code.file()) {
            let has_sources = source_folder(code.path()).is_some();
            let sources = RepoPath::new(&format!("{}src", self.module)).filter(|_| has_sources);
            out.application(sources.unwrap_or_else(|| code.path().folder()));
        }
    }

    /// Whether what `symbol` declares is a part of this application. What a test declares is left out.
    pub fn has(&self, code: &Code, symbol: SymbolRef) -> bool {
        let is_test = code.role_of(symbol.file) == Role::Test;
        symbol.file == code.file()
            || !is_test && Application::of(code, symbol.file).module == self.module
    }

    /// Whether `symbol` lies in a module that starts no application, and so may be used by any.
    pub fn may_use(code: &Code, symbol: SymbolRef) -> bool {
        code.role_of(symbol.file) != Role::Test
            && !Application::of(code, symbol.file).is_started_here
    }

    pub fn router(&self) -> Identity {
        Identity::Named(format!("spring {}", self.module).into())
    }

    pub fn serve(&self, route: Route, out: &mut Output) {
        let path = format!("{}/{}", self.base_path(), route.path);
        let path = if route.path.is_empty() { self.base_path() } else { path };
        out.serve(self.router());
        out.route(Route { router: Some(self.router()), path, ..route });
    }

    /// What the path of every route starts with.
    pub fn base_path(&self) -> String {
        let parts = BASE_PATHS.iter().filter_map(|key| self.setting(key));
        parts.map(|it| self.expand(it).trim_end_matches('/').to_owned()).collect()
    }

    /// Fills in `${key}` and `${key:default}`. An expression such as `#{a.b}` is not known.
    pub fn expand(&self, text: &str) -> String {
        // Kotlin has to escape the dollar.
        let mut text = text.replace("\\$", "$");
        for _ in 0..MAX_PLACEHOLDERS {
            let Some(at) = text.find("${").or_else(|| text.find("#{")) else { return text };
            let (inside, after) = split_at_closing(&text[at + 2..], '{', '}');
            let (key, default) = inside.split_once(':').unwrap_or((inside, UNKNOWN));
            let is_setting = text[at..].starts_with('$');
            let value = if is_setting { self.setting(key).unwrap_or(default) } else { UNKNOWN };
            text = [&text[..at], value, after].concat();
        }
        UNKNOWN.to_owned()
    }

    fn setting(&self, key: &str) -> Option<&'w str> {
        self.settings?.get(key)
    }
}

/// What stands before `src/`, with its slash.
fn module_of(path: &RepoPath) -> &str {
    source_folder(path).map_or("", |at| &path.as_str()[..at])
}

fn source_folder(path: &RepoPath) -> Option<usize> {
    let path = path.as_str();
    let mut all = path.match_indices("src/").map(|it| it.0);
    all.find(|&at| at == 0 || path[..at].ends_with('/'))
}
