import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiFile;
import com.intellij.psi.PsiManager;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.kotlin.cli.common.CLIConfigurationKeys;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageRenderer;
import org.jetbrains.kotlin.cli.common.messages.PrintingMessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles;
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment;
import org.jetbrains.kotlin.cli.jvm.compiler.NoScopeRecordCliBindingTrace;
import org.jetbrains.kotlin.cli.jvm.compiler.TopDownAnalyzerFacadeForJVM;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.CommonConfigurationKeys;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.config.JVMConfigurationKeys;
import org.jetbrains.kotlin.config.KotlinCompilerVersion;
import org.jetbrains.kotlin.diagnostics.Diagnostic;
import org.jetbrains.kotlin.diagnostics.PsiDiagnosticUtils;
import org.jetbrains.kotlin.diagnostics.Severity;
import org.jetbrains.kotlin.diagnostics.rendering.DefaultErrorMessages;
import org.jetbrains.kotlin.psi.KtFile;
import org.jetbrains.kotlin.resolve.BindingContext;

/** Prints what the Kotlin compiler says about each call, type and import of a project. */
public final class Oracle {
  private Oracle() {}

  /** Takes the project's root, then the jars of its dependencies. */
  public static void main(String[] arguments) throws IOException {
    Path root = Path.of(arguments[0]);
    List<File> jars = Arrays.stream(arguments).skip(1).map(File::new).toList();
    KotlinCoreEnvironment environment =
        KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(),
            configuration(root, jars),
            EnvironmentConfigFiles.JVM_CONFIG_FILES);
    BindingContext context = analyse(environment);

    List<PsiFile> files = new ArrayList<>(environment.getSourceFiles());
    PsiManager manager = PsiManager.getInstance(environment.getProject());
    try (Stream<Path> paths = Files.walk(root)) {
      paths
          .map(Path::toString)
          .filter(path -> path.endsWith(".java") && !path.endsWith("module-info.java"))
          .forEach(path -> files.add(manager.findFile(environment.findLocalFile(path))));
    }
    files.sort(Comparator.comparing(file -> file.getVirtualFile().getPath()));

    Places places = new Places(root, files);
    StringBuilder text =
        new StringBuilder("# oracle: kotlinc " + KotlinCompilerVersion.VERSION + "\n");
    for (PsiFile file : files) {
      Rows rows = new Rows(places, file);
      file.accept(
          file instanceof KtFile
              ? new KotlinAnswers(context, places, rows)
              : new JavaAnswers(places, rows));
      text.append(rows.render());
    }
    System.out.write(text.toString().getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  /** Reports errors, but unlike the compiler's own driver keeps what it found despite them. */
  private static BindingContext analyse(KotlinCoreEnvironment environment) {
    BindingContext context =
        TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                environment.getProject(),
                environment.getSourceFiles(),
                new NoScopeRecordCliBindingTrace(),
                environment.getConfiguration(),
                environment::createPackagePartProvider)
            .getBindingContext();
    for (Diagnostic diagnostic : context.getDiagnostics()) {
      if (diagnostic.getSeverity() == Severity.ERROR) {
        System.err.println(
            PsiDiagnosticUtils.atLocation(diagnostic.getPsiElement())
                + ": error: "
                + DefaultErrorMessages.render(diagnostic));
      }
    }
    return context;
  }

  private static CompilerConfiguration configuration(Path root, List<File> jars) {
    CompilerConfiguration configuration = new CompilerConfiguration();
    configuration.put(CommonConfigurationKeys.MODULE_NAME, "project");
    configuration.put(
        CLIConfigurationKeys.MESSAGE_COLLECTOR_KEY,
        new PrintingMessageCollector(System.err, MessageRenderer.PLAIN_FULL_PATHS, false));
    configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
    ContentRootsKt.addKotlinSourceRoot(configuration, root.toString());
    JvmContentRootsKt.addJavaSourceRoot(configuration, root.toFile());
    JvmContentRootsKt.addJvmClasspathRoots(configuration, jars);
    return configuration;
  }
}
