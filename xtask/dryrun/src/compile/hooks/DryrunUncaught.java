/** Makes an exception that nothing catches end the JVM with the status that mod.rs names. */
public class DryrunUncaught implements Thread.UncaughtExceptionHandler {
    public static void premain(String unused) {
        Thread.setDefaultUncaughtExceptionHandler(new DryrunUncaught());
    }

    public void uncaughtException(Thread thread, Throwable error) {
        error.printStackTrace();
        Runtime.getRuntime().halt(70);
    }
}
