import forge.digits.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Update PROGRAM GRAPHDEF IMAGE prints the scores from each way to load a model, and two refusals. */
public class Update {
  public static void main(String[] arguments) throws Exception {
    byte[] program = Files.readAllBytes(Path.of(arguments[0]));
    byte[] image = Files.readAllBytes(Path.of(arguments[2]));
    Options[] ways = {
      new Options().program(Path.of(arguments[0])),
      new Options().program(program),
      new Options().graphDef(Files.readAllBytes(Path.of(arguments[1]))),
      new Options().program(Arrays.copyOf(program, 100)),
      new Options().model("letters"),
    };
    for (Options options : ways) {
      try (Session session = new Session(options)) {
        session.cancel();
        session.setInput(0, Tensor.of(DataType.FLOAT32, image, 1, 8, 8, 1));
        session.run();
        System.out.println(Arrays.toString(session.getOutput(0).toFloatArray()));
      } catch (ModelException refusal) {
        System.out.println(refusal.status());
      }
    }
  }
}
