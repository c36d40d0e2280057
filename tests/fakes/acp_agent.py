"""A coding agent at the wire level. Its task is its script: a JSON list of [verb, value] steps."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-S", "-P", __file__]
KINDS = ["allow_always", "reject_always", "reject_once", "allow_once"]


def task(*steps):
    return json.dumps(steps)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(**fields):
    send(method="session/update", params={"sessionId": "s", "update": fields})


def say(text):
    update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": text})


def ask(call, wait=True):
    """Asks, says what was chosen, and if allowed writes the files of the call's diffs."""
    options = [{"optionId": f"id-{kind}", "name": kind, "kind": kind} for kind in call.pop("kinds", KINDS)]
    params = {"sessionId": "s", "toolCall": call, "options": options}
    send(id="ask", method="session/request_permission", params=params)
    if not wait:
        return
    outcome = json.loads(sys.stdin.readline())["result"]["outcome"]
    choice = outcome.get("optionId", outcome["outcome"])
    allowed = choice.startswith("id-allow")
    for part in call.get("content", []):
        if allowed and part["type"] == "diff":
            Path(part["path"]).write_text(part["newText"])
    status = "completed" if allowed else "failed"
    update(sessionUpdate="tool_call_update", toolCallId=call["toolCallId"], status=status)
    say(f"Chose {choice}.")


def spawn(record):
    """Starts an orphan in a session of its own that ignores SIGTERM, and records it and ourselves."""
    script = "trap '' TERM; sleep 600 </dev/null >/dev/null 2>&1 & echo $!"
    orphan = subprocess.check_output(["sh", "-c", script], start_new_session=True)
    Path("pids.part").write_text(json.dumps([os.getppid(), os.getpid(), int(orphan)]))
    Path("pids.part").rename(record)


def await_cancel(record):
    """Asks and is cancelled, then asks again, and records all that it was sent."""
    ask({"toolCallId": "1"}, wait=False)
    heard = [json.loads(sys.stdin.readline()) for _ in range(2)]
    say("Too late.")
    ask({"toolCallId": "2"}, wait=False)
    heard.append(json.loads(sys.stdin.readline()))
    Path(record).write_text(json.dumps([each.get("method") or each["result"] for each in heard]))
    return {"result": {"stopReason": "cancelled"}}


def perform(steps, mode):
    for verb, value in steps:
        match verb:
            case "say":
                say(value)
            case "update":
                update(**value)
            case "ask" | "ask and go on":
                ask(value, wait=verb == "ask")
            case "tell":
                say(json.dumps({"cwd": os.getcwd(), "mode": mode, "env": dict(os.environ)}))
            case "spawn":
                spawn(value)
            case "await file":
                while not Path(value).exists():
                    time.sleep(0.01)
            case "await cancel":
                return await_cancel(value)
            case "crash":
                sys.exit(value)
            case "fail":
                return {"error": {"code": -32603, "message": value}}
            case "stop":
                return {"result": {"stopReason": value}}
    return {"result": {"stopReason": "end_turn"}}


def serve():
    mode = None
    while line := sys.stdin.readline():
        request = json.loads(line)
        match request.get("method"):
            case "initialize":
                send(id=request["id"], result={"protocolVersion": int(os.environ.get("VERSION", 1))})
            case "session/new" if "LOGGED_OUT" in os.environ:
                send(id=request["id"], error={"code": -32000, "message": "Authentication required"})
            case "session/new":
                send(id=request["id"], result={"sessionId": "s"})
            case "session/set_mode":
                mode = request["params"]["modeId"]
                refusal = {"error": {"code": -32602, "message": "No such mode"}}
                send(id=request["id"], **refusal if mode == "unknown" else {"result": {}})
            case "session/prompt":
                send(id=request["id"], **perform(json.loads(request["params"]["prompt"][0]["text"]), mode))


if __name__ == "__main__":
    serve()
