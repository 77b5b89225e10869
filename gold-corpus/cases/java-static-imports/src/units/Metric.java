package units;

public class Metric {
    public static void mass() {}

    public static void volume() {}

    public static void length() {}
}
