import com.intellij.psi.PsiElement;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jetbrains.kotlin.builtins.functions.FunctionInvokeDescriptor;
import org.jetbrains.kotlin.descriptors.CallableDescriptor;
import org.jetbrains.kotlin.descriptors.CallableMemberDescriptor;
import org.jetbrains.kotlin.descriptors.ClassDescriptor;
import org.jetbrains.kotlin.descriptors.ConstructorDescriptor;
import org.jetbrains.kotlin.descriptors.DeclarationDescriptor;
import org.jetbrains.kotlin.descriptors.Modality;
import org.jetbrains.kotlin.descriptors.PackageFragmentDescriptor;
import org.jetbrains.kotlin.descriptors.ValueParameterDescriptor;
import org.jetbrains.kotlin.descriptors.impl.LocalVariableDescriptor;
import org.jetbrains.kotlin.descriptors.synthetic.SyntheticMemberDescriptor;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.name.FqName;
import org.jetbrains.kotlin.psi.KtBinaryExpression;
import org.jetbrains.kotlin.psi.KtCallExpression;
import org.jetbrains.kotlin.psi.KtClassOrObject;
import org.jetbrains.kotlin.psi.KtConstructorDelegationCall;
import org.jetbrains.kotlin.psi.KtElement;
import org.jetbrains.kotlin.psi.KtEnumEntry;
import org.jetbrains.kotlin.psi.KtImportDirective;
import org.jetbrains.kotlin.psi.KtNameReferenceExpression;
import org.jetbrains.kotlin.psi.KtNamedFunction;
import org.jetbrains.kotlin.psi.KtProperty;
import org.jetbrains.kotlin.psi.KtSecondaryConstructor;
import org.jetbrains.kotlin.psi.KtSimpleNameExpression;
import org.jetbrains.kotlin.psi.KtSuperTypeCallEntry;
import org.jetbrains.kotlin.psi.KtTreeVisitorVoid;
import org.jetbrains.kotlin.psi.psiUtil.KtPsiUtilKt;
import org.jetbrains.kotlin.resolve.BindingContext;
import org.jetbrains.kotlin.resolve.DescriptorToSourceUtils;
import org.jetbrains.kotlin.resolve.DescriptorUtils;
import org.jetbrains.kotlin.resolve.ImportedFromObjectCallableDescriptor;
import org.jetbrains.kotlin.resolve.OverridingUtil;
import org.jetbrains.kotlin.resolve.calls.model.ResolvedCall;
import org.jetbrains.kotlin.resolve.calls.model.VariableAsFunctionResolvedCall;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.resolve.sam.SamConstructorDescriptor;
import org.jetbrains.kotlin.types.KotlinType;
import org.jetbrains.kotlin.types.error.ErrorUtils;

/** Finds the rows of a Kotlin file. */
final class KotlinAnswers extends KtTreeVisitorVoid {
  private final BindingContext context;
  private final Places places;
  private final Rows rows;
  private final Set<FqName> wildcardPackages = new HashSet<>();

  KotlinAnswers(BindingContext context, Places places, Rows rows) {
    this.context = context;
    this.places = places;
    this.rows = rows;
  }

  @Override
  public void visitImportDirective(KtImportDirective directive) {
    if (directive.isAllUnder()) {
      wildcardPackages.add(directive.getImportedFqName());
    }
    KtElement imported = directive.getImportedReference();
    if (imported != null
        && KtPsiUtilKt.getQualifiedElementSelector(imported)
            instanceof KtSimpleNameExpression name) {
      for (DeclarationDescriptor target : referenced(name)) {
        declarations(target).forEach(declared -> rows.addImport(source(declared)));
      }
    }
  }

