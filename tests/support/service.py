"""A server on loopback that a fixture project's tests can ask, and that keeps their count."""

import socketserver
import threading
from collections import Counter

# The fixture project's side of it.
CLIENT = """
    import socket

    def ask(word, host="127.0.0.1", port={port}):
        with socket.create_connection((host, port), timeout=30) as connection:
            connection.sendall(word.encode() + b"\\n")
            return connection.makefile().readline().strip()
"""


class Service(socketserver.ThreadingTCPServer):
    def __init__(self, answer=lambda word, count: count, host="127.0.0.1", port=0):
        self.heard = heard = Counter()

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                word = self.rfile.readline().decode().strip()
                heard[word] += 1
                self.wfile.write(f"{answer(word, heard[word])}\n".encode())

        super().__init__((host, port), Handler)
        self.port = self.server_address[1]
        self.client = {"client.py": CLIENT.format(port=self.port)}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)
