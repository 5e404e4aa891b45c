import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs one test method for each request, with freshly loaded classes. JUnit is the project's own,
 * so it is called by reflection.
 *
 * <p>The fields of a request are the class, the method, and two lists: the project's class path and
 * its libraries. Those of an answer are the verdict ({@code pass}, {@code fail} or {@code error}),
 * its text, and whether this JVM is {@code clean} enough for another test or {@code dirty}.
 */
public class Runner {
    /** Loading JUnit takes longer than most tests, so its packages alone are loaded only once. */
    private static final List<String> SHARED_PACKAGES =
            List.of("org.junit.", "junit.", "org.hamcrest.", "org.opentest4j.", "org.apiguardian.");
    private static final int MAX_MESSAGE_CHARS = 4000;
    private static final int MAX_FRAMES = 12;
    private static final int MAX_CAUSES = 3;

    private ClassLoader sharedLoader;

    public static void main(String[] arguments) throws IOException {
        Runner runner = new Runner();
        Channel channel = new Channel();
        while (true) {
            channel.serve(runner::run);
        }
    }

    private List<String> run(List<String> request) {
        Test test = new Test(request.get(0), request.get(1));
        List<String> project = Channel.list(request.get(2));
        List<String> libraries = Channel.list(request.get(3));

        Snapshot before = new Snapshot();
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));

        try (URLClassLoader loader = newLoader(project, libraries)) {
            Thread thread = new Thread(test, "main");
            thread.setContextClassLoader(loader);
            thread.start();
            thread.join();
        } catch (IOException | InterruptedException trouble) {
            return List.of("error", trouble.toString(), "dirty");
        }

        if (test.mayHaveHarmedJvm || !before.canBeRestored()) {
            return List.of(test.verdict, test.text, "dirty");
        }
        before.restore();
        return List.of(test.verdict, test.text, "clean");
    }

    /** Makes the class loader for one test. */
    private URLClassLoader newLoader(List<String> project, List<String> libraries)
            throws IOException {
        ClassLoader jdkLoader = ClassLoader.getPlatformClassLoader();
        if (sharedLoader == null) {
            sharedLoader = new URLClassLoader(urls(libraries), jdkLoader);
        }
        // A project may itself be one of the shared libraries.
        boolean mayShare = !hasSharedPackage(project);

        List<String> classPath = new ArrayList<>(project);
        classPath.addAll(libraries);
        System.setProperty("java.class.path", String.join(File.pathSeparator, classPath));
        return new URLClassLoader(urls(classPath), jdkLoader) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (mayShare && SHARED_PACKAGES.stream().anyMatch(name::startsWith)) {
                    return sharedLoader.loadClass(name);
                }
                return super.findClass(name);
            }
        };
    }

    private static boolean hasSharedPackage(List<String> roots) {
        for (String name : SHARED_PACKAGES) {
            for (String root : roots) {
                if (new File(root, name.replace('.', '/')).exists()) {
                    return true;
                }
            }
        }
        return false;
    }

    private static URL[] urls(List<String> paths) throws IOException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }

    /** The state of the JVM that tests are known to change. */
    private static final class Snapshot {
        // The time zone comes before the properties, since the first look at it sets one.
        private final TimeZone timeZone = TimeZone.getDefault();
        private final Locale locale = Locale.getDefault();
        private final Properties properties = (Properties) System.getProperties().clone();
        private final List<Object> handlers = defaultHandlers();
        private final Set<Thread> threads = Thread.getAllStackTraces().keySet();

        /** Whether nothing has changed but what {@link #restore} puts back. */
        @SuppressWarnings("removal")
        boolean canBeRestored() {
            return System.getSecurityManager() == null
                    && handlers.equals(defaultHandlers())
                    && threads.containsAll(Thread.getAllStackTraces().keySet());
        }

        void restore() {
            System.setProperties(properties);
            TimeZone.setDefault(timeZone);
            Locale.setDefault(locale);
        }

        private static List<Object> defaultHandlers() {
            return Arrays.asList(
                    Thread.getDefaultUncaughtExceptionHandler(),
                    Authenticator.getDefault(),
                    CookieHandler.getDefault());
        }
    }

    /** Says why a test neither passed nor failed. */
    private static final class NoVerdict extends Exception {
        NoVerdict(String why) {
            super(why);
        }
    }

    /** One run of a test method, and what came of it. */
    private static final class Test implements Runnable {
        final String className;
        final String methodName;

        // These first values stand if the thread dies before it can set others.
        String verdict = "error";
        String text = "the test's thread died";
        boolean mayHaveHarmedJvm = true;

        Test(String className, String methodName) {
            this.className = className;
            this.methodName = methodName;
        }

        @Override
        public void run() {
            try {
                Throwable failure = failure();
                if (failure == null) {
                    text = "";
                    verdict = "pass";
                } else {
                    text = describe(failure);
                    verdict = "fail";
                }
                mayHaveHarmedJvm = failure instanceof VirtualMachineError;
            } catch (NoVerdict why) {
                text = why.getMessage();
                mayHaveHarmedJvm = false;
            } catch (InvocationTargetException wrapper) {
                text = wrapper.getCause().toString();
            } catch (Throwable trouble) {
                text = trouble.toString();
            }
        }

        /** Runs the test with its version of JUnit. Returns what it threw, or null if it passed. */
        private Throwable failure() throws Exception {
            Class<?> host = type(className);
            Method method = host.getDeclaredMethod(methodName);
            String annotations = Arrays.toString(method.getAnnotations());
            if (annotations.contains("@org.junit.jupiter.")) {
                return junit5(host, method);
            }
            if (annotations.contains("@org.junit.Test")) {
                return junit4(host);
            }
            if (extendsTestCase(host)) {
                return junit3(host);
            }
            throw new NoVerdict(className + " is not a test class of JUnit 3, 4 or 5");
        }

        private static boolean extendsTestCase(Class<?> host) {
            for (Class<?> parent = host; parent != null; parent = parent.getSuperclass()) {
                if (parent.getName().equals("junit.framework.TestCase")) {
                    return true;
                }
            }
            return false;
        }

        private Throwable junit3(Class<?> host) throws Exception {
            Object test = call(type("junit.framework.TestSuite"), "createTest", host, methodName);
            if (!host.isInstance(test)) {
                throw new NoVerdict("JUnit cannot construct " + className);
            }
            Object result = call(test, "run");

            for (String kind : List.of("errors", "failures")) {
                Enumeration<?> found = (Enumeration<?>) call(result, kind);
                if (found.hasMoreElements()) {
                    return (Throwable) call(found.nextElement(), "thrownException");
                }
            }
            return null;
        }

        private Throwable junit4(Class<?> host) throws Exception {
            Object core = construct("org.junit.runner.JUnitCore");
            Object request = call(type("org.junit.runner.Request"), "method", host, methodName);
            Object result = call(core, "run", request);

            List<?> failures = (List<?>) call(result, "getFailures");
            if (!failures.isEmpty()) {
                Object failure = failures.get(0);
                Throwable thrown = (Throwable) call(failure, "getException");
                if (call(failure, "getTestHeader").toString().startsWith("initializationError")) {
                    throw new NoVerdict("JUnit refused the test: " + thrown.getMessage());
                }
                return thrown;
            }
            if (call(result, "getRunCount").equals(0) || hasFalseAssumption(result)) {
                throw new NoVerdict("JUnit skipped the test");
            }
            return null;
        }

        private static boolean hasFalseAssumption(Object junit4Result) throws Exception {
            try {
                return !call(junit4Result, "getAssumptionFailureCount").equals(0);
            } catch (NoSuchMethodException tooOld) {
                // JUnit counts false assumptions only from 4.13 on.
                return false;
            }
        }

        private Throwable junit5(Class<?> host, Method method) throws Exception {
            Class<?> selectors = type("org.junit.platform.engine.discovery.DiscoverySelectors");
            Class<?> builderType =
                    type("org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder");
            Object builder = call(builderType, "request");
            call(builder, "selectors", List.of(call(selectors, "selectMethod", host, method)));

            Object listener =
                    construct("org.junit.platform.launcher.listeners.SummaryGeneratingListener");
            Class<?> listenerType = type("org.junit.platform.launcher.TestExecutionListener");
            Object listeners = Array.newInstance(listenerType, 1);
            Array.set(listeners, 0, listener);

            Class<?> factory = type("org.junit.platform.launcher.core.LauncherFactory");
            Object launcher = call(factory, "create");
            call(launcher, "execute", call(builder, "build"), listeners);

            Object summary = call(listener, "getSummary");
            List<?> failures = (List<?>) call(summary, "getFailures");
            if (!failures.isEmpty()) {
                return (Throwable) call(failures.get(0), "getException");
            }
            if (call(summary, "getTestsSucceededCount").equals(0L)) {
                throw new NoVerdict("JUnit skipped the test");
            }
            return null;
        }

        /** The stack traces of a failure and of its first few causes. */
        private String describe(Throwable failure) {
            StringBuilder out = new StringBuilder();
            appendTrace(out, failure);
            Throwable cause = failure.getCause();
            for (int count = 0; cause != null && count < MAX_CAUSES; count++) {
                out.append("Caused by: ");
                appendTrace(out, cause);
                cause = cause.getCause();
            }
            return out.toString();
        }

        /** Appends the message, and the frames as far as the test's own. */
        private void appendTrace(StringBuilder out, Throwable thrown) {
            String message = thrown.toString();
            out.append(message, 0, Math.min(message.length(), MAX_MESSAGE_CHARS)).append('\n');

            StackTraceElement[] frames = thrown.getStackTrace();
            for (int i = 0; i < Math.min(frames.length, MAX_FRAMES); i++) {
                out.append("\tat ").append(frames[i]).append('\n');
                if (frames[i].getMethodName().equals(methodName)) {
                    break;
                }
            }
        }
    }

    /** Finds a class with the loader of the running test. */
    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    }

    private static Object construct(String className) throws ReflectiveOperationException {
        return type(className).getConstructor().newInstance();
    }

    /** Calls the public method of {@code target}, an object or a class, that fits the arguments. */
    private static Object call(Object target, String name, Object... arguments)
            throws ReflectiveOperationException {
        Class<?> owner = target instanceof Class ? (Class<?>) target : target.getClass();
        for (Method method : owner.getMethods()) {
            if (method.getName().equals(name) && accepts(method, arguments)) {
                method.setAccessible(true);
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }

    private static boolean accepts(Method method, Object[] arguments) {
        Class<?>[] parameters = method.getParameterTypes();
        if (parameters.length != arguments.length) {
            return false;
        }
        for (int i = 0; i < arguments.length; i++) {
            if (!parameters[i].isInstance(arguments[i])) {
                return false;
            }
        }
        return true;
    }
}
