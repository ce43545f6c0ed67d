"""A Messages API on loopback, for the real SDK to talk to. It plays a script, and refuses what the real one refuses.

    def test_something(claude):
        claude.script(calls(("query_metrics", {"metrics": ["cvr"]})), lambda request: says(request.results[0]))

Each request takes the script's next step: a `Response`, or a function from the `Request` to one.
"""

import base64
import hashlib
import json
import re
import struct
import threading
import zlib
from collections import deque
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

KEY = "test-key"

_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "output_config", "stream"}
_BLOCK_FIELDS = {
    "text": {"text", "citations"},
    "thinking": {"thinking", "signature"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "server_tool_use": {"id", "name", "input", "caller"},
    "web_search_tool_result": {"tool_use_id", "content", "caller"},
}


@dataclass(frozen=True)
class Response:
    blocks: tuple = ()
    stop_reason: str = "end_turn"
    status: int = 200
    message: str = ""
    wait: int | None = None
    breaks: str | None = None
    """Halfway through: `drop` the connection, `end` the stream as if it were whole, send an `error`, or `hang`."""


def says(text, stop_reason="end_turn"):
    return Response(({"type": "text", "text": text},), stop_reason)


def calls(*uses, text="", stop_reason="tool_use"):
    """Each use is a tool's name and its input."""
    blocks = [{"type": "tool_use", "name": name, "input": given} for name, given in uses]
    return Response((*([{"type": "text", "text": text}] if text else []), *blocks), stop_reason)


def fails(status, message="The script says so", wait=None):
    return Response(status=status, message=message, wait=wait)


def cut(response, how="drop"):
    return replace(response, breaks=how)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Everything that was sent."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def tokens(self):
        """Three bytes a token, which is on the high side for English and about right for JSON and Japanese."""
        return _tokens([self.body.get(part) for part in ("tools", "system", "messages")])

    @property
    def new_blocks(self):
        """What was added since the last response."""
        role, blocks = _turns(self.body["messages"])[-1]
        return blocks if role == "user" else []

    @property
    def told(self):
        return "\n".join(block["text"] for block in self.new_blocks if block["type"] == "text")

    @property
    def results(self):
        return [block["content"] for block in self.new_blocks if block["type"] == "tool_result"]

    @property
    def errors(self):
        return [block["content"] for block in self.new_blocks if block.get("is_error")]


class ClaudeServer(ThreadingHTTPServer):
    """`faults` holds each request that broke the API's rules or ran past the script."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}
        self.requests, self.faults, self.steps = [], [], deque()
        self.otherwise = None
        """The step for every request past the end of the script."""
        self.closing = threading.Event()
        self._ids, self._cache = count(1), set()

    def script(self, *steps):
        self.steps.extend(steps)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        given = request.headers
        if request.path == "/v1/messages" and KEY not in (given.get("x-api-key") or given.get("authorization", "")):
            return fails(401, "Invalid API key")
        try:
            for fault in _faults(request):
                raise AssertionError(fault)
            step = self.steps.popleft() if self.steps else self.otherwise
            assert step, f"The script has ended. The request added: {request.new_blocks}"
            return step(request) if callable(step) else step
        except Exception as error:
            self.faults.append(repr(error))
            return fails(400, str(error))

    def events(self, request, response):
        body = request.body
        blocks = [{"id": f"toolu_{next(self._ids)}"} | b if b["type"] == "tool_use" else b for b in response.blocks]
        if "thinking" in body and blocks:
            thought = f"Thought number {len(self.requests)}."
            signature = _signature(body, len(body["messages"]), thought)
            blocks.insert(0, {"type": "thinking", "thinking": thought, "signature": signature})
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body.get("model", ""), "content": []}
        yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": self._usage(request)}}
        yield {"type": "ping"}
        for index, block in enumerate(blocks):
            start, deltas = _in_pieces(block)
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        usage = {"output_tokens": _tokens(blocks)}
        if searches := sum(block["type"] == "server_tool_use" for block in blocks):
            usage["server_tool_use"] = {"web_search_requests": searches, "web_fetch_requests": 0}
            usage["input_tokens"] = searches * request.tokens  # The model reads it all again after each search.
        yield {"type": "message_delta", "delta": {"stop_reason": response.stop_reason}, "usage": usage}
        yield {"type": "message_stop"}

    def _usage(self, request):
        """The longest marked prefix that an earlier request sent is read from the cache, and the rest is written."""
        blocks = _every_block(request.body)
        marked = [_unmarked(blocks[: at + 1]) for at, block in enumerate(blocks) if "cache_control" in block]
        sizes = {json.dumps([request.body.get("model"), prefix]): _tokens(prefix) for prefix in marked}
        read = max((size for prefix, size in sizes.items() if prefix in self._cache), default=0)
        written = max(sizes.values(), default=0) - read
        self._cache |= sizes.keys()
        return {
            "input_tokens": request.tokens - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": 1,
        }


@pytest.fixture
def claude(monkeypatch):
    """A server that the SDK's variables point to, here and in subprocesses. Any fault fails the test."""
    with ClaudeServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
    assert not server.faults


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["content-length"]))
        self.close_connection = True
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(sent))
        response = self.server.answer(request)
        if response.status != 200:
            return self._send_json(response.status, _error(response.status, response.message), response.wait)
        try:
            return self._stream(list(self.server.events(request, response)), response.breaks)
        except ConnectionError:
            return None

    def _stream(self, events, breaks):
        is_bedrock = self.path.endswith("/invoke-with-response-stream")
        self.send_response(200)
        self.send_header("content-type", "application/vnd.amazon.eventstream" if is_bedrock else "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.send_header("connection", "close")
        self.end_headers()
        if breaks:
            events = events[:-4] + [_error(529, "Overloaded")] * (breaks == "error")
        for event in events:
            chunk = (
                _aws_frame(event) if is_bedrock else f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
            )
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if breaks == "hang":
            self.server.closing.wait(60)
        elif breaks != "drop":
            self.wfile.write(b"0\r\n\r\n")

    def _send_json(self, status, value, wait=None):
        content = json.dumps(value).encode()
        self.send_response(status)
        headers = {"content-type": "application/json", "content-length": len(content)}
        headers |= {"retry-after": wait} if wait else {"retry-after-ms": 1}
        for name, header in (headers | {"connection": "close"}).items():
            self.send_header(name, str(header))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *message):
        pass


