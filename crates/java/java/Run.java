package bugsmith;

import java.io.*;
import java.lang.reflect.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs programs on request, each with a class loader of its own. Its arguments are the libraries.
 *
 * <p>`host.rs` in the crate `toolchain` describes the requests. Their fields are the name and the
 * bytes of each class. This file has no lambda, since the first one costs a new JVM 30 ms.
 */
public final class Run {
    private static final long STACK_OF_TESTS = 16L << 20;
    private static final long STACK_OF_CONTEST = 256L << 20;
    private static final Error OUT_OF_STEPS = new Error();

    private static long stepsLeft;
    private static int runningCheck;
    private static int firstFalseCheck;

    public static boolean step() {
        if (--stepsLeft < 0) {
            throw OUT_OF_STEPS;
        }
        return false;
    }

    public static int start(int check) {
        runningCheck = check;
        return check;
    }

    public static Boolean result(int check, Boolean result) {
        if (firstFalseCheck == 0 && Boolean.FALSE.equals(result)) {
            firstFalseCheck = check;
        }
        return result;
    }

    public static void main(String[] jars) throws Exception {
        String[] pipes = System.getenv("BUGSMITH_PIPES").split(" ");
        BufferedReader requests = new BufferedReader(new FileReader("/proc/self/fd/" + pipes[0]));
        OutputStream answers = new FileOutputStream("/proc/self/fd/" + pipes[1]);
        URL[] libraries = new URL[jars.length];
        for (int index = 0; index < jars.length; index++) {
            libraries[index] = new File(jars[index]).toURI().toURL();
        }
        fixOrderOfSets();
        answers.write('\n');

        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            serve(line.split(" "), libraries, answers);
        }
        Runtime.getRuntime().halt(0);
    }

    /** `Set.of` and `Map.of` take their order from the clock, so evidence would vary. */
    private static void fixOrderOfSets() {
        try {
            Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            sun.misc.Unsafe unsafe = (sun.misc.Unsafe) instance.get(null);
            Class<?> sets = Class.forName("java.util.ImmutableCollections");
            Field salt = sets.getDeclaredField("SALT32L");
            Field reverse = sets.getDeclaredField("REVERSE");
            unsafe.putLong(sets, unsafe.staticFieldOffset(salt), 0);
            unsafe.putBoolean(sets, unsafe.staticFieldOffset(reverse), false);
        } catch (ReflectiveOperationException | UnsupportedOperationException otherRelease) {
            // Before Java 15, the sets that exist already would lose their elements.
        }
    }

    private static void serve(String[] request, URL[] libraries, OutputStream answers) throws Exception {
        boolean hasTests = request[2].equals("tests");
        Loader loader = new Loader(request, libraries);
        loader.setDefaultAssertionStatus(hasTests);
        Reporter reporter = new Reporter(request[0], Long.parseLong(request[1]), answers);
        stepsLeft = reporter.mostSteps;
        runningCheck = 0;
        firstFalseCheck = 0;
        renewStreams();

        Start start = new Start(loader, hasTests);
        Threads threads = new Threads();
        Thread main = new Thread(threads, start, "main", hasTests ? STACK_OF_TESTS : STACK_OF_CONTEST);
        main.setContextClassLoader(loader);
        Runtime.getRuntime().addShutdownHook(reporter);
        main.start();
        main.join();
        if (start.failure == null) {
            awaitOthers(threads);
        }
        if (hasTests && start.failure == null) {
            start.failure = threads.failure;
        }

        boolean stays = request[3].equals("shared") && threads.activeCount() == 0;
        Runtime.getRuntime().removeShutdownHook(reporter);
        reporter.report(verdictOf(start.failure), start.failure, stays);
        if (!stays && !hasTests && start.failure == null) {
            // A contest program may print in a hook of its own.
            System.exit(0);
        } else if (!stays) {
            Runtime.getRuntime().halt(0);
        }
        loader.close();
    }

    /** A check that fails in another thread fails the tests too. */
    private static final class Threads extends ThreadGroup {
        volatile Throwable failure;

        Threads() {
            super("main");
        }

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (failure == null) {
                failure = thrown;
            }
            super.uncaughtException(thread, thrown);
        }
    }

    /** Programs and tests may work in a second thread, for its larger stack. */
    private static void awaitOthers(ThreadGroup threads) throws InterruptedException {
        boolean hasWaited = true;
        while (hasWaited) {
            hasWaited = false;
            Thread[] alive = new Thread[threads.activeCount() + 1];
            threads.enumerate(alive);
            for (Thread thread : alive) {
                if (thread != null && !thread.isDaemon()) {
                    thread.join();
                    hasWaited = true;
                }
            }
        }
    }

    /** The last program may have closed or replaced them, or have left input in a buffer. */
    private static void renewStreams() {
        System.setIn(new BufferedInputStream(new Input()));
        System.setOut(new PrintStream(new BufferedOutputStream(new Output(FileDescriptor.out)), true));
        System.setErr(new PrintStream(new Output(FileDescriptor.err), true));
    }

    private static String verdictOf(Throwable failure) {
        if (failure == null) {
            return "pass";
        } else if (failure instanceof AssertionError) {
            return "fail";
        }
        return failure instanceof OutOfMemoryError ? "memory_limit" : "error";
    }

    /** It holds the token, where no program can name it. As a hook, it tells of a `System.exit`. */
    private static final class Reporter extends Thread {
        private final String token;
        private final OutputStream answers;
        final long mostSteps;

        Reporter(String token, long mostSteps, OutputStream answers) {
            super("reporter");
            this.token = token;
            this.mostSteps = mostSteps;
            this.answers = answers;
        }

        @Override
        public void run() {
            report("", null, false);
        }

        void report(String verdict, Throwable failure, boolean stays) {
            int check = verdict.equals("fail") && firstFalseCheck > 0 ? firstFalseCheck : runningCheck;
            String text = String.join("\0",
                    stepsLeft < 0 ? "timeout" : verdict,
                    Long.toString(mostSteps - Math.max(stepsLeft, 0)),
                    Integer.toString(check),
                    stays ? "stays" : "",
                    failure == null ? "" : failure.toString());
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            StringBuilder line = new StringBuilder("\n").append(token).append(' ');
            for (int index = 0; index < Math.min(bytes.length, 8000); index++) {
                line.append(Character.forDigit(bytes[index] >> 4 & 15, 16));
                line.append(Character.forDigit(bytes[index] & 15, 16));
            }
            try {
                answers.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
            } catch (IOException nobodyListens) {
                Runtime.getRuntime().halt(1);
            }
        }
    }

    /** Calls the tests, or else the `main` of the class `Main` or of the first that has one. */
    private static final class Start implements Runnable {
        private final Loader loader;
        private final String name;
        /** It stands until the call has returned, so that a thread which is stopped is no pass. */
        Throwable failure = new IllegalStateException("the thread was stopped");

        Start(Loader loader, boolean hasTests) {
            this.loader = loader;
            this.name = hasTests ? "bugsmithTests" : "main";
        }

        @Override
        public void run() {
            try {
                Method method = find();
                method.setAccessible(true);
                method.invoke(null, (Object) new String[0]);
                failure = null;
            } catch (InvocationTargetException | ExceptionInInitializerError thrown) {
                failure = thrown.getCause() == null ? thrown : thrown.getCause();
            } catch (Throwable thrown) {
                failure = thrown;
            }
        }

        private Method find() throws ReflectiveOperationException {
            List<String> names = new ArrayList<>(loader.classes.keySet());
            if (names.remove("Main")) {
                names.add(0, "Main");
            }
            for (String className : names) {
                for (Method method : loader.loadClass(className).getDeclaredMethods()) {
                    boolean takesWords = Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class});
                    if (method.getName().equals(name) && takesWords && Modifier.isStatic(method.getModifiers())) {
                        return method;
                    }
                }
            }
            throw new NoSuchMethodException("no class has a static main(String[])");
        }
    }

    /** Its parent has only the JDK's classes, so that no stray class can stand for a program's. */
    private static final class Loader extends URLClassLoader {
        final Map<String, byte[]> classes = new LinkedHashMap<>();

        Loader(String[] request, URL[] libraries) {
            super(libraries, ClassLoader.getPlatformClassLoader());
            for (int index = 4; index + 1 < request.length; index += 2) {
                classes.put(new String(decode(request[index]), StandardCharsets.UTF_8), decode(request[index + 1]));
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (name.equals(Run.class.getName())) {
                return Run.class;
            }
            return bytes == null ? super.findClass(name) : defineClass(name, bytes, 0, bytes.length);
        }

        private static byte[] decode(String digits) {
            byte[] text = digits.getBytes(StandardCharsets.ISO_8859_1);
            byte[] bytes = new byte[text.length / 2];
            for (int index = 0; index < bytes.length; index++) {
                bytes[index] = (byte) (value(text[2 * index]) << 4 | value(text[2 * index + 1]));
            }
            return bytes;
        }

        private static int value(byte digit) {
            return digit <= '9' ? digit - '0' : digit - 'a' + 10;
        }
    }

    private static final class Input extends FileInputStream {
        Input() {
            super(FileDescriptor.in);
        }

        @Override
        public void close() {}
    }

    private static final class Output extends FileOutputStream {
        Output(FileDescriptor descriptor) {
            super(descriptor);
        }

        @Override
        public void close() {}
    }
}
