//! The attributes that forms show and that controllers permit.

use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, Output, lists};

use super::{is_model, model_of, queries};
use crate::ruby::rails::arguments::{keywords, word};
use crate::ruby::rails::classes::class_named;

const FIELDS: &str = "*_field *_area textarea check_box checkbox radio_button select *_select \
    collection_* label";

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let mut builders: Vec<(Identity, SymbolRef)> = Vec::new();
    for call in code.calls() {
        match (call.name, call.receiver, call.nth(0)) {
            ("form_with" | "form_for" | "simple_form_for", ..) => {
                builders.extend(builder(code, &call))
            }
            // `params.require(:story).permit(:title)`.
            ("permit", Some(receiver), _) => {
                let required = code.call(receiver).filter(|it| lists("require fetch", it.name));
                let key = required.and_then(|it| word(code, it.nth(0)?));
                permit(code, key, call.positional().collect(), out);
            }
            // `params.expect(story: [:title])`.
            ("expect", Some(_), None) => {
                for (key, _, list) in keywords(&call) {
                    let names = code.items(list);
                    permit(code, Some(key), names, out);
                }
            }
            // `f.text_field :title`.
            (name, Some(receiver), Some(field)) if !builders.is_empty() && lists(FIELDS, name) => {
                let receiver = code.identity(receiver);
                if let Some(&(_, model)) = builders.iter().rfind(|it| it.0 == receiver) {
                    queries::use_attribute(code, model, field, ReferenceKind::Read, out);
                }
            }
            _ => {}
        }
    }
}

/// The `f` of `form_with model: @story do |f|`, and the model that it is for.
fn builder(code: &mut Code, form: &Call) -> Option<(Identity, SymbolRef)> {
    let given = form.keyword("model").or(form.nth(0))?;
    // In `[:admin, @story]`, the last is the record.
    let record = code.items(given).pop()?;
    let (record, block) = (code.type_of(record), code.callable(form.positional().last()?)?);
    Some((code.parameter(block, 0)?, model_of(code, &record)?))
}

fn permit(code: &mut Code, key: Option<&str>, names: Vec<ExprRef>, out: &mut Output) -> Option<()> {
    let model = class_named(code, key?).filter(|&it| is_model(code, it))?;
    for name in names.into_iter().filter(|it| it.0 == code.file()).collect::<Vec<_>>() {
        queries::use_attribute(code, model, name, ReferenceKind::Write, out);
    }
    Some(())
}
