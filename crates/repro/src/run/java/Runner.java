import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs one test method a request, each with classes of its own. JUnit is the project's, so it is called by reflection.
 *
 * <p>A request's fields are the class, the method, and two lists: the project's class path and its libraries. An
 * answer's are pass, fail or error; a text; and whether this JVM is still clean.
 */
public class Runner {
    /** Loading JUnit takes longer than most tests, so it alone is shared. */
    private static final List<String> SHARED =
            List.of("org.junit.", "junit.", "org.hamcrest.", "org.opentest4j.", "org.apiguardian.");
    private static final int MAX_MESSAGE = 4000;
    private static final int MAX_FRAMES = 12;
    private static final int MAX_CAUSES = 3;

    private ClassLoader shared;

    public static void main(String[] arguments) throws IOException {
        Runner runner = new Runner();
        Channel channel = new Channel();
        while (true) {
            channel.serve(runner::run);
        }
    }

    @SuppressWarnings("removal")
    private List<String> run(List<String> request) {
        // The first look at the time zone sets a property.
        TimeZone zone = TimeZone.getDefault();
        Locale locale = Locale.getDefault();
        Properties properties = (Properties) System.getProperties().clone();
        List<Object> before = globals();
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));

        Test test = new Test(request.get(0), request.get(1));
        try (URLClassLoader loader = loader(Channel.list(request.get(2)), Channel.list(request.get(3)))) {
            Thread thread = new Thread(test, "main");
            thread.setContextClassLoader(loader);
            thread.start();
            thread.join();
        } catch (IOException | InterruptedException trouble) {
            return List.of("error", trouble.toString(), "dirty");
        }
        boolean clean = !test.exhausted
                && System.getSecurityManager() == null
                && before.equals(globals())
                && threads.containsAll(Thread.getAllStackTraces().keySet());
        if (clean) {
            System.setProperties(properties);
            TimeZone.setDefault(zone);
            Locale.setDefault(locale);
        }
        return List.of(test.verdict, test.text, clean ? "clean" : "dirty");
    }

    /** Settings of the JDK that tests are known to change, and that are not put back. */
    private static List<Object> globals() {
        return Arrays.asList(
                Thread.getDefaultUncaughtExceptionHandler(), Authenticator.getDefault(), CookieHandler.getDefault());
    }

    private URLClassLoader loader(List<String> project, List<String> libraries) throws IOException {
        ClassLoader jdk = ClassLoader.getPlatformClassLoader();
        if (shared == null) {
            shared = new URLClassLoader(urls(libraries), jdk);
        }
        // A project may itself be one of the shared libraries.
        boolean shares = SHARED.stream()
                .noneMatch(name -> project.stream().anyMatch(root -> new File(root, name.replace('.', '/')).exists()));
        List<String> all = new ArrayList<>(project);
        all.addAll(libraries);
        System.setProperty("java.class.path", String.join(File.pathSeparator, all));
        return new URLClassLoader(urls(all), jdk) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                boolean common = shares && SHARED.stream().anyMatch(name::startsWith);
                return common ? shared.loadClass(name) : super.findClass(name);
            }
        };
    }

    private static URL[] urls(List<String> paths) throws IOException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }

    /** Says why a test neither passed nor failed. */
    private static final class NoVerdict extends Exception {
        NoVerdict(String why) {
            super(why);
        }
    }

    private static final class Test implements Runnable {
        final String className;
        final String methodName;
        String verdict = "error";
        String text = "the test's thread died";
        boolean exhausted = true;

        Test(String className, String methodName) {
            this.className = className;
            this.methodName = methodName;
        }

        @Override
        public void run() {
            try {
                Throwable failure = failure();
                text = failure == null ? "" : describe(failure);
                verdict = failure == null ? "pass" : "fail";
                exhausted = failure instanceof VirtualMachineError;
            } catch (NoVerdict why) {
                text = why.getMessage();
                exhausted = false;
            } catch (Throwable trouble) {
                text = (trouble instanceof InvocationTargetException ? trouble.getCause() : trouble).toString();
            }
        }

        /** Null for a pass. */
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
            for (Class<?> parent = host; parent != null; parent = parent.getSuperclass()) {
                if (parent.getName().equals("junit.framework.TestCase")) {
                    return junit3(host);
                }
            }
            throw new NoVerdict(className + " is not a test class of JUnit 3, 4 or 5");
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
            Object core = type("org.junit.runner.JUnitCore").getConstructor().newInstance();
            Object result = call(core, "run", call(type("org.junit.runner.Request"), "method", host, methodName));
            for (Object failure : (List<?>) call(result, "getFailures")) {
                Throwable thrown = (Throwable) call(failure, "getException");
                if (call(failure, "getTestHeader").toString().startsWith("initializationError")) {
                    throw new NoVerdict("JUnit refused the test: " + thrown.getMessage());
                }
                return thrown;
            }
            // JUnit counts false assumptions only from 4.13 on.
            String count = "getAssumptionFailureCount";
            boolean counts = Arrays.stream(result.getClass().getMethods()).anyMatch(m -> m.getName().equals(count));
            if (call(result, "getRunCount").equals(0) || (counts && !call(result, count).equals(0))) {
                throw new NoVerdict("JUnit skipped the test");
            }
            return null;
        }

        private Throwable junit5(Class<?> host, Method method) throws Exception {
            Class<?> selectors = type("org.junit.platform.engine.discovery.DiscoverySelectors");
            Object builder = call(type("org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder"), "request");
            call(builder, "selectors", List.of(call(selectors, "selectMethod", host, method)));
            Object listener =
                    type("org.junit.platform.launcher.listeners.SummaryGeneratingListener").getConstructor().newInstance();
            Object listeners = Array.newInstance(type("org.junit.platform.launcher.TestExecutionListener"), 1);
            Array.set(listeners, 0, listener);
            Object launcher = call(type("org.junit.platform.launcher.core.LauncherFactory"), "create");
            call(launcher, "execute", call(builder, "build"), listeners);
            Object summary = call(listener, "getSummary");
            for (Object failure : (List<?>) call(summary, "getFailures")) {
                return (Throwable) call(failure, "getException");
            }
            if (call(summary, "getTestsSucceededCount").equals(0L)) {
                throw new NoVerdict("JUnit skipped the test");
            }
            return null;
        }

        /** The stack trace as far as the test's own frame. */
        private String describe(Throwable failure) {
            StringBuilder out = new StringBuilder();
            for (int depth = 0; failure != null && depth <= MAX_CAUSES; depth++, failure = failure.getCause()) {
                String message = failure.toString();
                out.append(depth == 0 ? "" : "Caused by: ");
                out.append(message, 0, Math.min(message.length(), MAX_MESSAGE)).append('\n');
                StackTraceElement[] frames = failure.getStackTrace();
                for (int i = 0; i < Math.min(frames.length, MAX_FRAMES); i++) {
                    out.append("\tat ").append(frames[i]).append('\n');
                    if (frames[i].getMethodName().equals(methodName)) {
                        break;
                    }
                }
            }
            return out.toString();
        }
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    }

    /** Calls the public method of `target`, an object or a class, that takes these arguments. */
    private static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        for (Method method : (target instanceof Class ? (Class<?>) target : target.getClass()).getMethods()) {
            boolean fits = method.getName().equals(name) && method.getParameterCount() == arguments.length;
            for (int i = 0; fits && i < arguments.length; i++) {
                fits = method.getParameterTypes()[i].isInstance(arguments[i]);
            }
            if (fits) {
                method.setAccessible(true);
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }
}
