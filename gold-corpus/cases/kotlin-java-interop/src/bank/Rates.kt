package bank

fun rate(): Int = 1

object Audit {
    fun rate(): Int = 2
}

class Loan {
    companion object {
        fun rate(): Int = 3
    }
}

fun close(account: Account) {
    account.owner.notifyOwner()
}
