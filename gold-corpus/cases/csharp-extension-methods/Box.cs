namespace App;

public class Box
{
    public void Seal() { }
}
