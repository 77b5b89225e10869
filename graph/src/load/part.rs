//! The unit of loading: a node table, or the edges of one table between two node tables.

use kg_model::Name;
use parquet::errors::Result;

use crate::schema::{self, Table};

#[derive(Clone, Copy)]
pub(super) struct TablePart {
    pub table: &'static Table,
    /// The node tables that these edges join.
    pub ends: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Bool(bool),
    Float(f64),
    Integer(i64),
    Text(&'a str),
    TextList(&'a [Name]),
}

/// Takes the rows of one part.
pub(super) trait Sink {
    /// An edge starts with the keys of its ends. The rest is in the schema's order.
    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()>;

    /// Whether the rows of this node are needed. If not, the caller may skip building them.
    fn wants(&self, _key: i64) -> bool {
        true
    }
}

impl TablePart {
    /// Those that indexing fills, with the nodes first.
    pub fn all() -> Vec<Self> {
        let mut parts = Vec::new();
        for table in schema::indexed() {
            parts.extend(table.is_node().then_some(Self { table, ends: None }));
            parts.extend(table.ends.iter().map(|&ends| Self { table, ends: Some(ends) }));
        }
        parts
    }

    /// The column with the key of the node that a row belongs to.
    ///
    /// An edge belongs to the end in whose file its line lies, or else to the end that has fewer
    /// such edges. That way an edit changes the rows of only a few nodes.
    pub fn key_column(self) -> usize {
        let by_target =
            [schema::CONTAINS, schema::DISPATCHES, schema::ENTRY, schema::RAN, schema::MEASURED];
        let is_from_mention = self.ends.is_some_and(|(from, _)| from == schema::MENTION.name);
        usize::from(is_from_mention || by_target.iter().any(|it| it.name == self.table.sure_name))
    }

    /// The column that holds the line of an edge. Nodes have none.
    pub fn line_column(self) -> Option<usize> {
        self.ends?;
        Some(2 + self.table.properties().position(|property| property.name == "line")?)
    }

    /// Names the node that a row belongs to `n`, an edge `e`, and its other end `m`.
    pub fn pattern(self) -> String {
        let name = self.table.name;
        match self.ends {
            None => format!("(n:`{name}`)"),
            Some((from, to)) if self.key_column() == 0 => {
                format!("(n:`{from}`)-[e:`{name}`]->(m:`{to}`)")
            }
            Some((from, to)) => format!("(n:`{to}`)<-[e:`{name}`]-(m:`{from}`)"),
        }
    }
}
