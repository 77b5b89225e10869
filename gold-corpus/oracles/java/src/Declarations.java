import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashMap;
import java.util.Map;
import javax.lang.model.element.Element;

/** Where the project declares its named types and its methods. */
final class Declarations {
  record Place(String path, int line) {
    @Override
    public String toString() {
      return path + ":" + line;
    }
  }

  private final Trees trees;
  private final Map<Element, Place> places = new HashMap<>();

  Declarations(Trees trees) {
    this.trees = trees;
  }

  /** Null for an element that is not written in the project. */
  Place of(Element element) {
    return places.get(element);
  }

  void collect(Source source) {
    new TreePathScanner<Void, Void>() {
      @Override
      public Void visitClass(ClassTree type, Void unused) {
        Element element = trees.getElement(getCurrentPath());
        if (element != null && !type.getSimpleName().isEmpty()) {
          places.put(element, new Place(source.path(), source.nameLine(type)));
        }
        return super.visitClass(type, unused);
      }

      @Override
      public Void visitMethod(MethodTree method, Void unused) {
        Element element = trees.getElement(getCurrentPath());
        if (element != null && source.isWritten(method)) {
          int line = source.nameLine(method, element.getEnclosingElement().getSimpleName());
          places.put(element, new Place(source.path(), line));
        }
        return super.visitMethod(method, unused);
      }
    }.scan(source.unit(), null);
  }
}
