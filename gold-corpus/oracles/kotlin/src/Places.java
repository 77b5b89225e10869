import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiFile;
import com.intellij.psi.PsiNameIdentifierOwner;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jetbrains.kotlin.asJava.LightClassUtilsKt;

/** Where things are written in the project. */
final class Places {
  private record Source(String path, String text, int[] lineStarts) {}

  private final Map<PsiFile, Source> sources = new HashMap<>();

  Places(Path root, List<PsiFile> files) {
    for (PsiFile file : files) {
      String path = root.relativize(Path.of(file.getVirtualFile().getPath())).toString();
      String text = file.getText();
      int[] lineStarts =
          IntStream.rangeClosed(0, text.length())
              .filter(at -> at == 0 || text.charAt(at - 1) == '\n')
              .toArray();
      sources.put(file, new Source(path, text, lineStarts));
    }
  }

  /** Null for an element outside the project. */
  String path(PsiElement element) {
    Source source = element == null ? null : sources.get(written(element).getContainingFile());
    return source == null ? null : source.path();
  }

  /** The {@code path:line} of a declaration's name, or null outside the project. */
  String of(PsiElement declaration) {
    String path = path(declaration);
    return path == null ? null : path + ":" + line(written(declaration));
  }

  /** For a declaration, the line of its name, or of its keyword if it has none. */
  int line(PsiElement element) {
    PsiElement name =
        element instanceof PsiNameIdentifierOwner owner ? owner.getNameIdentifier() : null;
    int offset = (name == null ? element : name).getTextOffset();
    int found = Arrays.binarySearch(sources.get(element.getContainingFile()).lineStarts(), offset);
    return found >= 0 ? found + 1 : -found - 1;
  }

  int column(PsiElement name) {
    Source source = sources.get(name.getContainingFile());
    return source.text().codePointCount(source.lineStarts()[line(name) - 1], name.getTextOffset())
        + 1;
  }

  /** Java sees a Kotlin declaration through a stand-in. */
  static PsiElement written(PsiElement element) {
    PsiElement origin = LightClassUtilsKt.getUnwrapped(element);
    return origin == null ? element : origin;
  }
}
