"""Rules about the source tree and the docs."""

import re
import unittest
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
NUMERICAL = ("core", "autodiff", "optim", "nn", "ode", "rl", "shape", "flows")


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]pp"))


def code_of(path):
    return re.sub(r"//.*", "", path.read_text())


def modules_included_by(path):
    return set(re.findall(r'#include ["<]diffeo/(\w+)/', code_of(path)))


def folder_of(path):
    """The folder of `shape` that holds a file."""
    return re.sub(
        r"^(src|include/diffeo/shape)/", "", path.relative_to(ROOT / "shape").as_posix()
    ).split("/")[0]


def module_table():
    """What each module may use, read from the table in CONTRIBUTING.md."""
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "CONTRIBUTING.md").read_text(), re.M)
    return {module: set(re.findall(r"`(\w+)`", uses)) for module, uses in rows}


def reachable(module, table):
    return {module}.union(*(reachable(used, table) for used in table[module]))


class Modules(unittest.TestCase):
    def test_each_includes_only_what_the_table_allows(self):
        table = module_table()
        self.assertEqual(set(table), {*NUMERICAL, "io", "workflows", "cli", "python"})
        for module in table:
            self.assertTrue(sources(module), module)
            for path in sources(module):
                self.assertLessEqual(modules_included_by(path), reachable(module, table), path)

    def test_the_folders_of_shape_form_layers(self):
        uses = defaultdict(set)
        for path in sources("shape"):
            uses[folder_of(path)] |= set(re.findall(r'"diffeo/shape/(\w+)/', code_of(path)))
        layers = TopologicalSorter({folder: used - {folder} for folder, used in uses.items()})
        self.assertIn("elastic", layers.static_order())  # A cycle raises an error that lists it.

    def test_no_folder_of_shape_includes_the_private_headers_of_another(self):
        users = defaultdict(set)
        for path in sources("shape"):
            for header in re.findall(r'#include "(?!diffeo/)(.*)"', code_of(path)):
                self.assertIn("src", path.relative_to(ROOT).parts, path)
                users[header].add(folder_of(path))
        for header, folders in users.items():
            if header.startswith("kernels/"):  # A kernel belongs to the one folder that calls it.
                self.assertLessEqual(len(folders - {"kernels"}), 1, header)
            else:
                self.assertEqual(folders, {Path(header).parts[0]}, header)

    def test_only_the_decision_process_brings_learning_into_shape(self):
        users = {p.stem for p in sources("shape") if modules_included_by(p) & {"rl", "nn"}}
        self.assertEqual(len(users), 1, users)

    def test_numerical_ones_need_no_operating_system(self):
        headers = "iostream|fstream|sstream|filesystem|chrono|thread|random|ctime|fmt/|nlohmann/"
        banned = re.compile(rf"#include <({headers})|\b(throw|dynamic_cast|typeid|thread_local)\b")
        for module in NUMERICAL:
            for path in sources(module):
                self.assertIsNone(banned.search(code_of(path)), path)


class Docs(unittest.TestCase):
    def test_code_is_an_excerpt_of_a_file_that_the_tests_run(self):
        for page in PAGES:
            blocks = re.findall(r"(.*)\n```cpp\n((?s:.*?))```", page.read_text())
            for marker, code in blocks:
                with self.subTest(page=page.name, code=code[:60]):
                    source = re.fullmatch(r"<!-- (\S+\.[ch]pp) -->", marker)
                    self.assertTrue(source, "name the source on the line above the code")
                    example = (ROOT / source[1]).read_text()
                    self.assertIn(" ".join(code.split()), " ".join(example.split()))

    def test_the_table_of_the_papers_names_real_functions_and_tests(self):
        library = " ".join(code_of(path) for module in NUMERICAL for path in sources(module))
        names = set(re.findall(r"\w+", library))
        cases = " ".join(code_of(path) for path in sources("tests"))
        tests = {".".join(t) for t in re.findall(r"TEST\w*\(\s*(\w+),\s*(\w+)\)", cases)}
        table = (ROOT / "docs/papers.md").read_text().split("\n## ")[1]
        rows = re.findall(r"^\|.*\|(.*`.*)\|(.*)\|$", table, re.M)
        self.assertTrue(rows)
        for functions, checks in rows:
            for function in re.findall(r"`([\w:]+)`", functions):
                self.assertLessEqual(set(function.split("::")), names)
            for check in re.findall(r"`(\w+\.\w+)`", checks):
                self.assertTrue(check in tests, check)

    def test_links_lead_to_files(self):
        for page in PAGES:
            prose = re.sub(r"```(?s:.*?)```|`[^`\n]*`", "", page.read_text())
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    unittest.main()
