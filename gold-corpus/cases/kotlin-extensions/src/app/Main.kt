package app

import shop.Cart
import text.*

fun main() {
    val cart = Cart()
    cart.label()
    cart.total()
    println("done")
}
