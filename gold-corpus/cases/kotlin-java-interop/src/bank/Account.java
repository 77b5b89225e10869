package bank;

public class Account {
    public static class Owner {
        public void notifyOwner() {}
    }

    public Owner getOwner() { return new Owner(); }

    public void notifyOwner() {}

    void open() {
        RatesKt.rate();
        Audit.INSTANCE.rate();
        Loan.Companion.rate();
    }
}
