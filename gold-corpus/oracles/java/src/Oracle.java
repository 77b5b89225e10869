import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Prints what javac says about each call, type and import of a project. */
public final class Oracle {
  private static final List<String> OPTIONS =
      List.of("-proc:none", "-nowarn", "-XDshould-stop.ifError=FLOW");

  private Oracle() {}

  /** Takes the project's root, then the jars of its dependencies. */
  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files =
        compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    files.setLocationFromPaths(
        StandardLocation.CLASS_PATH, Arrays.stream(arguments).skip(1).map(Path::of).toList());
    JavacTask task =
        (JavacTask)
            compiler.getTask(
                null, files, null, OPTIONS, null, files.getJavaFileObjectsFromPaths(sources(root)));
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();

    Trees trees = Trees.instance(task);
    Declarations declarations = new Declarations(trees);
    List<Source> sources = new ArrayList<>();
    for (CompilationUnitTree unit : units) {
      sources.add(Source.read(root, unit, trees));
    }
    sources.forEach(declarations::collect);

    StringBuilder text = new StringBuilder("# oracle: javac " + Runtime.version().feature() + "\n");
    for (Source source : sources) {
      text.append(new Answers(task, declarations, source).render());
    }
    System.out.write(text.toString().getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  /** Leaves out module declarations, so that the class path serves for every dependency. */
  private static List<Path> sources(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java"))
          .sorted()
          .toList();
    }
  }
}
