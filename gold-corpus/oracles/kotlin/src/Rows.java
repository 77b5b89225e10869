import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiFile;
import com.intellij.psi.PsiNamedElement;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The rows of one file. */
final class Rows {
  static final String CONSTRUCTOR = "unjudged:constructor";
  static final String EXTERNAL = "external";
  static final String LOCAL = "unjudged:local";
  static final String UNRESOLVED = "unjudged:unresolved";
  static final String VALUE = "unjudged:value";

  private final Places places;
  private final String path;
  private final Map<Integer, String> calls = new TreeMap<>();
  private final Set<String> others = new TreeSet<>();

  Rows(Places places, PsiFile file) {
    this.places = places;
    this.path = places.path(file);
  }

  /** {@code caller} is null outside any function. */
  void addCall(PsiElement name, PsiElement caller, String target) {
    String text = name.getText().replace("`", "");
    int callerLine = caller == null ? 0 : places.line(caller);
    calls.put(
        name.getTextOffset(),
        row("call", places.line(name), places.column(name), text, callerLine, target));
  }

  void addBase(boolean isImplemented, PsiNamedElement type, PsiElement base) {
    String target = places.of(base);
    if (target != null) {
      others.add(
          row(isImplemented ? "implements" : "extends", places.line(type), type.getName(), target));
    }
  }

  void addImport(PsiElement declaration) {
    String imported = places.path(declaration);
    if (imported != null && !imported.equals(path)) {
      others.add(row("import", imported));
    }
  }

  String render() {
    return row("file", path) + String.join("", calls.values()) + String.join("", others);
  }

  private static String row(Object... fields) {
    return Arrays.stream(fields).map(String::valueOf).collect(Collectors.joining("\t", "", "\n"));
  }
}
