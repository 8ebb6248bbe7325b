#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""debian.py FOLDER SUITE ARCH COMMAND...: reads Debian's archive, on any distribution.

It needs neither apt nor root. FOLDER keeps the indexes. The commands:
  names                     print the name of every package
  depends PACKAGE           print what it depends on directly
  resolve CHOICE...         print all that an empty system needs for these; "a|b" takes
                            the first that exists
  download INTO PACKAGE...  save them as INTO/PACKAGE.deb

$DEBIAN_MIRROR and $DEBIAN_SECURITY_MIRROR say where the archive is.
"""
import concurrent.futures
import hashlib
import lzma
import os
import pathlib
import re
import subprocess
import sys
import time
import urllib.request

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
INDEX_LIFETIME = 6 * 3600
ATTEMPTS = 3
Package = dict[str, str]


def fetch(url: str, sha256: str = "") -> bytes:
    for _ in range(ATTEMPTS):
        try:
            with urllib.request.urlopen(url, timeout=120) as answer:
                content: bytes = answer.read()
            if sha256 in ("", hashlib.sha256(content).hexdigest()):
                return content
            problem = "its checksum is not the signed one"
        except OSError as error:
            problem = str(error)
    sys.exit(f"cannot fetch {url}: {problem}. Try again, or set DEBIAN_MIRROR to another mirror.")


def signed_text(url: str) -> str:
    """Debian signs with several keys, of which an older keyring knows only some."""
    run = subprocess.run(["gpgv", "--keyring", KEYRING, "--status-fd", "2", "--output", "-"],
                         input=fetch(url), capture_output=True)
    if b"[GNUPG:] GOODSIG " not in run.stderr or b"[GNUPG:] BADSIG " in run.stderr:
        sys.exit(f"{url} is not signed by a key in {KEYRING}: update debian-archive-keyring.")
    return run.stdout.decode()


def read_index(folder: pathlib.Path, mirror: str, suite: str, arch: str) -> str:
    kept = folder / f"{suite}-{arch}"
    if not kept.exists() or time.time() - kept.stat().st_mtime > INDEX_LIFETIME:
        name = f"main/binary-{arch}/Packages.xz"
        release = signed_text(f"{mirror}/dists/{suite}/InRelease")
        sha256 = re.findall(rf"^ (\w{{64}}) +\d+ {name}$", release, re.M)[0]
        folder.mkdir(parents=True, exist_ok=True)
        new = kept.with_suffix(f".{os.getpid()}")
        new.write_bytes(lzma.decompress(fetch(f"{mirror}/dists/{suite}/{name}", sha256)))
        new.replace(kept)
    return kept.read_text(encoding="utf-8")


def version_key(version: str) -> list[list[tuple[list[int], int]]]:
    """Sorts as deb-version(7) says: a tilde before the end, and letters before the rest."""
    def weights(text: str) -> list[int]:
        return [-1 if c == "~" else ord(c) + 256 * (not c.isalpha()) for c in text] + [0]

    parts = re.findall(r"^(?:(\d+):)?(.*?)(?:-([^-]*))?$", version)[0]
    return [[(weights(text), int(number or 0))
             for text, number in re.findall(r"(\D*)(\d*)", part or "0")] for part in parts]


def read_packages(folder: pathlib.Path, suite: str, arch: str) -> dict[str, Package]:
    """The newest version of each. A backport is newer than the release's own."""
    base, mirror = suite.removesuffix("-backports"), os.environ["DEBIAN_MIRROR"]
    sources = {base: mirror, f"{base}-security": os.environ["DEBIAN_SECURITY_MIRROR"],
               suite: mirror}
    field = re.compile(r"\n(Package|Version|Depends|Pre-Depends|Provides|Filename|SHA256): (.*)")
    packages: dict[str, Package] = {}
    for name, url in sources.items():
        for stanza in read_index(folder, url, name, arch).strip().split("\n\n"):
            new = dict(field.findall("\n" + stanza), Mirror=url)
            old = packages.get(new["Package"])
            if not old or version_key(new["Version"]) > version_key(old["Version"]):
                packages[new["Package"]] = new
    return packages


def relations(package: Package, *fields: str) -> list[list[str]]:
    """Each with its alternatives. Versions are left out, as the newest suits a whole suite."""
    text = ",".join(package[field] for field in fields if field in package)
    return [re.findall(r"(?:^|\|)\s*([^\s:(|]+)", choice) for choice in text.split(",") if choice]


def resolve(packages: dict[str, Package], wanted: list[list[str]]) -> list[str]:
    providers = {name: package["Package"] for package in reversed(packages.values())
                 for name, in relations(package, "Provides")}
    chosen: list[str] = []
    present: set[str] = set()
    for choice in wanted:  # which grows
        if not present.isdisjoint(choice):
            continue
        names = [name for name in choice if name in packages]
        names += [providers[name] for name in choice if name in providers]
        if not names:
            sys.exit(f"Debian offers no {' or '.join(choice)}.")
        package = packages[names[0]]
        chosen.append(names[0])
        present |= {names[0], *(name for name, in relations(package, "Provides"))}
        wanted += relations(package, "Pre-Depends", "Depends")
    return chosen


def download(package: Package, into: str) -> None:
    content = fetch(f"{package['Mirror']}/{package['Filename']}", package["SHA256"])
    pathlib.Path(into, package["Package"] + ".deb").write_bytes(content)


def main(folder: str, suite: str, arch: str, command: str, *words: str) -> None:
    packages = read_packages(pathlib.Path(folder), suite, arch)

    def named(name: str) -> Package:
        return packages.get(name) or sys.exit(f"Debian's {suite} offers no {name} for {arch}.")

    if command == "names":
        print(*packages, sep="\n")
    elif command == "depends":
        print(*(choice[0] for choice in relations(named(words[0]), "Depends")), sep="\n")
    elif command == "resolve":
        print(*resolve(packages, [word.split("|") for word in words]), sep="\n")
    else:
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: download(named(name), words[0]), words[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
