"""Console logs as a serial port and a cloud leave them."""

KERNEL_LINE = "[  183.004211] audit: type=1400 apparmor=\"STATUS\" [operation] {x}\r\n"


def _last_block(log):
    return log.rindex("nodeboot: == ")


def cut_by_the_kernel(log, chance):
    """With kernel lines at random places of the last block."""
    start = _last_block(log)
    places = [place for place in range(start, min(start + 300, len(log)))
              if "[" not in log[log.rfind("\n", 0, place) + 1:place]]  # It does not cut its own.
    for place in sorted(chance.sample(places, 6), reverse=True):
        log = log[:place] + KERNEL_LINE + log[place:]
    return log


def without_its_start(log):
    """Each way in which the log can begin within the first line of the last block."""
    start = _last_block(log)
    return [log[place:] for place in range(start, log.index("\n", start) + 2)]
