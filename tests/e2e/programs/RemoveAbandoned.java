import java.lang.reflect.Method;
import java.nio.file.Path;

/** RemoveAbandoned FOLDER does what the jar does on Windows, which keeps a loaded library there. */
public class RemoveAbandoned {
  public static void main(String[] arguments) throws Exception {
    Method remove =
        Class.forName("forge.dense.NativeLibrary")
            .getDeclaredMethod("removeAbandoned", Path.class, String.class);
    remove.setAccessible(true);
    remove.invoke(null, Path.of(arguments[0]), "dense_jni.dll");
  }
}
