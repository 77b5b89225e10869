//! What Razor and XAML files have in common for a framework.

use kg_model::facts::Projection;
use kg_model::{FileIx, ReferenceKind, SymbolIx, SymbolRef};
use kg_resolvers::framework::{Code, Output, Spot, Type};

/// The class that the compiler makes of a Razor file.
pub(super) fn class_of_file(file: FileIx) -> SymbolRef {
    SymbolRef { file, symbol: SymbolIx::new(1) }
}

/// Links each name of a path such as `Lines[0].Price`, which starts at a value of the type `start`.
pub(super) fn link_path(code: &mut Code, out: &mut Output, start: Type, path: &str, mut at: Spot) {
    let mut ty = start;
    for step in path.split('.') {
        let name = step.split(['[', '!', '?']).next().unwrap_or_default();
        let (member, value) = code.member(&ty, name);
        if let Some(member) = member {
            out.reference(at, member, ReferenceKind::Read);
        }
        ty = if step.contains('[') { code.project(&value, Projection::Index) } else { value };
        at = at.shifted(step.chars().count() + 1);
    }
}
