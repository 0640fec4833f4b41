"""Every C and C++ block of the README and of docs/ is a whole program, or a whole plugin.

A program must exit with 0, and print what the next block says if that one is marked `output`.
A plugin must run examples/blend.c.
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from installation import BLEND_OUTPUT, SOURCE, WARNINGS, InstalledTest

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]
SUFFIXES = {"c": ".c", "cpp": ".cpp", "c++": ".cpp"}
FENCED = re.compile(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str


def blocks_of(page):
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, m.start(2)) + 1, m[1].lower(), textwrap.dedent(m[2]))
        for m in FENCED.finditer(text)
    ]


class Docs(InstalledTest):
    def save(self, block):
        source = self.scratch / f"{block.page.stem}{block.line}{SUFFIXES[block.language]}"
        source.write_text(f'#line {block.line} "{block.page.name}"\n{block.text}')
        return source

    def check_program(self, block, following):
        if "<ctrl/mpi.h>" in block.text and not (self.lib / "pkgconfig/ctrl-mpi.pc").exists():
            self.skipTest("the MPI component was not built")
        output = self.output_of(self.build_program(self.save(block)))
        if following and following.language == "output":
            self.assertEqual(output, following.text)

    def check_plugin(self, block):
        options = ["-std=c++20", "-shared", "-fPIC", *WARNINGS, *self.pkg_config("--cflags")]
        self.output_of("c++", *options, self.save(block), "-o", "libctrl-sample.so")
        blend = self.build_program(SOURCE / "examples/blend.c")
        output = self.output_of(blend, CTRL_DEVICE="sample:0", CTRL_BACKEND_PATH=str(self.scratch))
        self.assertEqual(output, BLEND_OUTPUT)

    def test_code_blocks_run(self):
        found = 0
        for page in PAGES:
            blocks = blocks_of(page)
            for block, following in zip(blocks, [*blocks[1:], None], strict=False):
                if block.language not in SUFFIXES:
                    continue
                found += 1
                with self.subTest(f"{page.name}:{block.line}"):
                    if "CTRL_BACKEND(" in block.text:
                        self.check_plugin(block)
                    else:
                        self.check_program(block, following)
        self.assertGreater(found, 0)

    def test_links_lead_to_files(self):
        for page in PAGES:
            prose = re.sub("`[^`]*`", "", FENCED.sub("", page.read_text()))
            for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
                with self.subTest(f"{page.name}: {target}"):
                    self.assertTrue((page.parent / target).exists())
