//! What breaks the users of a Swift library, and what a rename must know.

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange};
use crate::renaming::{DocExamples, Renaming};

pub(super) const API: Api = Api {
    offer: Offer::Names,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Breaks,
    is_hidden: |_| false,
    is_required: |member, owner| {
        // What an extension adds to a protocol stands outside it, and has a body.
        let lines = owner.symbol.start_line..=owner.symbol.end_line;
        owner.symbol.kind.is_interface() && lines.contains(&member.symbol.position.line)
    },
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |it| it.modifiers("open"),
    restrictions: |it| it.modifiers("final"),
    passing: |_, _| Passing::Either,
    unwrappers: "",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "as associatedtype break case catch class continue default defer deinit do else \
        enum extension fallthrough false fileprivate for func guard if import in init \
        inout internal is let nil operator private protocol public repeat rethrows return \
        self Self static struct subscript super switch throw throws true try typealias var \
        where while",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "Codable Decodable Encodable",
    has_format: |_| false,
    is_pinned: |_| false,
    encoders: "",
    decoders: "decode",
    getters: "",
    setters: "",
    publishers: "",
    file_stem: |_, _| None,
    examples: DocExamples::None,
};
