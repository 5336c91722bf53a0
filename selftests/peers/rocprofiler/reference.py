#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""A second reading of rocprofiler's files, which shares nothing with the importer.

reference.py names DEFINITIONS                           "target name" for each definition
reference.py check DEFINITIONS SYSINFO COUNTERS REPORT   compares REPORT with Python's arithmetic
"""
import csv
import math
import os
import re
import sys

import yaml


def read_xml(path, sections):
    text = open(path).read()
    for name in re.findall(r'^#include "(.*)"', text, re.M):
        read_xml(os.path.join(os.path.dirname(path), name), sections)
    text = re.sub(r'^\s*#.*', '', text, flags=re.M)
    for tag, base, body in re.findall(r'<(g\w+)(?: base="(\w+)")?>(.*?)</\1>', text, re.S):
        own = {}
        for metric in re.findall(r'<metric\s(.*?)</metric>', body, re.S):
            formula = re.search(r'expr="?([^\s"]+)', metric)
            event = re.search(r'block="?(\w+)"? event="?(\d+)', metric)
            own.setdefault(re.search(r'name="?(\w+)', metric)[1],
                           formula[1] if formula else event.groups())
        sections[tag] = {**sections.get(base, {}), **own, **sections.get(tag, {})}
    return sections


def read_definitions(path):
    """{target: {name: its formula, or its block and event}}"""
    if path.endswith('.xml'):
        sections = read_xml(path, {})
        return {tag: {**sections.get('global', {}), **names} for tag, names in sections.items()
                if re.fullmatch(r'gfx[0-9a-f]+', tag)}
    tree = yaml.load(open(path), yaml.CSafeLoader)
    if 'rocprofiler-sdk' in tree:
        found = [(counter['name'], each['architectures'], each)
                 for counter in tree['rocprofiler-sdk']['counters']
                 for each in counter['definitions']]
    else:
        found = [(name, key.split('/'), each) for name, counter in tree.items()
                 for key, each in counter['architectures'].items()]
    targets = {}
    for name, architectures, each in found:
        for target in architectures:
            targets.setdefault(target, {})[name] = each.get('expression') or (each['block'], each['event'])
    return targets


class Dispatch(dict):
    """The names of a formula. What the row cannot give is NaN."""

    def __init__(self, formulas, gpu, row):
        engines = int(gpu.get('se_per_gpu') or gpu['numSE'])
        cus = int(gpu.get('cu_per_gpu') or gpu['numCU'])
        super().__init__(SE_NUM=engines, CU_NUM=cus, SIMD_NUM=4 * cus, MAX_WAVE_SIZE=64,
                         XCC_NUM=int(gpu.get('num_xcd', 1)), fold=self.fold)
        self.formulas, self.row, self.aliases = formulas, row, {}
        for name, event in formulas.items():
            if not isinstance(event, str):
                self.aliases.setdefault(event, []).append(name)

    def fold(self, operation, name, is_xml):
        # The file may have an event under another of its names.
        for alias in [name] + self.aliases.get(self.formulas.get(name), []):
            value = self.fold_columns(operation, alias, is_xml)
            if not math.isnan(value):
                break
        return value

    def fold_columns(self, operation, name, is_xml):
        instances = []
        while f'{name}[{len(instances)}]' in self.row:
            instances.append(float(self.row[f'{name}[{len(instances)}]']))
        if operation == 'sum':
            total = self.row.get(name, self.row.get(name + '_sum'))
            return float(total) if total else sum(instances) if instances else math.nan
        # Each die has a GRBM, and the file has their sum.
        if name.startswith('GRBM_'):
            return self.fold('sum', name, is_xml) // self['XCC_NUM']
        if not instances or not (is_xml or name.startswith('TCC_')):
            return math.nan
        return {'min': min, 'max': max, 'avr': lambda x: sum(x) / len(x)}[operation](instances)

    def __missing__(self, name):
        formula = self.formulas.get(name)
        if name in self.row or not isinstance(formula, str):
            return self.fold('sum', name, True)
        if 'accum' in formula.lower():
            return math.nan
        formula = re.sub(r'reduce\((\w+), ?(\w+)\)', r'fold("\2", "\1", False)', formula)
        formula = re.sub(r'(sum|avr|min|max)\((\w+),\w+\)', r'fold("\1", "\2", True)', formula)
        try:
            return eval(formula, {}, self)
        except ZeroDivisionError:
            return math.nan


def check(definitions, *paths):
    (gpu,), rows, results = (list(csv.DictReader(open(path))) for path in paths)
    formulas = read_definitions(definitions)[gpu.get('gpu_arch') or gpu['gpu_soc']]
    compared, wrong = 0, {}
    for row, result in zip(rows, results, strict=True):
        dispatch = Dispatch(formulas, gpu, row)
        for name in formulas:
            wanted, got = dispatch[name], float(result.get(name) or 'nan')
            if math.isclose(wanted, got, rel_tol=1e-12):
                compared += name not in row
            elif not (math.isnan(wanted) and math.isnan(got)):
                wrong[name] = f'{name}: expected {wanted}, got {got}'
    if wrong:
        sys.exit('\n'.join(wrong.values()))
    print(compared)


if sys.argv[1] == 'names':
    for target, names in read_definitions(sys.argv[2]).items():
        print('\n'.join(f'{target} {name}' for name in names))
else:
    check(*sys.argv[2:])
