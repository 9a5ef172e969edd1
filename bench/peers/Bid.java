import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The three fields that the job reads, taken with Jackson's streaming parser. */
public final class Bid {
  static final JsonFactory JSON = new JsonFactory();
  private static final String KEY = Job.KEY.intern();

  public long key;
  public long price;
  public long time;

  static Bid parse(byte[] bytes) {
    try (JsonParser parser = JSON.createParser(bytes)) {
      Bid bid = new Bid();
      parser.nextToken();
      bid.readFields(parser);
      return bid;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private void readFields(JsonParser parser) throws IOException {
    for (String name; (name = parser.nextFieldName()) != null; ) {
      JsonToken token = parser.nextToken();
      if (name.equals(KEY)) key = parser.getLongValue();
      else if (name.equals("price")) price = parser.getLongValue();
      else if (name.equals("time")) time = parser.getLongValue();
      else if (token == JsonToken.START_OBJECT && name.equals("bid")) readFields(parser);
      else parser.skipChildren();
    }
  }
}
