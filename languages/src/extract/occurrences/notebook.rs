//! The code cells of a Jupyter notebook, at their lines in its JSON.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use kg_model::occurrence::Setting;

use super::Words;
use super::syntax::HASH;

impl Words<'_> {
    /// One that is not valid JSON, as after a merge conflict, is searched whole.
    pub(super) fn notebook(&mut self) {
        let parsed = parse_to_ast(self.text, &CollectOptions::default(), &ParseOptions::default());
        let notebook = parsed.ok().and_then(|it| it.value);
        let Some(cells) = notebook.as_ref().and_then(|it| it.as_object()?.get_array("cells"))
        else {
            return self.add_all(0..self.text.len(), Setting::Code);
        };
        let cells = cells.elements.iter().filter_map(Value::as_object);
        let code =
            cells.filter(|it| it.get_string("cell_type").is_some_and(|it| it.value == "code"));
        for source in code.filter_map(|cell| Some(&cell.get("source")?.value)) {
            let parts = source.as_array().map_or(std::slice::from_ref(source), |it| &it.elements);
            for part in parts.iter().filter_map(Value::as_string_lit) {
                let mut start = part.start() + 1;
                for line in self.text[start..part.end() - 1].split_inclusive("\\n") {
                    self.code(start..start + line.len(), HASH, Setting::Code);
                    start += line.len();
                }
            }
        }
    }
}
