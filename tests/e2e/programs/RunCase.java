import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.example.net.*;

/** RunCase MEMORY_LIMIT OUTPUT [INPUT SHAPE]... runs a model on raw files. A shape is like 1x3x. */
public class RunCase {
  public static void main(String[] arguments) throws Exception {
    Options options = new Options().memoryLimit(Long.parseLong(arguments[0]));
    try (Session session = new Session(options)) {
      for (int index = 0; index < session.inputs().size(); ++index) {
        byte[] values = Files.readAllBytes(Path.of(arguments[2 + 2 * index]));
        String[] sizes = arguments[3 + 2 * index].split("x");
        long[] shape = Arrays.stream(sizes).filter(s -> !s.isEmpty()).mapToLong(Long::parseLong).toArray();
        session.setInput(index, Tensor.of(session.inputs().get(index).type(), values, shape));
      }
      session.run();
      Files.write(Path.of(arguments[1]), session.getOutput(0).toByteArray());
    } catch (ModelException refusal) {
      System.out.println(refusal.status());
    }
  }
}
