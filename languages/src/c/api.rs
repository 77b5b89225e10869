//! What breaks the users of a C or C++ library, and what a rename must know.

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange};
use crate::renaming::{DocExamples, Renaming};

pub(super) const API: Api = Api {
    offer: Offer::Names,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::MayBreak,
    is_hidden: |_| false,
    is_required: |member, _| member.signature.ends_with("= 0"),
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |_| Vec::new(),
    passing: |_, _| Passing::ByPosition,
    unwrappers: "",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "auto bool break case catch char class const constexpr continue default delete do \
        double else enum explicit extern false float for friend goto if inline int long \
        namespace new nullptr operator private protected public register return short \
        signed sizeof static struct switch template this throw true try typedef typename \
        union unsigned using virtual void volatile while",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "",
    has_format: |_| false,
    is_pinned: |_| false,
    encoders: "",
    decoders: "",
    getters: "",
    setters: "",
    publishers: "",
    file_stem: |_, _| None,
    examples: DocExamples::None,
};
