import json
import socket


def call(port, **message):
    with socket.create_connection(("127.0.0.1", port), timeout=2) as connection:
        connection.sendall(json.dumps(message).encode() + b"\n")
        return json.loads(connection.makefile().readline())
