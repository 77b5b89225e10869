//! Vue: components that are registered for the whole application.

use kg_resolvers::framework::{Code, ExprRef, Framework, Meaning, Provided, Provisions};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "vue",
    families: &["typescript"],
    packages: &["vue"],
    provide,
    bare_name: Some(registered_component),
    ..Framework::BLANK
};

/// `cart-row` and `cart_row` give `CartRow`.
pub(super) fn pascal_case(name: &str) -> String {
    let words = name.split(['-', '_']).map(str::chars);
    let capitalised = |mut letters: std::str::Chars| -> String {
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    };
    words.map(capitalised).collect()
}

/// `app.component("cart-row", Row)`
fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "component" && it.receiver.is_some()) {
        if let Some(name) = call.nth(0).and_then(|it| code.text(it))
            && let Some(symbol) = call.nth(1).and_then(|it| code.target(it))
        {
            let key = ("component", code.folder_using("vue"), pascal_case(&name));
            provisions.add(key, Provided::from(symbol));
        }
    }
}

fn registered_component(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let is_tag = name.starts_with(char::is_uppercase)
        && at.0 == code.file()
        && code.path().extension() == Some("vue");
    if !is_tag || code.binding(at).is_some() {
        return None;
    }
    let [only] = code.provided(("component", code.folder_using("vue"), name)) else { return None };
    Some(Meaning::symbol(only.symbol))
}
