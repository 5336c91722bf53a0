#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: describe.py CHECKOUT LIBRARY

Prints what the two public headers and the shared library promise, one fact on each line, so
that an addition only adds lines. abidiff would take a struct that grows for a change.
"""
import re
import subprocess
import sys
import tempfile
from xml.etree import ElementTree

# Besides those that begin with their size: callers only get pointers to these.
MAY_GROW = r"gputally_(batch|result|totals|context|span|producer|consumer|record_\w+)"
SPARE = r"(out_)?(reserved|pad)\d*"


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def debug_info(checkout, functions):
    """Of a probe that gives each function a variable, and each macro an enumerator."""
    cc = ["cc", f"-I{checkout}/uapi", f"-I{checkout}/lib/include", "-include", "gputally.h", "-xc"]
    macros = re.findall(r"^#define (GPUTALLY_\w+) +\S", run(*cc, "-E", "-dM", "-", text=""), re.M)
    source = [f"enum macro_{name} {{ macro_{name} = {name} }};" for name in macros]
    source += [f"typeof({name}) *function_{name};" for name in functions]
    with tempfile.TemporaryDirectory() as folder:
        run(*cc, "-g", "-fno-eliminate-unused-debug-types", "-shared", "-o", f"{folder}/probe", "-",
            text="\n".join(source))
        return ElementTree.fromstring(run("abidw", "--load-all-types", f"{folder}/probe"))


def spell(types, user):
    """The type of a member, variable or parameter, with typedefs resolved."""
    node = types[user.get("type-id")]
    if node.tag in ("typedef-decl", "qualified-type-def"):
        return ("const " if node.get("const") else "") + spell(types, node)
    if node.tag == "pointer-type-def":
        return spell(types, node) + " *"
    if node.tag == "array-type-def":
        # Newer versions of abidw have another word for the length of a flexible array.
        lengths = "".join(f"[{axis.get('length')}]" for axis in node)
        return spell(types, node) + lengths.replace("unknown", "infinite")
    if node.tag == "function-type":
        parameters = ", ".join(spell(types, each) for each in node.findall("parameter"))
        return f"{spell(types, node.find('return'))} ({parameters})"
    if node.get("is-anonymous"):
        return "{ " + "; ".join(members(types, node)) + " }"
    return node.get("name")


def members(types, node):
    for member in node.findall("data-member"):
        name, offset = member[0].get("name"), int(member.get("layout-offset-in-bits", 0)) // 8
        if not re.fullmatch(SPARE, name):
            yield f"{name} at {offset}: {spell(types, member[0])}"


def facts(checkout, library):
    symbols = re.findall(r" T (\w+)@+(\S+)", run("nm", "-D", "--defined-only", library))
    root = debug_info(checkout, {name for name, _ in symbols})
    types = {node.get("id"): node for node in root.iter() if node.get("id")}
    variables = {node.get("name"): node for node in root.iter("var-decl")}

    yield "soname " + re.search(r"SONAME +(\S+)", run("objdump", "-p", library))[1]
    for name, version in symbols:
        yield f"function {name}@{version}: {spell(types, variables['function_' + name])[:-2]}"
    for node in root.iter("enumerator"):
        if "GPUTALLY_" in node.get("name"):
            yield f"value {node.get('name').removeprefix('macro_')} = {node.get('value')}"
    for node in types.values():
        name, layout = node.get("name", ""), list(members(types, node))
        if not name.startswith("gputally_") or not layout:
            continue
        yield from (f"member {name}.{member}" for member in layout)
        if not layout[0].startswith("size at 0") and not re.fullmatch(MAY_GROW, name):
            yield f"size {name} = {int(node.get('size-in-bits')) // 8}"


print("\n".join(sorted(set(facts(*sys.argv[1:])))))
