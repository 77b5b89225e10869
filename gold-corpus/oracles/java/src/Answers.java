import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.Elements;

/** The rows of one file. The scanner's argument is the line of the caller's name. */
final class Answers extends TreePathScanner<Void, Integer> {
  private static final String CONSTRUCTOR = "unjudged:constructor";

  private final Trees trees;
  private final Elements elements;
  private final Declarations declarations;
  private final Source source;
  private final Map<Integer, String> calls = new TreeMap<>();
  private final Set<String> otherRows = new TreeSet<>();
  private final Set<String> wildcardPackages = new HashSet<>();

  Answers(JavacTask task, Declarations declarations, Source source) {
    this.trees = Trees.instance(task);
    this.elements = task.getElements();
    this.declarations = declarations;
    this.source = source;
  }

  String render() {
    scan(source.unit(), 0);
    return row("file", source.path())
        + String.join("", calls.values())
        + String.join("", otherRows);
  }

  @Override
  public Void visitImport(ImportTree tree, Integer caller) {
    MemberSelectTree name = (MemberSelectTree) tree.getQualifiedIdentifier();
    String owner = name.getExpression().toString();
    TypeElement ownerType = elements.getTypeElement(owner);
    if (name.getIdentifier().contentEquals("*")) {
      wildcardPackages.add(owner);
      addImport(ownerType);
    } else if (!tree.isStatic()) {
      addImport(elements.getTypeElement(name.toString()));
    } else if (ownerType != null) {
      for (Element member : elements.getAllMembers(ownerType)) {
        if (member.getSimpleName().equals(name.getIdentifier())) {
          addImport(member.getEnclosingElement());
        }
      }
    }
    return null;
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Integer caller) {
    if (source.isWritten(tree)
        && trees.getElement(getCurrentPath()) instanceof TypeElement type
        && type.getEnclosingElement() instanceof PackageElement owner
        && wildcardPackages.contains(owner.getQualifiedName().toString())) {
      addImport(type);
    }
    return null;
  }

  @Override
  public Void visitClass(ClassTree tree, Integer caller) {
    Element type = trees.getElement(getCurrentPath());
    if (declarations.of(type) != null) {
      addBase("extends", type, tree.getExtendsClause());
      // The tree keeps an interface's `extends` list as its implements clause.
      for (Tree base : tree.getImplementsClause()) {
        addBase(type.getKind().isInterface() ? "extends" : "implements", type, base);
      }
    }
    return super.visitClass(tree, caller);
  }

  @Override
  public Void visitMethod(MethodTree tree, Integer caller) {
    Declarations.Place place = declarations.of(trees.getElement(getCurrentPath()));
    return place == null ? null : super.visitMethod(tree, place.line());
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree tree, Integer caller) {
    addCall(tree.getMethodSelect(), caller, target(child(tree.getMethodSelect())));
    return super.visitMethodInvocation(tree, caller);
  }

  @Override
  public Void visitNewClass(NewClassTree tree, Integer caller) {
    addCall(tree.getIdentifier(), caller, CONSTRUCTOR);
    return super.visitNewClass(tree, caller);
  }

  private String target(Element callee) {
    if (callee != null && callee.getKind() == ElementKind.CONSTRUCTOR) {
      return CONSTRUCTOR;
    }
    if (callee == null || callee.getKind() != ElementKind.METHOD) {
      return "unjudged:unresolved";
    }
    Declarations.Place place = declarations.of(callee);
    if (place != null) {
      return place.toString();
    }
    Element owner = callee.getEnclosingElement();
    boolean isAccessor =
        declarations.of(owner) != null
            && ((TypeElement) owner)
                .getRecordComponents().stream().anyMatch(it -> callee.equals(it.getAccessor()));
    return isAccessor ? "unjudged:value" : "external";
  }

  private void addCall(Tree callee, int caller, String target) {
    if (callee instanceof ParameterizedTypeTree generic) {
      addCall(generic.getType(), caller, target);
      return;
    }
    String name =
        (callee instanceof MemberSelectTree member ? member.getIdentifier() : callee).toString();
    int offset = source.end(callee) - name.length();
    if (source.text().startsWith(name, offset)) {
      calls.put(
          offset, row("call", source.line(offset), source.column(offset), name, caller, target));
    }
  }

  private void addBase(String kind, Element type, Tree base) {
    Declarations.Place target = base == null ? null : declarations.of(child(base));
    if (target != null) {
      otherRows.add(row(kind, declarations.of(type).line(), type.getSimpleName(), target));
    }
  }

  private void addImport(Element type) {
    Declarations.Place place = declarations.of(type);
    if (place != null && !place.path().equals(source.path())) {
      otherRows.add(row("import", place.path()));
    }
  }

  private Element child(Tree tree) {
    return trees.getElement(new TreePath(getCurrentPath(), tree));
  }

  private static String row(String kind, Object... fields) {
    StringBuilder text = new StringBuilder(kind);
    for (Object field : fields) {
      text.append('\t').append(field);
    }
    return text.append('\n').toString();
  }
}
