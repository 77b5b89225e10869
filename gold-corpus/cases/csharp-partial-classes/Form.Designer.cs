namespace App;

partial class Form : View
{
    void Layout() { }
}
