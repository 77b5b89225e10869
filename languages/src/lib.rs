//! All that kg knows of each language, one folder each.
//!
//! A folder fills in a [`LanguageSpec`](spec::LanguageSpec), and `LIST` names it. Other crates name no
//! language: they ask [`HasSpec::spec`].

pub mod api;
pub mod conventions;
pub mod dead_code;
mod extract;
pub mod frames;
pub mod manifests;
pub mod modules;
pub mod packaging;
mod recognise;
pub mod renaming;
pub mod rewriting;
mod role;
pub mod runners;
pub mod semantics;
pub mod spec;
pub mod spots;
pub mod testing;
pub mod tools;

mod astro;
mod bash;
mod blade;
pub mod c;
pub mod csharp;
mod css;
mod dart;
mod elixir;
mod erlang;
mod glsl;
pub mod go;
mod graphql;
mod groovy;
mod haskell;
mod hcl;
mod html;
pub mod java;
mod json;
mod kotlin;
mod lua;
mod markdown;
mod objc;
mod ocaml;
mod perl;
pub mod php;
mod powershell;
mod prisma;
mod protobuf;
pub mod python;
mod r;
pub mod ruby;
pub mod rust;
mod scala;
pub mod script;
mod solidity;
mod sql;
mod svelte;
mod swift;
mod toml;
mod vue;
mod yaml;
mod zig;

use kg_model::{Family, FamilyIdentity, Language, LanguageIdentity, LanguageList};

pub use self::extract::occurrences::{Syntax, occurrences_in};
pub use self::extract::tree::ParseFailure;
pub use self::extract::{extract, grammar_of, is_built, name_after, places_for_code};
pub use self::recognise::{language_in, language_of, listed_as};
pub use self::role::{has_generated_header, role_of, role_of_text};
use self::spec::{FamilySpec, LanguageSpec};

/// The only list of languages. Answers list them in this order.
const LIST: &[&LanguageSpec] = &[
    &go::SPEC,
    &java::SPEC,
    &script::JAVASCRIPT_SPEC,
    &python::SPEC,
    &rust::SPEC,
    &script::TSX_SPEC,
    &script::TYPESCRIPT_SPEC,
    &c::C_SPEC,
    &c::CPP_SPEC,
    &c::CUDA_SPEC,
    &csharp::SPEC,
    &csharp::razor::SPEC,
    &csharp::xaml::SPEC,
    &kotlin::SPEC,
    &php::SPEC,
    &blade::SPEC,
    &ruby::SPEC,
    &ruby::erb::SPEC,
    &swift::SPEC,
    &astro::SPEC,
    &svelte::SPEC,
    &vue::SPEC,
    &python::notebook::SPEC,
    &bash::SPEC,
    &css::SPEC,
    &dart::SPEC,
    &elixir::SPEC,
    &erlang::SPEC,
    &glsl::SPEC,
    &graphql::SPEC,
    &groovy::SPEC,
    &haskell::SPEC,
    &hcl::SPEC,
    &html::SPEC,
    &lua::SPEC,
    &markdown::SPEC,
    &objc::SPEC,
    &ocaml::SPEC,
    &perl::SPEC,
    &powershell::SPEC,
    &prisma::SPEC,
    &protobuf::SPEC,
    &r::SPEC,
    &scala::SPEC,
    &solidity::SPEC,
    &sql::SPEC,
    &zig::SPEC,
    &json::SPEC,
    &toml::SPEC,
    &yaml::SPEC,
];

/// Leads from a handle to its specification.
pub trait HasSpec {
    type Spec;

    fn spec(self) -> &'static Self::Spec;
}

impl HasSpec for Language {
    type Spec = LanguageSpec;

    #[inline]
    fn spec(self) -> &'static LanguageSpec {
        LIST[self.index()]
    }
}

impl HasSpec for Family {
    type Spec = FamilySpec;

    #[inline]
    fn spec(self) -> &'static FamilySpec {
        LIST[self.index()].family
    }
}

/// Those that this build leaves out too.
pub fn all() -> impl ExactSizeIterator<Item = Language> + Clone {
    IDENTITIES.iter().map(Language::new)
}

pub fn families() -> impl Iterator<Item = Family> + Clone {
    all().filter(|it| it.index() == it.family().index()).map(Language::family)
}

/// The language that the family is named after.
pub fn main_language(family: Family) -> Language {
    Language::new(&IDENTITIES[family.index()])
}

/// For a language's own folder and for tests. It panics if no language has the name.
pub const fn named(name: &str) -> Language {
    Language::new(&IDENTITIES[position(name) as usize])
}

const COUNT: usize = LIST.len();

static IDENTITIES: [LanguageIdentity; COUNT] = {
    let mut all = [identity(0); COUNT];
    let mut at = 1;
    while at < COUNT {
        all[at] = identity(at);
        at += 1;
    }
    all
};

inventory::submit!(LanguageList(&IDENTITIES));

const fn identity(at: usize) -> LanguageIdentity {
    let LanguageSpec { name, graph_name, is_code, family, .. } = *LIST[at];
    let FamilySpec { name: family, is_resolved, .. } = *family;
    let family = FamilyIdentity { index: position(family), key: family, is_resolved };
    LanguageIdentity { index: at as u8, key: name, name: graph_name, is_code, family }
}

const fn position(name: &str) -> u8 {
    let mut at = 0;
    while !LIST[at].name.eq_ignore_ascii_case(name) {
        at += 1;
        assert!(at < COUNT, "no language has this name");
    }
    at as u8
}
