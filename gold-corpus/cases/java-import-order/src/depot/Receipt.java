package depot;

public class Receipt {
    public void scan() {}
}
