namespace Depot;

class Dock
{
    int Total() => Price.Of();
}
