"""What programs may rely on, a line for each promise. `uv run tests/released/surface.py` adds new ones to the list."""

import dataclasses
import inspect
from pathlib import Path

import click

import probant_core
from probant_cli.commands import probant
from probant_core._plan import checks, keys
from probant_core._schema.browser import BrowserSettings
from probant_core._steps import STEPS
from probant_core.members import json_schema
from probant_mcp.tools import TOOLS

PINNED = Path(__file__).with_suffix(".txt")


def surface():
    return {*library(), *manifest(), *written(), *commands(probant, "probant"), *tools()}


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def library():
    for name in probant_core.__all__:
        thing = getattr(probant_core, name)
        if inspect.isfunction(thing):
            yield from function(name, thing)
        else:
            yield f"python {name}"
            yield from members(name, thing) if inspect.isclass(thing) else ()
    yield from (f"python Options[{name}]" for name in probant_core.Options.__annotations__)
    yield from (f"python PlanError.{name}" for name in vars(probant_core.PlanError([])))


def members(name, kind):
    if issubclass(kind, Exception):
        yield f"python {name} is a kind of {kind.__base__.__name__}"
    if dataclasses.is_dataclass(kind):
        yield from (f"python {name}.{field.name}" for field in dataclasses.fields(kind))
    for attribute, value in vars(kind).items():
        if attribute in ("__enter__", "__aenter__") or (isinstance(value, property) and attribute[0] != "_"):
            yield f"python {name}.{attribute}"
        elif inspect.isfunction(value) and attribute[0] != "_":
            yield from function(f"{name}.{attribute}", value)


def function(name, call):
    yield f"python {name}(){' is async' * inspect.iscoroutinefunction(call)}"
    parameters = [each for each in inspect.signature(call).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters, 1):
        default = "" if each.default is each.empty else f"={each.default!r}"
        written = {each.KEYWORD_ONLY: f"*, {each.name}{default}", each.VAR_KEYWORD: f"**{each.name}"}
        yield f"python {name}({written.get(each.kind, f'{place}: {each.name}{default}')})"


def manifest():
    """Defaults are a part of the format, since a field that has its default is not written."""
    schema = json_schema("manifest")
    for name, model in {"Manifest": schema, **schema["$defs"]}.items():
        for field, shape in model["properties"].items():
            default = f" = {shape['default']!r}" if "default" in shape else ""
            yield f"manifest {name}.{field}{default}"
            for choice in shape.get("anyOf", [shape]):
                yield from (f"manifest {name}.{field} may be {value}" for value in choice.get("enum", ()))


def written():
    """The keys of plans and checks files. A default is a part of what a file means."""
    models = {
        "plan": keys.PlanKeys,
        "plan claim": keys.ClaimKeys,
        "plan user": keys.UserKeys,
        "plan suite": keys.SuiteKeys,
        "plan browser": BrowserSettings,
        "checks": checks.ChecksFileKeys,
        "checks check": checks.CheckKeys,
    } | {f"plan step {key}": step for key, step in STEPS.items()}
    for place, model in models.items():
        for name, field in model.model_fields.items():
            has_default = name != "version" and isinstance(field.default, str | int | float)
            yield f"{place}: {field.alias or name}{f' = {field.default!r}' * has_default}"
    yield from (f"checks check: {name}" for name in checks.SPELLINGS)


def commands(command, path):
    yield path
    params = command.get_params(click.Context(command, help_option_names=[]))
    for place, argument in enumerate((each for each in params if isinstance(each, click.Argument)), 1):
        yield f"{path} {place}: {argument.human_readable_name}{' (required)' * argument.required}"
    for option in (each for each in params if isinstance(each, click.Option)):
        takes = f"{' VALUE' * (not option.is_flag)}{'...' * option.multiple}{' (required)' * option.required}"
        for flag in option.opts:
            yield f"{path} {flag}{takes}"
            yield from (f"{path} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{path} {name}")


def tools():
    for name, tool in TOOLS.items():
        yield f"mcp {name}"
        schema = tool.definition().input_schema
        for argument, shape in schema.get("properties", {}).items():
            yield f"mcp {name} {argument}: {shape['type']}{' (required)' * (argument in schema.get('required', ()))}"


if __name__ == "__main__":
    PINNED.write_bytes("".join(f"{line}\n" for line in sorted(pinned() | surface())).encode())
