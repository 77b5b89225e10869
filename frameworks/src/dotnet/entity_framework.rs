//! Entity Framework Core: the types that queries keep, the models, and what its tools find.

use kg_resolvers::framework::{Call, Code, Framework, Output, OutsideBase, Type};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "entity-framework",
    families: &["csharp"],
    packages: &[
        "Microsoft.EntityFrameworkCore",
        "Npgsql.EntityFrameworkCore",
        "Pomelo.EntityFrameworkCore",
    ],
    types: include_str!("entity_framework.types"),
    // Of the classes, it calls only what a subclass overrides.
    bases: &[
        OutsideBase {
            names: "Migration ModelSnapshot DbContext IdentityDbContext*",
            calls: "",
            finds_subclasses: true,
        },
        OutsideBase {
            names: "IEntityTypeConfiguration`1",
            calls: "Configure",
            finds_subclasses: true,
        },
        OutsideBase {
            names: "IDesignTimeDbContextFactory`1",
            calls: "CreateDbContext",
            finds_subclasses: true,
        },
    ],
    link,
    result: Some(set),
    ..Framework::BLANK
};

/// The type in each `DbSet<Cart>` property is a model.
fn link(code: &mut Code, out: &mut Output) {
    let facts = code.facts();
    for property in code.symbols() {
        let symbol = code.symbol(property);
        let declared = symbol
            .callables
            .last()
            .filter(|_| symbol.is_property)
            .and_then(|&it| facts[it].returns);
        if declared.and_then(|it| facts.spelled_name(it)) == Some("DbSet`1") {
            let entity = code.type_of_symbol(property).arguments().pop();
            entity.and_then(|it| code.class_of(&it)).into_iter().for_each(|it| out.model(it));
        }
    }
}

/// `context.Set<Cart>()`.
fn set(code: &mut Code, call: &Call) -> Option<Type> {
    if call.name != "Set" || call.nth(0).is_some() {
        return None;
    }
    let entity = code.spelled_type(call.type_arguments().next()?);
    Some(code.outside_type("DbSet`1", [entity]))
}
