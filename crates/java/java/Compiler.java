import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/**
 * Compiles on request, in one JVM that stays warm. It runs none of the code that it compiles.
 *
 * <p>The fields of a request are the output folder and four lists: the class path, the source path,
 * the options and the files. The answer is {@code ok}, or {@code error} and a message.
 */
public class Compiler {
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-g", "-nowarn", "-Xlint:none");
    private static final int MAX_ERRORS = 5;

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    /** One manager serves all requests, since it keeps the indexes of the jars. */
    private final StandardJavaFileManager fileManager =
            javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);

    public static void main(String[] arguments) throws IOException {
        Compiler compiler = new Compiler();
        Channel channel = new Channel();
        while (true) {
            channel.serve(compiler::compile);
        }
    }

    private List<String> compile(List<String> request) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StringWriter otherOutput = new StringWriter();
        try {
            fileManager.setLocation(StandardLocation.CLASS_OUTPUT, files(request.get(0)));
            fileManager.setLocation(StandardLocation.CLASS_PATH, files(request.get(1)));
            fileManager.setLocation(StandardLocation.SOURCE_PATH, files(request.get(2)));
            List<String> options = new ArrayList<>(OPTIONS);
            options.addAll(Channel.list(request.get(3)));
            var sources = fileManager.getJavaFileObjectsFromFiles(files(request.get(4)));

            var task = javac.getTask(otherOutput, fileManager, diagnostics, options, null, sources);
            if (task.call()) {
                return List.of("ok");
            }
        } catch (IOException | RuntimeException | VirtualMachineError trouble) {
            return List.of("error", trouble.toString());
        }
        return List.of("error", message(diagnostics, otherOutput.toString()));
    }

    /** The first few errors or, if there are none, the first line of what else javac printed. */
    private static String message(
            DiagnosticCollector<JavaFileObject> diagnostics, String otherOutput) {
        List<String> errors = new ArrayList<>();
        for (var diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR && errors.size() < MAX_ERRORS) {
                errors.add(place(diagnostic) + "error: " + diagnostic.getMessage(Locale.ROOT));
            }
        }
        if (errors.isEmpty()) {
            return otherOutput.lines().findFirst().orElse("");
        }
        return String.join("\n", errors);
    }

    /** The file and line of an error. The folder is left out, since it differs from run to run. */
    private static String place(Diagnostic<? extends JavaFileObject> diagnostic) {
        JavaFileObject source = diagnostic.getSource();
        if (source == null) {
            return "";
        }
        return new File(source.getName()).getName() + ":" + diagnostic.getLineNumber() + ": ";
    }

    private static List<File> files(String field) {
        List<File> files = new ArrayList<>();
        for (String path : Channel.list(field)) {
            files.add(new File(path));
        }
        return files;
    }
}
