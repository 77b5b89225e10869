use kg_model::{FileIx, Language, Name};

use super::{Imported, Modules, Rules};

pub(super) static RULES: Rules =
    Rules::plain(Language::Ruby, |_, _, _| Box::new(Files), "", |_| "int");

struct Files;

impl Modules for Files {
    fn resolve(&self, _from: FileIx, _specifier: &str) -> Imported {
        Imported::External
    }

    fn package_name(&self, _segments: &[&str]) -> Option<Name> {
        None
    }
}
