"""Finds a local model's file, downloading it once. Run as a module, it only downloads."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path, is_offline_mode, snapshot_download

from ..contracts.errors import NotDownloaded, SetupError

SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALL_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
USUAL_FILES = "*[Qq]4_[Kk]_[Mm]*.gguf"
GB = 10**9
BY_MEMORY = {  # the first that the machine's memory reaches
    8 * GB: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    4 * GB: "unsloth/Qwen3-1.7B-GGUF",
}
STRONGER = "For a stronger model, set a provider's key or SAYSO_MODEL (see docs/models.md)."


@dataclass(frozen=True)
class Weights:
    path: Path
    small: bool = False


def find_weights(source: str, memory: int) -> Weights:
    """`source` is what follows `local:`, or nothing for the best that fits."""
    if source == SMALL:
        return _small()
    if source:
        return _named(source)
    best = next((repo for needed, repo in BY_MEMORY.items() if memory >= needed), None)
    reason = "This machine has under 4 GB of memory."
    if best:
        try:
            return _named(best)
        except SetupError:
            reason = f"{best} {'is not downloaded yet' if is_offline_mode() else 'could not be downloaded'}."
    _say(f"{reason} Running {SMALL} instead, which manages only simple requests. {STRONGER}")
    return _small()


def _named(source: str) -> Weights:
    if (path := Path(source).expanduser()).is_file():
        return Weights(path)
    owner, repo, file, *_ = [*source.split("/", 2), "", ""]
    if not (owner[:1].isalnum() and repo) or repo.endswith(".gguf"):
        raise SetupError(
            f"There is no file {source}. After local: comes a GGUF file, OWNER/REPO or OWNER/REPO/FILE.gguf."
        )
    pattern = file or USUAL_FILES
    folder = _download(f"{owner}/{repo}", [pattern])
    if not (files := sorted(folder.rglob(pattern))):
        raise SetupError(
            f"{owner}/{repo} has no {file or 'Q4_K_M GGUF file'}. Name one: local:{owner}/{repo}/FILE.gguf"
        )
    return Weights(files[0])  # llama.cpp finds the other parts of a split model


def _small() -> Weights:
    path = cached_assets_path("sayso") / "SmolLM2-360M-Instruct-Q8_0.gguf"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                from .convert import convert

                folder = _download(SMALL, SMALL_FILES)
                _say("Converting it for llama.cpp, once.")
                convert(folder, partial := path.with_suffix(".partial"))
                partial.replace(path)
    return Weights(path, small=True)


def _download(repo: str, patterns: list[str]) -> Path:
    """The hub is not asked about what is already here."""
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(repo, allow_patterns=patterns, local_files_only=True))
        if all(_whole(sorted(folder.rglob(pattern))) for pattern in patterns):
            return folder
    if not is_offline_mode():
        _say(f"Downloading {repo}.")
    try:
        return Path(snapshot_download(repo, allow_patterns=patterns))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0]
        raise NotDownloaded(
            f"{repo} could not be downloaded. Check its name, the network and the free disk space. ({cause})"
        ) from error


def _whole(files: list[Path]) -> bool:
    split = re.search(r"-of-(\d+)\.gguf$", files[0].name) if files else None
    return len(files) >= (int(split[1]) if split else 1)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        print(find_weights(sys.argv[1] if sys.argv[1:] else SMALL, memory=0).path)
    except SetupError as fault:
        sys.exit(str(fault))
