//! Hashes an interface, in a way that an edit of a body does not change.
//!
//! Such an edit moves lines, offsets and the indices of expressions and bindings, but keeps their
//! order. So each is replaced by its rank among those of the interface.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::parts::{HasParts, Part};
use crate::facts::{BindingIx, ExprIx, FileFacts, Item, List, Symbol};

pub(super) fn of(facts: &FileFacts) -> u64 {
    fn copy<T: Item>(list: &List<T>) -> List<T> {
        list.interface().map(|(_, item)| item.clone()).collect()
    }
    // No edge depends on a count of branches.
    let outline = |symbol: &Symbol| Symbol { complexity: 0, ..symbol.clone() };
    let mut interface = FileFacts {
        package: facts.package.clone(),
        facade: facts.facade.clone(),
        inactive: facts.inactive,
        symbols: facts.symbols.iter().map(outline).collect(),
        annotations: facts.annotations.clone(),
        callables: copy(&facts.callables),
        scopes: copy(&facts.scopes),
        shared_scopes: facts.shared_scopes.clone(),
        bindings: copy(&facts.bindings),
        excluding_macros: facts.excluding_macros.clone(),
        conditions: facts.conditions.clone(),
        directives: facts.directives.clone(),
        globs: facts.globs.clone(),
        extensions: facts.extensions.clone(),
        exprs: copy(&facts.exprs),
        imports: facts.imports.clone(),
        exports: facts.exports,
        module_value: facts.module_value,
        glob_names: facts.glob_names.clone(),
        problems: Vec::new(),
        ..FileFacts::new(facts.language, 0)
    };
    let (mut lines, mut offsets) = (Vec::new(), vec![0]);
    visit_all(&mut interface, &mut |part| match part {
        Part::Line(line) => lines.push(*line),
        Part::Offset(offset) => offsets.push(*offset),
        _ => {}
    });
    for numbers in [&mut lines, &mut offsets] {
        numbers.dedup();
        numbers.sort_unstable();
        numbers.dedup();
    }
    let (exprs, bindings) = (facts.exprs.in_interface(), facts.bindings.in_interface());
    visit_all(&mut interface, &mut |part| match part {
        Part::Line(line) => *line = lines.partition_point(|it| it < line) as u32,
        Part::Offset(offset) => *offset = offsets.partition_point(|it| it < offset) as u32,
        Part::Expr(it) => *it = ExprIx::new(exprs.rank(it.index())),
        Part::Binding(it) => *it = BindingIx::new(bindings.rank(it.index())),
        Part::Scope(_) | Part::Callable(_) => {}
    });
    let in_order = Vec::from_iter(bindings.iter());
    for it in &mut interface.conditions {
        let rank = |end| in_order.partition_point(|&it| it < end);
        it.bindings = rank(it.bindings.start)..rank(it.bindings.end);
    }
    encoded_hash(&interface)
}

fn visit_all(facts: &mut FileFacts, visit: &mut impl FnMut(Part<'_>)) {
    facts.visit_declarations(visit);
    facts.exprs.visit(visit);
    facts.bindings.visit(visit);
    facts.callables.visit(visit);
}

fn encoded_hash(value: &impl Serialize) -> u64 {
    xxh3_64(&postcard::to_stdvec(value).expect("facts hold nothing that cannot be encoded"))
}
