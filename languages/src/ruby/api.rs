//! What breaks the users of a Ruby library, and what a rename must know.

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Names,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Harmless,
    is_hidden: |_| false,
    is_required: |_, _| false,
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |_| Vec::new(),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "",
    fallback_member: Some("method_missing"),
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "BEGIN END alias and begin break case class def do else elsif end ensure false for \
        if in module next nil not or redo rescue retry return self super then true undef \
        unless until when while yield",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "",
    has_format: |_| false,
    is_pinned: |it| has_any(it, &["table_name="]),
    encoders: "as_json to_json serializable_hash",
    decoders: "",
    getters: "",
    setters: "instance_variable_set",
    publishers: "ApplicationJob Sidekiq",
    file_stem: |path, name| {
        path.as_str().split('/').any(|it| it == "app").then(|| super::inflection::snake_case(name))
    },
    examples: DocExamples::None,
};
