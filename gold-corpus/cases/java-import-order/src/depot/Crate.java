package depot;

public class Crate {
    public void scan() {}
}
