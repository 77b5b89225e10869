class Table {
    fun row() {}
}

fun table(fill: Table.() -> Unit): Table = Table().apply(fill)

class Page {
    fun row() {}

    fun render() {
        table {
            row()
            this@Page.row()
        }
        Table().also {
            row()
            it.row()
        }
    }
}
