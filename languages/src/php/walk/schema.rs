//! PHP: the columns that a migration adds. In `Schema::create('posts', function ($table) { … })`,
//! `$table->string('title')` declares `Post.title`, since people know a column by its model.

use kg_model::SymbolKind;
use kg_model::facts::{ExprIx, Visibility};

use super::{Php, last_name, plain_string};
use crate::conventions::lists;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::php::naming::{model_of_table, snake};

/// The methods of a blueprint that add no column. Those that start with `drop` do not either.
const OTHER_METHODS: &str = "index unique primary foreign fullText spatialIndex rawIndex vectorIndex \
    renameIndex rename removeColumn comment engine charset collation after";
const MAX_CHAINED_CALLS: usize = 16;

impl Extractor<'_, Php> {
    /// Runs `walk` with the table that `call` creates or changes, if it does.
    pub(super) fn with_blueprint(
        &mut self,
        call: Node<'_>,
        walk: impl FnOnce(&mut Self) -> ExprIx,
    ) -> ExprIx {
        let is_undoing = self.facts[self.here.symbol].name == "down";
        let Some((parameter, table)) = blueprint_of(call).filter(|_| !is_undoing) else {
            return walk(self);
        };
        let outer = self.state.blueprint.replace((parameter.into(), model_of_table(table)));
        let result = walk(self);
        self.state.blueprint = outer;
        result
    }

    /// Declares the columns that `call` adds, if it is a call on the blueprint.
    pub(super) fn columns(&mut self, call: Node<'_>) -> Option<()> {
        let blueprint = self.state.blueprint.as_ref();
        let model = blueprint.filter(|it| it.0 == call.field_text("object"))?.1.clone();
        let chain =
            std::iter::successors(Some(call), |it| it.parent().filter(|_| it.role() == "object"));
        if chain.take(MAX_CHAINED_CALLS).any(|it| it.field_text("name") == "change") {
            return None;
        }
        let (written, names) = added_by(call)?;
        for name in names {
            let declaration = Declaration { name: &name, ..Declaration::named(written, call)? };
            let column = self.declare_unbound(SymbolKind::Column, declaration);
            self.facts[column].qualified_name = format!("{model}.{name}").into();
            self.facts[column].visibility = Visibility::Public;
        }
        Some(())
    }
}

/// The parameter of the closure, and the name of the table.
fn blueprint_of(call: Node<'_>) -> Option<(&str, &str)> {
    if !lists("create table", call.field_text("name"))
        || last_name(call.field("scope")?).text() != "Schema"
    {
        return None;
    }
    let mut arguments = call.items("arguments").filter_map(Node::first);
    let table = plain_string(arguments.next()?)?;
    Some((arguments.next()?.items("parameters").next()?.field_text("name"), table))
}

/// The names of the new columns, and the word that stands for them.
fn added_by(call: Node<'_>) -> Option<(Node<'_>, Vec<String>)> {
    let method = call.field("name")?;
    let argument = |place| call.items("arguments").nth(place)?.first();
    let named = |place, endings: &[&str]| {
        let string = argument(place)?;
        let name = plain_string(string)?;
        Some((string.first()?, endings.iter().map(|end| format!("{name}{end}")).collect()))
    };
    let implied = |names: &str| Some((method, names.split(' ').map(String::from).collect()));
    match method.text() {
        name if name.starts_with("drop") || lists(OTHER_METHODS, name) => None,
        "timestamps" | "timestampsTz" | "nullableTimestamps" | "datetimes" => {
            implied("created_at updated_at")
        }
        "rememberToken" => implied("remember_token"),
        "id" | "uuid" | "ulid" if argument(0).is_none() => implied(method.text()),
        "softDeletes" | "softDeletesTz" if argument(0).is_none() => implied("deleted_at"),
        "foreignIdFor" if argument(1).is_none() => {
            implied(&(snake(last_name(argument(0)?.first()?).text()) + "_id"))
        }
        "renameColumn" | "addColumn" | "foreignIdFor" => named(1, &[""]),
        name if name == "morphs" || name.ends_with("Morphs") => named(0, &["_id", "_type"]),
        _ => named(0, &[""]),
    }
}
