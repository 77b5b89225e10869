package shop

class Cart {
    fun total(): Int = 0
}

class Shelf