  @Override
  public void visitSimpleNameExpression(KtSimpleNameExpression name) {
    for (DeclarationDescriptor target : referenced(name)) {
      boolean isImplied =
          target instanceof ConstructorDescriptor
              || context.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, name) != null;
      DeclarationDescriptor named = isImplied ? target.getContainingDeclaration() : target;
      if (named.getContainingDeclaration() instanceof PackageFragmentDescriptor owner
          && wildcardPackages.contains(owner.getFqName())) {
        rows.addImport(source(named));
      }
    }
  }

  @Override
  public void visitClassOrObject(KtClassOrObject type) {
    ClassDescriptor descriptor = context.get(BindingContext.CLASS, type);
    if (descriptor != null && type.getName() != null && !(type instanceof KtEnumEntry)) {
      for (KotlinType supertype : descriptor.getTypeConstructor().getSupertypes()) {
        DeclarationDescriptor base = supertype.getConstructor().getDeclarationDescriptor();
        boolean isImplemented =
            DescriptorUtils.isInterface(base) && !DescriptorUtils.isInterface(descriptor);
        rows.addBase(isImplemented, type, source(base));
      }
    }
    super.visitClassOrObject(type);
  }

  @Override
  public void visitCallExpression(KtCallExpression call) {
    // The parser also takes the type in `List<T>::size` for a call.
    boolean hasArguments =
        call.getValueArgumentList() != null || !call.getLambdaArguments().isEmpty();
    if (hasArguments && call.getCalleeExpression() instanceof KtNameReferenceExpression name) {
      addCall(name, target(call));
    }
    super.visitCallExpression(call);
  }

  @Override
  public void visitBinaryExpression(KtBinaryExpression call) {
    if (call.getOperationToken() == KtTokens.IDENTIFIER) {
      addCall(call.getOperationReference(), target(call));
    }
    super.visitBinaryExpression(call);
  }

  @Override
  public void visitSuperTypeCallEntry(KtSuperTypeCallEntry call) {
    addCall(call.getCalleeExpression().getConstructorReferenceExpression(), Rows.CONSTRUCTOR);
    super.visitSuperTypeCallEntry(call);
  }

  @Override
  public void visitConstructorDelegationCall(KtConstructorDelegationCall call) {
    addCall(call.getCalleeExpression(), Rows.CONSTRUCTOR);
    super.visitConstructorDelegationCall(call);
  }

  /** The name is empty in an implied call, such as an enum entry's. */
  private void addCall(PsiElement name, String target) {
    if (name != null && name.getTextLength() > 0) {
      PsiElement caller = name;
      while (caller != null && !isCaller(caller)) {
        caller = caller.getParent();
      }
      rows.addCall(name, caller, target);
    }
  }

  private static boolean isCaller(PsiElement element) {
    return element instanceof KtSecondaryConstructor
        || element instanceof KtNamedFunction function && function.getNameIdentifier() != null
        || element instanceof KtProperty property && !property.isLocal();
  }

  private String target(KtElement site) {
    ResolvedCall<?> call = CallUtilKt.getResolvedCall(site, context);
    if (call instanceof VariableAsFunctionResolvedCall invoke) {
      CallableDescriptor holder = invoke.getVariableCall().getResultingDescriptor();
      boolean isLocal =
          holder instanceof LocalVariableDescriptor || holder instanceof ValueParameterDescriptor;
      return isLocal ? Rows.LOCAL : Rows.VALUE;
    }
    if (call == null
        || !call.getStatus().isSuccess()
        || ErrorUtils.isError(call.getResultingDescriptor())) {
      return Rows.UNRESOLVED;
    }
    CallableDescriptor callee = call.getResultingDescriptor();
    if (callee instanceof ConstructorDescriptor || callee instanceof SamConstructorDescriptor) {
      return Rows.CONSTRUCTOR;
    }
    if (callee instanceof FunctionInvokeDescriptor) {
      return Rows.VALUE;
    }
    String target =
        declarations(callee).stream()
            .map(declared -> places.of(source(declared)))
            .filter(Objects::nonNull)
            .distinct()
            .sorted()
            .collect(Collectors.joining("|"));
    return target.isEmpty() ? Rows.EXTERNAL : target;
  }

  /**
   * What is written for a descriptor: nothing if it is generated, several if it is inherited twice.
   */
  private static List<DeclarationDescriptor> declarations(DeclarationDescriptor descriptor) {
    DeclarationDescriptor original = descriptor.getOriginal();
    if (original instanceof ImportedFromObjectCallableDescriptor<?> imported) {
      return declarations(imported.getCallableFromObject());
    }
    if (original instanceof SyntheticMemberDescriptor<?> adapter) {
      return declarations(adapter.getBaseDescriptorForSynthetic());
    }
    if (!(original instanceof CallableMemberDescriptor member)
        || member.getKind() == CallableMemberDescriptor.Kind.DECLARATION) {
      return List.of(original);
    }
    Set<CallableMemberDescriptor> inherited = new HashSet<>();
    for (CallableMemberDescriptor overridden : member.getOverriddenDescriptors()) {
      declarations(overridden)
          .forEach(declared -> inherited.add((CallableMemberDescriptor) declared));
    }
    Set<CallableMemberDescriptor> nearest = OverridingUtil.filterOutOverridden(inherited);
    List<CallableMemberDescriptor> concrete =
        nearest.stream().filter(it -> it.getModality() != Modality.ABSTRACT).toList();
    return List.copyOf(concrete.isEmpty() ? nearest : concrete);
  }

  private Collection<? extends DeclarationDescriptor> referenced(KtSimpleNameExpression name) {
    DeclarationDescriptor target = context.get(BindingContext.REFERENCE_TARGET, name);
    if (target != null) {
      return List.of(target);
    }
    return Objects.requireNonNullElse(
        context.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name), List.of());
  }

  private static PsiElement source(DeclarationDescriptor descriptor) {
    return descriptor == null
        ? null
        : DescriptorToSourceUtils.getSourceFromDescriptor(descriptor.getOriginal());
  }
}