def _faults(request):
    body = request.body
    for name in body.keys() - _FIELDS - (set() if request.path == "/v1/messages" else {"anthropic_version"}):
        yield f"{name}: Extra inputs are not permitted"
    names = [tool["name"] for tool in body.get("tools", ())]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
        yield "tools: names must be unique, and made of letters, digits, _ and -"
    if any(tool.get("input_schema", {}).keys() & {"oneOf", "allOf", "anyOf"} for tool in body.get("tools", ())):
        yield "tools: input_schema does not support oneOf, allOf, or anyOf at the top level"
    if sum("cache_control" in block for block in _every_block(body)) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided"
    if not all(block["text"].strip() for block in body.get("system", ())):
        yield "system: text content blocks must be non-empty"
    for index, message in enumerate(body["messages"]):
        if not message["content"]:
            yield f"messages.{index}: all messages must have non-empty content"
        for block in message["content"]:
            yield from (f"messages.{index}: {fault}" for fault in _block_faults(body, index, block))
    yield from _turn_faults(_turns(body["messages"]))


def _block_faults(body, index, block):
    for name in block.keys() - _BLOCK_FIELDS[block["type"]] - {"type", "cache_control"}:
        yield f"{block['type']}.{name}: Extra inputs are not permitted"
    if block["type"] == "text" and not block["text"].strip():
        yield "text content blocks must contain non-whitespace text"
    if block["type"] == "thinking" and block["signature"] != _signature(body, index, block["thinking"]):
        yield "Invalid `signature` in `thinking` block"


def _turn_faults(turns):
    if not turns or turns[0][0] != "user":
        yield "messages: the first message must use the user role"
    waiting, searches = [], set()
    for role, blocks in turns:
        searches |= {block["id"] for block in blocks if block["type"] == "server_tool_use"}
        searches -= {block.get("tool_use_id") for block in blocks}
        if searches and role == "user" and any(block["type"] != "tool_result" for block in blocks):
            yield f"`web_search` tool use {searches} was found without a corresponding `web_search_tool_result` block"
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(results) != sorted(waiting) or any(b["type"] != "tool_result" for b in blocks[: len(results)]):
            yield f"`tool_use` ids {waiting} need `tool_result` blocks immediately after, and there were {results}"
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use" and role == "assistant"]
    role, blocks = turns[-1]
    if role == "assistant" and not any(block["type"] == "server_tool_use" for block in blocks):
        yield "This model does not support prefill. The conversation must end with a user message"


def _turns(messages):
    """Consecutive messages of one role are one turn."""
    turns = []
    for message in messages:
        if not turns or turns[-1][0] != message["role"]:
            turns.append((message["role"], []))
        turns[-1][1].extend(message["content"])
    return turns


def _signature(body, index, thought):
    """It binds a thought to the model, the system prompt, the tools and every message before it."""
    before = _unmarked(_every_block(body | {"messages": body["messages"][:index]}))
    return hashlib.sha256(json.dumps([body.get("model"), before, thought], sort_keys=True).encode()).hexdigest()


def _every_block(body):
    return [*body.get("tools", ()), *body.get("system", ()), *(b for each in body["messages"] for b in each["content"])]


def _unmarked(blocks):
    return [{name: value for name, value in block.items() if name != "cache_control"} for block in blocks]


def _in_pieces(block):
    if block["type"] == "text":
        deltas = [{"type": "citations_delta", "citation": each} for each in block.get("citations", ())]
        deltas += [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        return {"type": "text", "text": ""}, deltas
    if block["type"] == "thinking":
        deltas = [{"type": f"{part}_delta", part: block[part]} for part in ("thinking", "signature")]
        return block | {"thinking": "", "signature": ""}, deltas
    if "input" in block:
        pieces = _pieces(json.dumps(block["input"]))
        return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    return block, []


def _pieces(text):
    size = len(text) // 4 + 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def _aws_frame(event):
    """Bedrock wraps each event in a binary frame: lengths, a checksum, headers, the payload and a checksum."""
    if event["type"] == "error":
        payload = json.dumps({"message": event["error"]["message"]}).encode()
        pairs = [(b":exception-type", b"serviceUnavailableException"), (b":message-type", b"exception")]
    else:
        payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
        pairs = [(b":event-type", b"chunk"), (b":message-type", b"event")]
    pairs.append((b":content-type", b"application/json"))
    headers = b"".join(bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value for name, value in pairs)
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


def _error(status, message):
    return {"type": "error", "error": {"type": _ERRORS.get(status, "api_error"), "message": message}}


def _tokens(value):
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()) // 3
