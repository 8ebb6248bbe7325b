# SPDX-License-Identifier: GPL-2.0-only
"""profile_noise.py BASELINE PROFILE...: how often --against is wrong, in either direction.

The profiles are of one boot with retbleed=stuff, and the baseline has no mitigations.
"""
import json
import subprocess
import sys


def significant(profile: str, other: str) -> set[str]:
    report = json.loads(subprocess.check_output(
        ["vmlinux-profile", "--json", profile, "--against", other]))
    return {effect["name"] for effect in report["effects"] if effect["significant"]}


def say(what: str, results: list[bool], share: float) -> None:
    print(f"native {what}: {sum(results)} of {len(results)}  "
          f"{'met' if sum(results) >= share * len(results) else 'MISSED'}")


baseline, *profiles = sys.argv[1:]
say("--against finds nothing within one boot",
    [not significant(one, other) for one, other in zip(profiles, profiles[1:])], 0.9)
say("--against finds call depth", ["call-depth" in significant(one, baseline)
                                   for one in profiles[1:]], 1)
