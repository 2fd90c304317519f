"""Write the reference of commands and messages into the given folder (default: docs/reference)."""

import inspect
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from google.protobuf import descriptor_pb2 as pb
from typer.core import TyperGroup

from dayloom.cli.main import app

ROOT = Path(__file__).resolve().parent.parent
# The panels of `--help` that many commands share. Each is listed once.
SHARED_PANELS = ("Reading", "Output", "Server")
NOTICE = "`make generate` writes this page from {source}, so make changes there."

Comments = dict[tuple[int, ...], str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def link(title: str) -> str:
    anchor = re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
    return f"[`{title}`](#{anchor})"


def page(parts: Iterable[str]) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"


def option_row(option: Any) -> tuple[str, str, str]:
    names = ", ".join(f"`{name}`" for name in [*option.opts, *option.secondary_opts])
    meaning = one_line(option.help)
    if choices := option.type_descriptor.choices:
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
    if option.multiple and "repeated" not in meaning:
        meaning += " May be repeated."
    if option.envvar:
        meaning += f" Also `{option.envvar}`."

    if option.required:
        default = "Required"
    elif option.is_flag and option.default:
        default = "On"
    elif option.is_flag or option.default in (None, "", (), []):
        default = ""
    else:
        default = f"`{option.default}`"
    return names, default, meaning.strip()


def option_table(options: Sequence[Any]) -> str:
    if not options:
        return ""
    return table(["Option", "Default", "Meaning"], map(option_row, options))


def argument_usage(argument: Any) -> str:
    name = argument.name.upper()
    if argument.nargs == -1:
        name += "..."
    return name if argument.required else f"[{name}]"


def command_section(name: str, command: Any, shared: dict[str, list[Any]]) -> Iterator[str]:
    """The command's parts. The options of a shared panel are put in `shared` instead."""
    yield f"### {name}"
    if isinstance(command, TyperGroup):
        yield one_line(command.help)
        for child_name, child in command.commands.items():
            yield from command_section(f"{name} {child_name}", child, shared)
        return

    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each not in arguments and not each.hidden]
    yield "`" + " ".join(["dayloom", name, *map(argument_usage, arguments)]) + "`"
    yield inspect.cleandoc(command.help or "")
    for argument in arguments:
        if argument.help and argument.name != "paths":  # The page's opening explains those.
            yield f"`{argument.name.upper()}`: {one_line(argument.help)}"
    yield option_table([each for each in options if each.rich_help_panel not in SHARED_PANELS])

    panels = []
    for panel in SHARED_PANELS:
        if members := [each for each in options if each.rich_help_panel == panel]:
            shared.setdefault(panel, members)
            panels.append(f"[{panel.lower()}](#{panel.lower()}-options)")
    if panels:
        yield f"Shared options: {', '.join(panels)}."


def commands_page() -> str:
    root: Any = typer.main.get_command(app)
    context = typer.Context(root)
    shared: dict[str, list[Any]] = {}
    panels: dict[str, list[str]] = {}
    for name, entry in root.commands.items():
        _, command, _ = root.resolve_command(context, [name, "--help"])
        panels.setdefault(entry.rich_help_panel, []).extend(command_section(name, command, shared))

    index = [(link(name), entry.help) for name, entry in root.commands.items()]
    parts = [
        "# Commands",
        NOTICE.format(source="the code"),
        "`PATHS` are files or folders. See also the [exit statuses](../api.md#command-line).",
        table(["Command", "Does"], index),
    ]
    for panel, sections in panels.items():
        parts += [f"## {panel}", *sections]
    for panel, options in shared.items():
        parts += [f"## {panel} options", option_table(options)]
    return page(parts)


def proto_files() -> list[pb.FileDescriptorProto]:
    """The protocol with its comments, which the generated Python modules lack."""
    sources = [str(path) for path in sorted(ROOT.glob("protos/dayloom/v1/*.proto"))]
    with tempfile.TemporaryDirectory() as folder:
        descriptors = Path(folder, "descriptors")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
        flags = ["--include_source_info", f"--descriptor_set_out={descriptors}"]
        subprocess.run([*protoc, *flags, *sources], check=True)
        files = pb.FileDescriptorSet.FromString(descriptors.read_bytes()).file
    return sorted(files, key=lambda file: file.name)


