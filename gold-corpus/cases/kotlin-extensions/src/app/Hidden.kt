package app

private fun shop.Cart.label(): String = "hidden"
private fun println(line: String) {}
