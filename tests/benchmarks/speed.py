"""The hot calls over loopback HTTP, without the search model, beside the baseline."""

from tests.benchmarks.bench import LARGE, MEDIUM, SMALL, TENFOLD
from tests.benchmarks.calls import QUESTION, READS, WRITES, Workload, time_calls
from tests.benchmarks.client import Client
from tests.benchmarks.tables import against, ms, print_table

# As multiples of the baseline's speed, for reads and for writes.
TARGETS = {SMALL: (1, 0.5), MEDIUM: (10, 5), LARGE: (100, 40)}
MAX_SLOWING = 2


def measure(bench, size, workload):
    with bench.installation() as ecolink:
        ecolink.run("import", bench.pool_file(size))
        with Client(ecolink.serve()) as client:
            return time_calls(client, workload)


def run(bench):
    workload = Workload(bench)

    def rows():
        for size, (read_target, write_target) in TARGETS.items():
            times, _matches = measure(bench, size, workload)
            baseline = bench.baseline(size)
            yield [
                size,
                f"{ms(baseline['read'])} / {ms(baseline['write'])}",
                *(_multiple(times[call], baseline["read"], read_target) for call in READS),
                *(_multiple(times[call], baseline["write"], write_target) for call in WRITES),
                ms(times[QUESTION]),
                f"{read_target}x / {write_target}x",
            ]

    print_table(
        ["Facts + artifacts", "Baseline read / write", *READS, *WRITES, QUESTION, "Target"], rows()
    )


def _multiple(own, baseline, target):
    times = baseline / own
    return against(f"{ms(own)}, {times:.{1 if times < 10 else 0}f}x", met=times >= target)


def run_tenfold(bench):
    workload = Workload(bench)
    large, matches = measure(bench, LARGE, workload)
    tenfold, more_matches = measure(bench, TENFOLD, workload)

    def rows():
        for call in (*READS, QUESTION, *WRITES):
            slowing, limit, target = tenfold[call] / large[call], MAX_SLOWING, f"{MAX_SLOWING}x"
            if call in matches:
                limit = more_matches[call] / matches[call]
                target = f"{limit:.1f}x, as its matches"
            shown = against(f"{slowing:.1f}x", met=slowing <= limit)
            yield [call, ms(large[call]), ms(tenfold[call]), shown, target]

    print_table(["Call", LARGE, TENFOLD, "Growth", "At most"], rows())
