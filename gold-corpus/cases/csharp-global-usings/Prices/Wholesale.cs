namespace Wholesale;

public static class Price
{
    public static int Of() => 1;
}
