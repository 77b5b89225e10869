namespace App;

partial class Form<T>
{
    void Layout() { }
}
