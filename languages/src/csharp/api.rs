//! What breaks the users of a C# library, and what a rename must know.

use crate::api::{Api, Offer, Passing, ScipPaths, TypeChange, is_abstract};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Names,
    packaging: None,
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Breaks,
    is_hidden: |_| false,
    is_required: is_abstract,
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |it| it.modifiers("virtual"),
    restrictions: |it| it.modifiers("sealed abstract protected readonly"),
    passing: |_, _| Passing::Either,
    unwrappers: "",
    fallback_member: None,
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "abstract as base bool break byte case catch char checked class const continue \
        decimal default delegate do double else enum event explicit extern false finally \
        fixed float for foreach goto if implicit in int interface internal is lock long \
        namespace new null object operator out override params private protected public \
        readonly ref return sbyte sealed short sizeof stackalloc static string struct \
        switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual \
        void volatile while",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "Serializable DataContract Table XmlRoot",
    has_format: |_| false,
    is_pinned: |it| {
        has_any(it, &["JsonPropertyName(", "JsonProperty(", "Column(\"", "Table(\"", "NotMapped"])
    },
    encoders: "Serialize SerializeObject SerializeAsync Ok Json PostAsJsonAsync PutAsJsonAsync",
    decoders: "Deserialize DeserializeObject DeserializeAsync ReadFromJsonAsync GetFromJsonAsync",
    getters: "",
    setters: "",
    publishers: "",
    file_stem: |_, _| None,
    examples: DocExamples::None,
};
