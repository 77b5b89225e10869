//! What breaks the users of a PHP library, and what a rename must know.

use kg_model::Flag;

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Names,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::MayBreak,
    is_hidden: |_| false,
    is_required: |member, owner| {
        let is_interface = owner.symbol.kind == kg_model::SymbolKind::Interface;
        member.symbol.flags.has(Flag::Abstract) || is_interface && member.symbol.kind.is_function()
    },
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |it| it.modifiers("final abstract protected readonly"),
    passing: |_, _| Passing::Either,
    unwrappers: "",
    fallback_member: Some("__call"),
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "abstract and array as break callable case catch class clone const continue declare \
        default do echo else elseif empty extends final finally fn for foreach function \
        global goto if implements include instanceof insteadof interface isset list match \
        namespace new or print private protected public readonly require return static \
        switch throw trait try unset use var while xor yield",
    names_files: true,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "Entity",
    has_format: |_| false,
    is_pinned: |it| has_any(it, &["(name:", "$table="]),
    encoders: "json_encode serialize",
    decoders: "json_decode unserialize",
    getters: "get is",
    setters: "",
    publishers: "Notification ShouldQueue",
    file_stem: |_, name| Some(name.to_owned()),
    examples: DocExamples::None,
};
