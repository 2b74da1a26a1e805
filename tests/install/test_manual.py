"""The manual pages and the docs have the options of --help, and every link of the docs leads somewhere."""

import re
import shutil
import unittest

from commands import BUILD, SANITIZED, SOURCE, CommandTest

GUIDES = [SOURCE / name for name in ("README.md", "CONTRIBUTING.md", "api/README.md", "tests/README.md")]
PAGES = sorted(SOURCE.glob("docs/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Yields the file and the heading of each link within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, heading = target.partition("#")
        yield (page.parent / name).resolve() if name else page, heading


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Options(CommandTest):
    @unittest.skipIf(SANITIZED, "a sanitized build has no manual pages")
    @unittest.skipUnless(shutil.which("man"), "install man-db")
    def test_every_command_has_a_page_with_all_of_its_help(self):
        for command in (BUILD / "bin").iterdir():
            with self.subTest(command.name):
                file = BUILD / f"share/man/man1/{command.name}.1"
                page = self.output("man", "--warnings", "--local-file", file, MANWIDTH="1000", LC_ALL="C")
                self.assertNotIn("troff:", page)
                for line in self.output(command, "--help").removeprefix("Usage:").splitlines():
                    self.assertIn(" ".join(line.split()), " ".join(page.split()))

    def test_the_page_of_mpiexec_has_the_options_of_its_help(self):
        usage = self.output(BUILD / "bin/mpiexec", "--help")
        page = (SOURCE / "docs/mpiexec.md").read_text().partition("## Options")[2].partition("\n## ")[0]
        rows = "".join(line for line in page.splitlines() if line.startswith("|"))
        described = set(re.findall(r"`--?([\w-]+)", rows))
        spellings = [
            re.findall(r"(?:^| )-([\w-]+)", line) for line in usage.splitlines() if line[:3] == "  -"
        ]
        self.assertEqual([names for names in spellings if described.isdisjoint(names)], [])
        self.assertEqual(described.difference(*spellings), set())


class Links(unittest.TestCase):
    def test_every_link_resolves(self):
        for page in GUIDES + PAGES:
            for file, heading in links(page):
                with self.subTest(page=page.name, link=f"{file.name}#{heading}"):
                    self.assertTrue(file.exists())
                    if heading:
                        self.assertIn(heading, anchors(file))

    def test_the_readme_leads_to_every_page(self):
        linked = {file for file, _ in links(GUIDES[0])}
        self.assertEqual([page.name for page in GUIDES[1:] + PAGES if page not in linked], [])
