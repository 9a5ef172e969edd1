"""Writes the less common forms of a record with their makers' libraries, and prints them as JSON, in hex.

The one argument is a registry's URL.
"""

import gzip
import io
import json
import pathlib
import sys
import tempfile

import fastavro
import fastavro.schema
import grpc_tools.protoc
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import json_format, proto, wrappers_pb2

SCHEMAS = pathlib.Path(__file__).parent / "schemas"
READING = json.loads((SCHEMAS / "reading.avsc").read_text())
READINGS = [
    {"station": f"s{n}", "sky": "CLEAR", "id": b"ab", "temps": [n], "notes": {"a": None}, "next": None} for n in range(3000)
]
IN_HEADER = {"schema.id.serializer": header_schema_id_serializer, "subject.name.strategy": lambda context, _: context.topic}


def import_events():
    with tempfile.TemporaryDirectory() as out:
        well_known = pathlib.Path(grpc_tools.protoc.__file__).parent / "_proto"
        if grpc_tools.protoc.main(["protoc", f"-I{SCHEMAS}", f"-I{well_known}", f"--python_out={out}", "event.proto"]):
            sys.exit("protoc failed")
        sys.path.insert(0, out)
        return __import__("event_pb2")


def written(write, stream=io.BytesIO):
    out = stream()
    write(out)
    return out.getvalue()


def with_header(serializer, topic, value, field=MessageField.VALUE):
    context = SerializationContext(topic, field, [])
    payload = serializer(value, context)
    [(name, header)] = context.headers
    return {"payload": payload.hex(), "name": name, "header": header.hex()}


def single_object(schema, value):
    fingerprint = fastavro.schema.fingerprint(fastavro.schema.to_parsing_canonical_form(schema), "CRC-64-AVRO")
    return "c301" + fingerprint + written(lambda out: fastavro.schemaless_writer(out, schema, value)).hex()


def main(url=None):
    events = import_events()
    if url is None:
        return events.DESCRIPTOR.serialized_pb.hex()
    client = SchemaRegistryClient({"url": url})
    event = events.Event(id="e1", event_time=2**60, raw=b"\xff")
    event.details.add().Pack(events.Refund(amount=5, value="v"))
    event.details.add().Pack(wrappers_pb2.Int64Value(value=7))
    foreign = events.Event(id="e2")
    foreign.details.add(type_url="example.com/other.Thing", value=b"\x08\x01")
    refunds = [events.Refund(amount=1, value="x" * size) for size in range(300)]
    return {
        "event": event.SerializeToString().hex(),
        "eventJson": json_format.MessageToJson(event),
        "foreign": foreign.SerializeToString().hex(),
        "delimited": [written(lambda out: proto.serialize_length_prefixed(each, out)).hex() for each in refunds],
        "gzipped": gzip.compress(event.SerializeToString()).hex(),
        "singleObject": single_object(READING, READINGS[1]),
        "otherSingleObject": single_object({"type": "record", "name": "Other", "fields": []}, {}),
        "readingJson": written(lambda out: fastavro.json_writer(out, READING, [{**READINGS[1], "notes": {"a": 0.5}}]), io.StringIO),
        "avroHeader": with_header(AvroSerializer(client, json.dumps(READING), conf=IN_HEADER), "readings", READINGS[1]),
        "keyHeader": with_header(AvroSerializer(client, '"string"', conf=IN_HEADER), "keys", "k", MessageField.KEY),
        "protobufHeader": with_header(ProtobufSerializer(events.Refund, client, IN_HEADER), "events", refunds[1]),
        "containers": {
            codec: written(lambda out: fastavro.writer(out, READING, READINGS, codec=codec, sync_interval=4000)).hex()
            for codec in ["null", "deflate", "snappy", "zstandard", "bzip2"]
        },
    }


print(json.dumps(main(*sys.argv[1:])))
