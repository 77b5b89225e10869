//! `env!("CARGO_BIN_EXE_shop")` and `Command::cargo_bin("shop")`, which give the path of a package's binary.

use kg_languages::rust::layout::CargoPackage;
use kg_model::SymbolRef;
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Output};

use super::nearest;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "cargo-bin",
    families: &["rust"],
    is_shown_by: |_, layout| layout.all::<CargoPackage>().iter().any(|it| !it.binaries.is_empty()),
    link: |code, out| code.calls().for_each(|call| _ = link(code, out, &call)),
    ..Framework::BLANK
};

fn link(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let packages = code.layout().all::<CargoPackage>();
    let name = match call.name {
        "env!" => code.text(call.nth(0)?)?.strip_prefix("CARGO_BIN_EXE_")?.to_owned(),
        "cargo_bin" | "cargo_bin!" | "cargo_bin_cmd!" => match call.nth(0) {
            Some(name) if !is_package_name(code, name) => code.text(name)?,
            _ => nearest(code, packages.iter().map(|it| (&it.folder, it.name.clone())))?,
        },
        _ => return None,
    };
    let binaries = packages.iter().flat_map(|package| {
        package.binaries.iter().filter(|it| it.0 == name).map(|(_, root)| (&package.folder, root))
    });
    let root = SymbolRef::module_of(code.file_at(nearest(code, binaries)?)?);
    out.call(code.spot(call.at), code.member_of(root, "main")?);
    Some(())
}

fn is_package_name(code: &mut Code, at: ExprRef) -> bool {
    let value = code.follow(at);
    code.call(value).is_some_and(|call| {
        call.name == "crate_name!"
            || call.name == "env!"
                && call.nth(0).and_then(|it| code.text(it)).is_some_and(|it| it == "CARGO_PKG_NAME")
    })
}
