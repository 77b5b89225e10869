package units;

public class Imperial {
    public static void mass() {}

    public static void volume() {}

    public static void abs(int value) {}
}
