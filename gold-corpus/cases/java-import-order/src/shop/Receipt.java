package shop;

public class Receipt {
    public void scan() {}
}
