// Command oracle prints what go/types says about each call, type and import of a project.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: oracle ROOT DEPENDENCY_SOURCES")
	}
	project, err := openProject(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	answers := answers{project: project, rows: map[string]map[row]bool{}}
	answers.addBuild(project.newBuild(""))
	for _, path := range slices.Sorted(maps.Keys(project.packages)) {
		if pkg := project.packages[path]; len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0 {
			answers.addBuild(project.newBuild(path))
		}
	}
	if _, err := fmt.Printf("# oracle: go/types %s\n%s", runtime.Version(), answers.String()); err != nil {
		log.Fatal(err)
	}
}
