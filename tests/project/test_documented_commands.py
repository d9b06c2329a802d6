"""The command accepts every example in the docs and in its own help. DIFFEO names it."""

import os
import re
import subprocess
import tempfile
import unittest

from test_project import PAGES


def run(line):
    with tempfile.TemporaryDirectory() as folder:
        line = line.replace("diffeo", '"$DIFFEO"', 1)
        return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True)


def examples_in(text):
    """Lines that are one plain call, outside any script."""
    return re.findall(r"^ *(diffeo [a-z]+ [^`$|\n]*-[^`$|\n]*)$", text.replace("\\\n", ""), re.M)


class Examples(unittest.TestCase):
    def check(self, lines):
        self.assertGreater(len(lines), 10)
        for line in lines:
            # Its inputs are missing, which is status 1. Bad usage would be found first, as 2.
            outcome = run(line)
            self.assertEqual(outcome.returncode, 1, f"{line}: {outcome.stderr}")

    def test_in_the_docs(self):
        self.check([line for page in PAGES for line in examples_in(page.read_text())])

    def test_in_the_help(self):
        def below(command):
            text = run(f"{command} --help").stdout
            listed = re.findall(r"^  ([a-z]+)  ", text.partition("Subcommands:")[2], re.M)
            inner = [line for word in listed for line in below(f"{command} {word}")]
            return examples_in(text.partition("Example:")[2].partition("\n\n")[0]) + inner

        self.check(below("diffeo"))


if __name__ == "__main__":
    assert "DIFFEO" in os.environ
    unittest.main()
