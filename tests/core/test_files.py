import os

from aerbench.core.files import TreeLimits, read_tree, write_tree


def test_a_written_tree_reads_back(tmp_path):
    files = {"a": b"1", "b/c d": b"", "b/e/f": b"\0\xff"}
    write_tree(tmp_path, files)
    tree = read_tree(tmp_path)
    assert (tree.files, tree.problems) == (files, ())


def test_links_and_special_files_are_named_and_not_opened(tmp_path):
    write_tree(tmp_path, {"outside/answer": b"42", "inside/own": b"1"})
    (tmp_path / "inside/file").symlink_to(tmp_path / "outside/answer")
    (tmp_path / "inside/folder").symlink_to(tmp_path / "outside")
    os.mkfifo(tmp_path / "inside/pipe")
    tree = read_tree(tmp_path / "inside")
    assert tree.files == {"own": b"1"}
    assert [problem.split(",")[0] for problem in tree.problems] == [
        "file is a link",
        "folder is a link",
        "pipe is not a regular file",
    ]


def test_each_limit_leaves_out_only_what_passes_it(tmp_path):
    crowd = {f"crowd/{number}": b"" for number in range(30)}
    write_tree(
        tmp_path, {"big": bytes(11), "small": bytes(8), "a/more": bytes(8), "a/b/c/deep": b"", **crowd}
    )
    tree = read_tree(tmp_path, TreeLimits(entries=20, depth=2, file_bytes=10, total_bytes=12))
    assert list(tree.files) == ["small"]
    assert [problem.split(",")[0] for problem in tree.problems] == [
        "big is larger than 10 bytes",
        "a/more takes the folder past 12 bytes",
        "crowd takes the count of files past 20",
        "a/b/c is nested more than 2 deep",
    ]
