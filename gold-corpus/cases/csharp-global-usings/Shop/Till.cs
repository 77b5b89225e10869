namespace Shop;

class Till
{
    int Total() => Price.Of();
}
