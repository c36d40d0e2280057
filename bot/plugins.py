"""Loads the owner's own Python: tools, and the functions that steer the loop."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType

from ..runner.contracts.config import Config
from ..runner.contracts.control import PrepareStep, StopCondition
from ..runner.contracts.errors import SetupError
from ..runner.contracts.tool import Tool
from ..runner.service import READ_RESULT, Hooks


def load(plugins: Iterable[str], config: Config) -> tuple[dict[str, Tool], Hooks]:
    tools, stop_when = dict[str, Tool](), list[StopCondition]()
    prepare_step: PrepareStep | None = None
    for name in plugins:
        found = vars(_import(name))
        add_tools(tools, (value for value in found.values() if isinstance(value, Tool)), name)
        conditions = found.get("stop_when", ())
        stop_when += [conditions] if callable(conditions) else conditions
        if prepare_step and found.get("prepare_step"):
            raise SetupError(f"{name}: only one plugin may define prepare_step.")
        prepare_step = prepare_step or found.get("prepare_step")
    require_own_tools(config, tools, "sayso.toml: [tools.{}] is for a plugin's tool, and none has that name.")
    return tools, Hooks(stop_when, prepare_step)


def require_own_tools(config: Config, tools: Mapping[str, Tool], complaint: str) -> None:
    """Settings for any other tool would silently do nothing."""
    if unknown := config.tools.keys() - tools.keys():
        raise SetupError(complaint.format(min(unknown)))


def add_tools(toolbox: dict[str, Tool], tools: Iterable[Tool], source: str) -> None:
    for tool in tools:
        if not isinstance(tool, Tool):
            raise SetupError(f"{source}: {tool!r} is not a tool. Decorate it with @tool.")
        if tool.name == READ_RESULT or toolbox.setdefault(tool.name, tool) is not tool:
            raise SetupError(f"{source}: there is already a tool called {tool.name}.")


def _import(name: str) -> ModuleType:
    is_file = name.lower().endswith(".py")
    path = Path(name.replace("\\", "/")).expanduser().absolute()
    if is_file and not path.is_file():
        raise SetupError(f"sayso.toml: plugins: there is no file {name}.")
    # Last on the path, so that a plugin finds its neighbours but hides no library.
    sys.path.append(str(path.parent if is_file else Path.cwd()))
    try:
        if not is_file or _is_importable(path):  # by name, so that a neighbour's import gets the same module
            return importlib.import_module(path.stem if is_file else name)
        spec = importlib.util.spec_from_file_location(f"sayso_plugin_{path.stem}", path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    except Exception as error:
        raise SetupError(
            f"sayso.toml: plugins: {name} did not load: {type(error).__name__}: {error}"
        ) from error


def _is_importable(path: Path) -> bool:
    found = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    return bool(found and found.origin == str(path))
