"""The files of one commit of a public git repository, from the network or from a local copy."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tdt

Files = dict[PurePosixPath, bytes]
STALLED_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """Some files of a repository. Nothing is checked out, so none of its hooks or filters run.

    Attributes:
        url: The repository.
        commit: Its full hash.
        patterns: Paths from the top of the repository, in which `*` stands for part of one name.
    """

    url: str
    commit: str
    patterns: tuple[str, ...]

    def download(self) -> Files:
        """Fetches the commit's listing, and then only the files that are wanted."""
        with tempfile.TemporaryDirectory(prefix="tdt-data-") as name:
            clone = Path(name)
            fetch = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin")
            try:
                _git(clone, "init", "--quiet", "--bare")
                _git(clone, "remote", "add", "origin", self.url)
                _git(clone, *fetch, "--depth=1", self.commit)
                blobs = self._listing(clone)
                unhaggled = ("-c", "fetch.negotiationAlgorithm=noop")
                _git(clone, *unhaggled, *fetch, "--stdin", lines=list(blobs.values()))
                return _contents(clone, blobs)
            except _GitError as error:
                advice = "Try again, or give a clone with --from"
                raise tdt.InputError(f"the download failed: {error}. {advice}", self.url) from None

    def local(self, folder: Path) -> Files:
        """From the pinned commit if the folder is a clone that has it, or else from its files."""
        if (folder / ".git").exists() or (folder / "HEAD").is_file():
            try:
                return _contents(folder, self._listing(folder))
            except _GitError:
                pass  # a shallow clone may still hold the right files, and the digest will tell
        files = {}
        for pattern in self.patterns:
            if not (paths := list(folder.glob(pattern))):
                cause = f"nothing matches {pattern}. Give a clone of {self.url} at {self.commit}"
                raise tdt.InputError(cause, folder)
            for path in paths:
                with tdt.reading(path):
                    files[PurePosixPath(path.relative_to(folder).as_posix())] = path.read_bytes()
        return files

    def _listing(self, clone: Path) -> dict[PurePosixPath, str]:
        """The hash of each wanted file."""
        entries = _git(clone, "ls-tree", "-rz", self.commit).decode(errors="replace").split("\0")
        return {
            PurePosixPath(path): facts.split()[2]
            for facts, path in (entry.split("\t", 1) for entry in entries if entry)
            if any(PurePosixPath("/", path).match(f"/{pattern}") for pattern in self.patterns)
        }


class _GitError(Exception):
    pass


def _contents(clone: Path, blobs: dict[PurePosixPath, str]) -> Files:
    batch, start, files = _git(clone, "cat-file", "--batch", lines=list(blobs.values())), 0, {}
    for path in blobs:
        body = batch.index(b"\n", start) + 1
        if not (size := batch[start:body].split()[-1]).isdigit():
            raise _GitError(f"{path} is missing")
        files[path], start = batch[body : body + int(size)], body + int(size) + 1
    return files


def _git(folder: Path, *words: str, lines: list[str] | None = None) -> bytes:
    if shutil.which("git") is None:
        raise _GitError("git is not installed")
    # Inside a git hook these point at the user's own repository, which must not be written to.
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere} | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": str(STALLED_SECONDS),
    }
    given = "".join(f"{line}\n" for line in lines or ()).encode()
    call = ["git", "-c", "maintenance.auto=false", *words]
    done = subprocess.run(call, input=given, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
        raise _GitError(said[0].removeprefix("fatal: ").rstrip("."))
    return done.stdout
