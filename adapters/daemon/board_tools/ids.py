"""Makes ids and tokens, which the actors cannot. Only a token's hash goes on to them."""

import hashlib
import secrets
import uuid

import attrs


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@attrs.define
class IdMaker:
    """Serves one op, and keeps its tokens for its answer."""

    tokens: dict[str, str] = attrs.field(factory=dict, repr=False)  # by their name in the answer

    def id(self, start: str | None = None) -> str:
        digits = (start or "").replace("-", "")
        return str(uuid.UUID(digits + uuid.uuid4().hex[len(digits) :]))

    def token_hash(self, name: str) -> str:
        self.tokens[name] = f"seat-{secrets.token_urlsafe(24)}"
        return hash_of(self.tokens[name])
