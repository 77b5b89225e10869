//! .NET's container: what is registered in it, and what is taken out.

use kg_model::SymbolKind;
use kg_resolvers::framework::{
    Call, Code, Framework, Output, OutsideBase, Provisions, Type, lists,
};

use super::{attributes, projects};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "dotnet-host",
    families: &["csharp"],
    packages: &[
        "Microsoft.AspNetCore",
        "Microsoft.Extensions.DependencyInjection",
        "Microsoft.Extensions.Hosting",
        "Microsoft.NET.Sdk.Web",
        "Microsoft.NET.Sdk.BlazorWebAssembly",
        "Microsoft.NET.Sdk.Worker",
    ],
    // FluentValidation and AutoMapper are registered by a scan of the assembly.
    bases: &[
        OutsideBase { names: "AbstractValidator* Profile", calls: "", finds_subclasses: true },
        OutsideBase { names: "BackgroundService", calls: "", finds_subclasses: false },
    ],
    provide,
    link,
    result: Some(result),
    ..Framework::BLANK
};

const REGISTRATIONS: &str = "AddScoped AddTransient AddSingleton TryAddScoped TryAddTransient \
    TryAddSingleton AddKeyedScoped AddKeyedTransient AddKeyedSingleton AddHostedService AddHttpClient";
/// Calls that list the types of an assembly, which may then be made without being named.
const SCANS: &str = "GetTypes GetExportedTypes FromAssemblyOf FromAssemblies FromAssembliesOf \
    FromCallingAssembly FromApplicationDependencies RegisterAssemblyTypes RegisterAssemblyModules";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    let facts = code.facts();
    let mut names = facts.references.iter().filter_map(|it| facts.last_name(it.expr));
    let is_scan = |name: &str| {
        matches!(name, "DefinedTypes" | "ExportedTypes")
            || name.starts_with(['G', 'F', 'R']) && lists(SCANS, name)
    };
    if names.any(is_scan) {
        provisions.add("assembly scan", code.module());
    }
}

fn link(code: &mut Code, out: &mut Output) {
    projects::note_application(code, out);
    for call in code.calls().filter(|it| it.name.contains("Add") && lists(REGISTRATIONS, it.name)) {
        // `AddScoped<ICarts, Carts>()`, or `AddScoped(typeof(IStore<>), typeof(Store<>))`.
        let class = match call.positional().last().map(|it| code.follow(it)) {
            Some(last) if call.type_arguments().count() == 0 => code.target(last),
            Some(_) if call.name != "AddHttpClient" && !call.name.contains("Keyed") => None,
            _ => attributes::class_given_to(code, &call),
        };
        for member in class.map(|it| code.children(it)).unwrap_or_default() {
            let symbol = code.symbol(member);
            if symbol.kind == SymbolKind::Constructor && symbol.is_exported() {
                out.call(code.spot(call.at), member);
            }
        }
    }
    for class in code.symbols() {
        let symbol = code.symbol(class);
        if symbol.kind == SymbolKind::Class
            && !symbol.bases.is_empty()
            && !code.provided("assembly scan").is_empty()
        {
            code.lineage(class).into_iter().skip(1).for_each(|base| out.keep(base, class));
        }
        // A serialiser asks `ShouldSerializeTotal` before it writes `Total`.
        if let Some(holder) =
            code.parent(class).filter(|_| symbol.name.starts_with("ShouldSerialize"))
        {
            out.keep(holder, class);
        }
    }
}

/// `GetRequiredService<Carts>()` gives what it names, whatever it is called on.
fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let is_awaited = match call.name {
        "GetRequiredService" | "GetService" | "GetRequiredKeyedService" | "GetKeyedService" => {
            false
        }
        "GetFromJsonAsync" | "ReadFromJsonAsync" | "DeleteFromJsonAsync" => true,
        _ => return None,
    };
    let ty = code.spelled_type(call.type_arguments().next()?);
    if code.target(call.callee).is_some() {
        return None;
    }
    Some(if is_awaited { code.outside_type("Task`1", [ty]) } else { ty })
}
