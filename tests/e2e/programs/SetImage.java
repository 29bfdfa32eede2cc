import forge.eyes.*;
import forge.eyes.InputImage.Format;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * SetImage MODEL [FRAME INPUT FORMAT WIDTH HEIGHT ROTATION ROW_BYTES YUV]... writes the input that
 * each frame becomes. Run it with assertions on.
 */
public class SetImage {
  static byte[] input(Session session, InputImage image) {
    session.setImage("x", image);
    session.run();
    return session.getOutput(0).toByteArray();
  }

  static String refusal(Session session, InputImage image) {
    try {
      session.setImage(0, image);
    } catch (IllegalArgumentException | ModelException refusal) {
      return refusal.getMessage();
    }
    return "";
  }

  static InputImage image(ByteBuffer pixels, String[] fields) {
    int[] numbers = Arrays.stream(fields, 3, 7).mapToInt(Integer::parseInt).toArray();
    return new InputImage(Format.valueOf(fields[2]), pixels, numbers[0], numbers[1])
        .rotation(numbers[2])
        .rowBytes(numbers[3])
        .yuv(InputImage.Yuv.valueOf(fields[7]));
  }

  static void convert(Session session, String[] fields) throws Exception {
    byte[] frame = Files.readAllBytes(Path.of(fields[0]));
    byte[] input = input(session, image(ByteBuffer.wrap(frame), fields));
    Files.write(Path.of(fields[1]), input);

    ByteBuffer direct = ByteBuffer.allocateDirect(frame.length + 3).position(3).put(frame).position(3);
    assert Arrays.equals(input(session, image(direct, fields)), input);
    ByteBuffer cutShort = ByteBuffer.wrap(frame, 0, frame.length - 1);
    assert refusal(session, image(cutShort, fields)).contains("bytes of a buffer");
    if (!fields[2].startsWith("NV")) return;

    int rowBytes = Integer.parseInt(fields[6]);
    int lumaBytes = Integer.parseInt(fields[4]) * rowBytes;
    ByteBuffer chroma = ByteBuffer.wrap(frame).position(lumaBytes);
    InputImage planes = image(ByteBuffer.wrap(frame, 0, lumaBytes).asReadOnlyBuffer(), fields);
    assert Arrays.equals(input(session, planes.chroma(chroma, rowBytes)), input);
    assert refusal(session, planes.chroma(chroma.position(lumaBytes + 1), rowBytes)).contains("bytes");
  }

  public static void main(String[] arguments) throws Exception {
    try (Session session = new Session(new Options().model(arguments[0]))) {
      for (int at = 1; at < arguments.length; at += 8) {
        convert(session, Arrays.copyOfRange(arguments, at, at + 8));
      }
      assert refusal(session, new InputImage(Format.NV21, new byte[6], 2, 2)).contains("choose");
    }
  }
}
