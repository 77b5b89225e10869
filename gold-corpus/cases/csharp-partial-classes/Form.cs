namespace App;

partial class Form
{
    void Open() => Layout();
    public override void Draw() => base.Draw();
}
