namespace Unused;

public static class BoxExtensions
{
    public static void Seal(this App.Box box, int times) { }
}
