package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type row struct {
	kind         string
	line, column int
	rest         string
}

type answers struct {
	*project
	rows map[string]map[row]bool
}

func (a answers) String() string {
	var text strings.Builder
	for _, file := range slices.Sorted(maps.Keys(a.rows)) {
		fmt.Fprintf(&text, "file\t%s\n", file)
		for _, r := range slices.SortedFunc(maps.Keys(a.rows[file]), compareRows) {
			text.WriteString(r.kind)
			for _, number := range []int{r.line, r.column} {
				if number > 0 {
					fmt.Fprintf(&text, "\t%d", number)
				}
			}
			fmt.Fprintf(&text, "\t%s\n", r.rest)
		}
	}
	return text.String()
}

func compareRows(x, y row) int {
	return cmp.Or(cmp.Compare(x.kind, y.kind), x.line-y.line, x.column-y.column, cmp.Compare(x.rest, y.rest))
}

func (a answers) addBuild(b *projectBuild) {
	var declared []*types.Named
	for _, pkg := range b.checked {
		for _, file := range pkg.files {
			if name, _, _ := a.locate(file.Package); a.rows[name] == nil {
				a.rows[name] = map[row]bool{}
				a.addImports(name, file)
				a.addCalls(name, file, pkg.info)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				if spec, ok := node.(*ast.TypeSpec); ok && pkg.info.Defs[spec.Name] != nil {
					if named, ok := pkg.info.Defs[spec.Name].Type().(*types.Named); ok && !spec.Assign.IsValid() {
						declared = append(declared, named)
						a.addEmbeddings(named, spec.Type, pkg.info)
					}
				}
				return true
			})
		}
	}
	a.addImplementations(declared)
}

func (a answers) addImports(name string, file *ast.File) {
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if pkg := a.packages[importPath]; pkg != nil {
			for _, imported := range pkg.GoFiles {
				target, _ := a.relative(filepath.Join(pkg.Dir, imported))
				a.rows[name][row{kind: "import", rest: target}] = true
			}
		}
	}
}

func (a answers) addCalls(name string, file *ast.File, info *types.Info) {
	source, err := os.ReadFile(filepath.Join(a.root, name))
	if err != nil {
		log.Fatal(err)
	}
	for _, declaration := range file.Decls {
		caller := 0
		if function, ok := declaration.(*ast.FuncDecl); ok {
			_, caller, _ = a.locate(function.Name.Pos())
		}
		ast.Inspect(declaration, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				if callee := calleeName(call.Fun, info); callee != nil {
					at := a.positions.PositionFor(callee.Pos(), false)
					column := utf8.RuneCount(source[at.Offset-at.Column+1:at.Offset]) + 1
					rest := fmt.Sprintf("%s\t%d\t%s", callee.Name, caller, a.target(info.Uses[callee]))
					a.rows[name][row{"call", at.Line, column, rest}] = true
				}
			}
			return true
		})
	}
}

// calleeName is nil for a callee that has no name, such as a literal or an element of a slice.
func calleeName(callee ast.Expr, info *types.Info) *ast.Ident {
	name := lastName(callee)
	if _, indexed := ast.Unparen(callee).(*ast.IndexExpr); indexed {
		if _, variable := info.Uses[name].(*types.Var); variable {
			return nil
		}
	}
	return name
}

func lastName(expression ast.Expr) *ast.Ident {
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return nil
}

func (a answers) target(callee types.Object) string {
	switch callee := callee.(type) {
	case *types.Func, *types.Builtin:
		if file, line, inside := a.locate(callee.Pos()); inside {
			return fmt.Sprintf("%s:%d", file, line)
		}
		return "external"
	case *types.TypeName:
		return "unjudged:constructor"
	case *types.Var:
		if callee.IsField() || callee.Parent() == callee.Pkg().Scope() {
			return "unjudged:value"
		}
		return "unjudged:local"
	}
	return "unjudged:unresolved"
}

func (a answers) addEmbeddings(subtype *types.Named, body ast.Expr, info *types.Info) {
	var fields []*ast.Field
	switch body := body.(type) {
	case *ast.StructType:
		fields = body.Fields.List
	case *ast.InterfaceType:
		fields = body.Methods.List
	}
	for _, field := range fields {
		embedded := field.Type
		if pointer, ok := embedded.(*ast.StarExpr); ok {
			embedded = pointer.X
		}
		if name := info.Uses[lastName(embedded)]; name != nil && len(field.Names) == 0 {
			if base, ok := types.Unalias(name.Type()).(*types.Named); ok {
				a.addBase("extends", subtype, base)
			}
		}
	}
}

func (a answers) addImplementations(declared []*types.Named) {
	for _, base := range declared {
		contract, ok := base.Underlying().(*types.Interface)
		if !ok || contract.NumMethods() == 0 {
			continue
		}
		for _, subtype := range declared {
			pointer := types.NewPointer(withOwnParameters(subtype))
			// Implements holds for any type with an embedded field that failed to resolve.
			if types.Implements(pointer, contract) && types.NewMethodSet(pointer).Len() >= contract.NumMethods() {
				a.addBase("implements", subtype, base)
			}
		}
	}
}

// withOwnParameters instantiates a generic type, since only instances have method sets.
func withOwnParameters(named *types.Named) types.Type {
	var arguments []types.Type
	for parameter := range named.TypeParams().TypeParams() {
		arguments = append(arguments, parameter)
	}
	if len(arguments) == 0 {
		return named
	}
	instance, _ := types.Instantiate(nil, named, arguments, false)
	return instance
}

func (a answers) addBase(kind string, subtype, base *types.Named) {
	if baseFile, baseLine, inside := a.locate(base.Obj().Pos()); inside {
		file, line, _ := a.locate(subtype.Obj().Pos())
		rest := fmt.Sprintf("%s\t%s:%d", subtype.Obj().Name(), baseFile, baseLine)
		a.rows[file][row{kind: kind, line: line, rest: rest}] = true
	}
}

// locate ignores //line directives: answers are about the files as they are.
func (a answers) locate(pos token.Pos) (file string, line int, inside bool) {
	at := a.positions.PositionFor(pos, false)
	file, inside = a.relative(at.Filename)
	return file, at.Line, inside
}

func (a answers) relative(path string) (string, bool) {
	return strings.CutPrefix(path, a.root+"/")
}
