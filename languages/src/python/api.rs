//! What breaks the users of a Python package, and what a rename must know.

use kg_model::facts::{Parameter, ParameterKind};
use kg_model::{Flag, RepoPath};

use crate::api::{Api, Declared, Offer, Passing, ScipPaths, TypeChange};
use crate::manifests::{Manifests, fields};
use crate::packaging::{Packaging, Release, Requirement, locked_in_toml, parse_version};
use crate::renaming::{DocExamples, Renaming, has_any};

pub(super) const API: Api = Api {
    offer: Offer::Modules,
    packaging: Some(Packaging { release, locked, required }),
    scip_paths: ScipPaths::Imports,
    types: TypeChange::Harmless,
    is_hidden: |_| false,
    is_required: |member, owner| {
        member.symbol.flags.has(Flag::Abstract) || owner.symbol.flags.has(Flag::Protocol)
    },
    private_parts_seal: false,
    is_exhaustive: |_| false,
    promises: |_| Vec::new(),
    restrictions: |_| Vec::new(),
    passing,
    unwrappers: "",
    fallback_member: Some("__getattr__"),
};

pub(super) const RENAMING: Renaming = Renaming {
    reserved: "False None True and as assert async await break class continue def del elif else \
        except finally for from global if import in is lambda nonlocal not or pass raise return try \
        while with yield",
    names_files: false,
    follower: |_, _, _| None,
    has_reflection: true,
    variants_have_names: true,
    formats: "BaseModel BaseSettings SQLModel Schema Serializer ModelSerializer Form ModelForm \
        FlaskForm TypedDict Struct StrEnum",
    has_format: |_| false,
    is_pinned: |it| {
        let marks = [
            "alias=",
            "db_column=",
            "data_key=",
            "Column(\"",
            "column(\"",
            "db_table=",
            "__tablename__=",
        ];
        has_any(it, &marks)
            || it.symbol.kind == kg_model::SymbolKind::Variant && !has_any(it, &["auto("])
    },
    encoders: "asdict dump dumps jsonify JsonResponse jsonable_encoder",
    decoders: "load loads safe_load json",
    getters: "",
    setters: "setattr __dict__",
    publishers: "command group task shared_task periodic_task db_task db_periodic_task",
    file_stem: |_, _| None,
    examples: DocExamples::Prompted,
};

/// Parameters before `/` have no name for callers, and those after `*` have no position.
fn passing(function: &Declared, parameter: &Parameter) -> Passing {
    let (mut depth, list) = (0, function.signature.split_once('(').map_or("", |it| it.1));
    let items = list.split(|it| {
        depth += i32::from("([{".contains(it)) - i32::from(")]}".contains(it));
        it == ',' && depth == 0 || it == ')' && depth < 0
    });
    let names = Vec::from_iter(items.map(|it| it.split([':', '=']).next().unwrap_or(it).trim()));
    let Some(at) = names.iter().position(|it| it.trim_start_matches('*') == parameter.name) else {
        return Passing::Either;
    };
    match parameter.kind {
        ParameterKind::Variadic if names[at].starts_with("**") => Passing::ByName,
        ParameterKind::Variadic => Passing::ByPosition,
        _ if names[at..].contains(&"/") => Passing::ByPosition,
        _ if names[..at].iter().any(|it| it.starts_with('*')) => Passing::ByName,
        _ => Passing::Either,
    }
}

fn release(manifests: &mut Manifests, folder: &RepoPath) -> Option<Release> {
    let toml = manifests.toml(&folder.join("pyproject.toml")?).unwrap_or_default();
    Release::of(&toml["project"]).or_else(|| Release::of(&toml["tool"]["poetry"])).or_else(|| {
        ["setup.cfg", "setup.py"].into_iter().find_map(|name| {
            let text = manifests.text(&folder.join(name)?)?;
            let setting = |key: &str| {
                let mut pairs = text.split(['\n', ',', '(']).filter_map(|it| it.split_once('='));
                Some(
                    pairs
                        .find(|it| it.0.trim() == key)?
                        .1
                        .trim_matches([' ', '"', '\'', ')'])
                        .to_owned(),
                )
            };
            let version = setting("version").filter(|it| parse_version(it).is_some());
            Some(Release { name: setting("name")?, version })
        })
    })
}

fn locked(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<String> {
    let mut locks = ["uv.lock", "poetry.lock", "pdm.lock"].into_iter();
    locks.find_map(|it| locked_in_toml(manifests, folder.join(it), |it| is_same(it, package)))
}

fn required(manifests: &mut Manifests, folder: &RepoPath, package: &str) -> Option<Requirement> {
    let toml = manifests.toml(&folder.join("pyproject.toml")?).unwrap_or_default();
    let in_poetry =
        fields(&toml["tool"]["poetry"]["dependencies"]).find(|it| is_same(it.0, package));
    let in_poetry = in_poetry.and_then(|(_, it)| it.as_str().or(it["version"].as_str()));
    let written = in_poetry.map(String::from).or_else(|| {
        let names = ["requirements.txt", "pyproject.toml", "setup.cfg", "setup.py"];
        let mut texts = names.into_iter().filter_map(|it| manifests.text(&folder.join(it)?));
        texts.find_map(|text| text.split(['\n', '"', '\'']).find_map(|it| specifier(it, package)))
    })?;
    let ranges = written.split(',').filter_map(range);
    Some(Requirement { ranges: vec![Vec::from_iter(ranges).join(",")], written })
}

/// The `>=1.2,<2` of `tax[extra] >=1.2, <2 ; python_version > "3"`.
fn specifier(requirement: &str, package: &str) -> Option<String> {
    let text = requirement.split([';', '#', '\\']).next()?.replace([' ', '(', ')'], "");
    let (name, rest) = text.split_at(text.find(['<', '>', '=', '~', '!'])?);
    let has_version = rest.contains(|it: char| it.is_ascii_digit());
    (has_version && is_same(name.split('[').next()?, package)).then(|| rest.to_owned())
}

/// One clause in Cargo's notation. That has no `!=`, which rules out too little to matter.
fn range(clause: &str) -> Option<String> {
    let (sign, number) =
        clause.trim().split_at(clause.trim().find(|it: char| it.is_ascii_digit())?);
    let version = parse_version(number)?;
    Some(match sign {
        "!=" => return None,
        "" | "==" | "===" if number.ends_with('*') => number.to_owned(),
        "" | "==" | "===" => format!("={version}"),
        "~=" if number.matches('.').count() > 1 => format!("~{version}"),
        "~=" => format!(">={version},<{}", version.major + 1),
        _ => format!("{sign}{version}"),
    })
}

fn is_same(one: &str, other: &str) -> bool {
    one.replace(['_', '.'], "-").eq_ignore_ascii_case(&other.replace(['_', '.'], "-"))
}
