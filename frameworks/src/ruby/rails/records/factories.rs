//! The records of tests: FactoryBot's `create(:story)`, and the fixture `stories(:first)`.

use kg_languages::ruby::inflection::singular;
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, Provided, Provisions, Type};

use super::is_model;
use crate::ruby::rails::arguments::{constant_path, is_symbol, option, word};
use crate::ruby::rails::classes::class_named;

/// How many `parent:` are followed.
const MAX_PARENTS: usize = 8;

/// Each factory, with the class that it names, or else the factory that it derives from.
pub fn provide(code: &mut Code, provisions: &mut Provisions) {
    let mut open: Vec<(Call, &str)> = Vec::new();
    for call in code.calls().filter(|it| it.name == "factory") {
        let Some(name) = call.nth(0).and_then(|it| word(code, it)) else { continue };
        open.retain(|it| it.0.encloses(call.at));
        let parent = option(code, &call, "parent").or(open.last().map(|it| it.1));
        let (kind, text) = match (call.keyword("class"), parent) {
            (Some(class), _) => {
                ("factory", word(code, class).map(Into::into).or(constant_path(code, class)))
            }
            (None, Some(parent)) => ("factory parent", Some(parent.into())),
            (None, None) => ("factory", Some(name.into())),
        };
        provisions
            .add((kind, name), Provided { text: text.unwrap_or_default(), ..code.module().into() });
        open.push((call, name));
    }
    if !open.is_empty() {
        provisions.add("any factory", code.module());
    }
}

/// Whether it is one of FactoryBot's ways to make a record, in a project that has factories.
pub fn is_strategy(code: &Code, name: &str) -> bool {
    matches!(name, "create" | "build" | "build_stubbed" | "create_list" | "build_list")
        && !code.provided("any factory").is_empty()
}

pub fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let record = Type::instance_of(made_by(code, call).or_else(|| fixture(code, call))?);
    Some(if call.name.ends_with("_list") { code.outside_type("Array", [record]) } else { record })
}

pub(super) fn made_by(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let is_bot = |it| constant_path(code, it).is_some_and(|it| it == "FactoryBot");
    if !is_strategy(code, call.name) || !call.receiver.is_none_or(is_bot) {
        return None;
    }
    let parent =
        |name: &&str| Some(code.provided(("factory parent", *name)).first()?.text.as_str());
    let root =
        std::iter::successors(Some(word(code, call.nth(0)?)?), parent).take(MAX_PARENTS).last()?;
    let class = class_named(code, &code.provided(("factory", root)).first()?.text)?;
    code.called(call).is_none().then_some(class)
}

fn fixture(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let is_like = call.receiver.is_none() && call.name.ends_with('s') && call.nth(1).is_none();
    let label = call.nth(0).filter(|_| is_like && code.role() == Role::Test)?;
    if !is_symbol(code, label) || call.at.0 != code.file() {
        return None;
    }
    let model = class_named(code, &singular(call.name))?;
    (is_model(code, model) && code.called(call).is_none()).then_some(model)
}
