namespace App;

class View
{
    public virtual void Draw() { }
}
