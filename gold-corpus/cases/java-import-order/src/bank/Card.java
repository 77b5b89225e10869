package bank;

public class Card {
    public void scan() {}
}
