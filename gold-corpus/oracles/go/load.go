package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	moduleLine   = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	majorVersion = regexp.MustCompile(`/v\d+(/|$)`)
)

// A project is the packages below a root, and what all of their builds share.
type project struct {
	root         string
	dependencies string
	context      build.Context
	positions    *token.FileSet
	packages     map[string]*build.Package
	external     map[string]*types.Package
	reported     map[string]bool
}

// A checked package is one of the project's, with its syntax and types.
type checked struct {
	types *types.Package
	files []*ast.File
	info  *types.Info
}

// A projectBuild is every package of the project, with the test files of at most one. As in
// `go test`, the other packages are checked again so that they see the same types as the tests.
type projectBuild struct {
	*project
	tested  string
	checked map[string]*checked
}

func openProject(root, dependencies string) (*project, error) {
	p := &project{
		root:         root,
		dependencies: dependencies,
		context:      build.Default,
		positions:    token.NewFileSet(),
		packages:     map[string]*build.Package{},
		external:     map[string]*types.Package{"unsafe": types.Unsafe},
		reported:     map[string]bool{},
	}
	p.context.GOOS, p.context.GOARCH, p.context.CgoEnabled = "linux", "amd64", false
	importPaths := map[string]string{}
	err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		name := entry.Name()
		if dir != root && (name == "vendor" || strings.ContainsAny(name[:1], "._")) {
			return fs.SkipDir
		}
		importPaths[dir] = path.Join(importPaths[filepath.Dir(dir)], name)
		if manifest, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			if match := moduleLine.FindSubmatch(manifest); match != nil {
				importPaths[dir] = string(match[1])
			}
		}
		pkg, err := p.context.ImportDir(dir, 0)
		if noGo := new(build.NoGoError); errors.As(err, &noGo) || err != nil && isTestData(importPaths[dir]) {
			return nil
		}
		p.packages[importPaths[dir]] = pkg
		return err
	})
	if err == nil && len(p.packages) == 0 {
		err = fmt.Errorf("no Go package below %s", root)
	}
	return p, err
}

// isTestData marks the packages that are built only when something imports them.
func isTestData(importPath string) bool {
	return slices.Contains(strings.Split(importPath, "/"), "testdata")
}

func (p *project) newBuild(tested string) *projectBuild {
	b := &projectBuild{project: p, tested: tested, checked: map[string]*checked{}}
	for _, importPath := range slices.Sorted(maps.Keys(p.packages)) {
		if isTestData(importPath) {
			continue
		}
		if _, err := b.Import(importPath); err != nil {
			p.report(err)
		}
	}
	if pkg := p.packages[tested]; pkg != nil && len(pkg.XTestGoFiles) > 0 {
		b.check(tested+"_test", pkg.Dir, pkg.XTestGoFiles)
	}
	return b
}

// Import implements types.Importer for the project's own files.
func (b *projectBuild) Import(importPath string) (*types.Package, error) {
	pkg := b.packages[importPath]
	if pkg == nil {
		return b.project.Import(importPath)
	}
	if _, seen := b.checked[importPath]; !seen {
		names := pkg.GoFiles
		if importPath == b.tested {
			names = slices.Concat(names, pkg.TestGoFiles)
		}
		b.check(importPath, pkg.Dir, names)
	}
	if result := b.checked[importPath]; result.types != nil {
		return result.types, nil
	}
	return nil, fmt.Errorf("import cycle through %s", importPath)
}

func (b *projectBuild) check(importPath, dir string, names []string) {
	result := &checked{files: b.parse(dir, names), info: &types.Info{
		Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{},
	}}
	b.checked[importPath] = result
	config := types.Config{Importer: b, Error: b.report}
	result.types, _ = config.Check(importPath, b.positions, result.files, result.info)
}

// Import implements types.Importer for the standard library and dependencies. Only declarations
// matter there, and errors are expected, since indirect dependencies may be absent.
func (p *project) Import(importPath string) (*types.Package, error) {
	if _, seen := p.external[importPath]; !seen {
		p.external[importPath] = nil
		for _, dir := range []string{
			filepath.Join(p.context.GOROOT, "src", importPath),
			filepath.Join(p.context.GOROOT, "src", "vendor", importPath),
			filepath.Join(p.dependencies, importPath),
			filepath.Join(p.dependencies, majorVersion.ReplaceAllString(importPath, "/")),
		} {
			if pkg, err := p.context.ImportDir(dir, 0); err == nil {
				config := types.Config{Importer: p, IgnoreFuncBodies: true, Error: func(error) {}}
				p.external[importPath], _ = config.Check(importPath, p.positions, p.parse(dir, pkg.GoFiles), nil)
				break
			}
		}
	}
	if pkg := p.external[importPath]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.New("add its Debian package to the [oracle] table's dependencies")
}

func (p *project) parse(dir string, names []string) []*ast.File {
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(p.positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			p.report(err)
			continue
		}
		files = append(files, file)
	}
	return files
}

func (p *project) report(err error) {
	if !p.reported[err.Error()] {
		p.reported[err.Error()] = true
		log.Print(err)
	}
}
