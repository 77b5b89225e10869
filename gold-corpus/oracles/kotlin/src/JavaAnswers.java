import com.intellij.psi.JavaRecursiveElementVisitor;
import com.intellij.psi.JavaResolveResult;
import com.intellij.psi.PsiClass;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiImportStatementBase;
import com.intellij.psi.PsiJavaCodeReferenceElement;
import com.intellij.psi.PsiKeyword;
import com.intellij.psi.PsiMethod;
import com.intellij.psi.PsiMethodCallExpression;
import com.intellij.psi.PsiNewExpression;
import com.intellij.psi.PsiReferenceExpression;
import com.intellij.psi.PsiTypeParameter;
import com.intellij.psi.impl.source.PsiMethodImpl;
import com.intellij.psi.javadoc.PsiDocComment;
import com.intellij.psi.util.PsiTreeUtil;
import org.jetbrains.kotlin.psi.KtNamedFunction;
import org.jetbrains.kotlin.psi.KtParameter;
import org.jetbrains.kotlin.psi.KtProperty;
import org.jetbrains.kotlin.psi.KtPropertyAccessor;

/** Finds the rows of a Java file, with the Java resolver that the Kotlin compiler carries. */
final class JavaAnswers extends JavaRecursiveElementVisitor {
  private final Places places;
  private final Rows rows;

  JavaAnswers(Places places, Rows rows) {
    this.places = places;
    this.rows = rows;
  }

  @Override
  public void visitElement(PsiElement element) {
    if (element instanceof PsiImportStatementBase statement) {
      for (JavaResolveResult result : statement.getImportReference().multiResolve(false)) {
        rows.addImport(result.getElement());
      }
    } else if (!(element instanceof PsiDocComment)) {
      super.visitElement(element);
    }
  }

  @Override
  public void visitReferenceElement(PsiJavaCodeReferenceElement reference) {
    JavaResolveResult result = reference.advancedResolve(false);
    // A wildcard import counts for the types that are used through it.
    if (result.getElement() instanceof PsiClass type
        && result.getCurrentFileResolveScope() instanceof PsiImportStatementBase) {
      rows.addImport(type);
    }
    visitElement(reference);
  }

  @Override
  public void visitReferenceExpression(PsiReferenceExpression reference) {
    visitReferenceElement(reference);
  }

  @Override
  public void visitClass(PsiClass type) {
    if (type.getName() != null && !(type instanceof PsiTypeParameter)) {
      for (PsiClass base : type.getSupers()) {
        rows.addBase(base.isInterface() && !type.isInterface(), type, base);
      }
    }
    super.visitClass(type);
  }

  @Override
  public void visitMethodCallExpression(PsiMethodCallExpression call) {
    addCall(call.getMethodExpression(), target(call));
    super.visitMethodCallExpression(call);
  }

  @Override
  public void visitNewExpression(PsiNewExpression creation) {
    if (creation.getArgumentList() != null) {
      addCall(creation.getClassOrAnonymousClassReference(), Rows.CONSTRUCTOR);
    }
    super.visitNewExpression(creation);
  }

  private void addCall(PsiJavaCodeReferenceElement callee, String target) {
    rows.addCall(
        callee.getReferenceNameElement(),
        PsiTreeUtil.getParentOfType(callee, PsiMethod.class),
        target);
  }

  private String target(PsiMethodCallExpression call) {
    if (call.getMethodExpression().getReferenceNameElement() instanceof PsiKeyword) {
      return Rows.CONSTRUCTOR;
    }
    JavaResolveResult result = call.resolveMethodGenerics();
    if (!result.isValidResult()) {
      return Rows.UNRESOLVED;
    }
    PsiElement callee = Places.written(result.getElement());
    if (callee instanceof KtProperty
        || callee instanceof KtPropertyAccessor
        || callee instanceof KtParameter) {
      return Rows.VALUE;
    }
    boolean isWritten = callee instanceof KtNamedFunction || callee instanceof PsiMethodImpl;
    String place = isWritten ? places.of(callee) : null;
    return place == null ? Rows.EXTERNAL : place;
  }
}
