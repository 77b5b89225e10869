//! `WITH` and `RETURN`.

use super::value::{Form, Type, Value};
use super::{Translated, Translator, properties};
use crate::QueryError;
use crate::cypher::ast::{Expr, Item, Projection};

/// The items of one clause of the engine's statement, each as its text and its alias.
#[derive(Default)]
struct Items(Vec<(String, String)>);

impl Translator<'_> {
    /// Translates a `WITH` or `RETURN`. Returns its columns, which are also the variables from then
    /// on.
    pub(super) fn project(
        &mut self,
        projection: &Projection,
        condition: Option<&Expr>,
        keyword: &str,
    ) -> Translated<Vec<(String, Value)>> {
        let items = self.expanded(projection)?;
        let has_aggregate = items.iter().any(|item| !item.value.aggregates().is_empty());
        let mut merges_rows = has_aggregate || projection.is_distinct;
        let mut is_distinct = projection.is_distinct;
        if merges_rows && needs_grouping_first(&items, projection) {
            self.group(&items, projection, has_aggregate)?;
            (merges_rows, is_distinct) = (false, false);
        }

        let (mut written, mut columns) = (Items::default(), Vec::new());
        for item in &items {
            self.scope.may_aggregate = merges_rows;
            let value = self.expression(&item.value)?;
            self.scope.may_aggregate = false;
            let value = if merges_rows { self.as_key(value) } else { value };
            let column = match keyword {
                "RETURN" => self.add_new(&mut written, &value, &item.name),
                _ => self.add(&mut written, &value, &item.name),
            };
            columns.push((item.name.clone(), column));
        }
        // In `WITH a WHERE b.x > 1`, the condition can still read `b`, unless the clause groups
        // rows.
        let mut visible = Vec::new();
        for (name, value) in self.scope.variables.clone() {
            let is_dropped = columns.iter().all(|(own, _)| *own != name);
            if !merges_rows && is_dropped && condition.is_some_and(|it| it.mentions(&name)) {
                visible.push((name.clone(), self.add(&mut written, &value, &name)));
            }
        }

        let keeps_unknown = projection.has_star && self.scope.has_unknown_columns;
        let mut clause = written.clause(keyword, is_distinct, keeps_unknown);
        clause += &self.order_and_bounds(projection, &items, &columns, keyword)?;
        self.scope.replace(visible.into_iter().chain(columns.clone()).collect());
        self.scope.has_unknown_columns = keeps_unknown;
        if let Some(condition) = condition {
            self.scope.computed = computed(&items, &columns);
            clause += &format!(" WHERE {}", self.condition(condition)?.text);
        }
        self.scope.replace(columns.clone());
        self.scope.has_unknown_columns = keeps_unknown;
        self.clauses.push(clause);
        Ok(columns)
    }

    /// Adds a `WITH` of every variable and of these values. Returns the variables that hold the
    /// values.
    pub(super) fn project_all_and(&mut self, values: Vec<Value>) -> Vec<Value> {
        let mut written = Items::default();
        let mut variables = std::mem::take(&mut self.scope.variables);
        for (name, value) in &mut variables {
            *value = self.add(&mut written, value, name);
        }
        self.scope.variables = variables;
        let added = values.iter().map(|value| self.add(&mut written, value, "value")).collect();
        self.clauses.push(written.clause("WITH", false, false));
        added
    }

    /// The items with `*` and `n.*` written out.
    fn expanded(&mut self, projection: &Projection) -> Translated<Vec<Item>> {
        let mut items = Vec::new();
        for (name, _) in self.scope.variables.iter().filter(|_| projection.has_star) {
            if projection.items.iter().chain(&items).all(|item: &Item| item.name != *name) {
                items.push(Item { value: Expr::Variable(name.clone()), name: name.clone() });
            }
        }
        for item in &projection.items {
            let Expr::AllProperties(owner) = &item.value else {
                items.push(item.clone());
                continue;
            };
            let stem = item.name.trim_end_matches(['*', '.', ' ']);
            items.extend(properties::names(&self.expression(owner)?).into_iter().map(|key| Item {
                name: format!("{stem}.{key}"),
                value: Expr::Property(owner.clone(), key),
            }));
        }
        let mut names = Vec::from_iter(items.iter().map(|item| &item.name));
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            let problem = format!("two columns are named {}", pair[0]);
            return Err(QueryError::failed(problem, "name one of them with AS"));
        }
        if items.is_empty() && !self.scope.has_unknown_columns {
            let hint = "name a variable in the pattern, or return `count(*)`";
            return Err(QueryError::failed("`*` stands for nothing here", hint));
        }
        Ok(items)
    }

    /// Adds a `WITH` of the grouping keys and the bare aggregates. The clause itself, such as
    /// `RETURN a, a.x + count(*)`, is then computed from those.
    fn group(
        &mut self,
        items: &[Item],
        projection: &Projection,
        aggregates: bool,
    ) -> Translated<()> {
        let (mut written, mut variables, mut computed) = (Items::default(), Vec::new(), Vec::new());
        let keys = items.iter().map(|item| &item.value).filter(|it| it.aggregates().is_empty());
        let order = projection.order.iter().map(|(key, _)| key).filter(|_| aggregates);
        let totals = items.iter().map(|item| &item.value).chain(order).flat_map(Expr::aggregates);
        for expr in keys.chain(totals) {
            if computed.iter().any(|(known, _)| known == expr) {
                continue;
            }
            self.scope.may_aggregate = true;
            let value = self.expression(expr)?;
            self.scope.may_aggregate = false;
            let projected = self.add(&mut written, &self.as_key(value), "value");
            match expr {
                Expr::Variable(name) => variables.push((name.clone(), projected)),
                _ => computed.push((expr.clone(), projected)),
            }
        }
        self.clauses.push(written.clause("WITH", !aggregates, false));
        self.scope.replace(variables);
        self.scope.computed = computed;
        Ok(())
    }

    /// Makes an edge variable safe as a grouping key. The engine also groups by the pattern's two
    /// nodes, which would split an edge that is matched from both ends, a null or an empty path
    /// into several groups.
    fn as_key(&self, value: Value) -> Value {
        let is_loose = match value.ty {
            Type::Edge(_) => value.may_be_null || self.undirected.contains(&value.text),
            _ => value.ty == Type::Edges,
        };
        match is_loose && value.form == Form::Bound {
            true => value.when(&Value::atom("true", Type::Bool), &value),
            false => value,
        }
    }

    fn order_and_bounds(
        &mut self,
        projection: &Projection,
        items: &[Item],
        columns: &[(String, Value)],
        keyword: &str,
    ) -> Translated<String> {
        self.scope.variables.extend_from_slice(columns);
        let mut keys = Vec::new();
        for (key, descends) in &projection.order {
            let is_alias =
                matches!(key, Expr::Variable(name) if columns.iter().any(|it| it.0 == *name));
            // In `RETURN a.x AS a ORDER BY a.x`, the key means the item, although `a` now names the
            // column.
            let column = items.iter().position(|item| !is_alias && item.value == *key);
            let value =
                column.map_or_else(|| self.expression(key), |at| Ok(columns[at].1.clone()))?;
            if let Some(text) = sort_key(&value)? {
                keys.push(if *descends { format!("{text} DESC") } else { text });
            }
        }
        let mut text =
            if keys.is_empty() { String::new() } else { format!(" ORDER BY {}", keys.join(", ")) };
        self.has_order |= !keys.is_empty();
        for (word, bound) in [("SKIP", &projection.skip), ("LIMIT", &projection.limit)] {
            if let Some(bound) = bound {
                text += &format!(
                    " {word} {}",
                    self.expression(bound)?.expect(&[Type::Integer], word)?.text
                );
            }
        }
        // The engine accepts `ORDER BY` in a `WITH` only if `SKIP` or `LIMIT` follows.
        if keyword == "WITH"
            && !keys.is_empty()
            && projection.skip.is_none()
            && projection.limit.is_none()
        {
            text += " SKIP 0";
        }
        Ok(text)
    }

    /// Adds a value to a `WITH`, unless it is there. A variable keeps the engine's name for it.
    fn add(&mut self, items: &mut Items, value: &Value, name: &str) -> Value {
        if !self.scope.is_variable(&value.text) {
            return self.add_new(items, value, name);
        }
        if items.0.iter().all(|(text, _)| *text != value.text) {
            items.0.push((value.text.clone(), value.text.clone()));
        }
        as_variable(value.text.clone(), value)
    }

    fn add_new(&mut self, items: &mut Items, value: &Value, name: &str) -> Value {
        let alias = self.scope.fresh(name);
        items.0.push((value.text.clone(), alias.clone()));
        as_variable(alias, value)
    }
}

