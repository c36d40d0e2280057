"""The child process that fetches a local model and serves it on loopback.

It reads its orders as one line of JSON, answers with another, and lives until its input closes, which
happens however the parent ends. Progress goes to stderr.
"""

import json
import os
import sys
import threading
import traceback
from typing import Any

from ..contracts.errors import NotDownloaded, SetupError, import_extra

QUIET = 1  # llama.cpp's level for errors alone


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_end_with_parent)
    watcher.start()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # llama.cpp prints too
    try:
        server, small = _serve(orders["source"], orders["key"], orders["threads"])
        answer = {"url": f"{server.listening_address}/v1", "small": small}
    except (SetupError, OSError) as error:
        answer = {"error": str(error), "missing": isinstance(error, NotDownloaded)}
    except Exception:
        traceback.print_exc()
        os._exit(1)
    with open(os.devnull, "w") as nowhere:  # from here on the terminal is the chat's
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    print(json.dumps(answer), file=answers, flush=True)
    watcher.join()


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _serve(source: str, key: str, threads: int) -> tuple[Any, bool]:
    llama = import_extra("xllamacpp", "local")
    for module in ("gguf", "huggingface_hub"):
        import_extra(module, "local")
    from .weights import GB, find_weights

    memory = next(device["memory_total"] for device in llama.get_device_info() if device["name"] == "CPU")
    weights = find_weights(source, memory)
    params = llama.CommonParams()
    params.model.path = str(weights.path)
    params.n_ctx = 16384 if memory >= 8 * GB and not weights.small else 8192
    params.n_parallel = 1
    params.cache_ram_mib = min(1024, memory // 16 // 2**20)  # for prompts that may come back
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.use_jinja = True
    params.default_template_kwargs = {"enable_thinking": "false"}  # minutes, on a CPU
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = False
    params.verbosity = QUIET
    try:
        return llama.Server(params), weights.small
    except RuntimeError as error:
        raise SetupError(
            f"llama.cpp could not load {weights.path}. It must be a whole GGUF file that fits in memory."
        ) from error


if __name__ == "__main__":
    main()
