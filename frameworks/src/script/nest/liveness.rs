//! What Nest calls although no code names it.

use kg_model::facts::Usage;
use kg_model::{Role, SymbolIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Output, OutsideBase, lists};

use super::application::{is_in_application, is_start};
use super::decorators::{class_behind, written};

pub(super) const ENTRY_DECORATORS: &str = "Cron Interval Timeout OnEvent Process MessagePattern \
    EventPattern SubscribeMessage";
/// A class with one of these is used only if a module or another class names it.
pub(super) const INERT_DECORATORS: &str = "Injectable Module Global Controller Catch Processor \
    CommandHandler QueryHandler EventsHandler UseGuards UseInterceptors UsePipes UseFilters ApiTags \
    ApiBearerAuth";

/// Nest looks for these methods on an instance, whatever its class says that it implements.
const HOOKS: &str = "onModuleInit onApplicationBootstrap onModuleDestroy beforeApplicationShutdown \
    onApplicationShutdown configure canActivate intercept transform catch use validate \
    create*Options create*Config*";

pub(super) const BASES: &[OutsideBase] = &[OutsideBase {
    names: "OnModuleInit OnApplicationBootstrap OnModuleDestroy BeforeApplicationShutdown \
        OnApplicationShutdown NestModule CanActivate NestInterceptor PipeTransform ExceptionFilter \
        NestMiddleware",
    calls: HOOKS,
    finds_subclasses: false,
}];

/// A tool runs the exports of the files in these folders.
const RUN_FOLDERS: &str = "migration migrations seed seeds seeder seeders";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for annotation in written(code, INERT_DECORATORS) {
        if code.symbol(annotation.on).kind == SymbolKind::Class {
            keep_hooks(code, out, annotation.on, annotation.call.name);
        }
    }
    if code.role() != Role::Src {
        return;
    }
    let starts = Vec::from_iter(code.calls().filter(|it| is_start(code, it)));
    for start in &starts {
        mark_application(code, out, start);
    }
    if !is_in_application(code) {
        return;
    }
    // A serverless platform calls what the file that starts the application exports.
    let is_run = !starts.is_empty()
        || code.path().folder().as_str().split('/').any(|it| lists(RUN_FOLDERS, it));
    if is_run {
        let top_level = code.children(code.module()).into_iter();
        top_level.filter(|&it| code.symbol(it).is_exported()).for_each(|it| out.entry(it));
    }
    // A default export is often loaded by its path, as a worker or a tool's settings are.
    code.member_of(code.module(), "default").into_iter().for_each(|it| out.entry(it));
}

fn keep_hooks(code: &mut Code, out: &mut Output, class: SymbolRef, decorator: &str) {
    let more = match decorator {
        "CommandHandler" | "QueryHandler" => "execute",
        "EventsHandler" => "handle",
        _ => "",
    };
    for member in code.lineage(class).into_iter().flat_map(|it| code.children(it)) {
        let symbol = code.symbol(member);
        if symbol.kind == SymbolKind::Constructor
            || lists(HOOKS, &symbol.name)
            || symbol.name == more
        {
            out.keep(class, member);
        }
    }
}

/// The application is the folder of a file that starts it when it is run. A library only offers a function
/// that does.
fn mark_application(code: &mut Code, out: &mut Output, start: &Call) -> Option<()> {
    let (facts, starter) = (code.facts(), code.spot(start.at).from);
    let is_run = starter.symbol == SymbolIx::MODULE
        || facts.references.iter().any(|it| {
            it.from == SymbolIx::MODULE
                && it.usage == Usage::Call
                && facts.last_name(it.expr) == Some(&code.symbol(starter).name)
        });
    let (root, folder) = (class_behind(code, start.nth(0)?)?, code.path().folder());
    // The folder of a package may hold its front end and its tools as well.
    let is_package = code.layout().dependencies.iter().any(|it| it.0 == folder);
    let holds_root = code.path_of(root.file).is_within(&folder);
    (is_run && holds_root && !is_package && !folder.is_root()).then(|| out.application(folder))
}
