import forge.dense.*;
import java.nio.file.Files;
import java.nio.file.Path;

/** Drops sessions of a mapped Program without closing them, and waits for the mappings to go. */
public class DropSessions {
  static long mappings(Path program) throws Exception {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.endsWith(program.toString()))
        .count();
  }

  public static void main(String[] arguments) throws Exception {
    Path program = Path.of(arguments[0]).toRealPath();
    Session[] sessions = new Session[20];
    for (int i = 0; i < sessions.length; ++i) {
      sessions[i] = new Session(new Options().threads(2).program(program));
    }
    System.out.println(mappings(program));
    sessions[1].close();
    for (int i = 1; i < sessions.length; ++i) sessions[i] = null;
    for (int tries = 0; tries < 600 && mappings(program) > 1; ++tries) {
      System.gc();
      Thread.sleep(50);
    }
    System.out.println(mappings(program));

    sessions[0].setInput(0, Tensor.of(new float[] {1, 2, 3}, 1, 3));
    sessions[0].run();
    System.out.println(sessions[0].getOutput(0).toFloatArray()[0]);
  }
}
