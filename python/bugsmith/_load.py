"""Reads a built folder."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bugsmith._errors import InputError

# The newest `format_version` that this release reads.
FORMAT_VERSION = 2
MAX_MANIFEST_BYTES = 16 << 20


def load(folder: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """Yields each instance of a built folder as a dict, with the fields of its evidence beside its own."""
    path = Path(folder)
    manifest = read_manifest(path)
    if manifest.get("funnel") is None:
        raise InputError(f"{path}: is no data set, but another kind of output ({manifest.get('kind')})")
    return join(path / "instances.jsonl", path / "evidence.jsonl")


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MANIFEST_BYTES + 1)
        if len(content) > MAX_MANIFEST_BYTES:
            raise ValueError(f"its manifest is longer than the limit of {MAX_MANIFEST_BYTES >> 20} MiB")
        manifest = json.loads(content)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{folder}: is not a folder that bugsmith has finished: {error}") from error

    if not isinstance(manifest, dict) or manifest.get("tool") != "bugsmith":
        raise InputError(f"{path}: was not written by bugsmith")
    version = manifest.get("format_version")
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise InputError(f"{path}: has format version {version}, and this release knows {FORMAT_VERSION}")
    return manifest


def join(instances: Path, evidence: Path) -> Iterator[dict[str, Any]]:
    proofs = read_rows(evidence)
    for instance in read_rows(instances):
        # This passes over the evidence of any rows that someone has deleted.
        for proof in proofs:
            if proof["instance_id"] == instance["instance_id"]:
                yield {**instance, **proof}
                break
        else:
            raise InputError(f"{evidence}: has no line for {instance['instance_id']!r}")


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    yield parse_row(line, f"{path}, line {number}")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def parse_row(line: bytes, place: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON: {error}") from error
    if not isinstance(row, dict) or "instance_id" not in row:
        raise InputError(f"{place}: expected an object with an `instance_id`")
    return row
