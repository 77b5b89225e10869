//! Prisma: the queries of its client, and the types that it generates, as uses of `schema.prisma`.

mod queries;
mod schema;
mod types;

use kg_resolvers::framework::{Code, Framework, Output, OutsideBase};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "prisma",
    families: &["typescript", "prisma"],
    packages: &["@prisma/client", "prisma"],
    types: types::TYPES,
    bases: &[OutsideBase { names: "PrismaClient", calls: "", finds_subclasses: false }],
    provide: schema::provide,
    link,
    member: Some(types::member),
    bare_name: Some(types::bare_name),
    result: Some(queries::result),
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output) {
    if schema::is_schema(code) {
        schema::link(code, out);
    } else {
        queries::link(code, out);
        types::link(code, out);
    }
}
