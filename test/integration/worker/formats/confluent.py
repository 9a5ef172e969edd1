"""Runs Confluent's own serializers, and prints JSON.

  descriptors            the .proto files beside this script, as Confluent's client registers them
  write URL              the sample of each format, as hex
  read URL               {format: hex} from standard input; says whether each decodes to its sample
"""

import base64
import datetime
import decimal
import json
import pathlib
import sys
import tempfile
import uuid

import grpc_tools.protoc
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

SCHEMAS = pathlib.Path(__file__).parent / "schemas"
PROTO_FILES = ["customer.proto", "order.proto"]
WHEN = datetime.datetime(2024, 2, 29, 12, 0, 0, 123456, tzinfo=datetime.timezone.utc)
BY_TOPIC = {"subject.name.strategy": lambda context, _: f"{context.topic}-value"}


def import_protos():
    with tempfile.TemporaryDirectory() as out:
        well_known = pathlib.Path(grpc_tools.protoc.__file__).parent / "_proto"
        if grpc_tools.protoc.main(["protoc", f"-I{SCHEMAS}", f"-I{well_known}", f"--python_out={out}", *PROTO_FILES]):
            sys.exit("protoc failed")
        sys.path.insert(0, out)
        return __import__("customer_pb2"), __import__("order_pb2")


customer_pb2, order_pb2 = import_protos()


def protobuf_order():
    order = order_pb2.Order(id=2**64 - 1, delta=-(2**63), state="PAID", sizes=[1, -2], account=0, ratio=0.1, raw=b"\xff")
    order.customer.name = "Zoë"
    order.lines.add(item_id="a")
    order.names[12345678] = "x"
    order.at.FromDatetime(WHEN)
    order.took.FromMilliseconds(-1500)
    order.extra.update({"a": [1.5, None, False]})
    order.note.value = ""
    return order


SAMPLES = {
    "avro": {
        "id": 2**63 - 1,
        "customer": {"name": "Zoë"},
        "note": None,
        "state": "PAID",
        "cost": decimal.Decimal("-12.34"),
        "at": WHEN,
        "day": WHEN.date(),
        "opens": datetime.time(9, 30),
        "token": uuid.UUID(int=255),
        "sizes": [1, -2],
        "rates": {"eur": 0.5},
        "raw": b"\xff",
    },
    "protobuf": protobuf_order(),
    "nested": order_pb2.Order.Line(item_id="a"),
    "first": order_pb2.Ping(n=1),
    "json": {"id": 2**63 - 1, "name": "Zoë"},
}


def serializer(name, client):
    if name == "avro":
        client.register_schema("customer", Schema((SCHEMAS / "customer.avsc").read_text(), "AVRO"))
        references = [SchemaReference("shop.Customer", "customer", 1)]
        return AvroSerializer(client, Schema((SCHEMAS / "order.avsc").read_text(), "AVRO", references), conf=BY_TOPIC)
    if name == "json":
        return JSONSerializer((SCHEMAS / "order.json").read_text(), client, conf=BY_TOPIC)
    return ProtobufSerializer(type(SAMPLES[name]), client, BY_TOPIC)


def deserializer(name, client):
    if name == "avro":
        return AvroDeserializer(client, conf=BY_TOPIC)
    if name == "json":
        return JSONDeserializer(None, schema_registry_client=client, conf=BY_TOPIC)
    return ProtobufDeserializer(type(SAMPLES[name]), BY_TOPIC, client)


def main(command, url=None):
    if command == "descriptors":
        serialized = (base64.b64encode(module.DESCRIPTOR.serialized_pb).decode() for module in (customer_pb2, order_pb2))
        return list(zip(((SCHEMAS / name).read_text() for name in PROTO_FILES), serialized))
    client = SchemaRegistryClient({"url": url})
    context = {name: SerializationContext(name, MessageField.VALUE) for name in SAMPLES}
    if command == "write":
        return {name: serializer(name, client)(sample, context[name]).hex() for name, sample in SAMPLES.items()}
    read = {name: deserializer(name, client)(bytes.fromhex(data), context[name]) for name, data in json.load(sys.stdin).items()}
    return {name: value == SAMPLES[name] or repr(value) for name, value in read.items()}


print(json.dumps(main(*sys.argv[1:])))
