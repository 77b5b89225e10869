//! The annotations in which a Razor or XAML file's class records its markup, by their names. What the
//! markup means is left to the frameworks.

/// `@page "/carts"`. Its argument is the route, if one is written.
pub const PAGE: &str = "@page";
/// `@model Cart`. Its argument is the type.
pub const MODEL: &str = "@model";
/// `<CartView>`. Its arguments are the tag as a type, and the component around it, if there is one.
/// Its keywords are the attributes. The value of one is a name if it is a single word.
pub const COMPONENT: &str = "<component>";
/// Any other element with attributes that may name code. Its argument is the tag as a text, and its
/// keywords are those attributes.
pub const ELEMENT: &str = "<element>";
/// `{Binding Cart.Total}`. Its first argument is the path, and its second the type that the path starts
/// at, if the file says which.
pub const BINDING: &str = "{binding}";
