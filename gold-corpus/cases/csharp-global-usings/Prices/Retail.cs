namespace Retail;

public static class Price
{
    public static int Of() => 2;
}
