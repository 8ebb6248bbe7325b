#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""layers.py TREE [OBJECTS]: checks the layering of the source tree.

A folder may use only those below it, or one in its own row that does not use it in
turn. No files may use each other in a circle, and only an x86/ or arm64/ folder may
test the architecture. OBJECTS is a folder of object files; their symbols also show
the uses that a shared header hides.
"""
import os
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down.
ROWS = [
    ["tools"],
    ["tools/verify"],
    ["tools/profile", "tools/watch"],
    ["tools/output"],
    ["tools/snapshot", "tools/process", "tools/stat", "tools/gdb"],
    ["tools/perf", "tools/shared"],
    ["lib"],
    ["lib/check"],
    ["lib/replay"],
    ["lib/state"],
    ["lib/source"],
    ["lib/image"],
    ["lib/util"],
    ["module"],
    ["common"],
]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}
ARCH_TEST = re.compile(r"\b(EM_(?!NONE)[A-Z0-9_]+|__(x86_64|aarch64|i386|arm)__)\b")
COMMENT = re.compile(r"/\*.*?\*/", re.S)


def folder_of(path):
    # The top folder has the module's own files, and its format, which the tools compile too.
    if len(path.parts) == 1:
        return "common" if path.stem == "elf_synth" else "module"
    # Any layer may use the verdicts that it names.
    if path.name == "vmlinux.h":
        return "lib/util"
    return "/".join(path.parts[:-1][:2]) if path.parts[0] in ("lib", "tools") else path.parts[0]


def find_sources():
    patterns = ["*.[ch]", "module/**/*.[ch]", "common/**/*.[ch]", "lib/**/*.[ch]",
                "tools/**/*.[ch]", "tools/**/*.py"]
    return {path: COMMENT.sub("", path.read_text())
            for pattern in patterns for path in sorted(Path().glob(pattern))
            if not path.name.endswith(".mod.c")}


def imported_names(path, text):
    if path.suffix != ".py":
        return re.findall(r'^\s*#\s*include "(.*)"', text, re.M)
    names = re.findall(r"^\s*from \.(\w+) import", text, re.M)
    for line in re.findall(r"^\s*from \. import (.*)", text, re.M):
        names += re.findall(r"\w+", line)
    return [f"{name}.py" for name in names]


def uses_by_import(sources):
    for path, text in sources.items():
        for name in imported_names(path, text):
            places = (Path(os.path.normpath(base / name))
                      for base in (path.parent, Path("lib"), Path("tools"), Path()))
            used = next((place for place in places if place in sources), None)
            if used:
                yield path, used


def uses_by_symbol(sources, objects):
    files = {str(objects / path.with_suffix(".o")): path for path in sources
             if path.suffix == ".c" and (objects / path.with_suffix(".o")).exists()}
    if not files:
        sys.exit(f"layers: {objects} has no object files.")
    listing = subprocess.check_output(["nm", "-A", "-P", "-g", *files], text=True)
    symbols = [(files[file], *rest.split()[:2])
               for file, rest in (line.split(": ") for line in listing.splitlines())]
    homes = {}
    for path, name, kind in symbols:
        # The linker would silently take whichever it meets first in the library.
        if kind != "U" and homes.setdefault(name, path) != path and name != "main":
            sys.exit(f"{path}: {name} is also defined in {homes[name]}")
    return [(path, homes[name]) for path, name, kind in symbols if kind == "U" and name in homes]


def circles(edges):
    graph = defaultdict(list)
    for user, used in sorted(set(edges)):
        if user != used:
            graph[user].append(used)
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            graph[circle[0]].remove(circle[1])
            yield "a circle: " + " -> ".join(circle)


def problems(sources, uses):
    for path, text in sources.items():
        test = ARCH_TEST.search(text)
        if folder_of(path) not in ROW_OF:
            yield f"{path}: its folder has no row in .ci/layers.py"
        if test and not {"x86", "arm64"} & set(path.parts):
            yield f"{path}: tests the architecture ({test[0]}) outside x86/ and arm64/"
    downward = []
    for user, used in sorted(set(uses)):
        if ROW_OF.get(folder_of(used), len(ROWS)) < ROW_OF.get(folder_of(user), 0):
            yield f"{user}: uses {used}, which is above it"
        else:
            downward.append((user, used))
    yield from circles((str(user), str(used)) for user, used in downward)
    yield from circles(tuple(folder_of(path) + "/" for path in use) for use in downward)


def main():
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    objects = [Path(name).resolve() for name in sys.argv[2:]]
    os.chdir(sys.argv[1])
    sources = find_sources()
    uses = list(uses_by_import(sources))
    for folder in objects:
        uses += uses_by_symbol(sources, folder)
    found = list(problems(sources, uses))
    for problem in found:
        print(problem)
    sys.exit(bool(found))


main()
