//! What a rename must know of a family of languages beyond its edges.

use kg_model::occurrence::is_in_word;

use crate::api::Declared;
use crate::conventions::lists;

pub struct Renaming {
    /// The words that cannot be a name.
    pub(crate) reserved: &'static str,
    /// Whether a top-level type must stay in the file that is named after it.
    pub names_files: bool,
    pub follower: Follower,
    /// Whether a running program can find a symbol by a string, other than through an encoder.
    pub has_reflection: bool,
    /// Words in the head of a type which show that a format stores the names of its fields.
    pub(crate) formats: &'static str,
    /// Whether a field of this type is encoded, going by more than the type's head.
    pub(crate) has_format: fn(&Declared) -> bool,
    /// Whether the declaration spells its stored name out, or is not stored.
    pub is_pinned: fn(&Declared) -> bool,
    /// Outside functions that write or read the names of an argument's fields.
    pub(crate) encoders: &'static str,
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
    formats: "",
    has_format: |_| false,
    is_pinned: |_| false,
    encoders: "",
    examples: DocExamples::None,
};
