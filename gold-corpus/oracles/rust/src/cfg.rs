//! Which `#[cfg]` conditions hold in the configuration that rust-analyzer indexes.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, Token};

const FLAGS: [&str; 2] = ["unix", "test"];
const SETTINGS: [(&str, &str); 8] = [
    ("panic", "unwind"),
    ("target_arch", "x86_64"),
    ("target_endian", "little"),
    ("target_env", "gnu"),
    ("target_family", "unix"),
    ("target_os", "linux"),
    ("target_pointer_width", "64"),
    ("target_vendor", "unknown"),
];

pub fn is_disabled(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.parse_args().is_ok_and(|it| !holds(&it))
}

fn holds(condition: &Meta) -> bool {
    let name = condition.path().get_ident().map(ToString::to_string).unwrap_or_default();
    match condition {
        Meta::Path(_) => FLAGS.contains(&name.as_str()),
        Meta::NameValue(_) if name == "feature" || name == "target_has_atomic" => true,
        Meta::NameValue(setting) => matches!(
            &setting.value,
            Expr::Lit(ExprLit { lit: Lit::Str(value), .. })
                if SETTINGS.contains(&(name.as_str(), value.value().as_str()))
        ),
        Meta::List(list) => {
            let operands = list
                .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .unwrap_or_default();
            match name.as_str() {
                "all" => operands.iter().all(holds),
                "any" => operands.iter().any(holds),
                _ => !operands.iter().any(holds),
            }
        }
    }
}
