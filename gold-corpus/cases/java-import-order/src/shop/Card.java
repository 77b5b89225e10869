package shop;

public class Card {
    public void scan() {}
}
