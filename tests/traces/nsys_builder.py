"""Builds small Nsight Systems exports, with the published names of tables and columns."""
import sqlite3

MS = 1_000_000
US = 1_000


def global_tid(pid, tid):
    return 1 << 48 | pid << 24 | tid


class Export:
    """Collects rows, and creates each table with the columns that its rows use.

    With old=True it follows the 2020 schema, where a missing value is 0 and never NULL.
    """

    def __init__(self, old=False, suffix=""):
        self.old = old
        self.suffix = suffix
        self.tables = {}
        self.strings = {}
        self.chains = 0

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)

    def string(self, text):
        # Real ids are sparse.
        return self.strings.setdefault(text, 7 * len(self.strings) + 3)

    def process(self, pid, name):
        self.add("PROCESSES", globalPid=global_tid(pid, 0), pid=pid, name=name)

    def thread(self, pid, tid, name):
        self.add("ThreadNames", nameId=self.string(name), priority=20,
                 globalTid=global_tid(pid, tid))
        return global_tid(pid, tid)

    def call(self, table, thread, name, start, length, **more):
        """Adds one call and returns its end."""
        self.add(table, start=start, end=start + length, globalTid=thread,
                 nameId=self.string(name), **more)
        return start + length

    def zone(self, thread, name, start, length, **more):
        self.add("NVTX_EVENTS", **{"start": start, "end": start + length, "eventType": 59,
                                   "text": name, "textId": None, "globalTid": thread,
                                   "domainId": 0, **more})
        return start + length

    def cuda(self, thread, name, start, length, correlation=0):
        return self.call("CUPTI_ACTIVITY_KIND_RUNTIME", thread, name, start, length,
                         eventClass=0, correlationId=correlation)

    def kernel(self, thread, name, start, length, correlation, stream=7):
        self.add("CUPTI_ACTIVITY_KIND_KERNEL", start=start, end=start + length, deviceId=0,
                 contextId=1, streamId=stream, correlationId=correlation,
                 globalPid=thread >> 24 << 24, shortName=self.string(name))
        return start + length

    def chain(self, table, stack):
        """Adds a stack of (symbol, module), innermost first, and returns its id."""
        self.chains += 1
        for depth, (symbol, module) in enumerate(stack):
            self.add(table, id=self.chains, symbol=self.string(symbol),
                     module=self.string(module), stackDepth=depth,
                     unresolved=1 if symbol.startswith("0x") else None)
        return self.chains

    def sample(self, thread, time, stack, cycles=1):
        self.add("COMPOSITE_EVENTS", id=self.chain("SAMPLING_CALLCHAINS", stack), start=time,
                 globalTid=thread, cpuCycles=cycles)

    def off_cpu(self, thread, start, end, **why):
        self.add("SCHED_EVENTS", start=start, cpu=0, isSchedIn=0, globalTid=thread, **why)
        self.add("SCHED_EVENTS", start=end, cpu=0, isSchedIn=1, globalTid=thread)

    def write(self, path):
        """Rows go in backwards, since an export promises no order."""
        db = sqlite3.connect(path)
        db.execute("CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL)")
        db.executemany("INSERT INTO StringIds VALUES (?, ?)",
                       [(number, text) for text, number in self.strings.items()])
        for table, rows in self.tables.items():
            columns = list({column: None for row in rows for column in row})
            name = table + (self.suffix if table.endswith(("_API", "_WORKLOAD")) else "")
            quoted = ", ".join(f'"{column}"' + " NOT NULL" * self.old for column in columns)
            db.execute(f"CREATE TABLE {name} ({quoted})")
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})",
                           [[self._cell(row, column) for column in columns]
                            for row in reversed(rows)])
        db.commit()
        db.close()
        return path

    def _cell(self, row, column):
        value = row.get(column)
        if value is None and self.old:
            return "" if column == "text" else 0
        return value
