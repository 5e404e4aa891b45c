import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/**
 * Compiles on request, in one JVM that stays warm. It runs none of the code that it compiles.
 *
 * <p>A request's fields are the output folder and four lists: class path, source path, options and files.
 */
public class Compiler {
    private static final int MAX_ERRORS = 5;

    public static void main(String[] arguments) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        // It keeps the indexes of jars between requests.
        StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        Channel channel = new Channel();
        while (true) {
            channel.serve(request -> compile(javac, files, request));
        }
    }

    private static List<String> compile(JavaCompiler javac, StandardJavaFileManager files, List<String> request) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StringWriter other = new StringWriter();
        try {
            files.setLocation(StandardLocation.CLASS_OUTPUT, paths(request.get(0)));
            files.setLocation(StandardLocation.CLASS_PATH, paths(request.get(1)));
            files.setLocation(StandardLocation.SOURCE_PATH, paths(request.get(2)));
            List<String> options = new ArrayList<>(List.of("-proc:none", "-g", "-nowarn", "-Xlint:none"));
            options.addAll(Channel.list(request.get(3)));
            var sources = files.getJavaFileObjectsFromFiles(paths(request.get(4)));
            if (javac.getTask(other, files, diagnostics, options, null, sources).call()) {
                return List.of("ok");
            }
        } catch (IOException | RuntimeException | VirtualMachineError trouble) {
            return List.of("error", trouble.toString());
        }
        StringJoiner errors = new StringJoiner("\n").setEmptyValue(other.toString().lines().findFirst().orElse(""));
        diagnostics.getDiagnostics().stream()
                .filter(found -> found.getKind() == Diagnostic.Kind.ERROR)
                .limit(MAX_ERRORS)
                .forEach(found -> errors.add(place(found) + "error: " + found.getMessage(Locale.ROOT)));
        return List.of("error", errors.toString());
    }

    /** Without the folder, which differs from run to run. */
    private static String place(Diagnostic<? extends JavaFileObject> found) {
        JavaFileObject source = found.getSource();
        return source == null ? "" : new File(source.getName()).getName() + ":" + found.getLineNumber() + ": ";
    }

    private static List<File> paths(String field) {
        List<File> paths = new ArrayList<>();
        Channel.list(field).forEach(name -> paths.add(new File(name)));
        return paths;
    }
}