impl Items {
    fn clause(&self, keyword: &str, is_distinct: bool, has_star: bool) -> String {
        let own = self.0.iter().filter(|(text, alias)| !has_star || text != alias);
        let items = own.map(|(text, alias)| format!("{text} AS {alias}"));
        let items = Vec::from_iter(has_star.then(|| "*".to_owned()).into_iter().chain(items));
        format!("{keyword} {}{}", if is_distinct { "DISTINCT " } else { "" }, items.join(", "))
    }
}

/// When it groups rows, the engine can neither compute `a.x + count(*)` nor sort by anything but a
/// column. Such a clause needs two steps.
fn needs_grouping_first(items: &[Item], projection: &Projection) -> bool {
    let is_mixed = |value: &Expr| !value.is_aggregate() && !value.aggregates().is_empty();
    let is_column = |key: &Expr| {
        items
            .iter()
            .any(|it| it.value == *key || matches!(key, Expr::Variable(name) if *name == it.name))
    };
    items.iter().any(|item| is_mixed(&item.value))
        || !projection.order.iter().all(|(key, _)| is_column(key))
}

/// Returns `value` as later clauses see it, through `variable`. A path then no longer counts as
/// bound by its pattern.
fn as_variable(variable: String, value: &Value) -> Value {
    let is_bound = value.form == Form::Bound && value.ty != Type::Path;
    let projected = Value::atom(variable, value.ty.clone()).or_null_if(value.may_be_null);
    Value { form: if is_bound { Form::Bound } else { Form::Atom }, ..projected }
}

/// Lets `WITH count(*) AS n WHERE count(*) > 1` mean the column.
fn computed(items: &[Item], columns: &[(String, Value)]) -> Vec<(Expr, Value)> {
    let pairs = items.iter().zip(columns).filter(|(item, _)| item.value.is_aggregate());
    pairs.map(|(item, (_, value))| (item.value.clone(), value.clone())).collect()
}

fn sort_key(value: &Value) -> Translated<Option<String>> {
    let hint = match value.ty {
        Type::Null => return Ok(None),
        Type::Node(_) | Type::Edge(_) | Type::Id | Type::Map(_) => {
            "sort by a property, such as `n.name`"
        }
        Type::List(_) | Type::Edges => "sort by `size(list)` or by an item, such as `list[0]`",
        Type::Path => "sort by `length(path)`",
        _ => return Ok(Some(value.text.clone())),
    };
    Err(QueryError::failed(format!("rows cannot be sorted by {}", value.ty.noun()), hint))
}
