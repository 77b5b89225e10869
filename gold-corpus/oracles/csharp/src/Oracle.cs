using System;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

/// <summary>Prints what Roslyn says about each call and type of a project.</summary>
internal static class Oracle
{
    /// <summary>Takes the root, the folder of reference assemblies, and one symbol a line.</summary>
    private static void Main(string[] arguments)
    {
        string root = arguments[0];
        string[] defines = arguments[2].Split('\n', StringSplitOptions.RemoveEmptyEntries);
        var options = new CSharpParseOptions(LanguageVersion.CSharp12, preprocessorSymbols: defines);
        var trees = Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories)
            .Order(StringComparer.Ordinal)
            .Select(path => CSharpSyntaxTree.ParseText(
                File.ReadAllText(path), options, Path.GetRelativePath(root, path)));
        var references = Directory.GetFiles(arguments[1], "*.dll")
            .Order(StringComparer.Ordinal)
            .Select(path => MetadataReference.CreateFromFile(path));
        var compilation = CSharpCompilation.Create(
            "project", trees, references, new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

        foreach (Diagnostic diagnostic in compilation.GetDiagnostics())
        {
            if (diagnostic.Severity == DiagnosticSeverity.Error)
            {
                Console.Error.WriteLine(diagnostic);
            }
        }

        using var output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false));
        Version version = typeof(Compilation).Assembly.GetName().Version!;
        output.Write($"# oracle: Roslyn {version.ToString(2)}\n");
        foreach (SyntaxTree tree in compilation.SyntaxTrees)
        {
            foreach (string row in new Answers(compilation.GetSemanticModel(tree)).Rows())
            {
                output.Write(row + "\n");
            }
        }
    }
}
