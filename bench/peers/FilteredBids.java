import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;

/** Filters while it parses, and stops at the first field that rules a bid out. Flink drops a null. */
public final class FilteredBids extends AbstractDeserializationSchema<Bid> {
  @Override public Bid deserialize(byte[] bytes) throws IOException {
    try (JsonParser parser = Bid.JSON.createParser(bytes)) {
      Bid bid = new Bid();
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        switch (name) {
          case "auction" -> bid.key = parser.getLongValue();
          case "price" -> bid.price = parser.getLongValue();
          case "time" -> bid.time = parser.getLongValue();
          case "channel" -> { if (parser.getText().equals("partner")) return null; }
          case "extra" -> { if (!parser.getText().contains("fox")) return null; }
          default -> parser.skipChildren();
        }
      }
      return bid;
    }
  }
}
