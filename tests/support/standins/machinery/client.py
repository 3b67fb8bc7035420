"""The body of every command: hands the call to the background process and prints the answer.

It imports only built-in modules, since starting Python is most of a command's cost.
"""
import _socket
import marshal
import posix
import sys


def forward(address, command):
    arguments = [each.encode(sys.getfilesystemencoding(), "surrogateescape") for each in sys.argv[1:]]
    standard_input = sys.stdin.buffer.read() if b"-" in arguments or command == "bsub" else b""
    request = ("call", command, arguments, posix.environ, posix.getcwdb(), posix.umask(0), standard_input)
    body = marshal.dumps(request)
    answer = b""
    try:
        link = _socket.socket(_socket.AF_UNIX)
        link.connect(address)
        link.sendall(len(body).to_bytes(4) + body)
        while chunk := link.recv(1 << 16):
            answer += chunk
        status, output, errors = marshal.loads(answer)
    except (OSError, EOFError):
        status, output, errors = 1, b"", f"{command}: The scheduler did not answer.\n".encode()
    for stream, data in ((sys.stderr, errors), (sys.stdout, output)):
        stream.buffer.write(data)
        stream.flush()
    posix._exit(status)
