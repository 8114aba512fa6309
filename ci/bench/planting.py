"""A ScummVM for Director alone, in which any of some functions can be made to return at once.

It is built once. `FAULT=N` in its environment switches the Nth fault on, and `FAULT=list` has it
print the number of each such function when it is first reached.
"""

import json
import os
import re
import subprocess
from pathlib import Path

CI = Path(__file__).resolve().parent.parent
# The engine's main files, less those that no play of a movie runs, and generated ones.
FILES = ["*.cpp", "castmember/*.cpp", "lingo/lingo*.cpp"]
LEFT_OUT = {"debugger.cpp", "detection.cpp", "metaengine.cpp", "tests.cpp"}
LEFT_OUT |= {"lingo-gr.cpp", "lingo-lex.cpp"}
VOID_METHOD = re.compile(r"^void (\w+::\w+)\([^;{]*\) (?:const )?\{$", re.MULTILINE)
CONFIGURE = ["--disable-all-engines", "--enable-engine=director", "--disable-detection-full"]
CONFIGURE += ["--disable-debug", "--disable-optimizations", "--disable-scalers", "--disable-cloud"]
CONFIGURE += ["--disable-mt32emu", "--disable-lua", "--disable-tinygl", "--opengl-mode=none"]
REACHED = "planted: reached "

SWITCH = f"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool plantedFault(int number) {{
    static const char *wanted = getenv("FAULT") ? getenv("FAULT") : "-1";
    static const bool lists = !strcmp(wanted, "list");
    static const int chosen = lists ? -1 : atoi(wanted);
    static bool reached[4096];
    if (lists && !reached[number]) fprintf(stderr, "{REACHED}%d\\n", number);
    reached[number] = true;
    return number == chosen;
}}
"""


def plant(engine: Path) -> list[str]:
    """Put the switch at the start of each void method, and give their names."""
    names: list[str] = []

    def switched(found: re.Match[str]) -> str:
        names.append(found[1])
        return f"{found[0]} if (::plantedFault({len(names) - 1})) return;"

    for file in sorted(file for pattern in FILES for file in engine.glob(pattern)):
        if file.name not in LEFT_OUT:
            text = VOID_METHOD.sub(switched, file.read_text(encoding="latin-1"))
            file.write_text(f"bool plantedFault(int);\n{text}", encoding="latin-1")
    (engine / "planted.cpp").write_text(SWITCH)
    rules = engine / "module.mk"
    rules.write_text(rules.read_text().replace("MODULE_OBJS = ", "MODULE_OBJS = planted.o ", 1))
    return names


def build(tree: Path) -> list[str]:
    """Fetch, plant and build as far as that is not yet done. Give the faults' names."""
    listed = tree / "planted.json"
    if not tree.exists():
        subprocess.run([CI / "get-scummvm-source", tree], check=True)
    if not listed.exists():
        listed.write_text(json.dumps(plant(tree / "engines/director")))
    quiet = subprocess.DEVNULL
    if not (tree / "config.mk").exists():
        env = {**os.environ, "CXXFLAGS": "-O1 -w"}
        subprocess.run(["./configure", *CONFIGURE], cwd=tree, env=env, stdout=quiet, check=True)
    subprocess.run(["make", f"-j{os.cpu_count()}"], cwd=tree, stdout=quiet, check=True)
    names: list[str] = json.loads(listed.read_text())
    return names
