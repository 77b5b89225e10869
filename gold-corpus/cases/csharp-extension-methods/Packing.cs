namespace Packing;

public static class BoxExtensions
{
    public static void Seal(this App.Box box) { }
    public static void Seal(this App.Box box, int times) { }
    public static int Count(this App.Box box) => 0;
}
