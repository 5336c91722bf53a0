#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""One scripted pass, in the layout of each of rocprofv3's formats.

write_results.py PREFIX PID FORMAT,... COUNTER=VALUE,VALUE...

There is a dispatch for each VALUE, of the kernels "add" and "mul" in turn. Dispatch n, from 1,
takes n microseconds. They run on the second of two unlike GPUs. JSON and rocpd have a record for
each instance of a counter, so there each value is split in two.
"""
import csv
import json
import os
import sqlite3
import sys

prefix, pid, formats = sys.argv[1], int(sys.argv[2]), sys.argv[3].split(',')
counters = {name: [float(value) for value in values.split(',')]
            for name, values in (each.split('=') for each in sys.argv[4:])}
KERNELS = ['add(float*, int)', 'mul']
GPU = 2


def agent(node, kind, name, cus):
    return {'id': {'handle': 0x7f0000000000 + node}, 'type': kind, 'wave_front_size': 64,
            'num_xcc': 1, 'cu_count': cus, 'num_shader_banks': 8, 'simd_arrays_per_engine': 1,
            'simd_per_cu': 4, 'max_engine_clk_fcompute': 1000, 'hive_id': 2**64 - 5,
            'name': name, 'node_id': node + 10, 'logical_node_id': node,
            'caches': [{'type': 5, 'name': 'L2'}]}


AGENTS = [agent(0, 1, 'Some CPU', 16), agent(1, 2, 'gfx1036', 2), agent(GPU, 2, 'gfx90a', 100)]


def dispatches():
    """(id, kernel, start, end, {counter: value}). The times are more than a double can hold."""
    for i, values in enumerate(zip(*counters.values())):
        start = 2**54 + 10**9 * pid + 10**6 * i + 1
        yield i + 1, i % 2, start, start + 1000 * (i + 1), dict(zip(counters, values))


def write_csv():
    keys = [key for key in AGENTS[0] if key not in ('id', 'type', 'caches')]
    with open(prefix + 'agent_info.csv', 'w') as file:
        out = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator='\n')
        out.writerow(['Agent_Type'] + [key.title() for key in keys])
        out.writerows(['CPU' if each['type'] == 1 else 'GPU'] + [each[key] for key in keys]
                      for each in AGENTS)
    with open(prefix + 'counter_collection.csv', 'w') as file:
        out = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator='\n')
        out.writerow('Correlation_Id Dispatch_Id Agent_Id Process_Id Grid_Size Kernel_Name '
                     'Counter_Name Counter_Value Start_Timestamp End_Timestamp'.split())
        out.writerows([n, n, f'Agent {GPU}', pid, 4096, KERNELS[kernel], name, value, start, end]
                      for n, kernel, start, end, values in dispatches()
                      for name, value in values.items())


def write_json():
    handles = {name: 2**63 + i for i, name in enumerate(counters)}
    collection = [{
        'dispatch_data': {'start_timestamp': start, 'end_timestamp': end, 'dispatch_info': {
            'agent_id': AGENTS[GPU]['id'], 'kernel_id': kernel + 1, 'dispatch_id': n}},
        'records': [{'counter_id': {'handle': handles[name]}, 'value': value * share}
                    for name, value in values.items() for share in (0.25, 0.75)],
    } for n, kernel, start, end, values in dispatches()]
    with open(prefix + 'results.json', 'w') as file:
        json.dump({'rocprofiler-sdk-tool': [{
            'metadata': {'pid': pid},
            'agents': AGENTS,
            'counters': [{'agent_id': AGENTS[GPU]['id'], 'id': {'handle': handle}, 'name': name,
                          'dimensions': [{'id': 1, 'name': 'DIMENSION_XCC'}]}
                         for name, handle in handles.items()],
            'kernel_symbols': [{'kernel_id': i, 'kernel_name': '_Z', 'formatted_kernel_name': name}
                               for i, name in enumerate([''] + KERNELS)],
            'callback_records': {'counter_collection': collection},
        }]}, file)


def write_rocpd():
    """Only the two views are as in rocpd: its tables are many more, and change with its version."""
    db = sqlite3.connect(prefix + 'results.db')
    db.executescript(f'''
        PRAGMA page_size = 512;
        CREATE TABLE agent_0198(id, type, absolute_index, logical_index, name, extdata);
        CREATE TABLE dispatch_0198(dispatch_id, agent_id, kernel_name, start, "end");
        CREATE TABLE event_0198(dispatch_id, name, value REAL);
        CREATE VIEW rocpd_info_agent AS SELECT * FROM agent_0198;
        CREATE VIEW counters_collection AS
            SELECT dispatch_id, {pid} AS pid, logical_index AS agent_log_index, kernel_name,
                   event_0198.name AS counter_name, sum(value) AS value, start, "end"
            FROM event_0198 JOIN dispatch_0198 USING (dispatch_id)
                 JOIN agent_0198 ON id = agent_id
            GROUP BY dispatch_id, counter_name;''')
    db.executemany('INSERT INTO agent_0198 VALUES (?, ?, ?, ?, ?, ?)', [
        (each['node_id'], 'CPU' if each['type'] == 1 else 'GPU', each['node_id'],
         each['logical_node_id'], each['name'], json.dumps(each)) for each in AGENTS])
    for n, kernel, start, end, values in dispatches():
        db.execute('INSERT INTO dispatch_0198 VALUES (?, ?, ?, ?, ?)',
                   (n, AGENTS[GPU]['node_id'], KERNELS[kernel], start, end))
        db.executemany('INSERT INTO event_0198 VALUES (?, ?, ?)', [
            (n, name, value * share) for name, value in values.items() for share in (0.25, 0.75)])
    db.commit()


os.makedirs(os.path.dirname(prefix) or '.', exist_ok=True)
for each in formats:
    {'csv': write_csv, 'json': write_json, 'rocpd': write_rocpd}[each]()
