"""Brings the README, and the files outside docs/ that pages link to, into the site.

Links are written for the repository. In the site, its root and docs/ are one folder.
"""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"\]\(([^)#:]+)[#)]")


def on_files(files, config):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in LINK.findall(page.read_text("utf-8"))
    }
    for path in sorted({ROOT / "README.md", *linked}):
        if path.is_file() and not path.is_relative_to(ROOT / "docs"):
            name = path.relative_to(ROOT).as_posix()
            files.append(File(name, ROOT, config.site_dir, config.use_directory_urls))
    return files


def on_page_markdown(markdown, **_):
    return re.sub(r"\]\((docs|\.\.)/", "](", markdown)
