package bugsmith;

import java.io.File;
import java.lang.reflect.*;
import java.util.Arrays;

/**
 * Starts a program. The arguments are the method to call, the file to make once that has returned,
 * and the classes in which to look for it. A contest program has an empty name for that file.
 */
public final class Start implements Runnable {
    private static final long STACK_OF_TESTS = 16L << 20;
    private static final long STACK_OF_CONTEST = 256L << 20;

    private final String[] arguments;

    private Start(String[] arguments) {
        this.arguments = arguments;
    }

    public static void main(String[] arguments) {
        fixOrderOfSets();
        long stack = arguments[1].isEmpty() ? STACK_OF_CONTEST : STACK_OF_TESTS;
        if (!arguments[1].isEmpty()) {
            // A check that fails in another thread fails the tests too.
            Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> Runtime.getRuntime().halt(1));
        }
        new Thread(new ThreadGroup("main"), new Start(arguments), "main", stack).start();
    }

    @Override
    public void run() {
        try {
            Method method = find();
            method.setAccessible(true);
            method.invoke(null, (Object) new String[0]);
            if (!arguments[1].isEmpty()) {
                awaitOthers();
                new File(arguments[1]).createNewFile();
                Runtime.getRuntime().halt(0);
            }
        } catch (Throwable failure) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void awaitOthers() throws InterruptedException {
        Thread[] alive = new Thread[Thread.activeCount() + 1];
        Thread.enumerate(alive);
        for (Thread thread : alive) {
            if (thread != null && thread != Thread.currentThread() && !thread.isDaemon()) {
                thread.join();
            }
        }
    }

    private Method find() throws ReflectiveOperationException {
        for (String name : Arrays.copyOfRange(arguments, 2, arguments.length)) {
            for (Method method : Start.class.getClassLoader().loadClass(name).getDeclaredMethods()) {
                boolean takesWords = Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class});
                if (method.getName().equals(arguments[0]) && takesWords && Modifier.isStatic(method.getModifiers())) {
                    return method;
                }
            }
        }
        throw new NoSuchMethodException(arguments[0]);
    }

    /** `Set.of` and `Map.of` take their order from the clock, so verdicts would vary. */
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
}
