#!/usr/bin/env python3
"""Times every command, table and format, and the library, against the cost of inflating the same input.

Each cell is a multiple of that baseline. With --generate, inputs of many small files, a nested war,
a tar.gz and an OCI image are generated from the jars in a directory, and timed too. So is the jimage of
$JAVA_HOME, if that is set.
"""

import argparse
import hashlib
import io
import itertools
import json
import os
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from timing import JARSTAT, RELEASE, Command, build_release, print_table, time_interleaved

BASELINE = "inflating alone"
MAX_CLASS_PATH_LENGTH = 1000
JOBS = [
    "scan",
    "scan -j 1",
    "scan --format csv",
    "scan --format json",
    "scan --format html",
    "scan --format sarif",
    "scan --format junit",
    "scan --format markdown",
    "scan --table classes",
    "scan --table classes --format json",
    "scan --table classes --format jsonl",
    "scan --table methods",
    "scan --table methods --format jsonl",
    "scan --with code",
    "scan --with strings",
    "scan --out-dir TEMP/out",
    "scan --cache TEMP/cache",
    "limits",
    "check --java 17",
    "check --java 8 --format sarif",
    "check --java 17 --versions-only",
    "check --java 8 --format html",
    "check --java 25 --from-java 17",
    "check --java 17 --classpath",
    "find --uses java.util.*",
    "find --string http",
    "find --class *.Logger",
    "repo",
    "repo --java 8",
    "diff INPUT",
]


def read_classes(jars: Path) -> Iterator[tuple[str, bytes]]:
    for path in itertools.cycle(sorted(jars.rglob("*.jar"))):
        with zipfile.ZipFile(path) as jar:
            yield from ((name, jar.read(name)) for name in jar.namelist() if name.endswith(".class"))


def select_jars(jars: Path) -> list[Path]:
    """Returns up to 100 jars with distinct file names."""
    return list({path.name: path for path in sorted(jars.rglob("*.jar"))}.values())[:100]


def encode_tar_gz(jars: list[Path]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=6) as archive:
        for path in jars:
            archive.add(path, f"app/lib/{path.name}")
    return buffer.getvalue()


def write_oci_image(jars: list[Path], directory: Path) -> None:
    """Writes an image with 25 jars in each layer."""

    def write_blob(media_type: str, content: bytes) -> dict[str, str | int]:
        digest = hashlib.sha256(content).hexdigest()
        (directory / "blobs/sha256" / digest).write_bytes(content)
        media_type = f"application/vnd.oci.image.{media_type}"
        return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": len(content)}

    (directory / "blobs/sha256").mkdir(parents=True)
    layers = [encode_tar_gz(jars[start : start + 25]) for start in range(0, len(jars), 25)]
    manifest = {
        "schemaVersion": 2,
        "config": write_blob("config.v1+json", b"{}"),
        "layers": [write_blob("layer.v1.tar+gzip", layer) for layer in layers],
    }
    descriptor = write_blob("manifest.v1+json", json.dumps(manifest).encode())
    (directory / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [descriptor]}))
    (directory / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')


def generate_containers(jars: Path, directory: Path) -> dict[str, Path]:
    selected_jars = select_jars(jars)
    tar, image = directory / "dist.tar.gz", directory / "oci"
    if not tar.exists():
        tar.write_bytes(encode_tar_gz(selected_jars))
    if not image.exists():
        write_oci_image(selected_jars, image)
    inputs = {"tar.gz": tar, "OCI image": image}
    if java_home := os.environ.get("JAVA_HOME"):
        inputs["jimage"] = Path(java_home) / "lib/modules"
    return inputs


def generate_inputs(jars: Path, directory: Path, count: int) -> dict[str, Path]:
    small_jars, loose_classes, war = (
        directory / f"tiny-{count}",
        directory / f"loose-{count}",
        directory / "nested.war",
    )
    if not small_jars.exists():
        for index, (name, contents) in zip(range(count), read_classes(jars), strict=False):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as jar:
                jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\n")
                jar.writestr(name, contents)
            artifact, version = f"a{index // 5}", f"1.{index % 5}"
            jar_path = small_jars / f"g{index // 500}" / artifact / version / f"{artifact}-{version}.jar"
            for path, data in (
                (jar_path, buffer.getvalue()),
                (loose_classes / str(index // 5000) / name, contents),
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
    if not war.exists():
        with zipfile.ZipFile(war, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in select_jars(jars):
                archive.write(path, f"WEB-INF/lib/{path.name}")
    return {f"{count:,} tiny jars": small_jars, f"{count:,} loose classes": loose_classes, "nested war": war}


def build_commands(jobs: list[str], path: Path, temporary_directory: str) -> dict[str, Command]:
    def expand_argument(argument: str) -> str:
        return str(path) if argument == "INPUT" else argument.replace("TEMP", temporary_directory)

    # A repository is a directory, and contains no loose classes.
    is_repository = path.is_dir() and any(path.rglob("*.j[am]*"))
    examples: dict[str, Command] = {
        BASELINE: [RELEASE / "examples" / "inflate_only", path],
        "Scanner": [RELEASE / "examples" / "largest_pools", path],
        "run_check": [RELEASE / "examples" / "check_target", "17", path],
    }
    jars = sorted(path.rglob("*.jar")) if path.is_dir() else []
    commands: dict[str, Command] = {}
    for job in jobs:
        if job.endswith("--classpath"):
            if 0 < len(jars) <= MAX_CLASS_PATH_LENGTH:
                commands[job] = [JARSTAT, *job.split(), os.pathsep.join(map(str, jars))]
        elif is_repository or not job.startswith("repo"):
            commands[job] = [JARSTAT, *map(expand_argument, job.split()), path]
    return examples | commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="NAME=PATH")
    parser.add_argument("--generate", nargs=2, type=Path, metavar=("JARS", "DIRECTORY"))
    parser.add_argument("--count", type=int, default=100_000, help="the number of generated jars and classes")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--job", action="append", help="time only these jobs")
    arguments = parser.parse_args()
    inputs = {name: Path(path) for name, path in (pair.split("=", 1) for pair in arguments.inputs)}
    if arguments.generate:
        inputs |= generate_inputs(arguments.generate[0], arguments.generate[1], arguments.count)
        inputs |= generate_containers(*arguments.generate)
    build_release()

    jobs = arguments.job or JOBS
    columns = []
    for path in inputs.values():
        with tempfile.TemporaryDirectory() as temporary_directory:
            columns.append(time_interleaved(build_commands(jobs, path, temporary_directory), arguments.runs))
    rows = [["", *inputs], [BASELINE, *(f"{column[BASELINE].seconds * 1000:.0f} ms" for column in columns)]]
    for job in [*jobs, "Scanner", "run_check"]:
        cells = (
            f"{column[job].seconds / column[BASELINE].seconds:.2f}" if job in column else ""
            for column in columns
        )
        rows.append([f"`{job.replace('TEMP/', '')}`", *cells])
    for job in jobs if arguments.job else ("scan", "limits", "check --java 17"):
        peaks = (f"{column[job].peak_mib:.0f} MiB" if job in column else "" for column in columns)
        rows.append([f"peak of `{job}`", *peaks])
    print_table(rows)


if __name__ == "__main__":
    main()
