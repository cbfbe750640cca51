"""Keeps the import paths and names of earlier releases working, as `table` lists them. Our own code uses none."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from types import ModuleType
from typing import Any

from surveyapp.compat.table import MOVED

_ROOT = "surveyapp."
_MODULES = {_ROOT + old.partition(":")[0] for old in MOVED}


class _ReleasedModule(ModuleType):
    """Reads and sets each name that it lacks where that name lives now."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        if f"{self.__name__}.{name}" in _MODULES and not _find_file(self, name):
            return import_module(f"{self.__name__}.{name}")
        if home := _home_of(self, name):
            return getattr(*home)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(value, _ReleasedModule) and (home := _home_of(self, name)):
            setattr(*home, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if home := _home_of(self, name):
            delattr(*home)
        else:
            super().__delattr__(name)

    def __dir__(self) -> list[str]:
        successor = MOVED.get(self.__name__.removeprefix(_ROOT))
        inherited = vars(import_module(_ROOT + successor)) if successor else {}
        return sorted({*vars(self), *inherited, *(name for name in _moved_names(self) if "." not in name)})


def _moved_names(module: ModuleType) -> dict[str, str]:
    start = module.__name__.removeprefix(_ROOT) + ":"
    return {old.removeprefix(start): new for old, new in MOVED.items() if old.startswith(start)}


def _find_file(package: ModuleType, name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(f"{package.__name__}.{name}", vars(package).get("__path__", []))


def _home_of(module: ModuleType, name: str) -> tuple[ModuleType, str] | None:
    if name.startswith("__") or name in vars(module) or _find_file(module, name):
        return None
    target = _moved_names(module).get(name) or MOVED.get(module.__name__.removeprefix(_ROOT))
    if not target:
        return None
    path, _, new_name = target.partition(":")
    return import_module(_ROOT + path), new_name or name


class _GoneLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _ReleasedModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _KeptLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _ReleasedModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        for old, new in _moved_names(module).items():
            kind, _, attribute = old.partition(".")
            if attribute:
                setattr(getattr(module, kind), attribute, property(attrgetter(new)))


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # an upgraded checkout may keep a folder of stale bytecode
            return ModuleSpec(name, _GoneLoader(), is_package=any(old.startswith(f"{name}.") for old in _MODULES))
        spec.loader = _KeptLoader(name, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
