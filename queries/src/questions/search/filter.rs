//! Narrows a search to some files and symbols.

use std::fmt::Display;

use kg_model::{Language, Name, RepoPath, Role, SymbolKind};
use kg_reply::{Coverage, Error, ErrorKind};
use kg_search::symbols::SymbolIndex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Context;
use crate::scope::{PathFilter, Paths};
use crate::target::symbol::has_decorator;

#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filters {
    /// Such as function, method, class
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Such as python
    #[arg(long, value_delimiter = ',')]
    language: Vec<String>,
    /// src, test, doc, config, generated, vendored
    #[arg(long, value_delimiter = ',')]
    role: Vec<String>,
    /// Such as app.get
    #[arg(long, value_name = "NAME")]
    decorator: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
}

/// An empty list admits everything.
#[derive(Debug)]
pub struct Filter {
    kinds: Vec<SymbolKind>,
    languages: Vec<Language>,
    roles: Vec<Role>,
    decorators: Vec<String>,
    paths: Paths,
}

impl Filters {
    pub fn is_given(&self) -> bool {
        self.is_of_symbols()
            || [&self.role, &self.paths.path, &self.paths.exclude].iter().any(|it| !it.is_empty())
    }

    pub fn is_of_symbols(&self) -> bool {
        [&self.kind, &self.language, &self.decorator].iter().any(|it| !it.is_empty())
    }

    pub fn compile(&self) -> Result<Filter, Error> {
        Ok(Filter {
            kinds: parsed(&self.kind, "kind", SymbolKind::ALL)?,
            languages: parsed(&self.language, "language", &Vec::from_iter(kg_languages::all()))?,
            roles: parsed(&self.role, "role", Role::ALL)?,
            decorators: self
                .decorator
                .iter()
                .map(|name| name.trim_start_matches('@').to_owned())
                .collect(),
            ..Filter::of_paths(self.paths.compile()?)
        })
    }
}

impl Filter {
    pub(crate) fn of_paths(paths: Paths) -> Self {
        let (kinds, languages, roles, decorators) = Default::default();
        Self { kinds, languages, roles, decorators, paths }
    }

    /// What a search of the symbols could not see.
    pub fn looked_up(&self, context: &Context, query: &str) -> Result<Coverage, Error> {
        let unread =
            context.looked_up(query, |path| self.admits_file(path, context.language_of(path)));
        Ok(Coverage::default().gaps(self.warning(context)?).and(unread))
    }

    pub fn admits_file(&self, path: &RepoPath, language: Option<Language>) -> bool {
        let is_language =
            |own: Language| self.languages.iter().any(|it| *it == own || it.as_str() == own.name());
        (self.languages.is_empty() || language.is_some_and(is_language)) && self.paths.admit(path)
    }

    pub fn admits_role(&self, role: Role) -> bool {
        self.roles.is_empty() || self.roles.contains(&role)
    }

    /// `symbol` is `None` in a file that is not source.
    pub fn admits_symbol(&self, symbol: Option<(SymbolKind, &[Name])>) -> bool {
        let has_any = |own: &[Name]| self.decorators.iter().any(|name| has_decorator(own, name));
        (self.kinds.is_empty() || symbol.is_some_and(|(kind, _)| self.kinds.contains(&kind)))
            && (self.decorators.is_empty() || symbol.is_some_and(|(_, own)| has_any(own)))
    }

    pub fn admits(&self, index: &SymbolIndex, at: usize) -> bool {
        // An entry is decoded only if it must be.
        let decorators =
            || if self.decorators.is_empty() { &[][..] } else { &index.entry(at).decorators };
        let (file, is_asked_for) =
            (index.file_of(at), !self.kinds.is_empty() || !self.languages.is_empty());
        // Headings and keys would crowd out the code that they describe.
        let is_prose = !file.language.is_code()
            && matches!(index.kind(at), SymbolKind::Section | SymbolKind::Module);
        (is_asked_for || !is_prose)
            && self.admits_role(index.role(at))
            && self.admits_file(&file.path, Some(file.language))
            && self.admits_symbol(Some((index.kind(at), decorators())))
    }

    /// Says so if no indexed file passes, since an empty answer would then mislead.
    pub fn warning(&self, context: &Context) -> Result<Option<String>, Error> {
        self.paths.warning(context)
    }
}

fn parsed<T: Copy + Display>(given: &[String], noun: &str, all: &[T]) -> Result<Vec<T>, Error> {
    let parse = |text: &str| {
        all.iter().copied().find(|it| it.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(
            || {
                let names = Vec::from_iter(all.iter().map(T::to_string)).join(", ");
                Error::new(ErrorKind::BadRequest, format!("`{text}` is not a {noun}"))
                    .with_advice(format!("choose from {names}"))
            },
        )
    };
    given.iter().flat_map(|text| text.split(',')).map(parse).collect()
}
