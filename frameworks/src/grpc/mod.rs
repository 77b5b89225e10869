//! gRPC: a stub's call leads to the `rpc` of a `.proto`, and an implementation overrides that `rpc`.
//!
//! Generated code is often not checked in, so stubs and bases are known by the names that the generators
//! give them.

mod clients;
mod servers;
mod services;

use kg_model::{FileIx, Role};
use kg_resolvers::framework::{Code, Framework, Output};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "grpc",
    families: &["protobuf", "go", "python", "typescript", "java", "csharp", "rust"],
    is_shown_by: |files, _| files.iter().any(|it| it.path.extension() == Some("proto")),
    provide: services::provide,
    link,
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output) {
    if services::is_proto(code) {
        services::link_copies(code, out);
    } else if !is_generated(code, code.file()) && !code.provided("grpc").is_empty() {
        clients::link(code, out);
        servers::link(code, out);
    }
}

fn is_generated(code: &Code, file: FileIx) -> bool {
    let stem = code.path_of(file).stem();
    matches!(code.role_of(file), Role::Generated | Role::Vendored) || stem.ends_with("Grpc")
}
