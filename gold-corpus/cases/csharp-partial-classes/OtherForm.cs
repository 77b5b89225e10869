namespace Other;

partial class Form
{
    void Layout() { }
}
