//! What a rename must know of a family of languages beyond its edges.

use kg_model::occurrence::is_in_word;
use kg_model::{RepoPath, Symbol, SymbolKind};

use crate::api::Declared;
use crate::conventions::lists;

pub struct Renaming {
    /// The words that cannot be a name.
    pub(crate) reserved: &'static str,
    /// Whether the files of a folder share their top-level types, each in a file of its name.
    pub names_files: bool,
    pub follower: Follower,
    /// Whether a running program can find a symbol by a string, other than through an encoder.
    pub has_reflection: bool,
    /// Whether the value of a variant may show its name. Otherwise only its enum knows that.
    pub variants_have_names: bool,
    /// Words in the head of a type which show that a format stores the names of its fields.
    pub(crate) formats: &'static str,
    /// Whether a field of this type is encoded, going by more than the type's head.
    pub(crate) has_format: fn(&Declared) -> bool,
    /// Whether the declaration spells its stored name out, or is not stored.
    pub is_pinned: fn(&Declared) -> bool,
    /// Outside functions that write or read the names of an argument's fields.
    pub(crate) encoders: &'static str,
    /// Outside functions whose result has the names that its data had. One with a `<` counts only
    /// where it is given a type.
    pub(crate) decoders: &'static str,
    /// The starts of the names of methods that encoders take for fields.
    pub(crate) getters: &'static str,
    /// What sets a member whose name is computed.
    pub(crate) setters: &'static str,
    /// Decorators and bases that make a symbol known by its name outside the code, as a command, a
    /// bean or a queued job is.
    pub(crate) publishers: &'static str,
    /// The name, without its extension, that a file at that path must have to hold that type.
    pub file_stem: fn(&RepoPath, &str) -> Option<String>,
    pub examples: DocExamples,
}

/// Given a function's name, a symbol's qualified name and its new name: the function's new name, if
/// it is named after that symbol.
pub type Follower = fn(&str, &str, &str) -> Option<String>;

/// The code in comments that test runners run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DocExamples {
    None,
    /// Between two lines of three backticks.
    Fenced,
    /// After `>>>` or `...`.
    Prompted,
}

impl Renaming {
    pub fn is_reserved(&self, word: &str) -> bool {
        lists(self.reserved, word)
    }

    pub fn is_encoder(&self, function: &str) -> bool {
        lists(self.encoders, function)
    }

    pub fn is_decoder(&self, function: &str, has_type: bool) -> bool {
        let mut all = self.decoders.split(' ');
        all.any(|it| it == function || has_type && it.strip_suffix('<') == Some(function))
    }

    pub fn sets_by_name(&self, code: &str) -> bool {
        self.setters.split_whitespace().any(|it| code.contains(it))
    }

    pub fn is_getter(&self, symbol: &Symbol) -> bool {
        let mut rests =
            self.getters.split_whitespace().filter_map(|it| symbol.name.strip_prefix(it));
        symbol.kind == SymbolKind::Method && rests.any(|it| it.starts_with(char::is_uppercase))
    }

    /// What makes it known by its name, unless the declaration spells another name out.
    pub fn publisher_of<'a>(&self, it: &Declared<'a>) -> Option<&'a str> {
        let head = if it.symbol.kind.is_type() { it.signature } else { "" };
        let decorators = it.symbol.decorators.iter().map(|it| it.as_str());
        let mut words = decorators.chain([head]).flat_map(|it| it.split(|it| !is_in_word(it)));
        let publisher =
            words.find(|word| *word != it.symbol.name && lists(self.publishers, word))?;
        let given = it.before.split_once(publisher).map_or("", |it| it.1).replace(' ', "");
        let is_named =
            given.starts_with("(\"") || given.starts_with("('") || given.contains("name=");
        (!is_named).then_some(publisher)
    }

    /// What shows that the names of the type's fields are stored.
    pub fn format_of<'a>(&self, ty: &Declared<'a>) -> Option<&'a str> {
        let words =
            [ty.before, ty.signature].into_iter().flat_map(|it| it.split(|it| !is_in_word(it)));
        let mut others = words.filter(|it| *it != ty.symbol.name);
        let marker = others.find(|it| lists(self.formats, it));
        marker.or((self.has_format)(ty).then_some("tags"))
    }
}

/// Whether the declaration's text has one of `marks`, whatever its spaces.
pub(crate) fn has_any(declared: &Declared, marks: &[&str]) -> bool {
    let text = [declared.before, declared.after].concat().replace([' ', '\n', '\t'], "");
    marks.iter().any(|it| text.contains(it))
}

pub(crate) const OUTLINED: Renaming = Renaming {
    reserved: "",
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
