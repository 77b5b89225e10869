using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;
using Microsoft.CodeAnalysis.Text;

/// <summary>The rows of one file.</summary>
internal sealed class Answers(SemanticModel model)
{
    private const string Constructor = "unjudged:constructor";

    public IEnumerable<string> Rows()
    {
        var nodes = model.SyntaxTree.GetRoot().DescendantNodes().ToList();
        var calls = nodes.Select(node => (Node: node, Name: SiteName(node)))
            .Where(site => site.Name.Span.Length > 0)
            .OrderBy(site => site.Name.SpanStart)
            .Select(site => Call(site.Node, site.Name));
        var bases = nodes.OfType<TypeDeclarationSyntax>().SelectMany(Bases);
        return [$"file\t{model.SyntaxTree.FilePath}", .. calls, .. bases];
    }

    /// <summary>An empty token for a node that is no site.</summary>
    private SyntaxToken SiteName(SyntaxNode node) => node switch
    {
        InvocationExpressionSyntax call when model.GetOperation(call) is not INameOfOperation =>
            LastName(call.Expression),
        ObjectCreationExpressionSyntax creation => LastName(creation.Type),
        PrimaryConstructorBaseTypeSyntax baseType => LastName(baseType.Type),
        ConstructorInitializerSyntax initializer => initializer.ThisOrBaseKeyword,
        _ => default,
    };

    private static SyntaxToken LastName(ExpressionSyntax expression) => expression switch
    {
        SimpleNameSyntax name => name.Identifier,
        QualifiedNameSyntax name => name.Right.Identifier,
        AliasQualifiedNameSyntax name => name.Name.Identifier,
        MemberAccessExpressionSyntax access => access.Name.Identifier,
        MemberBindingExpressionSyntax binding => binding.Name.Identifier,
        _ => default,
    };

    private string Call(SyntaxNode site, SyntaxToken name)
    {
        SourceText text = model.SyntaxTree.GetText();
        int lineStart = text.Lines.GetLineFromPosition(name.SpanStart).Start;
        string before = text.ToString(TextSpan.FromBounds(lineStart, name.SpanStart));
        int column = before.EnumerateRunes().Count() + 1;
        int caller = site.Ancestors().Select(CallerName)
            .Where(token => token.Span.Length > 0)
            .Select(token => Line(token.GetLocation()))
            .FirstOrDefault();
        string target = site is InvocationExpressionSyntax call ? Target(call) : Constructor;
        return $"call\t{Line(name.GetLocation())}\t{column}\t{name.ValueText}\t{caller}\t{target}";
    }

    private static SyntaxToken CallerName(SyntaxNode node) => node switch
    {
        MethodDeclarationSyntax method => method.Identifier,
        LocalFunctionStatementSyntax function => function.Identifier,
        ConstructorDeclarationSyntax constructor => constructor.Identifier,
        DestructorDeclarationSyntax destructor => destructor.Identifier,
        OperatorDeclarationSyntax @operator => @operator.OperatorKeyword,
        ConversionOperatorDeclarationSyntax conversion => conversion.OperatorKeyword,
        PropertyDeclarationSyntax property => property.Identifier,
        IndexerDeclarationSyntax indexer => indexer.ThisKeyword,
        EventDeclarationSyntax @event => @event.Identifier,
        _ => default,
    };

    private string Target(InvocationExpressionSyntax call)
    {
        switch (model.GetSymbolInfo(call.Expression).Symbol)
        {
            case ILocalSymbol or IParameterSymbol or IRangeVariableSymbol:
                return "unjudged:local";
            case IFieldSymbol or IPropertySymbol or IEventSymbol:
                return "unjudged:value";
        }
        // With a `dynamic` argument the overload is chosen only at run time.
        if (model.GetOperation(call) is IDynamicInvocationOperation
            || model.GetSymbolInfo(call).Symbol is not IMethodSymbol method)
        {
            return "unjudged:unresolved";
        }
        if (method.ContainingType.TypeKind == TypeKind.Delegate)
        {
            return "unjudged:value";
        }
        method = (method.ReducedFrom ?? method).OriginalDefinition;
        return Places(method, method.PartialDefinitionPart, method.PartialImplementationPart)
            ?? "external";
    }

    private IEnumerable<string> Bases(TypeDeclarationSyntax type)
    {
        foreach (BaseTypeSyntax entry in type.BaseList?.Types ?? default)
        {
            if (model.GetSymbolInfo(entry.Type).Symbol is INamedTypeSymbol baseType
                && Places(baseType.OriginalDefinition) is string target)
            {
                bool implements =
                    baseType.TypeKind == TypeKind.Interface && type is not InterfaceDeclarationSyntax;
                string kind = implements ? "implements" : "extends";
                SyntaxToken name = type.Identifier;
                yield return $"{kind}\t{Line(name.GetLocation())}\t{name.ValueText}\t{target}";
            }
        }
    }

    /// <summary>Null for what is not written in the project.</summary>
    private static string? Places(params ISymbol?[] parts)
    {
        var places = parts.OfType<ISymbol>()
            .Where(part => !part.IsImplicitlyDeclared)
            .SelectMany(part => part.Locations)
            .Where(location => location.IsInSource)
            .Select(location => $"{location.SourceTree!.FilePath}:{Line(location)}")
            .Distinct()
            .ToList();
        return places.Count == 0 ? null : string.Join('|', places);
    }

    private static int Line(Location location) => location.GetLineSpan().StartLinePosition.Line + 1;
}
