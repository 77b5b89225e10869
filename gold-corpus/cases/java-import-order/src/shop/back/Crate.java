package shop.back;

public class Crate {
    public void scan() {}
}
