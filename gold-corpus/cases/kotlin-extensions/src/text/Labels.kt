package text

import shop.Cart
import shop.Shelf

fun Cart.label(): String = "cart"
fun Shelf.label(): String = "shelf"
fun Cart.total(): Int = 1
