"""A token issuer on loopback."""
import base64
import hmac
import http.server
import json
import ssl
import threading
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from site_mode.pki import rsa_key

AUDIENCE = "https://gate.example.org"
SCOPES = ["compute.read", "compute.create", "compute.modify", "compute.cancel"]
SCITOKENS = {"ver": "scitoken:2.0", "wlcg.ver": None}


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def jwk(key_id, key):
    def encoded(size, **values):
        return {name: base64url(value.to_bytes(size, "big")) for name, value in values.items()}

    numbers = key.public_key().public_numbers()
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return {"kid": key_id, "kty": "EC", "alg": "ES256", "crv": "P-256", **encoded(32, x=numbers.x, y=numbers.y)}
    return {"kid": key_id, "kty": "RSA", "alg": "RS256", **encoded(256, n=numbers.n), **encoded(3, e=numbers.e)}


def ec_key():
    return ec.generate_private_key(ec.SECP256R1())


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server
        issuer.requests.append(self.path)
        # Issuers in the field move their documents, and publish keys that cannot be read.
        keys = [{"kid": "broken", "kty": "RSA", "n": "!"}, *(jwk(*each) for each in issuer.keys.items())]
        document = {issuer.place: {"issuer": issuer.url, "jwks_uri": issuer.origin + issuer.keys_at},
                    "/keys": {"keys": keys}}.get(self.path)
        body = json.dumps(document).encode()
        self.send_response_only(503 if issuer.is_down else 200 if document else 301 if self.path == "/moved" else 404)
        self.send_header("Location", "/keys")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


class Issuer(http.server.ThreadingHTTPServer):
    def __init__(self, credential, path="", place="/.well-known/openid-configuration"):
        """`place` is where its metadata is."""
        super().__init__(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(credential.path)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.origin = f"https://127.0.0.1:{self.server_port}"
        self.url, self.place, self.keys_at = f"{self.origin}/{path}", place, "/moved" if path else "/keys"
        self.keys = {"rsa": rsa_key("issuer"), "ec": ec_key()}
        self.requests = []
        self.is_down = False
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Some tests want the handshake to fail."""

    def token(self, subject="one", key_id="rsa", key=None, kind="JWT", **changes):
        """A WLCG token, but for the changes to its claims. None removes one."""
        at = int(time.time())
        claims = {"wlcg.ver": "1.0", "iss": self.url, "sub": subject, "aud": AUDIENCE, "iat": at - 7200,
                  "nbf": at - 7200, "exp": at + 3600, "jti": str(time.time_ns()), "scope": " ".join(SCOPES), **changes}
        key = key or self.keys[key_id]
        return jwt.encode({name: value for name, value in claims.items() if value is not None}, key,
                          "ES256" if isinstance(key, ec.EllipticCurvePrivateKey) else "RS256",
                          {"kid": key_id, "typ": kind})

    def forged(self, algorithm):
        """Good claims, unsigned for "none", and with the public key as the secret for "HS256"."""
        header = base64url(json.dumps({"alg": algorithm, "typ": "JWT", "kid": "rsa"}).encode())
        signed = f"{header}.{self.token().split('.')[1]}"
        secret = self.keys["rsa"].public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
        return f"{signed}.{base64url(hmac.digest(secret, signed.encode(), 'sha256')) if algorithm == 'HS256' else ''}"

    def altered(self, **changes):
        """A good token's signature under other claims."""
        return self.token(**changes).rpartition(".")[0] + "." + self.token("two").rpartition(".")[2]
