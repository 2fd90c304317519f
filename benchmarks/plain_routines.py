"""Routines as a careful person would script them: `python plain_routines.py LOG.csv`."""

import csv
import sys
from collections import defaultdict


def count_ngrams(sessions, min_days, max_length=8):
    """Days of each frequent run. Each level looks only where the level before was frequent."""
    alive = [(day, screens, range(len(screens))) for day, screens in sessions]
    found = {}
    for length in range(1, max_length + 1):
        days = defaultdict(set)
        for day, screens, starts in alive:
            for start in starts:
                if start + length <= len(screens):
                    days[screens[start : start + length]].add(day)
        frequent = {run: len(on) for run, on in days.items() if len(on) >= min_days}
        found |= frequent if length > 1 else {}
        alive = [
            (day, screens, kept)
            for day, screens, starts in alive
            if (kept := [at for at in starts if screens[at : at + length] in frequent])
        ]
    return found


def main(path):
    # It trusts the file to be clean and in order, which Dayloom does not.
    sessions, observed, current = defaultdict(list), defaultdict(set), {}
    with open(path, newline="") as file:  # noqa: PTH123
        for row in csv.DictReader(file):
            user, day = row["user"], row["time"][:10]
            observed[user].add(day)
            if row["event"] == "screen_off":
                current.pop(user, None)
            elif row["event"] == "app_open" and "launcher" not in row["app"]:
                if user not in current:
                    sessions[user].append((day, current.setdefault(user, [])))
                screen = f"{row['app']}/{row['screen']}"
                if current[user][-1:] != [screen]:
                    current[user].append(screen)
    writer = csv.writer(sys.stdout)
    writer.writerow(["user", "pattern", "days"])
    for user, own in sessions.items():
        found = count_ngrams(
            [(day, tuple(screens)) for day, screens in own], len(observed[user]) / 2
        )
        writer.writerows((user, " > ".join(run), days) for run, days in found.items())


if __name__ == "__main__":
    main(sys.argv[1])
