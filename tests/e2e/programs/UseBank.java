import forge.bank.*;
import java.nio.file.Path;
import java.util.Arrays;

/** UseBank OTHER_PROGRAM uses the jar of test_shared_state.py. Run it with assertions on. */
public class UseBank {
  static float[] run(Session session, String model, float... x) {
    session.selectModel(model);
    session.setInput("x", Tensor.of(x, x.length));
    session.run();
    return session.getOutput("y").toFloatArray();
  }

  static float[] noise(Options options) {
    try (Session session = new Session(options)) {
      return run(session, "noise", 0, 0);
    }
  }

  public static void main(String[] arguments) {
    try (Session session = new Session()) {
      run(session, "add", 5, 6);
      assert Arrays.equals(run(session, "get", 1, 1), new float[] {6, 8});
    }
    assert !Arrays.equals(noise(new Options()), noise(new Options()));
    assert Arrays.equals(noise(new Options().seed(7)), noise(new Options().seed(7)));

    Options other = new Options().program(Path.of(arguments[0]));
    try (Session refused = new Session(other)) {
      throw new AssertionError("another interface was taken");
    } catch (ModelException refusal) {
      assert refusal.status() == ModelException.Status.INVALID_PROGRAM;
    }
    try (Session session = new Session(other.anyInterface(true))) {
      System.out.println(session.inputs());
    }
  }
}
