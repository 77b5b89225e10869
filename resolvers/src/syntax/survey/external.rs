//! The places where a checkout uses what it does not declare.

use kg_languages::modules::In;
use kg_model::facts::{BaseKind, Expr, Meaning, Reference, ScopeIx, Usage};
use kg_model::{EdgeKind, FileIx, Name, Position, ReferenceKind, SymbolKind, SymbolRef};
use rayon::prelude::*;

use super::keys::{Keys, OutsideTypes, Tracer, extended};
use super::{Survey, meaning, spelled};
use crate::syntax::value::{Named, Value};

pub(crate) struct ExternalSite {
    pub from: SymbolRef,
    pub position: Position,
    pub kind: EdgeKind,
    pub name: Name,
    /// What it may mean, without the family. It is empty for a member of an unknown receiver.
    pub keys: Keys,
    pub arguments: Option<u32>,
}

impl Survey<'_> {
    pub(crate) fn external_sites(&self) -> Vec<ExternalSite> {
        let (none, mut types) = (OutsideTypes::default(), OutsideTypes::default());
        let names_type = |site: &&Reference| {
            matches!(
                site.usage,
                Usage::Other(
                    ReferenceKind::Type | ReferenceKind::Import | ReferenceKind::Instantiate
                )
            )
        };
        let spelled = self.resolved_files().flat_map_iter(|file| {
            let mut tracer = Tracer::new(self.engine(file), &none);
            let sites = self.world.facts(file).references.iter().filter(names_type);
            Vec::from_iter(sites.filter_map(|site| of_site(&mut tracer, site)))
        });
        for ExternalSite { from, keys, .. } in spelled.collect::<Vec<_>>() {
            for key in keys {
                let Some((_, name)) = key.rsplit_once('.') else { continue };
                let files = types.entry(name.into()).or_default().entry(key).or_default();
                files.extend((files.last() != Some(&from.file)).then_some(from.file));
            }
        }
        self.resolved_files().flat_map_iter(|file| self.in_file(file, &types)).collect()
    }

    fn in_file(&self, file: FileIx, types: &OutsideTypes) -> Vec<ExternalSite> {
        let (world, facts) = (self.world, self.world.facts(file));
        let mut tracer = Tracer::new(self.engine(file), types);
        let mut found =
            Vec::from_iter(facts.references.iter().filter_map(|it| of_site(&mut tracer, it)));
        let mut add = |from: SymbolRef, position, kind, keys: Keys| {
            let (name, arguments) = (world[from].name.clone(), None);
            found.extend((!keys.is_empty()).then_some(ExternalSite {
                from,
                position,
                kind,
                name,
                keys,
                arguments,
            }));
        };
        let mut inherit = |ty: Option<SymbolRef>, kind, keys: Keys, members: Option<ScopeIx>| {
            for binding in members.into_iter().flat_map(|it| facts.bindings_in(it)) {
                if let Meaning::Symbol(symbol) = binding.meaning
                    && facts[symbol].kind != SymbolKind::Constructor
                    && facts[symbol].name == binding.name
                {
                    let overridden = extended(keys.clone(), &format!(".{}", binding.name));
                    add(
                        SymbolRef { file, symbol },
                        facts[symbol].position,
                        EdgeKind::Overrides,
                        overridden,
                    );
                }
            }
            ty.into_iter().for_each(|ty| add(ty, world[ty].position, kind, keys.clone()));
        };
        for ty in world.symbols(file) {
            for base in world[ty]
                .bases
                .iter()
                .filter(|it| !matches!(it.kind, BaseKind::GivenAs | BaseKind::Underlying))
            {
                tracer.engine.begin_site();
                let kind = if base.kind == BaseKind::Implements {
                    EdgeKind::Implements
                } else {
                    EdgeKind::Extends
                };
                let members = world[ty].members.filter(|_| base.kind != BaseKind::Embeds);
                inherit(Some(ty), kind, tracer.keys(In(file, base.ty)), members);
            }
        }
        for extension in &facts.extensions {
            let Some(interface) = extension.interface else { continue };
            tracer.engine.begin_site();
            let target = tracer
                .engine
                .ty(In(file, extension.target))
                .symbol()
                .filter(|&it| world.is_project(it));
            inherit(
                target,
                EdgeKind::Implements,
                tracer.keys(In(file, interface)),
                Some(extension.members),
            );
        }
        found
    }
}

fn of_site(tracer: &mut Tracer<'_, '_>, site: &Reference) -> Option<ExternalSite> {
    let (world, file) = (tracer.engine.world, tracer.engine.file);
    let (facts, named) = (world.facts(file), meaning(&mut tracer.engine, site));
    let (expr, is_standard) = (spelled(facts, site), named.first().is_some());
    if named.first().is_some_and(|it| world.is_project(it))
        || matches!(named, Named::Value(Value::Module(_)))
    {
        return None;
    }
    let is_member = match facts[expr] {
        Expr::Name { ref name, scope, at } => {
            let binding = tracer.binding(In(file, scope), name, at);
            binding
                .is_none_or(|it| matches!(world[it].meaning, Meaning::Alias { .. }))
                .then_some(false)?
        }
        _ => true,
    };
    let keys = tracer.keys(In(file, expr));
    let (kind, arguments) = match (site.usage, &facts[site.expr]) {
        (Usage::Other(kind), _) => (EdgeKind::References(kind), None),
        (_, Expr::Call { arguments, .. } | Expr::New { arguments, .. }) => {
            (EdgeKind::Calls, Some(arguments.len() as u32))
        }
        _ => (EdgeKind::Calls, None),
    };
    let (from, name) = (SymbolRef { file, symbol: site.from }, facts.spelled_name(expr)?.into());
    (!keys.is_empty() || is_member && !is_standard).then_some(ExternalSite {
        from,
        position: site.position,
        kind,
        name,
        keys,
        arguments,
    })
}