def named_type(full_name: str) -> str:
    if full_name.startswith(".dayloom.v1."):
        return link(full_name.removeprefix(".dayloom.v1."))
    return f"`{full_name.lstrip('.')}`"


def field_type(field: pb.FieldDescriptorProto, message: pb.DescriptorProto) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{entry.name}"):
            key, value = (field_type(each, entry) for each in entry.field)
            return f"map from {key} to {value}"
    if field.type_name:
        name = named_type(field.type_name)
    else:
        name = f"`{field.Type.Name(field.type).removeprefix('TYPE_').lower()}`"

    if field.label == field.LABEL_REPEATED:
        return f"repeated {name}"
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, one of `{message.oneof_decl[field.oneof_index].name}`"
    return name


def service_section(service: Any, path: tuple[int, ...], comments: Comments) -> list[str]:
    rows = [
        (
            f"`{method.name}`",
            named_type(method.input_type),
            named_type(method.output_type),
            comments[(*path, service.METHOD_FIELD_NUMBER, index)],
        )
        for index, method in enumerate(service.method)
    ]
    return [
        f"### {service.name}",
        comments[path],
        table(["Method", "Takes", "Gives", "Does"], rows),
    ]


def enum_section(enum: Any, name: str, path: tuple[int, ...], comments: Comments) -> list[str]:
    rows = [
        (f"`{value.name}`", str(value.number), comments[(*path, enum.VALUE_FIELD_NUMBER, index)])
        for index, value in enumerate(enum.value)
    ]
    return [f"### {name}", comments[path], table(["Value", "Number", "Meaning"], rows)]


def message_section(
    message: Any, name: str, path: tuple[int, ...], comments: Comments
) -> list[str]:
    if message.options.map_entry:
        return []
    rows = [
        (
            f"`{field.name}`",
            field_type(field, message),
            comments[(*path, message.FIELD_FIELD_NUMBER, index)],
        )
        for index, field in enumerate(message.field)
    ]
    parts = [f"### {name}", comments[path]]
    parts.append(table(["Field", "Type", "Meaning"], rows) if rows else "It has no fields.")
    for index, inner in enumerate(message.nested_type):
        inner_path = (*path, message.NESTED_TYPE_FIELD_NUMBER, index)
        parts += message_section(inner, f"{name}.{inner.name}", inner_path, comments)
    for index, enum in enumerate(message.enum_type):
        enum_path = (*path, message.ENUM_TYPE_FIELD_NUMBER, index)
        parts += enum_section(enum, f"{name}.{enum.name}", enum_path, comments)
    return parts


def file_section(file: pb.FileDescriptorProto) -> list[str]:
    # A comment's path holds the field numbers and indexes that lead to its subject in the file.
    comments = {
        tuple(each.path): one_line(each.leading_comments) for each in file.source_code_info.location
    }
    parts = [f"## {Path(file.name).name}"]
    for index, service in enumerate(file.service):
        parts += service_section(service, (file.SERVICE_FIELD_NUMBER, index), comments)
    for index, message in enumerate(file.message_type):
        path = (file.MESSAGE_TYPE_FIELD_NUMBER, index)
        parts += message_section(message, message.name, path, comments)
    for index, enum in enumerate(file.enum_type):
        parts += enum_section(enum, enum.name, (file.ENUM_TYPE_FIELD_NUMBER, index), comments)
    return parts


def messages_page() -> str:
    files = proto_files()
    index = [
        (link(service.name), ", ".join(f"`{method.name}`" for method in service.method))
        for file in files
        for service in file.service
    ]
    parts = [
        "# Services and messages",
        NOTICE.format(source="[the protocol](../../protos/dayloom/v1)"),
        table(["Service in `dayloom.v1`", "Methods"], index),
    ]
    for file in files:
        parts += file_section(file)
    return page(parts)


def main(folder: Path = ROOT / "docs/reference") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "commands.md").write_text(commands_page())
    (folder / "messages.md").write_text(messages_page())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
