import com.sun.source.tree.ArrayTypeTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One file, and the positions of names in it, which the Tree API does not give. */
record Source(String path, String text, CompilationUnitTree unit, SourcePositions positions) {
  private static final Pattern COMMENT_OR_WORD =
      Pattern.compile("//[^\\n]*|/\\*[\\s\\S]*?\\*/|\\p{javaJavaIdentifierPart}+");

  static Source read(Path root, CompilationUnitTree unit, Trees trees) throws IOException {
    String path = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
    String text = unit.getSourceFile().getCharContent(true).toString();
    return new Source(path, text, unit, trees.getSourcePositions());
  }

  /** False for what javac adds itself, such as a default constructor. */
  boolean isWritten(Tree tree) {
    return end(tree) >= 0;
  }

  int end(Tree tree) {
    return (int) positions.getEndPosition(unit, tree);
  }

  int line(int offset) {
    return (int) unit.getLineMap().getLineNumber(offset);
  }

  int column(int offset) {
    return text.codePointCount((int) unit.getLineMap().getStartPosition(line(offset)), offset) + 1;
  }

  int nameLine(ClassTree type) {
    return lineOfWord(type.getSimpleName(), Math.max(start(type), end(type.getModifiers())));
  }

  int nameLine(MethodTree method, CharSequence className) {
    int from = Math.max(start(method), end(method.getModifiers()));
    return method.getReturnType() == null
        ? lineOfWord(className, from)
        : lineOfWord(method.getName(), Math.max(from, endOfElementType(method.getReturnType())));
  }

  /** In {@code int values()[]} the return type ends after the name. */
  private int endOfElementType(Tree type) {
    return type instanceof ArrayTypeTree array ? endOfElementType(array.getType()) : end(type);
  }

  private int start(Tree tree) {
    return (int) positions.getStartPosition(unit, tree);
  }

  private int lineOfWord(CharSequence word, int from) {
    Matcher matcher = COMMENT_OR_WORD.matcher(text).region(from, text.length());
    while (matcher.find()) {
      if (matcher.group().contentEquals(word)) {
        return line(matcher.start());
      }
    }
    throw new IllegalStateException(path + ": no " + word + " after line " + line(from));
  }
}
