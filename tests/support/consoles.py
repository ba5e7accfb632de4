"""Console logs as a serial port and a cloud leave them."""

KERNEL_LINE = "[  183.004211] audit: type=1400 apparmor=\"STATUS\" [operation] {x}\r\n"


def cut_by_the_kernel(log, chance):
    """With kernel lines at random places of the last block."""
    start = log.rindex("nodeboot: == ")
    end = log.index("\n", log.rindex("nodeboot: remedy: "))
    places = [place for place in range(start, end)
              if not log[log.rfind("\n", 0, place + 1) + 1:place + 1].count("[")]
    for place in sorted(chance.sample(places, 6), reverse=True):
        log = log[:place] + KERNEL_LINE + log[place:]
    return log


def without_its_start(log):
    """Each way in which the log can begin within the last block, up to its first problem's line."""
    start = log.rindex("nodeboot: == ")
    return [log[place:] for place in range(start, log.index("nodeboot: problem: ", start) + 1)]
