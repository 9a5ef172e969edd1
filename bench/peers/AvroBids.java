import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;

/** Reads the three fields straight from Avro's bytes, with one decoder and no record in between. */
public final class AvroBids extends AbstractDeserializationSchema<Bid> {
  private transient BinaryDecoder decoder;

  @Override public Bid deserialize(byte[] bytes) throws IOException {
    decoder = DecoderFactory.get().binaryDecoder(bytes, decoder);
    Bid bid = new Bid();
    bid.key = decoder.readLong();
    decoder.readLong(); // bidder
    bid.price = decoder.readLong();
    decoder.skipString(); // channel
    decoder.skipString(); // url
    bid.time = decoder.readLong();
    return bid;
  }
}
