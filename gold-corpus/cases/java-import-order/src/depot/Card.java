package depot;

public class Card {
    public void scan() {}
}
